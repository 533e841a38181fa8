package probe

import (
	"fmt"
	"slices"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/internal/kube"
)

// Inputs are what a release is rendered from, as the user wrote them.
type Inputs struct {
	Chart  *ChartIndex
	Layers model.Layers
	User   model.Values // the layers merged
	// Nodes lists the user's values at every level, parents first.
	Nodes func() []Node
}

// NewInputs fails if the layers do not merge.
func NewInputs(chart *ChartIndex, layers model.Layers) (*Inputs, error) {
	user, err := layers.Merge()
	if err != nil {
		return nil, err
	}
	return &Inputs{chart, layers, user, sync.OnceValue(func() []Node { return NodesOf(user) })}, nil
}

// Sets reports whether the user's values hold the key.
func (in *Inputs) Sets(key model.Path) bool { return Has(in.User, key) }

// HasDefault reports whether the chart's defaults hold the key.
func (in *Inputs) HasDefault(key model.Path) bool { return Has(in.Chart.Defaults(), key) }

// Default returns the chart's own value at a key.
func (in *Inputs) Default(key model.Path) any { return ValueAt(in.Chart.Defaults(), key) }

// Value returns the user's value at a key or else the default.
func (in *Inputs) Value(key model.Path) any {
	if value, ok := model.Lookup(in.User, key); ok {
		return value
	}
	return in.Default(key)
}

// Setter returns the layer that decides a key.
func (in *Inputs) Setter(key model.Path) (model.Layer, bool) {
	if i, ok := in.Layers.Setter(key); ok && len(key) > 0 {
		return in.Layers[i], true
	}
	return model.Layer{}, false
}

// Spelling returns a plain scalar as its file spells it, or else as a template prints it.
func (in *Inputs) Spelling(key model.Path) string {
	if layer, ok := in.Setter(key); ok && layer.Document != nil {
		if scalar, ok := layer.Document.Scalar(key); ok && scalar.Plain {
			return scalar.Text
		}
	}
	if text, ok := in.Value(key).(string); ok {
		return text
	}
	return kube.Show(in.Value(key))
}

// Written lists the user's values and, while the chart's own file is being
// edited, the defaults that show through them.
func (in *Inputs) Written() []Node {
	nodes := in.Nodes()
	for _, layer := range in.Layers {
		if layer.IsDefaults() {
			nodes = slices.Concat(nodes, slices.DeleteFunc(NodesOf(layer.Values()), func(n Node) bool { return in.Sets(n.Key.UpToList()) }))
		}
	}
	return nodes
}

// Locate fills in where the finding's key is written: in a layer, in the
// chart's defaults or, for a key that nobody sets, at the nearest map above it.
func (in *Inputs) Locate(f *finding.Finding) {
	at := func(document *model.Document, key model.Path) {
		f.File = document.Name()
		if f.File != "" {
			position, _ := document.Locate(key)
			f.Line, f.Column, f.Source = position.Line, position.Column, document.Line(position.Line)
		}
	}
	for key := f.Key; len(key) > 0; key = key.Parent() {
		switch layer, set := in.Setter(key); {
		case set && layer.Feeds && f.Rule == finding.RuleUnusedKey:
			speller := slices.DeleteFunc(slices.Clone(in.Layers), func(l model.Layer) bool { return l.Feeds })
			i, _ := speller.Setter(key)
			at(speller[i].Document, key)
			return
		case set && layer.Document != nil:
			at(layer.Document, key)
			return
		case set:
			f.Source = fmt.Sprintf("--%s %s", layer.Flag.Kind, layer.Flag.Arg)
			return
		}
		document, inner := in.Chart.declaration(key)
		if document != nil {
			at(document, inner)
			return
		}
	}
}
