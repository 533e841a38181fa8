package probe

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

// A ChartIndex is a chart with what is worked out about it once, on first use.
type ChartIndex struct {
	*render.Chart
	// DefaultNodes lists the defaults at every level.
	DefaultNodes func() []Node

	files       func() []render.File
	words       map[string]bool             // whether the templates spell them
	valuesFiles map[string]*model.Document  // by name; nil if it does not parse
	definitions map[string]*kube.Definition // by API version and kind; nil if there is none
}

// NewChartIndex does none of the work yet.
func NewChartIndex(chart *render.Chart) *ChartIndex {
	return &ChartIndex{
		Chart:        chart,
		DefaultNodes: sync.OnceValue(func() []Node { return NodesOf(chart.Defaults()) }),
		files:        sync.OnceValue(chart.Files),
		words:        map[string]bool{},
		valuesFiles:  map[string]*model.Document{},
		definitions:  map[string]*kube.Definition{},
	}
}

// definition returns the definition of a custom resource from the given files
// or, failing that, from the chart's crds folders.
func (c *ChartIndex) definition(o *kube.Object, given []render.File) *kube.Definition {
	key := kindOf(o)
	d, ok := c.definitions[key]
	if ok {
		return d
	}
	d = c.findDefinition(o, given)
	c.definitions[key] = d
	return d
}

func (c *ChartIndex) findDefinition(o *kube.Object, given []render.File) *kube.Definition {
	for i, file := range slices.Concat(given, c.files()) {
		if i < len(given) || strings.Contains(file.Name, "/crds/") && !strings.Contains(file.Name, "/templates/") {
			if d := kube.FindDefinition(file.Data, o); d != nil {
				return d
			}
		}
	}
	return nil
}

// AsksCluster reports whether a template picks an API version by the cluster's
// list of APIs, which a render without a cluster only has a stand-in for.
func (c *ChartIndex) AsksCluster(template, apiVersion string) bool {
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

// MakesSecret reports whether a template has a Secret in it.
func (c *ChartIndex) MakesSecret(template string) bool {
	return slices.ContainsFunc(c.files(), func(file render.File) bool {
		return file.Name == template && bytes.Contains(file.Data, []byte("kind: Secret"))
	})
}

// OnDisk returns the path of a chart file, or "" if it is inside an archive.
func (c *ChartIndex) OnDisk(name string) string {
	_, inner, _ := strings.Cut(name, "/")
	path := filepath.Join(c.Path(), filepath.FromSlash(inner))
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return ""
	}
	return path
}

func (c *ChartIndex) text(name string) string {
	for _, file := range c.files() {
		if file.Name == name {
			return string(file.Data)
		}
	}
	return ""
}

// Line returns a line of a chart file, counted from 1.
func (c *ChartIndex) Line(name string, number int) string { return LineOf(c.text(name), number) }

// Find returns the number of the first line of a chart file that matches, or 0.
func (c *ChartIndex) Find(name string, matches func(line string) bool) int {
	return 1 + slices.IndexFunc(strings.Split(c.text(name), "\n"), matches)
}

// declaration returns the values.yaml that gives a key its default, and the
// key's path in it.
func (c *ChartIndex) declaration(key model.Path) (*model.Document, model.Path) {
	for _, file := range c.ValuesFiles() {
		if !key.HasPrefix(file.Prefix) {
			continue
		}
		document, ok := c.valuesFiles[file.Name]
		if !ok {
			document, _ = model.ParseDocument(c.OnDisk(file.Name), file.Data)
			c.valuesFiles[file.Name] = document
		}
		if inner := key[len(file.Prefix):]; document != nil && Has(document.Values(), inner) {
			return document, inner
		}
	}
	return nil, nil
}

// Spells reports whether the word occurs in a template or in a string among the defaults.
func (c *ChartIndex) Spells(word string) bool {
	found, ok := c.words[word]
	if ok {
		return found
	}
	for _, file := range c.files() {
		found = found || strings.Contains(file.Name, "/templates/") && bytes.Contains(file.Data, []byte(word))
	}
	found = found || slices.ContainsFunc(c.DefaultNodes(), func(n Node) bool {
		text, _ := n.Value.(string)
		return strings.Contains(text, word)
	})
	c.words[word] = found
	return found
}
