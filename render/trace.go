package render

import (
	"context"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render/internal/merge"
	"helm-tweak/render/internal/protocol"
	"helm-tweak/render/internal/provenance"
	"helm-tweak/render/internal/usage"
)

// A Trace links the lines of one Result to the values behind them. It is
// immutable and safe for concurrent use, and its methods need no worker.
type Trace struct {
	result    *Result
	spans     []span // parallel to the result's manifests
	runs      []*runTrace
	notes     *runTrace // of NOTES.txt, or nil
	disabled  []string
	known     bool // the tracer ran and is trusted
	effective func() model.Values
	reach     func() *Reach
	byHead    func() map[[2]model.Step][]*runTrace
	skips     func() map[usage.Branch][]skip
}

// A span is the part of a run's output that is one manifest.
type span struct {
	run *runTrace
	own []protocol.Line
	// carried, if set, gives the lines as post-rendering left them. Finding those is slow.
	carried func() []protocol.Line
}

func (s span) lines() []protocol.Line {
	if s.carried != nil {
		return s.carried()
	}
	return s.own
}

// A runTrace is the provenance of one template's output.
type runTrace struct {
	protocol.Trace
	paths   []model.Path
	aliases [][]model.Path         // for each key, the paths that can supply it
	heads   map[[2]model.Step]bool // the first steps of those, to pass over a run quickly
	reads   func() *readSet
}

func newRunTrace(t protocol.Trace, members []merge.Member) *runTrace {
	run := &runTrace{Trace: t}
	for _, key := range t.Keys {
		p := key.Model()
		run.paths, run.aliases = append(run.paths, p), append(run.aliases, merge.Aliases(members, p))
	}
	run.reads = sync.OnceValue(func() *readSet { return readsOf(run) })
	run.Keys, run.heads = nil, map[[2]model.Step]bool{}
	for _, aliases := range run.aliases {
		for _, p := range aliases {
			run.heads[head(p)] = true
		}
	}
	return run
}

func head(p model.Path) (steps [2]model.Step) {
	copy(steps[:], p)
	return steps
}

func byHead(runs []*runTrace) map[[2]model.Step][]*runTrace {
	index := map[[2]model.Step][]*runTrace{}
	for _, run := range runs {
		for steps := range run.heads {
			index[steps] = append(index[steps], run)
		}
	}
	return index
}

// concerning returns the runs that may have a key at, above or below the path, some of them twice.
func (t *Trace) concerning(p model.Path) []*runTrace {
	if len(p) < 2 || !t.known {
		return t.runs
	}
	index := t.byHead()
	return slices.Concat(index[head(p)], index[head(p[:1])], index[head(nil)])
}

// Trace returns the provenance of a result that this Renderer gave, by any
// method. Only templates that ran since the last call cost anything. Its error
// is the context's or ErrClosed.
//
// Where the tracer cannot say, as after Confirm found it wrong, origins name
// only the template and every key counts as read.
func (r *Renderer) Trace(ctx context.Context, result *Result) (*Trace, error) {
	if result.original != nil {
		t, err := r.Trace(ctx, result.original)
		if err != nil {
			return nil, err
		}
		return t.carriedTo(result), nil
	}
	in := result.input
	if !r.trusts(in.chart) || result.failure(FailureLimit) != nil {
		return blankTrace(result), ctx.Err()
	}
	a, err := r.main.ask(ctx, in, protocol.Traced, asked)
	if err != nil {
		return nil, err
	}
	return a.trace(result), nil
}

func blankTrace(result *Result) *Trace {
	return &Trace{result: result, spans: make([]span, len(result.Manifests)), effective: result.input.effective()}
}

// trace returns the provenance of a result with the answer's input.
func (a answer) trace(result *Result) *Trace {
	t, in := blankTrace(result), result.input
	t.known, t.disabled = len(a.Runs) > 0, a.Disabled
	t.reach = sync.OnceValue(func() *Reach { return in.chart.Reach(in.user) })
	for _, id := range a.Runs {
		t.runs = append(t.runs, a.traces[id])
	}
	if a.NotesText != "" {
		t.notes = a.traces[a.NotesRun]
	}
	t.byHead = sync.OnceValue(func() map[[2]model.Step][]*runTrace { return byHead(t.runs) })
	t.skips = sync.OnceValue(func() map[usage.Branch][]skip { return skipsOf(t.runs) })
	// A result from Helm's engine has other generated values, so documents are
	// matched by their place in their template.
	traced := map[string][]span{}
	for i, place := range a.Places {
		if run, m := a.traces[place.Run], a.manifests[i]; run != nil {
			traced[m.Template] = append(traced[m.Template], span{run: run, own: run.Lines[place.Line:][:m.lineCount()]})
		}
	}
	seen := map[string]int{}
	for i, m := range result.Manifests {
		if spans := traced[m.Template]; len(spans) > 0 {
			t.spans[i] = spans[seen[m.Template]%len(spans)] // --show-only can name a template twice
			seen[m.Template]++
		}
	}
	return t
}

// carriedTo returns the trace of a result that was post-rendered from the traced one.
func (t *Trace) carriedTo(result *Result) *Trace {
	spans := make(map[*Manifest]span, len(t.spans))
	for i, m := range t.result.Manifests {
		spans[m] = t.spans[i]
	}
	carried := *t
	carried.result, carried.spans = result, make([]span, len(result.Manifests))
	for i, m := range result.Manifests {
		from := spans[m.original]
		carried.spans[i] = spans[m]
		if from.run == nil {
			continue
		}
		carried.spans[i] = span{run: from.run, carried: sync.OnceValue(func() []protocol.Line {
			origins := m.alignment().Lines[1:]
			lines := make([]protocol.Line, len(origins))
			for n, was := range origins {
				if was > 0 && was <= len(from.own) {
					lines[n] = from.own[was-1]
				}
			}
			return lines
		})}
	}
	return &carried
}

// An Origin is where a line came from.
type Origin struct {
	Template string // the file that printed it, perhaps a helper, named as in Chart.Files
	Line     int    // in that file, from 1; 0 if unknown
	// Keys are the values that make the line's text, likeliest first. A line
	// of fixed text has the keys of the innermost condition around it.
	Keys []model.Path
	// Switches are the keys of the conditions around the line, innermost first.
	Switches []model.Path
}

// Origin returns where a line came from.
func (t *Trace) Origin(l Line) Origin {
	m, s := t.result.Manifests[l.Manifest], t.spans[l.Manifest]
	o := Origin{Template: m.Template}
	if m.CRD {
		o.Line = max(l.Line, 0)
	}
	return t.originIn(s, l.Line, o)
}

// Switches returns those of a line's Origin, which is quicker.
func (t *Trace) Switches(l Line) []model.Path {
	s := t.spans[l.Manifest]
	if l.Line < 1 || l.Line > len(s.lines()) {
		return nil
	}
	var keys []int32
	var switches []model.Path
	for _, g := range s.lines()[l.Line-1].Guards {
		for ; g >= 0; g = s.run.Guards[g].Parent {
			for _, key := range s.run.Guards[g].Keys {
				if !slices.Contains(keys, key) && len(s.run.paths[key]) > 0 {
					keys, switches = append(keys, key), append(switches, t.supplier(s.run, key))
				}
			}
		}
	}
	return switches
}

// NotesOrigin returns where a line of the result's NotesText, counted from 1, came from.
func (t *Trace) NotesOrigin(line int) Origin {
	if t.notes == nil {
		return Origin{}
	}
	return t.originIn(span{run: t.notes, own: t.notes.Lines}, line, Origin{})
}

// originIn adds to o what is known of a line of a span.
func (t *Trace) originIn(s span, number int, o Origin) Origin {
	if number < 1 || number > len(s.lines()) {
		return o
	}
	line := s.lines()[number-1]
	if file := s.run.Files[line.File]; file != "" {
		o.Template, o.Line = file, int(line.Line)
	}
	keys, switches := pathSet{}, pathSet{}
	for _, source := range line.Sources {
		p := t.supplier(s.run, source.Key)
		if provenance.Rank(source.Rank) == provenance.Whole {
			keys.add(t.leaves(p)...)
		} else if !slices.ContainsFunc(keys.paths, func(named model.Path) bool { return named.HasPrefix(p) }) {
			keys.add(p) // a map adds nothing to one of its own keys
		}
	}
	for _, g := range line.Guards {
		for ; g >= 0; g = s.run.Guards[g].Parent {
			for _, key := range s.run.Guards[g].Keys {
				switches.add(t.supplier(s.run, key))
			}
			if len(keys.paths) == 0 {
				keys.add(switches.paths...)
			}
		}
	}
	o.Keys, o.Switches = keys.paths, switches.paths
	return o
}

func (t *Trace) supplier(run *runTrace, key int32) model.Path {
	return firstSet(run.aliases[key], t.effective)
}

// leaves names what is in a small map or list that went into a line whole. A
// large one stands for itself.
func (t *Trace) leaves(p model.Path) []model.Path {
	const few = 64
	var leaves []model.Path
	v, _ := model.Lookup(t.effective(), p)
	for below, inner := range model.Walk(v) {
		if model.IsLeaf(inner) {
			leaves = append(leaves, p.Join(below...))
			if len(leaves) > few {
				return []model.Path{p}
			}
		}
	}
	if leaves == nil {
		return []model.Path{p}
	}
	return leaves
}

// supplier returns the key to set in order to change the value at p. That is
// p, unless p is a subchart's copy of a global.
func (c *Chart) supplier(p model.Path, effective func() model.Values) model.Path {
	return firstSet(merge.Aliases(c.members(), p), effective)
}

func firstSet(aliases []model.Path, effective func() model.Values) model.Path {
	if len(aliases) > 1 {
		for _, alias := range aliases {
			if _, ok := model.Lookup(effective(), alias); ok {
				return alias
			}
		}
	}
	return aliases[0]
}

// A pathSet keeps paths in order, once each.
type pathSet struct {
	paths []model.Path
	seen  map[string]bool
}

func (s *pathSet) add(paths ...model.Path) {
	for _, p := range paths {
		if name := p.String(); len(p) > 0 && !s.seen[name] {
			if s.seen == nil {
				s.seen = map[string]bool{}
			}
			s.seen[name], s.paths = true, append(s.paths, p)
		}
	}
}

// Defaulted returns the paths whose false or 0 a template replaced by default.
func (t *Trace) Defaulted() []model.Path {
	return t.gather(func(run *runTrace) []int32 { return run.Defaulted })
}

// Conditions returns the paths whose value a template tested for truth.
func (t *Trace) Conditions() []model.Path {
	return t.gather(func(run *runTrace) []int32 { return run.Tested })
}

func (t *Trace) gather(keys func(*runTrace) []int32) []model.Path {
	var set pathSet
	for _, run := range t.runs {
		for _, key := range keys(run) {
			set.add(t.supplier(run, key))
		}
	}
	slices.SortFunc(set.paths, comparePaths)
	return set.paths
}

func comparePaths(a, b model.Path) int {
	return slices.CompareFunc(a, b, func(x, y model.Step) int {
		if order := x.Index() - y.Index(); order != 0 {
			return order
		}
		return strings.Compare(x.Key(), y.Key())
	})
}
