package source

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"helm-tweak/model"
)

// Limits on what the templates and generators of manifests may make.
const (
	maxGenerated    = 10_000
	maxTemplateTime = 2 * time.Second
)

// templateFunctions are sprig's, without those that read the machine or the
// network, and with a limit on those whose result grows with a number.
var templateFunctions = sync.OnceValue(func() template.FuncMap {
	f := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(f, name)
	}
	within := func(n int) {
		if n > maxGenerated || n < -maxGenerated {
			panic(fmt.Errorf("%d is past the limit of %d", n, maxGenerated)) // which the template returns as its error
		}
	}
	until, step, seq := f["until"].(func(int) []int), f["untilStep"].(func(int, int, int) []int), f["seq"].(func(...int) string)
	f["until"] = func(n int) []int { within(n); return until(n) }
	f["untilStep"] = func(from, to, by int) []int { within(to - from); return step(from, to, by) }
	f["seq"] = func(bounds ...int) string {
		for _, n := range bounds {
			within(n)
		}
		return seq(bounds...)
	}
	f["repeat"] = func(n int, text string) string {
		within(n)
		within(n * len(text) >> 10)
		return strings.Repeat(text, n)
	}
	f["normalize"], f["slugify"] = normalized, slugified
	f["toYaml"] = func(v any) (string, error) {
		data, err := yaml.Marshal(v)
		return strings.TrimSuffix(string(data), "\n"), err
	}
	f["fromYaml"], f["fromYamlArray"] = fromYAML[model.Values], fromYAML[[]any]
	return f
})

var (
	notInName = regexp.MustCompile(`[^-a-z0-9.]`)
	notInSlug = regexp.MustCompile(`[^a-z0-9_]+`)
)

// normalized makes a DNS name of a text, as Argo CD does.
func normalized(text string) string {
	const longest = 253
	text = notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(text[:min(len(text), longest)], "-.")
}

// slugified takes a length, whether to cut between words, and last the text.
func slugified(args ...any) string {
	longest, betweenWords, text := 50, true, ""
	for _, arg := range args {
		switch arg := arg.(type) {
		case int:
			longest = max(arg, 0)
		case bool:
			betweenWords = arg
		case string:
			text = strings.Trim(notInSlug.ReplaceAllString(normalized(arg), "-"), "-")
		}
	}
	if len(text) <= longest {
		return text
	}
	if i := strings.LastIndex(text[:longest+1], "-"); betweenWords && i > 0 {
		return text[:i]
	}
	return strings.Trim(text[:longest], "-")
}

// A templater fills in Go templates, and parses each once.
type templater struct {
	options []string
	// left and right replace the usual delimiters, and functions add to the usual ones.
	left, right string
	functions   template.FuncMap
	parsed      map[string]*template.Template
}

type limitedText struct{ strings.Builder }

func (t *limitedText) Write(data []byte) (int, error) {
	if t.Len()+len(data) > model.MaxFileSize {
		return 0, fmt.Errorf("the template gives more than %d MiB, which is the limit", model.MaxFileSize>>20)
	}
	return t.Builder.Write(data)
}

func (t *templater) fill(text string, data model.Values) (string, error) {
	if !strings.Contains(text, cmp.Or(t.left, "{{")) {
		return text, nil
	}
	if t.parsed[text] == nil {
		parsed := template.New("").Delims(t.left, t.right).Funcs(templateFunctions()).Funcs(t.functions)
		for _, option := range t.options {
			if !regexp.MustCompile(`^missingkey=(default|invalid|zero|error)$`).MatchString(option) {
				return "", fmt.Errorf("%s is no option of Go's templates", option)
			}
			parsed.Option(option)
		}
		if _, err := parsed.Parse(text); err != nil {
			return "", err
		}
		if t.parsed == nil {
			t.parsed = map[string]*template.Template{}
		}
		t.parsed[text] = parsed
	}
	var out limitedText
	done, parsed := make(chan error, 1), t.parsed[text]
	go func() { done <- parsed.Execute(&out, model.Clone(data)) }()
	select {
	case err := <-done:
		return out.String(), err
	case <-time.After(maxTemplateTime):
		return "", errors.New("the template passes the time limit of " + maxTemplateTime.String())
	}
}

// fillTree fills in each string of a tree, keys included.
func fillTree(tree any, fill func(string) (string, error)) (_ any, err error) {
	switch tree := tree.(type) {
	case string:
		return fill(tree)
	case []any:
		list := make([]any, len(tree))
		for i := 0; i < len(tree) && err == nil; i++ {
			list[i], err = fillTree(tree[i], fill)
		}
		return list, err
	case model.Values:
		m := make(model.Values, len(tree))
		for _, key := range sortedKeys(tree) {
			name, err := fill(key)
			if err == nil {
				m[name], err = fillTree(tree[key], fill)
			}
			if err != nil {
				return nil, err
			}
		}
		return m, nil
	}
	return tree, nil
}

// madeOf returns the node of a tree that no file spells.
func madeOf(tree any, m *making) (node, error) {
	doc, err := model.ParseDocument(m.parts[0].file, []byte(model.FormatJSON(tree, "")))
	return node{doc: doc, made: m}, err
}

func fromYAML[T any](text string) (T, error) {
	var v T
	err := yaml.Unmarshal([]byte(text), &v)
	return v, err
}
