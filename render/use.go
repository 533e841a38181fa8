package render

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/merge"
	"helm-tweak/render/internal/protocol"
	"helm-tweak/render/internal/provenance"
	"helm-tweak/render/internal/usage"
)

// A Use is what the chart does with one value, or with those below a map or list.
type Use struct {
	Lines  []Line // the lines that it feeds, in order
	Blocks []Line // the lines that it switches on, in order
	Read   bool   // something reads it with these values
	// Switch is the key that keeps it from being read, if there is one.
	Switch model.Path
}

// A relation is how the keys and guards of one run stand to a path.
type relation struct {
	within []bool // the key is the path or lies below it
	around []bool // the key lies above the path
	guards []bool // the guard or one around it has a key within
	any    bool
}

func relate(run *runTrace, p model.Path) *relation {
	r := &relation{within: make([]bool, len(run.paths)), around: make([]bool, len(run.paths)), guards: make([]bool, len(run.Guards))}
	for i, aliases := range run.aliases {
		for _, alias := range aliases {
			r.within[i] = r.within[i] || alias.HasPrefix(p)
			r.around[i] = r.around[i] || p.HasPrefix(alias)
		}
		r.any = r.any || r.within[i] || r.around[i]
	}
	for i, g := range run.Guards {
		r.guards[i] = g.Parent >= 0 && r.guards[g.Parent] || slices.ContainsFunc(g.Keys, func(key int32) bool { return r.within[key] })
	}
	return r
}

func (r *relation) covers(s protocol.Source) bool {
	return r.within[s.Key] || r.around[s.Key] && provenance.Rank(s.Rank) == provenance.Whole
}

// Use returns what the chart does with the value at the path.
func (t *Trace) Use(p model.Path) Use {
	if !t.known {
		return Use{Read: true}
	}
	var switched []string // the subcharts whose condition or tag this is
	for _, m := range t.result.input.chart.members() {
		if slices.ContainsFunc(t.switchesOf(m), func(s model.Path) bool { return s.HasPrefix(p) }) {
			switched = append(switched, m.Folder+"/")
		}
	}
	var use Use
	runs := t.runs
	if len(switched) == 0 {
		runs = t.concerning(p)
	}
	relations := make(map[*runTrace]*relation, len(runs))
	for _, run := range runs {
		r := relate(run, p)
		relations[run] = r
		use.Read = use.Read || r.any && slices.ContainsFunc(run.Reads, r.covers)
	}
	for i, s := range t.spans {
		m, r := t.result.Manifests[i], relations[s.run]
		whole := slices.ContainsFunc(switched, func(folder string) bool { return strings.HasPrefix(m.Template, folder) })
		if r == nil || !r.any && !whole {
			continue
		}
		for j, line := range s.lines()[:min(len(s.lines()), m.lineCount())] {
			if slices.ContainsFunc(line.Sources, r.covers) {
				use.Lines = append(use.Lines, Line{i, j + 1})
			}
			if whole || slices.ContainsFunc(line.Guards, func(g int32) bool { return r.guards[g] }) {
				use.Blocks = append(use.Blocks, Line{i, j + 1})
			}
		}
	}
	use.Read = use.Read || len(use.Lines)+len(use.Blocks)+len(switched) > 0
	if !use.Read && !t.awaitsEntries(p.Parent()) {
		use.Switch = t.switchFor(p)
	}
	return use
}

// Reads reports whether a template was seen to read the path. Unlike Use, its
// time does not grow with the output.
func (t *Trace) Reads(p model.Path) bool {
	return slices.ContainsFunc(t.concerning(p), func(run *runTrace) bool { return run.reads().covers(p) })
}

// Readers lists the templates that were seen to read the path.
func (t *Trace) Readers(p model.Path) (templates []string) {
	for _, run := range t.concerning(p) {
		if run.reads().covers(p) {
			templates = append(templates, run.Template)
		}
	}
	slices.Sort(templates)
	return slices.Compact(templates)
}

// ReadSince yields the paths that templates asked for, whether or not those hold a value, some of
// them twice. It passes over the templates that have not run again since an earlier trace, which may be nil.
func (t *Trace) ReadSince(earlier *Trace) iter.Seq[model.Path] {
	return func(yield func(model.Path) bool) {
		for i, run := range t.runs {
			if earlier != nil && i < len(earlier.runs) && earlier.runs[i] == run {
				continue
			}
			for _, read := range run.Reads {
				for _, p := range run.aliases[read.Key] {
					if !yield(p) {
						return
					}
				}
			}
		}
	}
}

// A readSet is the keys that a run read, as a tree.
type readSet struct {
	whole bool // with all that lies below
	below map[model.Step]*readSet
}

func readsOf(run *runTrace) *readSet {
	root := new(readSet)
	for _, read := range run.Reads {
		for _, alias := range run.aliases[read.Key] {
			set := root
			for _, step := range alias {
				if set.below == nil {
					set.below = map[model.Step]*readSet{}
				}
				if set.below[step] == nil {
					set.below[step] = new(readSet)
				}
				set = set.below[step]
			}
			set.whole = set.whole || provenance.Rank(read.Rank) == provenance.Whole
		}
	}
	return root
}

func (s *readSet) covers(p model.Path) bool {
	for _, step := range p {
		if s.whole {
			return true
		}
		if s = s.below[step]; s == nil {
			return false
		}
	}
	return len(p) > 0
}

// switchesOf returns the keys that can switch a subchart, strongest first.
func (t *Trace) switchesOf(m merge.Member) []model.Path {
	var switches []model.Path
	for _, condition := range m.Conditions {
		switches = append(switches, merge.Aliases(t.result.input.chart.members(), condition)...)
	}
	for _, tag := range m.Tags {
		switches = append(switches, model.Keys("tags", tag))
	}
	return switches
}

// Obstacles returns the keys of the conditions that keep templates from a read of the path,
// the likeliest first. The likely ones guard the first branch that was passed over on a way
// to the path itself. The others may be of some other call of a helper on that way, or guard a map above it.
func (t *Trace) Obstacles(p model.Path) (likely, others []model.Path) {
	if !t.known {
		return nil, nil
	}
	if key := t.subchartSwitch(p); key != nil {
		return []model.Path{key}, nil
	}
	var keys pathSet
	own := t.reach().analysis.OwnRoutes(p)
	t.addObstacles(&keys, p, own, 1, 1)
	decisive := slices.Clone(keys.paths) // the last operands that were evaluated
	t.addObstacles(&keys, p, own, 1, math.MaxInt)
	n := len(keys.paths)
	t.addObstacles(&keys, p, t.reach().analysis.Routes(p), math.MaxInt, math.MaxInt)
	likely, others = keys.paths[:n:n], keys.paths[n:]
	rank := func(key model.Path) int {
		if len(key) > 1 && p.HasPrefix(key.Parent()) {
			return 0
		} else if slices.ContainsFunc(decisive, key.Equal) {
			return 1
		}
		return 2
	}
	slices.SortStableFunc(likely, func(a, b model.Path) int { return cmp.Or(rank(a)-rank(b), shared(b, p)-shared(a, p)) })
	slices.SortStableFunc(others, func(a, b model.Path) int { return shared(b, p) - shared(a, p) })
	return likely, others
}

// IsOff reports whether a key has switched off a subchart at or around the path.
func (t *Trace) IsOff(p model.Path) bool { return t.subchartSwitch(p) != nil }

// subchartSwitch returns the key that has switched off a subchart around the path, or nil.
func (t *Trace) subchartSwitch(p model.Path) model.Path {
	for _, m := range t.result.input.chart.members() {
		if p.HasPrefix(m.Prefix) && slices.Contains(t.disabled, m.Folder) {
			for _, key := range t.switchesOf(m) {
				if v, _ := model.Lookup(t.effective(), key); v == false {
					return key
				}
			}
		}
	}
	return nil
}

// addObstacles takes at most some conditions of each way to a read, and some keys of each.
func (t *Trace) addObstacles(keys *pathSet, p model.Path, routes [][]usage.Branch, mostBranches, mostKeys int) {
	// The analysis knows the branches that lead to each read, and the trace
	// knows which of them were passed over, and why.
	for _, route := range routes {
		passed := slices.DeleteFunc(route, func(b usage.Branch) bool { return len(t.skips()[b]) == 0 })
		for _, branch := range passed[:min(len(passed), mostBranches)] {
			for _, s := range t.skips()[branch] {
				for _, key := range s.keys[:min(len(s.keys), mostKeys)] {
					if supplier := t.supplier(s.run, key); !supplier.Overlaps(p) {
						keys.add(supplier)
					}
				}
			}
		}
	}
}

// switchFor returns the key that keeps p from being read. A chart may compute a
// mode from its switches, and the trace then sees only the last that it tested.
// So an `enabled: false` around p, which the templates have read, comes first.
func (t *Trace) switchFor(p model.Path) model.Path {
	traced := t.subchartSwitch(p)
	if traced == nil {
		var keys pathSet
		t.addObstacles(&keys, p, t.reach().analysis.Routes(p), 1, 1)
		traced = nearest(keys.paths, p)
	}
	for n := 1; n < len(p) && traced != nil; n++ {
		key := p[:n].Child("enabled")
		if value, _ := model.Lookup(t.effective(), key); value == false && !key.Equal(p) && t.Reads(key) {
			return key
		}
	}
	return traced
}

// awaitsEntries reports whether a map's being empty was all that had some branch
// passed over. No switch is then in the way of a key inside it.
func (t *Trace) awaitsEntries(key model.Path) bool {
	if value, _ := model.Lookup(t.effective(), key); !model.Equal(value, model.Values{}) {
		return false
	}
	for _, skips := range t.skips() {
		if slices.ContainsFunc(skips, func(s skip) bool { return len(s.keys) == 1 && t.supplier(s.run, s.keys[0]).Equal(key) }) {
			return true
		}
	}
	return false
}

// A skip is a branch that one run passed over, by the keys of its condition.
type skip struct {
	run  *runTrace
	keys []int32
}

func skipsOf(runs []*runTrace) map[usage.Branch][]skip {
	skips := map[usage.Branch][]skip{}
	for _, run := range runs {
		for _, s := range run.Skips {
			if branch := (usage.Branch{File: s.File, Offset: s.Offset}); len(s.Keys) > 0 {
				skips[branch] = append(skips[branch], skip{run, s.Keys})
			}
		}
	}
	return skips
}

// nearest returns the first of the keys that share the most with p, or nil.
func nearest(keys []model.Path, p model.Path) model.Path {
	if len(keys) == 0 {
		return nil
	}
	return slices.MaxFunc(keys, func(a, b model.Path) int { return shared(a, p) - shared(b, p) })
}

func shared(a, b model.Path) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
