package render

import (
	"context"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render/internal/protocol"
)

// An Exploration says how to explore.
type Exploration struct {
	// InSpareTime has every other request for the worker go first.
	InSpareTime bool
	// Only, if set, is the key of the subchart whose templates alone are to run.
	Only model.Path
}

// Explore renders values that need make no sense, to see where they go. A template
// goes on past an action that fails, as if that had printed nothing, so one bad
// value hides no other. No schema applies, and nothing is post-rendered or left out.
//
// The result is therefore not Helm's wherever it has failures. Errors are as for Render.
func (r *Renderer) Explore(ctx context.Context, user model.Values, how Exploration) (*Result, *Trace, error) {
	in, p := r.input(user), asked
	o := *in.options
	o.ShowOnly, o.PostRenderer, o.Kustomize, o.IncludeCRDs, o.SkipSchemaValidation = nil, nil, nil, false, true
	if in.options = &o; how.InSpareTime {
		p = spareTime
	}
	for _, m := range in.chart.members()[1:] {
		if m.Prefix.Equal(how.Only) {
			in.only = m.Folder + "/"
		}
	}
	a, err := r.main.ask(ctx, in, protocol.Lenient, p)
	if err != nil {
		return nil, nil, err
	}
	// Helm's merge would take as long as the render. This one tells as well which copy of a global is set.
	in.merged = sync.OnceValue(func() model.Values { return model.Merge(in.chart.Defaults(), user) })
	result := a.result(in)
	return result, a.trace(result), nil
}

// Renders reports whether the renderer is on the chart, whatever its defaults.
func (r *Renderer) Renders(c *Chart) bool { return r.input(nil).chart.source == c.source }
