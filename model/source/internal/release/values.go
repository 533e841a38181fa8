package release

import (
	"path/filepath"
	"regexp"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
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

	entries map[int]SetEntry      // by layer
	places  map[int]manifest.Node // likewise
	subject *Release
	// inlined is the field whose values a patch can change, and suppliers are the
	// places that supply each computed layer.
	inlined   manifest.Node
	suppliers map[int][]manifest.Node
	override  Override // nil if the tool has none for the release
	// unwritten says that a layer has text which its file has not yet.
	unwritten bool
	fills     []func(text string) bool
	// wrapper is the values.yaml of a wrapper chart.
	wrapper *model.Document
	pinned  bool
	unknown map[string]string // by key
	take    func(model.Edit) (*model.Document, error)
}

// Fills reports whether a text holds a ${VAR} that the release's own Flux
// Kustomization may fill in from a source that cannot be read here.
func (v *Values) Fills(text string) bool {
	return slices.ContainsFunc(v.fills, func(fills func(string) bool) bool { return fills(text) })
}

// NoteVariables takes over what an object that supplies values leaves to be
// filled in. It reports whether there may be any such variable.
func (b *Builder) NoteVariables(object manifest.Node) bool {
	if object.Origin == nil || object.Origin.Fills == nil {
		return false
	}
	b.Values.fills = append(b.Values.fills, object.Origin.Fills)
	return true
}

// Values reads the release's layers. Its error is a *model.SyntaxError in one
// of them, or a file that cannot be read.
func (r *Release) Values(chart ChartFiles) (*Values, error) {
	b := r.build(chart, false)
	b.reportUnmodelled(r)
	b.targetOwn()
	b.markDefaults()
	b.Values.Layers = b.Values.Layers.Distinct()
	if slices.ContainsFunc(b.Values.Layers, func(l model.Layer) bool { return l.IsStandIn() }) {
		b.Values.Tokens = append(b.Values.Tokens, standInToken)
	}
	return &b.Values, b.Err
}

// markDefaults gives the chart's own values.yaml its kind, where the release
// lists it first and Helm would get the same values without it. That is not so
// if it has a null, which deletes only as an override, if a flag builds on it,
// or if it competes with imported values.
func (b *Builder) markDefaults() {
	if b.Err != nil || b.Values.NoDefaults || b.Values.wrapper != nil || b.Chart.Dir == "" || len(b.Values.Layers) == 0 {
		return
	}
	doc := b.Values.Layers[0].Document
	if doc == nil || doc.Outer() != nil || doc.Name() != b.View.Tree.Name(filepath.Join(b.Chart.Dir, "values.yaml")) {
		return
	}
	for _, v := range model.Walk(doc.Values()) {
		if v == nil {
			return
		}
	}
	for _, dependency := range b.View.dependencies(b.Chart.Dir) {
		if dependency.At("import-values").IsSet() {
			return
		}
	}
	if rest, err := b.Values.Layers[1:].Merge(); err == nil && model.Equal(model.Merge(doc.Values(), rest), b.merged()) {
		b.Values.Layers[0].Kind = model.ChartDefaults
	}
}

func (r *Release) build(chart ChartFiles, dry bool) *Builder {
	b := &Builder{View: r.Decl.View, Chart: chart, Dry: dry}
	if dry {
		b.View.finds = &b.lookups.found
		b.View.Read = func(name string) ([]byte, error) {
			b.lookups.asked = append(b.lookups.asked, name)
			return r.Decl.View.Read(name)
		}
	}
	b.Values = Values{entries: map[int]SetEntry{}, places: map[int]manifest.Node{}, suppliers: map[int][]manifest.Node{}, subject: r}
	r.Decl.Layers(b)
	b.addWrapper()
	return b
}
