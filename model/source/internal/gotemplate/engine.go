// Package gotemplate fills in the Go templates that manifests hold, within limits
// of time and size and without access to the machine.
package gotemplate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"time"

	"helm-tweak/model"
)

// An Engine fills in Go templates, and parses each once. It serves one
// goroutine, and must not be copied after its first use.
type Engine struct {
	Options []string
	// Left and Right replace the usual delimiters, and functions add to the usual ones.
	Left, Right string
	Functions   template.FuncMap

	parsed    map[string]*template.Template
	run       limitedRun
	timeLimit time.Duration // zero for maxTemplateTime
}

// Fill executes a template with some data. It stops one that passes a limit of time or size.
func (t *Engine) Fill(text string, data model.Values) (string, error) {
	if !strings.Contains(text, cmp.Or(t.Left, "{{")) {
		return text, nil
	}
	if t.parsed[text] == nil {
		parsed, err := t.compile(text)
		if err != nil {
			return "", err
		}
		if t.parsed == nil {
			t.parsed = map[string]*template.Template{}
		}
		t.parsed[text] = parsed
	}
	t.run = limitedRun{deadline: time.Now().Add(cmp.Or(t.timeLimit, maxTemplateTime))}
	err := t.parsed[text].Execute(&t.run, model.Clone(data))
	if errors.Is(err, errTimeLimit) {
		return "", errTimeLimit
	}
	return t.run.output.String(), err
}

var templateOption = regexp.MustCompile(`^missingkey=(default|invalid|zero|error)$`)

func (t *Engine) compile(text string) (*template.Template, error) {
	functions := template.FuncMap{}
	for name, f := range allFunctions() {
		if strings.Contains(text, name) {
			functions[name] = t.run.limited(name, f)
		}
	}
	parsed := template.New("").Delims(t.Left, t.Right).Funcs(functions).Funcs(t.Functions)
	for _, option := range t.Options {
		if !templateOption.MatchString(option) {
			return nil, fmt.Errorf("%s is no option of Go's templates", option)
		}
		parsed.Option(option)
	}
	if _, err := parsed.Parse(text); err != nil {
		return nil, err
	}
	for _, defined := range parsed.Templates() {
		addCheckpoints(defined.Root)
	}
	return parsed, nil
}

// FillTree fills in each string of a tree, keys included.
func FillTree(tree any, fill func(string) (string, error)) (_ any, err error) {
	switch tree := tree.(type) {
	case string:
		return fill(tree)
	case []any:
		list := make([]any, len(tree))
		for i := 0; i < len(tree) && err == nil; i++ {
			list[i], err = FillTree(tree[i], fill)
		}
		return list, err
	case model.Values:
		m := make(model.Values, len(tree))
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			name, err := fill(key)
			if err == nil {
				m[name], err = FillTree(tree[key], fill)
			}
			if err != nil {
				return nil, err
			}
		}
		return m, nil
	}
	return tree, nil
}
