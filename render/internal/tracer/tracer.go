// Package tracer evaluates a chart's templates as Helm's engine does, while
// recording what each one reads and where each line of its output came from.
// A template runs again only when something that it read has changed.
package tracer

import (
	"slices"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chart"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/internal/protocol"
	"helm-tweak/render/internal/provenance"
)

// How much is remembered. Enough runs are kept for the editor's values to
// survive a checker that flips several keys between keystrokes.
const (
	keptRuns     = 6
	keptPrograms = 4
	keptBytes    = 2 << 20
	// keptLenientRuns are among keptRuns, so that markers do not push out the user's values.
	keptLenientRuns = 2
	// A result that would soon fill that, such as a parsed file of CRDs, is kept apart.
	keptLargeBytes = 16 << 20
)

// A Tracer renders one chart with changing values. It is not safe for
// concurrent use.
type Tracer struct {
	*dialect
	root     *provenance.Key
	parsed   map[string]*parsedFile
	programs []*program // most recent first
	shapes   map[*parse.BranchNode]*shape
	scripts  cache[string, map[string]*parse.Tree]
	results  cache[callKey, any]
	large    cache[callKey, any]
	stable   cache[callKey, any]
	samples  map[string]any // by costly function, for lenient runs
	runs     uint64
	progress func(template string)
	facts    *protocol.Facts
	lenient  bool
}

// Successor returns a Tracer for a new set of chart files. The receiver may be
// nil; if it is not, its generated values carry over and no run ID is reused.
// Progress is told which template is about to run, and "" after the last.
func (t *Tracer) Successor(v helm.Version, progress func(template string)) *Tracer {
	next := &Tracer{dialect: dialectOf(v), root: new(provenance.Key), parsed: map[string]*parsedFile{}, shapes: map[*parse.BranchNode]*shape{}, samples: map[string]any{}, progress: progress}
	next.large.extra = keptLargeBytes - keptBytes
	if t != nil {
		next.runs, next.stable = t.runs, t.stable
	}
	return next
}

// Input is what templates can see.
type Input struct {
	Chart *chart.Chart // with its dependencies processed
	// Values may be changed during Render, and are restored before it returns.
	Values  model.Values
	Release map[string]any
	// Capabilities is the SDK's object, which is compared by pointer.
	Capabilities any
	// Facts answer lookups, and may be nil. Call Forget when they change.
	Facts *protocol.Facts
	// Abandoned, once true, ends the render before the next template.
	Abandoned func() bool
	// Lenient has templates go on past the actions that fail, which Helm never does.
	Lenient bool
	// Only is how the names of the templates to run begin.
	Only string
}

// A Run is one execution of one template file. Render returns the same Run for
// as long as nothing that it read changes.
type Run struct {
	ID       uint64
	Template string
	Output   string // up to the fault, if there is one
	Fault    *Fault
	Passed   []*Fault // that a lenient run went on from
	// Unordered is set when the output may follow Go's random order of maps.
	Unordered bool
	// Missed are its lookups that the facts do not answer.
	Missed []helm.Query

	Defaulted map[*provenance.Key]bool // false or 0, and replaced by default
	Tested    map[*provenance.Key]bool // tested for truth

	text        *provenance.Text
	reads       []read
	values      *location // its chart's .Values
	beside      []read    // those outside that
	confirmed   uint64    // the last epoch in which all of them held
	skipped     map[*parse.ListNode]Skip
	generates   bool
	lenient     bool
	approximate bool // it took a short cut that only a lenient run may
}

// A Skip is a branch that was not taken.
type Skip struct {
	Place     provenance.Place // of its first node
	Condition provenance.Tag
}

// Lines returns the origin of each line of the output.
func (r *Run) Lines() []provenance.Line { return provenance.Lines(r.text, r.Output) }

// Generates reports whether any line can hold a generated value.
func (r *Run) Generates() bool { return r.generates }

// Skips returns the branches that were passed over.
func (r *Run) Skips() []Skip {
	skips := make([]Skip, 0, len(r.skipped))
	for _, s := range r.skipped {
		skips = append(skips, s)
	}
	return skips
}

// Reads returns the keys that the run looked at: ranked Whole if it used all
// that is below them too, and Name otherwise.
func (r *Run) Reads() []provenance.Source {
	var sources []provenance.Source
	for _, read := range r.reads {
		key, rank := read.at.key, provenance.Name
		if read.depth == everything {
			rank = provenance.Whole
			if key == nil {
				key = read.at.holds
			}
		}
		if key != nil {
			sources = append(sources, provenance.Source{Key: key, Rank: rank})
		}
	}
	return sources
}

// Render returns a run for each template, in the order in which Helm runs
// them. Unlike Helm, it goes on after a fault. A file that does not parse comes
// first, since Helm parses them all before it runs any.
func (t *Tracer) Render(in Input) []*Run {
	t.facts, t.lenient = in.Facts, in.Lenient
	p := t.program(in.Chart)
	w := p.sharedState
	w.begin(in)
	defer w.restore()
	defer t.progress("")
	runs := slices.Clone(p.unparsed)
	for _, f := range p.files {
		if !strings.HasPrefix(f.name, in.Only) {
			continue
		}
		f.scope.context[templateKey] = f.self
		i := slices.IndexFunc(f.runs, func(r *Run) bool { return r.suits(in.Lenient) && w.unchanged(r) })
		if i >= 0 {
			toFront(f.runs, i)
			runs = append(runs, f.runs[0])
			continue
		}
		if in.Abandoned() {
			break
		}
		t.progress(f.name)
		run, repeatable := t.execute(p, f)
		if repeatable {
			f.keep(run)
		}
		runs = append(runs, run)
	}
	return runs
}

func (f *file) keep(run *Run) {
	lenient := 0
	f.runs = slices.DeleteFunc(slices.Insert(f.runs, 0, run), func(r *Run) bool {
		if r.lenient {
			lenient++
		}
		return r.lenient && lenient > keptLenientRuns
	})
	kept := min(len(f.runs), keptRuns, 2+keptBytes/2/(len(run.Output)+1)) // fewer of the largest
	f.runs = slices.Delete(f.runs, kept, len(f.runs))
}

// Forget has every template run again.
func (t *Tracer) Forget() {
	for _, p := range t.programs {
		for _, f := range p.files {
			f.runs = nil
		}
	}
}

func (t *Tracer) newRun(template string) *Run {
	t.runs++
	return &Run{ID: t.runs, Template: template, text: new(provenance.Text), lenient: t.lenient}
}

// execute runs a file. One that changes what later files see is not repeatable
// from its record, and so runs in every render.
func (t *Tracer) execute(p *program, f *file) (run *Run, repeatable bool) {
	run = t.newRun(f.name)
	e := &evaluator{Tracer: t, rec: recorder{sharedState: p.sharedState, run: run}, run: run, definitions: p.definitions}
	writes := len(p.sharedState.undo)
	e.rec.place(f.scope.context, f.scope.at)
	run.Fault = e.guarded(func() {
		e.out = run.text
		e.invoke(p.definitions[f.name], value{v: t.sdk.Typed(f.scope.context)})
	})
	run.Output = withoutNoValue(run.text.String())
	run.Unordered = e.unsorted > 0
	repeatable = writes == len(p.sharedState.undo) && p.sharedState.recordReads(run, f.scope.at.below("Values"))
	return run, repeatable
}

// withoutNoValue removes what Go prints for nil, wherever it stands, as Helm does.
func withoutNoValue(text string) string { return strings.ReplaceAll(text, noValue, "") }

func toFront[T any](items []T, i int) {
	item := items[i]
	copy(items[1:i+1], items[:i])
	items[0] = item
}

// A cache forgets what has gone unused for a generation, so that memory stays
// flat however long the user types.
type cache[K comparable, V any] struct {
	young, old map[K]cached[V]
	weight     int
	extra      int // what a generation may hold beyond keptBytes
}

type cached[V any] struct {
	value  V
	weight int
}

func (c *cache[K, V]) get(key K) (V, bool) {
	entry, ok := c.young[key]
	if !ok {
		entry, ok = c.old[key]
		if ok {
			c.put(key, entry.value, entry.weight)
		}
	}
	return entry.value, ok
}

// put stores a value that holds about weight bytes.
func (c *cache[K, V]) put(key K, v V, weight int) {
	const overhead = 256
	if c.young == nil || c.weight > keptBytes+c.extra {
		c.young, c.old, c.weight = map[K]cached[V]{}, c.young, 0
	}
	c.young[key] = cached[V]{v, weight}
	c.weight += overhead + weight
}
