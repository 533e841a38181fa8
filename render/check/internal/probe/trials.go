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

// Trials renders one release with other values, for the length of one check.
// After its context ends or a render goes wrong, every trial gives Base,
// and whatever is concluded from it must be thrown away.
type Trials struct {
	*Inputs
	// Base is the result that is being checked.
	Base *Observation

	ctx          context.Context
	err          error
	renderer     Renderer
	observer     *Observer
	stack        model.Stack
	probes       map[string]*Observation
	fixed        map[string]*Observation
	defaultsOnly *Observation
	trace        *render.Trace
	lines        int

	renders int // numbers the observations
	probed  int
	spent   int // of CauseBudget
	held    int // bytes of the documents that trials have brought, since those were last forgotten
	inBase  map[string]bool
	// isBounded has trials end with the budget, and wasCut says that one has.
	isBounded, wasCut bool
}

// NewTrials observes a result that was rendered from the inputs. Fixes are tried on the stack.
func (ob *Observer) NewTrials(ctx context.Context, renderer Renderer, in *Inputs, stack model.Stack, result *render.Result) *Trials {
	tr := &Trials{Inputs: in, ctx: ctx, renderer: renderer, observer: ob, stack: stack, probes: map[string]*Observation{}, fixed: map[string]*Observation{}}
	tr.readAhead(result)
	tr.Base = tr.observe(in.User, result)
	tr.Base.Nodes = in.Nodes
	return tr
}

// Err returns why the trials have stopped, or nil.
func (tr *Trials) Err() error { return cmp.Or(tr.err, tr.ctx.Err()) }

// Stopped reports whether trials have ended.
func (tr *Trials) Stopped() bool { return tr.Err() != nil }

// RenderBudget is how many trials a check makes before it stops confirming what
// is all but certain. One for each of a thousand like mistakes would cost their square.
const RenderBudget = 50

// OverBudget reports whether the check has made more renders than RenderBudget.
func (tr *Trials) OverBudget() bool { return tr.probed > RenderBudget || tr.Exhausted() }

// CauseBudget is how many renders a check makes before it stops searching for the keys behind
// problems. A render counts once more for each renderUnit in which its documents differ
// from the checked ones. No clock has a say, so the same files give the same findings.
const (
	CauseBudget = 1000
	renderUnit  = 32 << 10
)

// Exhausted reports whether the check has spent its CauseBudget.
func (tr *Trials) Exhausted() bool { return tr.spent >= CauseBudget }

// WithinBudget runs a search, and reports false if the budget has ended it. Its
// later trials have then given Base, and what it has concluded must be thrown away.
func (tr *Trials) WithinBudget(search func()) bool {
	tr.isBounded, tr.wasCut = true, false
	search()
	isWhole := !tr.wasCut
	tr.isBounded, tr.wasCut = false, false
	return isWhole
}

// mostHeld bounds the text of the trials that are remembered. Parsed, it takes some twenty times as much.
const mostHeld = 1 << 20

// charge counts a render, and makes room for its documents.
func (tr *Trials) charge(result *render.Result) {
	if tr.inBase == nil {
		tr.inBase = map[string]bool{}
		for _, m := range tr.Base.Result.Manifests {
			tr.inBase[m.Text] = true
		}
	}
	if tr.held > mostHeld {
		tr.observer.documents.Keep(func(text string) bool { return tr.inBase[text] })
		tr.probes, tr.fixed, tr.held = map[string]*Observation{}, map[string]*Observation{}, 0
	}
	differing := 0
	for _, m := range result.Manifests {
		if !tr.inBase[m.Text] {
			differing += len(m.Text)
		}
	}
	tr.renders, tr.spent, tr.held = tr.renders+1, tr.spent+1+differing/renderUnit, tr.held+differing
}

// Trace returns the provenance of the checked result, or nil if it has none.
func (tr *Trials) Trace() *render.Trace {
	if tr.trace == nil && !tr.Stopped() {
		tr.trace, tr.err = tr.renderer.Trace(tr.ctx, tr.Base.Result)
	}
	return tr.trace
}

// Traced returns a test for the keys that the trace lists. It asks for them on first use.
func (tr *Trials) Traced(list func(*render.Trace) []model.Path) func(model.Path) bool {
	keys := sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		if trace := tr.Trace(); trace != nil {
			for _, key := range list(trace) {
				set[key.String()] = true
			}
		}
		return set
	})
	return func(key model.Path) bool { return keys()[key.String()] }
}

// OutputLines is a cheap stand-in for which branches the templates took: it stays
// the same while a value is being typed, and changes when a block comes or goes.
func (tr *Trials) OutputLines() int {
	if tr.lines == 0 {
		tr.lines = trial.LineCount(tr.Base.Result)
	}
	return tr.lines
}

// Render observes the release with other values.
func (tr *Trials) Render(user model.Values) *Observation {
	if tr.wasCut = tr.isBounded && tr.Exhausted(); tr.wasCut || tr.Stopped() {
		return tr.Base
	}
	result, err := tr.renderer.Render(tr.ctx, user)
	if err != nil {
		tr.err = err
		return tr.Base
	}
	tr.charge(result)
	return tr.observe(user, result)
}

// DefaultsOnly observes the release with the chart's defaults alone.
func (tr *Trials) DefaultsOnly() *Observation {
	if tr.defaultsOnly == nil {
		after := tr.Render(model.Values{})
		if tr.wasCut {
			return after
		}
		tr.defaultsOnly, tr.probed = after, tr.probed+1
	}
	return tr.defaultsOnly
}

// Probe observes the release after edits to the values of o. It is for
// questions about causes, and knows nothing of files; see AfterFix for a fix.
func (tr *Trials) Probe(o *Observation, edits ...model.Edit) *Observation {
	name := fmt.Sprintln(o.number, Describe(edits))
	if tr.probes[name] == nil {
		after := tr.Render(tr.withEdits(o.User, edits))
		if tr.wasCut {
			return after
		} else if after != tr.Base {
			after.edits = slices.Concat(o.edits, edits)
		}
		tr.probes[name], tr.probed = after, tr.probed+1
	}
	return tr.probes[name]
}

// Describe spells edits for a cache's key.
func Describe(edits []model.Edit) string {
	var b strings.Builder
	for _, e := range edits {
		fmt.Fprintf(&b, "%d %s %q %d %s;", e.Op, e.Path, e.Name, e.To, model.FormatJSON(e.Value, ""))
	}
	return b.String()
}

// withEdits returns the values as they would be if the edits held. One that
// cannot hold changes nothing.
func (tr *Trials) withEdits(user model.Values, edits []model.Edit) model.Values {
	for _, edit := range edits {
		if list := edit.Path.UpToList(); edit.Path.InList() && !Has(user, list) {
			user = model.With(user, list, tr.Default(list))
		}
		// A key of the chart's own file can only be taken away from here by a null.
		if layer, _ := tr.Setter(edit.Path); layer.IsDefaults() && edit.Op == model.OpDelete && !Has(user, edit.Path) {
			edit = model.Set(edit.Path, nil)
		}
		if edited, err := edit.Apply(user); err == nil {
			user = edited
		}
	}
	return user
}

// Applies reports whether the files take a fix.
func (tr *Trials) Applies(fix finding.Fix) bool {
	_, err := tr.applyFix(fix)
	return err == nil
}

// AfterFix observes what o becomes once a fix is written to the files, by the
// code that writes it for the user. It is nil if the files do not take the fix.
func (tr *Trials) AfterFix(o *Observation, fix finding.Fix) *Observation {
	name := fmt.Sprintln(o.number, Describe(fix.Edits))
	after, known := tr.fixed[name]
	if !known {
		after = tr.observeFixed(o, fix)
		tr.fixed[name] = after
	}
	return after
}

func (tr *Trials) observeFixed(o *Observation, fix finding.Fix) *Observation {
	// Writing parses the file again. Meanwhile the worker renders the likely
	// outcome, which counts only if the files then give the same values.
	var user model.Values
	var err error
	var writing sync.WaitGroup
	writing.Go(func() { user, err = tr.applyFix(fix) })
	likely := tr.Probe(o, fix.Edits...)
	writing.Wait()
	if err != nil {
		return nil
	}
	user = tr.withEdits(user, o.edits)
	if reflect.DeepEqual(user, likely.User) { // unlike model.Equal, it tells an int64 from a float64
		return likely
	}
	return tr.Render(user)
}

func (tr *Trials) applyFix(fix finding.Fix) (model.Values, error) {
	stack, err := fix.Apply(tr.stack)
	if err != nil {
		return nil, err
	}
	return stack.User()
}
