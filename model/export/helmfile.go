package export

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"helm-tweak/model"
)

// reference matches what helmfile looks up in a secret store, as in ref+vault://a.
var reference = regexp.MustCompile(`ref\+[^+:]*://[^+]`)

// writeHelmfile spells {{ with a YAML escape, which reads the same whether or
// not helmfile runs the file as a template.
func writeHelmfile(values model.Values, o Options) (Output, error) {
	for p, v := range model.Walk(values) {
		s, _ := v.(string)
		if reference.MatchString(s) || model.TypeOf(v) == model.TypeMap && reference.MatchString(p.Last().Key()) {
			return Output{}, &Refusal{Key: p, Reason: "helmfile would look up its ref+ as a reference to a secret"}
		}
	}
	release := model.Values{"values": []any{values}}
	layout := o.layout.Under(model.Keys("values").Item(0))
	text := layout.Rewritten(strings.Clone, partBraces).YAML(release)
	// A private-use character stands in for the brace, since it is always written as an escape.
	const firstPrivate, lastPrivate = '\ue000', '\uf8ff'
	for mark := firstPrivate; mark <= lastPrivate && strings.Contains(text, "{{"); mark++ {
		if escape := fmt.Sprintf(`\u%04x`, mark); !strings.Contains(text, escape) {
			r := strings.NewReplacer("{{", "{"+string(mark))
			marked := layout.Rewritten(r.Replace, partBraces).YAML(replaceText(release, r))
			text = strings.NewReplacer(escape+"{", `\x7b\x7b`, escape, `\x7b`).Replace(marked)
		}
	}
	return Output{Text: text}, nil
}

// partBraces keeps helmfile from running a comment, where YAML has no escapes.
func partBraces(comment string) string {
	return strings.ReplaceAll(strings.ReplaceAll(comment, "{{", "{ {"), "{{", "{ {")
}

// replaceText returns a tree with its keys and strings rewritten.
func replaceText(v any, r *strings.Replacer) any {
	switch node := v.(type) {
	case string:
		return r.Replace(node)
	case model.Values:
		m := model.Values{}
		for k, child := range node {
			m[r.Replace(k)] = replaceText(child, r)
		}
		return m
	case []any:
		list := make([]any, len(node))
		for i, item := range node {
			list[i] = replaceText(item, r)
		}
		return list
	}
	return v
}

// readHelmfile follows helmfile, which copies a release by way of YAML and then
// writes its values to a file for Helm.
func readHelmfile(text string, o Options) (model.Values, error) {
	if strings.Contains(text, "{{") {
		return nil, errors.New("it would be run as a template")
	}
	type release struct{ Values []model.Values }
	var read, copied release
	if err := yaml.Unmarshal([]byte(text), &read); err != nil {
		return nil, err
	}
	again, err := encodeAsHelmfile(read)
	if err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal([]byte(again), &copied); err != nil {
		return nil, err
	}
	file, err := encodeAsHelmfile(copied.Values[0])
	if err != nil {
		return nil, err
	}
	return readFile(file, o)
}

func encodeAsHelmfile(v any) (string, error) {
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(v), encoder.Close())
	return b.String(), err
}
