// Package probe observes a release: what it is rendered from, what is wrong in
// its output, and what becomes of that when the values change.
package probe

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/trial"
)

// A Renderer is the part of a *render.Renderer that a check uses.
type Renderer interface {
	Render(context.Context, model.Values) (*render.Result, error)
	Trace(context.Context, *render.Result) (*render.Trace, error)
}

// A Lab renders one release with other values, for the length of one check.
// After its context ends or a render goes wrong, every experiment gives Base,
// and whatever is concluded from it must be thrown away.
type Lab struct {
	*Inputs
	// Base is the result that is being checked.
	Base *Observation

	ctx      context.Context
	err      error
	renderer Renderer
	observer *Observer
	stack    model.Stack
	probes   map[string]*Observation
	mended   map[string]*Observation
	trace    *render.Trace
	lines    int
}

// NewLab observes a result that was rendered from the inputs. Fixes are tried on the stack.
func (ob *Observer) NewLab(ctx context.Context, renderer Renderer, in *Inputs, stack model.Stack, result *render.Result) *Lab {
	l := &Lab{Inputs: in, ctx: ctx, renderer: renderer, observer: ob, stack: stack, probes: map[string]*Observation{}, mended: map[string]*Observation{}}
	l.Base = l.observe(in.User, result)
	l.Base.Nodes = in.Nodes
	return l
}

// Err returns why the lab has stopped, or nil.
func (l *Lab) Err() error { return cmp.Or(l.err, l.ctx.Err()) }

// Stopped reports whether experiments have ended.
func (l *Lab) Stopped() bool { return l.Err() != nil }

// Plenty is how many experiments a check makes before it stops confirming what
// is all but certain. One for each of a thousand like mistakes would cost their square.
const Plenty = 50

// Busy reports whether the check has made Plenty of renders.
func (l *Lab) Busy() bool { return len(l.probes) > Plenty }

// Trace returns the provenance of the checked result, or nil if it has none.
func (l *Lab) Trace() *render.Trace {
	if l.trace == nil && !l.Stopped() {
		l.trace, l.err = l.renderer.Trace(l.ctx, l.Base.Result)
	}
	return l.trace
}

// Traced returns a test for the keys that the trace lists. It asks for them on first use.
func (l *Lab) Traced(list func(*render.Trace) []model.Path) func(model.Path) bool {
	keys := sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		if trace := l.Trace(); trace != nil {
			for _, key := range list(trace) {
				set[key.String()] = true
			}
		}
		return set
	})
	return func(key model.Path) bool { return keys()[key.String()] }
}

// Shape is a cheap stand-in for which branches the templates took: it stays
// the same while a value is being typed, and changes when a block comes or goes.
func (l *Lab) Shape() int {
	if l.lines == 0 {
		l.lines = trial.LineCount(l.Base.Result)
	}
	return l.lines
}

// Render observes the release with other values.
func (l *Lab) Render(user model.Values) *Observation {
	if l.Stopped() {
		return l.Base
	}
	result, err := l.renderer.Render(l.ctx, user)
	if err != nil {
		l.err = err
		return l.Base
	}
	return l.observe(user, result)
}

// Bare observes the release with the chart's defaults alone.
func (l *Lab) Bare() *Observation {
	if l.probes[""] == nil {
		l.probes[""] = l.Render(model.Values{})
	}
	return l.probes[""]
}

// Probe observes the release after edits to the values of o. It is for
// questions about causes, and knows nothing of files; see Mended for a fix.
func (l *Lab) Probe(o *Observation, edits ...model.Edit) *Observation {
	name := fmt.Sprintf("%p %s", o, Describe(edits))
	if l.probes[name] == nil {
		after := l.Render(l.suppose(o.User, edits))
		if after != l.Base {
			after.edits = slices.Concat(o.edits, edits)
		}
		l.probes[name] = after
	}
	return l.probes[name]
}

// Describe spells edits for a cache's key.
func Describe(edits []model.Edit) string {
	var b strings.Builder
	for _, e := range edits {
		fmt.Fprintf(&b, "%d %s %q %d %s;", e.Op, e.Path, e.Name, e.To, model.FormatJSON(e.Value, ""))
	}
	return b.String()
}

// suppose returns the values as they would be if the edits held. One that
// cannot hold changes nothing.
func (l *Lab) suppose(user model.Values, edits []model.Edit) model.Values {
	for _, edit := range edits {
		if list := edit.Path.UpToList(); edit.Path.InList() && !Has(user, list) {
			user = model.With(user, list, l.Default(list))
		}
		// A key of the chart's own file can only be taken away from here by a null.
		if layer, _ := l.Setter(edit.Path); layer.IsDefaults() && edit.Op == model.OpDelete && !Has(user, edit.Path) {
			edit = model.Set(edit.Path, nil)
		}
		if edited, err := edit.Apply(user); err == nil {
			user = edited
		}
	}
	return user
}

// Applies reports whether the files take a fix.
func (l *Lab) Applies(fix finding.Fix) bool {
	_, err := l.mend(fix)
	return err == nil
}

// Mended observes what o becomes once a fix is written to the files, by the
// code that writes it for the user. It is nil if the files do not take the fix.
func (l *Lab) Mended(o *Observation, fix finding.Fix) *Observation {
	name := fmt.Sprintf("%p %s", o, Describe(fix.Edits))
	after, known := l.mended[name]
	if !known {
		after = l.observeMended(o, fix)
		l.mended[name] = after
	}
	return after
}

func (l *Lab) observeMended(o *Observation, fix finding.Fix) *Observation {
	// Writing parses the file again. Meanwhile the worker renders the likely
	// outcome, which counts only if the files then give the same values.
	var user model.Values
	var err error
	var writing sync.WaitGroup
	writing.Go(func() { user, err = l.mend(fix) })
	likely := l.Probe(o, fix.Edits...)
	writing.Wait()
	if err != nil {
		return nil
	}
	user = l.suppose(user, o.edits)
	if reflect.DeepEqual(user, likely.User) { // unlike model.Equal, it tells an int64 from a float64
		return likely
	}
	return l.Render(user)
}

func (l *Lab) mend(fix finding.Fix) (model.Values, error) {
	stack, err := fix.Apply(l.stack)
	if err != nil {
		return nil, err
	}
	return stack.User()
}
