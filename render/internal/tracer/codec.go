package tracer

import (
	"encoding/json"
	"strings"

	"sigs.k8s.io/yaml"

	"helm-tweak/model/helm"
	"helm-tweak/model/yamltree"
	"helm-tweak/render/internal/provenance"
)

// encode and decode go straight to the library for the calls that charts make
// all the time. Rarer calls, and all failures, are Helm's to answer.

func encode(sdk helm.SDK, name string, v any) (any, error) {
	switch name {
	case "toYaml", "mustToYaml":
		if text, err := yaml.Marshal(v); err == nil {
			return strings.TrimSuffix(string(text), "\n"), nil
		}
	case "toJson", "mustToJson":
		if text, err := json.Marshal(v); err == nil {
			return string(text), nil
		}
	}
	return fromHelm(sdk, name, v)
}

func decode(sdk helm.SDK, name, text string) (any, error) {
	if name == "fromYaml" {
		tree, _ := yamltree.AsHelm(text)
		if m, isMap := tree.(map[string]any); isMap {
			return m, nil
		}
	}
	m := map[string]any{}
	if name == "fromYaml" && yaml.Unmarshal([]byte(text), &m) == nil || name == "fromJson" && json.Unmarshal([]byte(text), &m) == nil {
		return m, nil
	}
	return fromHelm(sdk, name, text)
}

// A callKey identifies a call by its function and the sum of its arguments.
type callKey struct {
	function   string
	arguments  uint64
	template   string // for generated values
	occurrence int
}

func keyOf(f *function, args []value) (key callKey, exact bool) {
	var h hasher
	key.function = f.name
	for _, arg := range args {
		key.arguments = combine(key.arguments, h.sum(arg.v, everything, 0))
	}
	return key, !h.endless && !h.builtin
}

// remembered calls a pure function, or recalls what it gave.
func remembered(e *evaluator, f *function, args []value) any {
	key, exact := keyOf(f, args)
	if !exact {
		return apply(e, f, args)
	}
	known, ok := e.results.get(key)
	if !ok {
		known, ok = e.large.get(key)
	}
	if !ok {
		known = apply(e, f, args)
		weight := 0
		if text, isText := known.(string); isText {
			weight = len(text)
		} else if text, isText := args[0].v.(string); isText {
			weight = 4 * len(text) // a parsed document
		}
		if weight > keptBytes/16 {
			e.large.put(key, known, weight)
		} else {
			e.results.put(key, known, weight)
		}
	}
	return known
}

// traceCostly is for pure functions that compile a pattern on each call.
func traceCostly(e *evaluator, f *function, args []value) value {
	return derived(e, remembered(e, f, args), args)
}

func traceEncode(e *evaluator, f *function, args []value) value {
	tag := e.rec.consume(args[0])
	text := remembered(e, f, args).(string)
	return value{v: text, tag: provenance.Encoded(text, tag)}
}

func traceDecode(e *evaluator, f *function, args []value) value {
	return value{v: clone(e, remembered(e, f, args), 0), tag: provenance.Decoded(args[0].v.(string), args[0].tag)}
}
