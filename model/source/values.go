package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
)

// ChartFiles is what a release needs to know of its loaded chart.
type ChartFiles struct {
	Dir      string            // the chart's folder; empty for an archive
	Files    map[string][]byte // an archive's files, by their path in the chart
	Defaults model.Values
}

// Values are what a controller would give to Helm.
type Values struct {
	Layers model.Layers
	// Target is the layer that new values belong in.
	Target int
	Faults []Fault
	// NoDefaults says that the controller replaces the chart's values.yaml.
	NoDefaults bool
	// Tokens match the text that stands for what is known only at deploy time.
	Tokens []*regexp.Regexp

	entries map[int]entry // by layer
}

// Values reads the release's layers. Its error is a *model.SyntaxError in one
// of them, or a file that cannot be read.
func (r *Release) Values(chart ChartFiles) (*Values, error) {
	b := &builder{view: r.view, chart: chart, Values: Values{entries: map[int]entry{}}}
	r.layers(b)
	if slices.ContainsFunc(b.Layers, func(l model.Layer) bool { return l.StandIn }) {
		b.Tokens = append(b.Tokens, standInToken)
	}
	return &b.Values, b.err
}

// A builder gathers layers, weakest first.
type builder struct {
	Values
	view
	chart ChartFiles
	err   error
}

func (b *builder) add(doc *model.Document, err error, part string) {
	b.err = cmp.Or(b.err, err)
	if err == nil {
		b.Layers = append(b.Layers, model.Layer{Name: doc.Name(), Part: part, Document: doc})
	}
}

// aim makes the last layer the target.
func (b *builder) aim() { b.Target = len(b.Layers) - 1 }

// inline adds the values at a node, be they an object or text. Whether the
// controller takes that form is for wantObject and wantText to say.
func (b *builder) inline(n node, asText bool) {
	if _, isText := n.value().(string); isText || asText && !n.isSet() {
		doc, err := n.doc.Embedded(n.path)
		b.add(doc, err, n.field())
		return
	}
	doc, err := n.doc.Sub(n.path)
	b.add(doc, err, n.field())
}

// file adds a values file, and reports whether it exists.
func (b *builder) file(name, part string) bool {
	data, err := b.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	var doc *model.Document
	if err == nil {
		doc, err = b.parse(name, data).values()
	}
	b.add(doc, err, part)
	return true
}

// A location is a file on disk or in the chart's archive.
type location struct {
	name     string
	archived bool
}

// inChart resolves a path from the chart's folder, which is at chartPath in
// its own repository. Like the controllers, it refuses to leave that repository.
func (b *builder) inChart(chartPath, name string) (location, bool) {
	switch {
	case !filepath.IsLocal(path.Join(strings.TrimLeft(chartPath, "/"), name)):
		return location{}, false
	case b.chart.Dir != "":
		return location{name: b.tidy(filepath.Join(b.chart.Dir, name))}, true
	}
	return location{path.Clean(name), true}, true
}

// matches expands a pattern such as envs/*.yaml.
func (b *builder) matches(l location) (found []location) {
	if !strings.ContainsAny(l.name, "*?[") {
		return []location{l}
	}
	var names []string
	if l.archived {
		for name := range b.chart.Files {
			if ok, _ := path.Match(l.name, name); ok {
				names = append(names, name)
			}
		}
	} else {
		names, _ = filepath.Glob(l.name)
	}
	for _, name := range slices.Sorted(slices.Values(names)) {
		found = append(found, location{name, l.archived})
	}
	return found
}

func (b *builder) contents(l location) ([]byte, bool) {
	if l.archived {
		data, ok := b.chart.Files[l.name]
		return data, ok
	}
	data, err := b.read(l.name)
	return data, err == nil
}

// fileAt is file for a location.
func (b *builder) fileAt(l location) bool {
	if !l.archived {
		return b.file(l.name, "")
	}
	data, ok := b.contents(l)
	if ok {
		doc, err := b.parse("chart:"+l.name, data).values()
		b.add(doc, err, "")
	}
	return ok
}

var standInToken = regexp.MustCompile(`__(Secret|ConfigMap|File):\S+__`)

// Token returns the text that stands for a value of a layer that is a stand-in.
func Token(l model.Layer) string { return "__" + strings.ReplaceAll(l.Part, " ", ":") + "__" }

// standIn adds an empty layer in place of values that cannot be read here, such
// as "Secret db". ref is the field that asks for them.
func (b *builder) standIn(ref node, what, why string, grade Grade) {
	doc, _ := model.ParseDocument(what, nil)
	b.Layers = append(b.Layers, model.Layer{Name: ref.doc.Name(), Part: what, Document: doc, Entry: ref.entry(), StandIn: true})
	b.fault(ref, Fault{Grade: grade, Message: fmt.Sprintf("%s %s, so the release is rendered and checked without its values", what, why)})
}

func (n node) entry() *model.Entry { return &model.Entry{Document: n.doc, Path: n.path} }

// merged returns the values of the layers so far.
func (b *builder) merged() model.Values {
	values, _ := b.Layers.Merge() // the caller merges them too, and reports
	return values
}
