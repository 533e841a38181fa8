package migrate

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/shape"
)

// A candidateFinder suggests where to look for an override's new home.
type candidateFinder struct {
	old, next *side
	moved     []*override // those that are placed, in that order
	progress  func(string)

	entries    func() []entry
	remarks    func() []remark
	unsurveyed bool // some keys of the new chart were not tried
}

// A candidate is a key of the new chart that may take an override.
type candidate struct {
	shape.Shape
	score float64
	// isNewKey says that the old chart did not have the key, or the map that takes it.
	isNewKey bool
	// remark is what the chart's authors say, if they name the key.
	remark string
	// follows is an override that has gone the same way.
	follows *override
	named   bool // by the new chart
	// spelt says that the key's last steps were read from the output, and are not the user's.
	spelt bool
}

// An entry is a key that the new chart declares or reads.
type entry struct {
	shape.Shape
	words, last []string // of its path, and of its name
	parent      string
	isNewKey    bool
}

// catalogue surveys the new chart, and lists its keys with where they land.
func (g *candidateFinder) catalogue() []entry {
	const most, deepest = 20_000, 10
	values := g.next.over(g.next.values, g.next.assumed)
	g.progress("Finding where the keys of the new version land")
	if err := g.next.index().Survey(g.next.ctx, values, nil); errors.Is(err, shape.ErrUnfinished) {
		g.unsurveyed = true
	} else {
		g.next.note(err)
	}
	var entries []entry
	queue := []shape.Shape{g.next.index().At(model.Stack{Chart: g.next.chart}.Over(values), nil)}
	for ; len(queue) > 0 && len(entries) < most; queue = queue[1:] {
		parent := queue[0]
		names := parent.ChartFields()
		if len(names) == 0 { // the user's value may stand in their way
			names = g.next.reads(parent.Key).Names()
		}
		if own, _ := parent.Value.(model.Values); len(own) < len(names)+20 {
			names = append(names, filter(sortedKeys(own), func(name string) bool { return !model.IsLeaf(own[name]) && !slices.Contains(names, name) })...)
		}
		for _, name := range names {
			s := parent.Below(model.Key(name))
			if !g.next.reach.CanRead(s.Key) {
				continue
			}
			entries = append(entries, entry{s, wordsOf(dotted(s.Key)), wordsOf(name), parent.Key.String(), !g.old.knows(s.Key)})
			// A schema alone may describe keys without end.
			if len(s.Key) < deepest && (s.Set || parent.Set || len(g.next.reads(s.Key).Names()) > 0) {
				queue = append(queue, s)
			}
		}
	}
	return entries
}

var wordPattern = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)

// wordsOf splits names into their words, without the endings of plurals.
func wordsOf(text string) []string {
	words := wordPattern.FindAllString(text, 40)
	for i, word := range words {
		words[i] = strings.TrimSuffix(strings.ToLower(word), "s")
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// overlap returns the share of two lists of words that they have in common.
func overlap(a, b []string) float64 {
	common := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			common++
		}
	}
	return 2 * float64(common) / float64(max(len(a)+len(b), 1))
}

// effectSites are the places of an old effect, prepared for comparing with landings.
type effectSites []effectSite

type effectSite struct {
	fact
	words []string
}

func sitesOf(facts []fact) effectSites {
	const most = 12
	var t effectSites
	for i := 0; i < len(facts); i += 1 + len(facts)/most {
		t = append(t, effectSite{facts[i], wordsOf(facts[i].label + " " + facts[i].path.Last().Key())})
	}
	return t
}

// nearness says how near a key lands to the sites, from 0 to about 10.
func (t effectSites) nearness(s shape.Shape) float64 {
	best := 0.0
	for _, l := range s.Lands() {
		var words []string
		for _, mark := range t {
			if family(l.Kind) != mark.object.kind {
				continue
			}
			score := 0.5
			if withinChart(l.Template) == mark.object.template {
				score += 1.5
			}
			if len(l.Field) == 0 && len(mark.path) == 0 || len(mark.path) > 0 && l.Covers(asArguments(mark.path, l.Field)) {
				score += 2 + 0.1*float64(min(len(l.Field), len(mark.path)))
			}
			if words == nil {
				words = wordsOf(l.Text + " " + l.Field.Last().Key())
			}
			best = max(best, score+5*overlap(words, mark.words))
		}
	}
	return best
}

// asArguments spells a path with args or command, whichever the other has.
func asArguments(p, other model.Path) model.Path {
	isArguments := func(s model.Step) bool { return s.Key() == "args" || s.Key() == "command" }
	if i := slices.IndexFunc(p, isArguments); i >= 0 && i < len(other) && isArguments(other[i]) {
		return p[:i].Join(other[i]).Join(p[i+1:]...)
	}
	return p
}

// hinted returns the candidates that need no survey: where like keys went, and what the authors say.
func (g *candidateFinder) hinted(o *override) []candidate {
	var found []candidate
	for _, analogy := range g.analogiesFor(o.key) {
		found = append(found, candidate{Shape: g.shapeOf(analogy.to), follows: analogy.by, named: g.next.knows(analogy.to), isNewKey: !g.old.knows(analogy.to)})
	}
	for _, h := range g.hintsFor(o) {
		c := candidate{Shape: g.shapeOf(h.to), remark: h.remark, isNewKey: !g.old.knows(h.to)}
		if i := slices.IndexFunc(found, func(other candidate) bool { return other.Key.Equal(h.to) }); i >= 0 {
			found[i].remark = h.remark
		} else {
			found = append(found, c)
		}
	}
	return filter(found, func(c candidate) bool { return g.next.reach.CanRead(c.Key) })
}

func (g *candidateFinder) shapeOf(key model.Path) shape.Shape {
	return g.next.index().At(model.Stack{Chart: g.next.chart}.Over(g.next.values), key)
}

// ranked returns the keys of the new chart that are likeliest to repeat the facts for an override.
func (g *candidateFinder) ranked(o *override, facts []fact) []candidate {
	const mostEntries, mostCandidates = 24, 40
	t, words, last := sitesOf(facts), wordsOf(dotted(o.key)), wordsOf(o.key.Last().Key())
	var tops []candidate
	initial, hadDefault := model.Lookup(g.old.chart.Defaults(), o.key)
	nearness, around := make([]float64, len(g.entries())), map[string]float64{}
	for i, e := range g.entries() {
		nearness[i] = t.nearness(e.Shape)
		around[e.parent] = max(around[e.parent], nearness[i])
	}
	for i, e := range g.entries() {
		if len(e.Lands()) == 0 { // no marker suited it, but it is likely to land as its siblings do
			nearness[i] = 0.9 * around[e.parent]
		}
		score := nearness[i] + 2*overlap(words, e.words) + 2*overlap(last, e.last)
		for _, mark := range t[:min(len(t), 1)] { // a key is often named after its flag
			score += 4 * overlap(mark.words, e.words)
		}
		if now, has := e.Default(); has && e.isNewKey && hadDefault && model.Equal(now, initial) && nearness[i] >= 2 {
			score += 4 // a key that is renamed keeps its default
		} else if e.Set {
			score += 0.3
		}
		if e.isNewKey {
			score += 3
		}
		for n := 0; n < min(len(e.Key), len(o.key)) && e.Key[n] == o.key[n]; n++ {
			score += 0.7
		}
		if e.Key.Overlaps(o.key) {
			score += 2
		}
		if (e.Key[0].Key() == "global") != (o.key[0].Key() == "global") {
			score--
		}
		tops = append(tops, candidate{Shape: e.Shape, score: score, isNewKey: e.isNewKey})
	}
	byScore := func(a, b candidate) int { return cmp.Compare(b.score, a.score) }
	slices.SortStableFunc(tops, byScore)
	// Where few keys are new, each is worth a try.
	isFew := len(filter(tops, func(c candidate) bool { return c.isNewKey })) <= mostEntries
	var found []candidate
	for i, c := range tops {
		if i >= mostEntries && (!isFew || !c.isNewKey) {
			continue
		}
		if isFew && c.isNewKey {
			c.score += 4
		}
		if len(formsFor(o.value, c.Shape)) > 0 && (c.Type() != "object" || !model.IsLeaf(o.value) || len(c.Lands()) > 0) {
			found = append(found, c)
		}
		if !o.carried {
			found = append(found, g.inside(c, o, t)...)
		}
	}
	slices.SortStableFunc(found, byScore)
	seen := map[string]bool{}
	found = filter(found, func(c candidate) bool {
		was := seen[c.Key.String()]
		seen[c.Key.String()] = true
		return !was
	})
	return found[:min(len(found), mostCandidates)]
}

// inside returns the keys that a map of the user's own entries may have for an override.
func (g *candidateFinder) inside(c candidate, o *override, t effectSites) []candidate {
	reads := g.next.reads(c.Key)
	if !reads.Copied && !reads.Ranged() || c.Type() != "object" && (c.Type() != "" || !reads.Ranged()) {
		return nil
	}
	var found []candidate
	add := func(tail model.Path, loss float64, spelt bool) {
		inner := c
		for _, step := range tail {
			inner.Shape = inner.Below(step)
		}
		inner.score, inner.spelt = c.score-loss, spelt
		if len(tail) > 0 && !tail.InList() && !inner.Key.Equal(o.key) && g.next.reach.CanRead(inner.Key) {
			found = append(found, inner)
		}
	}
	for n := range o.key {
		// What the old chart named is less likely to be a part of the entry's name.
		loss := 0.0
		if g.old.names(o.key[:n+1]) {
			loss = 1.5
		} else if n > 0 && !g.old.names(o.key[:n]) {
			loss = 1
		}
		add(o.key[n:], loss, false)
		if loss == 0 && n < len(o.key)-1 {
			for _, field := range fieldsOf(c.Below(o.key[n]), 2) {
				add(model.Path{o.key[n]}.Join(field...), 2-2*overlap(wordsOf(dotted(field)), wordsOf(dotted(o.key[n+1:]))), false)
			}
		}
	}
	for _, l := range c.Lands() {
		for _, mark := range t[:min(len(t), 2)] {
			if family(l.Kind) == mark.object.kind && l.Covers(asArguments(mark.path, l.Field)) {
				for _, tail := range spellings(mark.fact, l) {
					add(tail, 0.5, true)
				}
			}
		}
	}
	return found
}

// fieldsOf lists the paths to the keys that the chart has below a key.
func fieldsOf(s shape.Shape, depth int) []model.Path {
	var paths []model.Path
	for _, name := range s.ChartFields() {
		paths = append(paths, model.Keys(name))
		if depth > 1 {
			for _, inner := range fieldsOf(s.Below(model.Key(name)), depth-1) {
				paths = append(paths, model.Keys(name).Join(inner...))
			}
		}
	}
	return paths
}

// spellings returns the keys that would give a fact, below a map that lands around it.
func spellings(f fact, l shape.Landing) []model.Path {
	if f.label == "" {
		return []model.Path{f.path[min(len(l.Field), len(f.path)):]}
	}
	label := f.label
	if before, _, marked := strings.Cut(l.Text, shape.Marker); marked {
		prefix := strings.TrimLeft(before, "- ")
		if len(prefix) > len(label) || !strings.EqualFold(prefix, label[:len(prefix)]) {
			return nil
		}
		label = label[len(prefix):]
	}
	return []model.Path{model.Keys(strings.Split(label, ".")...), model.Keys(label)}
}

// An analogy is a key that an override would have if it went as another did.
type analogy struct {
	to     model.Path
	by     *override
	shared int // how much of its old key that override shares
}

// analogiesFor applies the moves that are proven to another key, the nearest first.
func (g *candidateFinder) analogiesFor(key model.Path) []analogy {
	const most = 4
	var analogies []analogy
	add := func(to model.Path, by *override, shared int) {
		if !to.Equal(key) && !slices.ContainsFunc(analogies, func(w analogy) bool { return w.to.Equal(to) }) {
			analogies = append(analogies, analogy{to, by, shared})
		}
	}
	for _, o := range g.moved {
		from, to := o.key, o.home[0].key
		// Both may be in a map that was renamed, whatever became of the key in it.
		if len(from) > 1 && len(to) > 1 && key.HasPrefix(from.Parent()) {
			add(to.Parent().Join(key[len(from)-1:]...), o, len(from)-1)
		}
		for len(from) > 1 && len(to) > 0 && from.Last() == to.Last() {
			from, to = from.Parent(), to.Parent()
			if key.HasPrefix(from) {
				add(to.Join(key[len(from):]...), o, len(from))
			}
		}
		// Or in two entries of one map, which changed in the same way.
		for i, step := range from.Parent() {
			j := slices.Index(to, step)
			if j >= 0 && i < len(key) && key.HasPrefix(slices.Concat(from[:i], key[i:i+1], from[i+1:])) {
				add(slices.Concat(to[:j], key[i:i+1], to[j+1:], key[len(from):]), o, i)
			}
		}
	}
	slices.SortStableFunc(analogies, func(a, b analogy) int { return b.shared - a.shared })
	return analogies[:min(len(analogies), most)]
}

// neighbour returns a new key that lands in the very field that an override did or has much the same name, if there is one.
func (g *candidateFinder) neighbour(o *override) (model.Path, bool) {
	const veryNear = 8
	t, words := sitesOf(slices.Concat(o.was.mainFacts())), wordsOf(dotted(o.key))
	for _, e := range g.entries() {
		if e.isNewKey && (t.nearness(e.Shape) >= veryNear || strings.EqualFold(e.Key.Last().Key(), o.key.Last().Key()) && overlap(words, e.words) >= 0.5) {
			return e.Key, true
		}
	}
	return nil, false
}
