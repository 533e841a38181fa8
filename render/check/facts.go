package check

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

// chartFacts holds what is worked out once for a chart, on first use.
type chartFacts struct {
	*render.Chart
	defaults     func() model.Values
	defaultNodes func() []node
	files        func() []render.File
	words        map[string]bool             // whether the templates spell them
	vocabulary   vocabulary                  // by the last reach analysis
	valuesFiles  map[string]*model.Document  // by name; nil if it does not parse
	definitions  map[string]*kube.Definition // by API version and kind; nil if there is none
}

func newChartFacts(chart *render.Chart) *chartFacts {
	defaults := sync.OnceValue(func() model.Values {
		defaults, _ := chart.Effective(nil) // a chart whose defaults do not merge fails to render
		return defaults
	})
	return &chartFacts{
		Chart:        chart,
		defaults:     defaults,
		defaultNodes: sync.OnceValue(func() []node { return nodesOf(defaults()) }),
		files:        sync.OnceValue(chart.Files),
		words:        map[string]bool{},
		valuesFiles:  map[string]*model.Document{},
		definitions:  map[string]*kube.Definition{},
	}
}

// definition returns the definition of a custom resource from the given files
// or, failing that, from the chart's crds folders.
func (c *chartFacts) definition(o *kube.Object, given []render.File) *kube.Definition {
	key := o.APIVersion + " " + o.Kind
	d, ok := c.definitions[key]
	if ok {
		return d
	}
	for i, file := range slices.Concat(given, c.files()) {
		if d == nil && (i < len(given) || strings.Contains(file.Name, "/crds/") && !strings.Contains(file.Name, "/templates/")) {
			d = kube.FindDefinition(file.Data, o)
		}
	}
	c.definitions[key] = d
	return d
}

// asksCluster reports whether a template picks an API version by the cluster's
// list of APIs, which a render without a cluster only has a stand-in for.
func (c *chartFacts) asksCluster(template, apiVersion string) bool {
	inHelper := false
	for _, file := range c.files() {
		asks, names := bytes.Contains(file.Data, []byte("APIVersions")), bytes.Contains(file.Data, []byte(apiVersion))
		if file.Name == template && (asks || names) {
			return asks
		}
		inHelper = inHelper || asks && names && strings.Contains(file.Name, "/_")
	}
	return inHelper
}

func (c *chartFacts) makesSecret(template string) bool {
	return slices.ContainsFunc(c.files(), func(file render.File) bool {
		return file.Name == template && bytes.Contains(file.Data, []byte("kind: Secret"))
	})
}

// onDisk returns the path of a chart file, or "" if it is inside an archive.
func (c *chartFacts) onDisk(name string) string {
	_, inner, _ := strings.Cut(name, "/")
	path := filepath.Join(c.Path(), filepath.FromSlash(inner))
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return ""
	}
	return path
}

// line returns a line of a chart file, counted from 1.
func (c *chartFacts) line(name string, number int) string {
	for _, file := range c.files() {
		if file.Name == name {
			return lineOf(string(file.Data), number)
		}
	}
	return ""
}

func lineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		if number--; number == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// declaration returns the values.yaml that gives a key its default, and the
// key's path in it.
func (c *chartFacts) declaration(key model.Path) (*model.Document, model.Path) {
	for _, file := range c.ValuesFiles() {
		if !key.HasPrefix(file.Prefix) {
			continue
		}
		document, ok := c.valuesFiles[file.Name]
		if !ok {
			document, _ = model.ParseDocument(c.onDisk(file.Name), file.Data)
			c.valuesFiles[file.Name] = document
		}
		if inner := key[len(file.Prefix):]; document != nil && has(document.Values(), inner) {
			return document, inner
		}
	}
	return nil, nil
}

func has(tree model.Values, key model.Path) bool {
	_, ok := model.Lookup(tree, key)
	return ok
}

func valueAt(tree any, key model.Path) any {
	value, _ := model.Lookup(tree, key)
	return value
}
