package export

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"helm-tweak/model"
)

// An assignment is one flag's argument, escaped for Helm but for no shell.
type assignment struct {
	kind        model.FlagKind
	path        model.Path
	name, value string
}

func (a assignment) arg() string { return a.name + "=" + a.value }

// readBack gives the flags to Helm's parser in the order that Helm applies them.
func readBack(flags []assignment) (model.Values, error) {
	var layers model.Layers
	for _, kind := range []model.FlagKind{model.FlagJSON, model.FlagSet, model.FlagString} {
		for _, a := range flags {
			if a.kind == kind {
				layers = append(layers, model.Layer{Flag: &model.Flag{Kind: kind, Arg: a.arg()}})
			}
		}
	}
	return layers.Merge()
}

func gives(flags []assignment, p model.Path, v any) bool {
	tree, err := readBack(flags)
	return err == nil && model.Equal(tree, model.With(nil, p, v))
}

// A planner chooses the plainest flag for each value.
type planner struct {
	// keepFloat holds the whole numbers that must stay floats, by path.
	keepFloat map[string]bool
}

// assignments returns flags that give Helm the values.
func assignments(values model.Values, o Options) ([]assignment, error) {
	pl := planner{keepFloat: floatsThatMatter(values, o)}
	var flags []assignment
	for _, k := range slices.Sorted(maps.Keys(values)) {
		some := pl.plan(model.Keys(k), values[k])
		if some == nil {
			return nil, &Refusal{Key: model.Keys(k), Reason: "no --set flag can spell this key or its value", Instead: Values}
		}
		flags = append(flags, some...)
	}
	got, err := readBack(flags)
	if err != nil {
		return nil, err
	}
	return flags, verify(got, values, Values)
}

// floatsThatMatter finds the whole numbers that the chart would render
// differently as the integers that --set makes of them.
func floatsThatMatter(values model.Values, o Options) map[string]bool {
	const printedWithExponent = 1e6
	var whole []model.Path
	for p, v := range model.Walk(values) {
		if f, ok := v.(float64); ok && f == math.Trunc(f) && math.Abs(f) < 1<<63 {
			whole = append(whole, p)
		}
	}
	matter := map[string]bool{}
	// Whole groups are tried at once, on top of those already accepted.
	var try func(paths []model.Path)
	try = func(paths []model.Path) {
		trial, large := values, false
		for _, p := range paths {
			v, _ := model.Lookup(values, p)
			f, _ := v.(float64)
			trial, large = model.With(trial, p, int64(f)), large || math.Abs(f) >= printedWithExponent
		}
		switch {
		case o.SameManifests == nil && !large, o.SameManifests != nil && o.SameManifests(trial):
			values = trial
		case len(paths) == 1:
			matter[paths[0].String()] = true
		default:
			try(paths[:len(paths)/2])
			try(paths[len(paths)/2:])
		}
	}
	if len(whole) > 0 {
		try(whole)
	}
	return matter
}

// plan returns the flags for the value at p, or nil if p cannot be named.
func (pl planner) plan(p model.Path, v any) []assignment {
	name, ok := flagName(p)
	if !ok {
		return nil
	}
	var candidates [][]assignment
	if text, ok := pl.plainValue(p, v); ok {
		candidates = append(candidates,
			[]assignment{{model.FlagSet, p, name, text}},
			[]assignment{{model.FlagString, p, name, text}})
	}
	for _, flags := range candidates {
		if gives(flags, p, v) {
			return flags
		}
	}
	// Flags for the keys of a map cannot disturb each other; those of a list can.
	if flags := pl.planParts(p, v); flags != nil && (model.TypeOf(v) == model.TypeMap || gives(flags, p, v)) {
		return flags
	}
	if flags := []assignment{{model.FlagJSON, p, name, model.FormatJSON(v, "")}}; gives(flags, p, v) {
		return flags
	}
	return nil
}

func (pl planner) planParts(p model.Path, v any) []assignment {
	var steps []model.Step
	switch node := v.(type) {
	case model.Values:
		steps = model.Keys(slices.Sorted(maps.Keys(node))...)
	case []any:
		for i := range node {
			steps = append(steps, model.Index(i))
		}
	}
	var flags []assignment
	for _, s := range steps {
		child, _ := model.Lookup(v, model.Path{s})
		some := pl.plan(p.Join(s), child)
		if some == nil {
			return nil
		}
		flags = append(flags, some...)
	}
	return flags
}

var valueEscapes = strings.NewReplacer(`\`, `\\`, `,`, `\,`)

// flagName spells a path as a --set key. A key with control characters is left
// to its parent's JSON, where they are visible, unless it has no parent.
func flagName(p model.Path) (string, bool) {
	for i, s := range p {
		key := s.Key()
		if i == 0 {
			key = strings.NewReplacer("\n", "", "\t", "").Replace(key)
		}
		if !s.IsIndex() && (s.Key() == "" || !printable(key)) {
			return "", false
		}
	}
	return p.FlagName(), true
}

func printable(s string) bool { return !strings.ContainsFunc(s, unicode.IsControl) }

// plainValue spells a scalar, or a list of them, for --set or --set-string.
func (pl planner) plainValue(p model.Path, v any) (string, bool) {
	switch node := v.(type) {
	case model.Values:
		return "", false
	case []any:
		items := make([]string, len(node))
		for i, item := range node {
			text, ok := pl.plainValue(p.Item(i), item)
			if !ok || model.TypeOf(item) == model.TypeList {
				return "", false
			}
			items[i] = strings.ReplaceAll(text, "}", `\}`)
		}
		return "{" + strings.Join(items, ",") + "}", len(node) > 0
	case string:
		text := valueEscapes.Replace(node)
		if strings.HasPrefix(text, "{") {
			text = `\` + text
		}
		return text, printable(node)
	}
	return model.FormatInline(v), !pl.keepFloat[p.String()]
}

func writeFlags(values model.Values, o Options) (string, error) {
	flags, err := assignments(values, o)
	if err != nil {
		return "", err
	}
	line, err := cmp.Or(o.Shell, Sh).commandLine(flags)
	return line + "\n", err
}
