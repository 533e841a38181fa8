package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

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

	// Base is the chart's values.yaml, where that is what the environments share.
	Base *model.Document

	entries map[int]entry // by layer
	places  map[int]node  // likewise
	subject *Release
	// inlined is the field whose values a patch can change, and feeds are the
	// places that supply each computed layer.
	inlined  node
	feeds    map[int][]node
	override *override // nil unless the release is a generated Application
	// unwritten says that a layer has text which its file has not yet.
	unwritten bool
}

// Values reads the release's layers. Its error is a *model.SyntaxError in one
// of them, or a file that cannot be read.
func (r *Release) Values(chart ChartFiles) (*Values, error) {
	b := r.build(chart, false)
	b.aimAtOwn()
	b.markDefaults()
	b.Layers = b.Layers.Distinct()
	if slices.ContainsFunc(b.Layers, func(l model.Layer) bool { return l.IsStandIn() }) {
		b.Tokens = append(b.Tokens, standInToken)
	}
	return &b.Values, b.err
}

// markDefaults gives the chart's own values.yaml its kind, where the release
// lists it first and Helm would get the same values without it. That is not so
// if it has a null, which deletes only as an override, if a flag builds on it,
// or if it competes with imported values.
func (b *builder) markDefaults() {
	if b.err != nil || b.NoDefaults || b.chart.Dir == "" || len(b.Layers) == 0 {
		return
	}
	doc := b.Layers[0].Document
	if doc == nil || doc.Outer() != nil || doc.Name() != b.tidy(filepath.Join(b.chart.Dir, "values.yaml")) {
		return
	}
	for _, v := range model.Walk(doc.Values()) {
		if v == nil {
			return
		}
	}
	for _, dependency := range b.dependencies(b.chart.Dir) {
		if dependency.at("import-values").isSet() {
			return
		}
	}
	if rest, err := b.Layers[1:].Merge(); err == nil && model.Equal(model.Merge(doc.Values(), rest), b.merged()) {
		b.Layers[0].Kind = model.ChartDefaults
	}
}

// markSecret marks the layers from first on.
func (b *builder) markSecret(first int) {
	for i := first; i < len(b.Layers); i++ {
		b.Layers[i].Sensitivity = model.Secret
	}
}

func (r *Release) build(chart ChartFiles, dry bool) *builder {
	b := &builder{view: r.view, chart: chart, dry: dry}
	if dry {
		b.finds = &b.found
		b.read = func(name string) ([]byte, error) {
			b.asked = append(b.asked, name)
			return r.view.read(name)
		}
	}
	b.Values = Values{entries: map[int]entry{}, places: map[int]node{}, feeds: map[int][]node{}, subject: r}
	r.layers(b)
	return b
}

// A builder gathers layers, weakest first.
type builder struct {
	Values
	view
	chart ChartFiles
	// dry asks only where the layers are, which needs no values file to be read.
	dry bool
	// found and asked are the objects and files that a dry run has looked for.
	found []any
	asked []string
	// named are the files and patterns that the release names, whether or not they exist.
	named []string
	// needsProgram says that a stand-in is for what the tool's own program would give.
	needsProgram bool
	err          error
}

func (b *builder) add(at node, doc *model.Document, err error, part string) {
	b.err = cmp.Or(b.err, err)
	if err == nil {
		b.places[len(b.Layers)] = at
		b.Layers = append(b.Layers, model.Layer{Name: doc.Name(), Part: part, Document: doc})
	}
}

// aim makes the last layer the target.
func (b *builder) aim() { b.Target = b.lastDocument() }

func (b *builder) lastDocument() int {
	i := len(b.Layers) - 1
	for i > 0 && b.Layers[i].Document == nil {
		i--
	}
	return i
}

// inline adds the values at a node, be they an object or text. Whether the
// controller takes that form is for wantObject and wantText to say.
func (b *builder) inline(n node, asText bool) {
	if n.made != nil {
		b.traced(n, asText)
		return
	}
	doc, err := b.layerAt(n, asText)
	b.add(n, doc, err, n.field())
}

// layerAt is documentAt, which a dry run does without.
func (b *builder) layerAt(n node, asText bool) (*model.Document, error) {
	if b.dry {
		return blank(n.doc.Name()), nil
	}
	return documentAt(n, asText)
}

// documentAt returns the values at a node. asText says what form absent ones take.
func documentAt(n node, asText bool) (*model.Document, error) {
	if _, isText := n.value().(string); isText || asText && !n.isSet() {
		return n.doc.Embedded(n.path)
	}
	return n.doc.Sub(n.path)
}

// file adds a values file, and reports whether it exists.
func (b *builder) file(name, part string) bool {
	var data []byte
	var err error
	b.named = append(b.named, name)
	if !b.dry {
		data, err = b.read(name)
	}
	if errors.Is(err, fs.ErrNotExist) || b.dry && !b.exists(name) {
		return false
	}
	var doc *model.Document
	if b.dry {
		doc = blank(name)
	} else if err == nil {
		doc, err = b.parse(name, data).values()
	}
	b.add(node{doc: doc, home: name}, doc, err, part)
	return true
}

// blank returns a document without values.
func blank(name string) *model.Document {
	doc, _ := model.ParseDocument(name, nil) // nothing is valid YAML
	return doc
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
		file := b.tidy(filepath.Join(b.chart.Dir, name))
		return location{name: file}, !b.leaves(file) || b.leaves(b.chart.Dir) // --chart may name one elsewhere
	}
	return location{path.Clean(name), true}, true
}

func (l location) isPattern() bool { return strings.ContainsAny(l.name, "*?[") }

// matches expands a pattern such as envs/**/*.yaml, a folder's own files first.
func (b *builder) matches(l location) (found []location) {
	if !l.isPattern() {
		return []location{l}
	}
	names := slices.Collect(maps.Keys(b.chart.Files))
	if !l.archived {
		names, b.named = b.listing().files, append(b.named, l.name)
	}
	for _, name := range names {
		if ok, _ := doublestar.Match(filepath.ToSlash(l.name), filepath.ToSlash(name)); ok {
			found = append(found, location{name, l.archived})
		}
	}
	slices.SortFunc(found, func(x, y location) int {
		folders := func(l location) []string { return strings.Split(filepath.ToSlash(filepath.Dir(l.name)), "/") }
		return cmp.Or(slices.Compare(folders(x), folders(y)), strings.Compare(x.name, y.name))
	})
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
		b.add(node{}, doc, err, "")
	}
	return ok
}

var standInToken = regexp.MustCompile(`__(Secret|ConfigMap|File):\S+__`)

// Token returns the text that stands for a value of a layer that is a stand-in.
func Token(l model.Layer) string { return l.Token }

func tokenFor(what string) string { return "__" + strings.ReplaceAll(what, " ", ":") + "__" }

// standIn adds an empty layer in place of values that cannot be read here, such
// as "Secret db". ref is the field that asks for them.
func (b *builder) standIn(ref node, what, why string, grade Grade) {
	b.Layers = append(b.Layers, model.Layer{Name: ref.file(), Part: what, Document: blank(what), Entry: ref.entry(), Kind: model.StandIn, Token: tokenFor(what)})
	b.fault(ref, Fault{Grade: grade, Message: fmt.Sprintf("%s %s, so the release is rendered and checked without its values", what, why)})
}

// merged returns the values of the layers so far.
func (b *builder) merged() model.Values {
	values, _ := b.Layers.Merge() // the caller merges them too, and reports
	return values
}
