package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

// A pass is one call of Check.
type pass struct {
	*Checker
	ctx    context.Context
	err    error // why the pass stopped; what it works out afterwards is thrown away
	layers model.Layers
	user   model.Values
	base   *observation

	probes   map[string]*observation
	proven   map[string]bool // fixes that worked, by rule and title
	lines    int
	traced   *render.Trace
	findings []*draft
}

// A draft is a finding before its secrets are masked.
type draft struct {
	Finding
	shown    []any // the rendered values that its texts may spell
	indirect bool  // its key only switches the faulty part on
	mistyped bool  // its whole value has the wrong type for the field
	secret   bool  // it is about a Secret's data
	// inSecretTemplate marks the failure of a template that would have made a
	// Secret, so that no output can show which values are secret.
	inSecretTemplate bool
}

func (p *pass) stopped() bool {
	if p.err == nil {
		p.err = p.ctx.Err()
	}
	return p.err != nil
}

// trace returns the provenance of the checked result, or nil if it has none.
func (p *pass) trace() *render.Trace {
	if p.traced == nil && !p.stopped() {
		p.traced, p.err = p.renderer.Trace(p.ctx, p.base.result)
	}
	return p.traced
}

// tracedSet returns a test for the keys that the trace lists. It asks for them on first use.
func (p *pass) tracedSet(list func(*render.Trace) []model.Path) func(model.Path) bool {
	keys := sync.OnceValue(func() []model.Path {
		if p.trace() == nil {
			return nil
		}
		return list(p.trace())
	})
	return func(key model.Path) bool { return slices.ContainsFunc(keys(), key.Equal) }
}

// shape is a cheap stand-in for which branches the templates took: it stays
// the same while a value is being typed, and changes when a block comes or goes.
func (p *pass) shape() int {
	if p.lines == 0 {
		p.lines = lineCount(p.base.result)
	}
	return p.lines
}

// render observes the release with other values.
func (p *pass) render(user model.Values) *observation {
	if p.stopped() {
		return p.base
	}
	result, err := p.renderer.Render(p.ctx, user)
	if p.err = err; err != nil {
		return p.base
	}
	return p.observe(user, result)
}

// probe observes the release after edits to the values of o.
func (p *pass) probe(o *observation, edits ...model.Edit) *observation {
	key := fmt.Sprintf("%p %s", o, describeEdits(edits))
	if p.probes[key] == nil {
		user := o.user
		for _, edit := range edits {
			user = p.apply(user, edit)
		}
		p.probes[key] = p.render(user)
	}
	return p.probes[key]
}

func describeEdits(edits []model.Edit) string {
	var b strings.Builder
	for _, e := range edits {
		fmt.Fprintf(&b, "%d %s %q %s;", e.Op, e.Path, e.Name, model.FormatJSON(e.Value, ""))
	}
	return b.String()
}

// apply edits the user's values as the workspace would. An edit that cannot
// be applied changes nothing, and so cures nothing.
func (p *pass) apply(user model.Values, edit model.Edit) model.Values {
	defaults := p.chart.defaults()
	if list := edit.Path.UpToList(); len(list) < len(edit.Path) && !has(user, list) {
		user = model.With(user, list, valueAt(defaults, list))
	}
	// A key of the chart's own file can only be taken away from here by a null.
	if layer, ok := p.setter(edit.Path); ok && layer.Defaults && !has(user, edit.Path) && (edit.Op == model.OpDelete || edit.Op == model.OpRename) {
		if edit.Op == model.OpRename {
			user = model.With(user, edit.Path.Parent().Child(edit.Name), valueAt(defaults, edit.Path))
		}
		return model.With(user, edit.Path, nil)
	}
	edited, err := edit.Apply(user)
	if err != nil {
		return user
	}
	return edited
}

func (p *pass) setter(key model.Path) (model.Layer, bool) {
	if i, ok := p.layers.Setter(key); ok && len(key) > 0 {
		return p.layers[i], true
	}
	return model.Layer{}, false
}

// value returns the user's value at a key or else the default.
func (p *pass) value(key model.Path) any {
	if value, ok := model.Lookup(p.user, key); ok {
		return value
	}
	return valueAt(p.chart.defaults(), key)
}

// spelling returns a plain scalar as its file spells it, or else as a template prints it.
func (p *pass) spelling(key model.Path) string {
	if layer, ok := p.setter(key); ok && layer.Document != nil {
		if scalar, ok := layer.Document.Scalar(key); ok && scalar.Plain {
			return scalar.Text
		}
	}
	if text, ok := p.value(key).(string); ok {
		return text
	}
	return kube.Show(p.value(key))
}

// locate fills in where the finding's key is written: in a layer, in the
// chart's defaults or, for a key that nobody sets, at the nearest map above it.
func (p *pass) locate(f *Finding) {
	at := func(document *model.Document, key model.Path) {
		position, _ := document.Locate(key)
		if f.File = document.Name(); f.File != "" {
			f.Line, f.Column, f.Source = position.Line, position.Column, document.Line(position.Line)
		}
	}
	for key := f.Key; len(key) > 0; key = key.Parent() {
		layer, set := p.setter(key)
		if set && layer.Document != nil {
			at(layer.Document, key)
			return
		} else if set {
			f.Source = fmt.Sprintf("--%s %s", layer.Flag.Kind, layer.Flag.Arg)
			return
		} else if document, inner := p.chart.declaration(key); document != nil {
			at(document, inner)
			return
		}
	}
}

// report adds a finding of a rule that looks at values. It stays silent where
// a finding as grave already stands on the key or above it.
func (p *pass) report(f Finding) {
	if !p.reported(f.Key, f.Severity) {
		p.locate(&f)
		p.findings = append(p.findings, &draft{Finding: f})
	}
}

func (p *pass) reported(key model.Path, severity Severity) bool {
	return slices.ContainsFunc(p.findings, func(old *draft) bool {
		return len(old.Key) > 0 && key.HasPrefix(old.Key) && !severity.Above(old.Severity)
	})
}

// target places a field of an object in the checked result.
func (p *pass) target(r rendered, field model.Path) Target {
	t := Target{Kind: r.Kind, Name: r.Name, Field: field.String(), Template: r.manifest.Template}
	if slices.Contains(p.base.result.Manifests, r.manifest) {
		t.Manifest = r.manifest
		t.Line, _ = r.document.outline().Lines(r.Root.Join(field...))
	}
	return t
}

// userNodes lists the user's values at every level, parents first.
func (p *pass) userNodes() []node {
	if p.base.nodes == nil {
		p.base.nodes = nodesOf(p.user)
	}
	return p.base.nodes
}
