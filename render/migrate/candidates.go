package migrate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/shape"
)

// A candidateFinder suggests where to look for an override's new home.
type candidateFinder struct {
	old, next *side
	moved     []*override // those that are placed, in that order
	progress  func(string)

	entries    func() []entry
	charts     []*render.Chart     // whose words are known
	remarks    map[string][]remark // by the names in them
	unsurveyed bool                // some keys of the new chart were not tried
}

// A candidate is a key of the new chart that may take an override.
type candidate struct {
	shape.Shape
	evidence
	remark string // for byRemark
	// isVouchedFor says that the remark names it first, and is about the old key itself or a map whose keys the chart names.
	isVouchedFor bool
	follows      *override // for bySibling
	seed         any       // the chart's list, if the key is in one

	// isNew says that the old chart did not have the key, or the map that takes it.
	isNew bool
	// isNamed says that the new chart names the key, and does not only pass it on.
	isNamed bool
	// isDocumented says that its defaults or its schema have the key.
	isDocumented bool
	// isGuess says that the key only spells out the old output, in a list or a map that takes anything.
	isGuess bool
	// changesScope says that one of the two keys is global, and the other is not.
	changesScope bool

	likeness float64 // of the names, which orders candidates with the same evidence
}

// An entry is a key that the new chart declares or reads.
type entry struct {
	shape.Shape
	words, last []string // of its path, and of its name
	plain       string   // its path as a plainName
	sites       []site
	beside      []site // those of its neighbours, if it has none
	isNew       bool
	takesAny    bool // entries or items that the chart does not name
}

// catalogue surveys the new chart, and lists its keys with where they land.
func (g *candidateFinder) catalogue() []entry {
	const most, deepest, small = 20_000, 10, 200
	values := g.next.over(g.next.values, g.next.assumed)
	g.progress("Finding where the keys of the new version land")
	// In a large chart, a plain key that both versions have is taken to do what it did.
	isSmall := len(g.next.reach.Mentioned()) < small
	isWanted := func(s shape.Shape) bool {
		t := model.TypeOf(s.Value)
		return (isSmall || !g.old.knows(s.Key) || t == model.TypeMap || t == model.TypeList || t == model.TypeNull) && !g.next.isContext(s.Key)
	}
	if err := g.next.index().SurveySome(g.next.ctx, values, isWanted, mostSurveyed); errors.Is(err, shape.ErrUnfinished) {
		g.unsurveyed = true
	} else {
		g.next.note(err)
	}
	var entries []entry
	queue := []entry{{Shape: g.next.index().At(model.Stack{Chart: g.next.chart}.Over(values), nil)}}
	for ; len(queue) > 0 && len(entries) < most; queue = queue[1:] {
		parent, first := queue[0], len(entries)
		var around []site
		for _, step := range g.stepsBelow(parent.Shape) {
			s := parent.Below(step)
			if !g.next.reach.CanRead(s.Key) || g.next.isContext(s.Key) {
				continue
			}
			e := entry{Shape: s, words: wordsOf(dotted(s.Key)), last: wordsOf(step.Key()), plain: plainName(dotted(s.Key)), sites: sitesOf(s, g.next.sinks), isNew: !g.old.knows(s.Key)}
			if s.Key.InList() {
				e.isNew = !g.old.names(s.Key) || parent.isNew && !step.IsIndex()
			}
			e.takesAny = g.next.passesOn(s.Key) && (s.Type() == "object" || s.Type() == "")
			entries, around = append(entries, e), append(around, e.sites[:min(len(e.sites), 2)]...)
			// A schema alone may describe keys without end, and so may a helper that walks the values.
			if len(s.Key) < deepest && (s.Set || s.IsSpelt() && (parent.Set || len(g.next.reads(s.Key).Names()) > 0) || step.IsIndex()) {
				queue = append(queue, e)
			}
		}
		for i := first; i < len(entries); i++ { // no marker suited it, but it is likely to land as its siblings do
			if len(entries[i].sites) == 0 && len(parent.Key) > 0 {
				entries[i].beside = slices.Concat(parent.sites, parent.beside[:min(len(parent.beside), 4)], around[:min(len(around), 8)])
			}
		}
	}
	return entries
}

// mostSurveyed bounds the renders of a survey.
const mostSurveyed = 400

// stepsBelow lists the keys of a map, and the first item of a list whose items are maps.
func (g *candidateFinder) stepsBelow(parent shape.Shape) model.Path {
	const mostOwn = 20
	if parent.Type() == "array" {
		item := parent.Below(model.Index(0))
		if parent.Key.InList() || len(item.Fields()) == 0 && !g.next.passesOn(parent.Key) {
			return nil
		}
		return model.Path{model.Index(0)}
	}
	names := parent.ChartFields()
	if len(names) == 0 { // the user's value may stand in their way
		names = g.next.reads(parent.Key).Names()
	}
	if own, _ := parent.Value.(model.Values); len(own) < len(names)+mostOwn {
		names = append(names, filter(sortedKeys(own), func(name string) bool {
			return (!model.IsLeaf(own[name]) || parent.Key.InList()) && !slices.Contains(names, name)
		})...)
	}
	return model.Keys(names...)
}

// candidateAt returns a key as a candidate for an override.
func (g *candidateFinder) candidateAt(o *override, s shape.Shape, found evidence) candidate {
	c := candidate{Shape: s, evidence: found, isNew: !g.old.knows(s.Key), isNamed: g.next.knows(s.Key)}
	c.isDocumented = has(g.next.chart.Defaults(), s.Key) || len(g.next.chart.Schema(s.Key).Types) > 0
	c.changesScope, c.isGuess = changesScope(o.key, s.Key), s.Key.InList() && !c.isNamed && !s.Key.Last().IsIndex()
	if s.Key.InList() {
		list, _ := model.Lookup(g.next.chart.Defaults(), s.Key.UpToList())
		if items, _ := list.([]any); len(items) == 1 {
			c.seed = list
		}
	}
	return c
}

func changesScope(from, to model.Path) bool {
	return slices.Contains(from, model.Key("global")) != slices.Contains(to, model.Key("global"))
}

// hinted returns the candidates that need no survey: what the authors say, and where like keys went.
func (g *candidateFinder) hinted(o *override) (found []candidate) {
	for _, h := range g.hintsFor(o) {
		c := g.candidateAt(o, g.shapeOf(h.to), byRemark)
		c.remark, c.isVouchedFor = h.remark, (!h.isLater || h.isOwn && namesAgree(o.key, h.to)) && (h.isOwn || c.isNamed)
		found = append(found, c)
	}
	for _, analogy := range g.analogiesFor(o.key) {
		i := slices.IndexFunc(found, func(c candidate) bool { return c.Key.Equal(analogy.to) })
		if i < 0 {
			i, found = len(found), append(found, g.candidateAt(o, g.shapeOf(analogy.to), 0))
		}
		found[i].evidence, found[i].follows = found[i].evidence|bySibling, analogy.by
	}
	found = filter(found, func(c candidate) bool { return g.next.reach.CanRead(c.Key) })
	if i := slices.IndexFunc(found, func(c candidate) bool {
		return c.isNew && (c.isNamed || !g.old.names(o.key) && len(c.Key) > 1 && g.next.knows(c.Key.Parent())) && c.Key.Last() == o.key.Last() && nameOf(c.Key) == nameOf(o.key)
	}); i >= 0 {
		o.heir = found[i].Key
	}
	return found
}

func (g *candidateFinder) shapeOf(key model.Path) shape.Shape {
	return g.next.index().At(model.Stack{Chart: g.next.chart}.Over(g.next.values), key)
}

// candidates returns the keys for which the survey has evidence that they repeat some facts of an override, the strongest first.
func (g *candidateFinder) candidates(o *override, facts []fact) (found []candidate) {
	const few = 24
	targets, words, last := targetsOf(facts), wordsOf(dotted(o.key)), wordsOf(o.key.Last().Key())
	_, isStructure := parsed.convert(o.value)
	isStructure = isStructure || !model.IsLeaf(o.value)
	// The names of its object, and of the maps that its neighbours have gone to, tell apart keys that land alike.
	var around []string
	now := g.next.render(g.next.values).objects
	twins := pairFor(facts, o.was.objects(), now)
	for _, t := range targets[:min(len(targets), 1)] {
		around = wordsOf(strings.TrimPrefix(t.object.name, g.old.options.ReleaseName))
	}
	isText := model.IsLeaf(o.value) && len(o.was.texts) > 0
	text, _ := o.value.(string)
	isBlock := strings.Contains(text, "\n")
	isOneValue := model.IsLeaf(o.value) && !isBlock
	isItem := slices.ContainsFunc(facts, func(f fact) bool { return f.path.InList() && (f.path.Last().IsIndex() || f.label == f.value) })
	own := filter(words, func(word string) bool { return !slices.Contains(g.old.nameWords, word) })
	analogies := g.analogiesFor(o.key)
	newKeys, vacated := 0, map[string]bool{}
	for _, other := range g.moved {
		vacated[plainName(dotted(other.key))] = true
	}
	for _, e := range g.entries() {
		newKeys += ordinal(e.isNew)
	}
	for _, e := range g.entries() {
		// A key whose old value has moved away is free for another meaning.
		e.isNew = e.isNew || vacated[e.plain]
		switch t := e.Type(); {
		case isText && t == "boolean" && o.was.carried && !slices.ContainsFunc(facts, func(f fact) bool { return typed(f.value) == (f.value == "true") }), isText && t == "array" && !isItem && !isStructure && !namesAgree(o.key, e.Key):
			continue
		case isStructure && e.Key.InList() && !e.takesAny && t != "array", model.TypeOf(o.value) == model.TypeList && e.Key.InList() && t != "array":
			continue
		case model.TypeOf(o.value) == model.TypeBoolean && t != "boolean" && t != "" && !e.takesAny && len(e.Choices()) == 0:
			continue
		}
		var has evidence
		var inTwin, asItIs bool
		likeness := overlap(words, e.words) + overlap(last, e.last)
		for _, t := range targets {
			for _, s := range e.sites {
				found := t.evidenceOf(s, isOneValue || !e.takesAny && e.Type() != "array" && !isBlock)
				if has |= found; found == byField {
					twin := twins[t.object.id()]
					inTwin, asItIs = inTwin || s.Template == t.object.template || twin != nil && s.Template == twin.template, asItIs || len(s.Given) == 0
				}
			}
			if slices.ContainsFunc(e.beside, func(s site) bool { return t.evidenceOf(s, true) != 0 }) {
				has |= byBlock
			}
			if t.isProgramSetting() && t.name == e.plain { // as a switch is, whose flag shows only while it is off
				has, likeness = has|byField, likeness+5
			}
			if t.isProgramSetting() && within(t.words, e.words) || e.takesAny && e.isNew && t.isFlag() && strings.HasPrefix(t.name, e.plain) {
				has |= byName
			}
		}
		if within(last, e.words) && common(last, e.last) > 0 || within(e.last, last) || e.Key.Overlaps(o.key) || isShortFor(o.key, e.Key) {
			has |= byName
		}
		// The survey may have missed where a key lands that has every word of the old one.
		if e.isNew && !e.Key.InList() && within(own, e.words) && within(e.last, last) && (len(own) > 1 || len(o.key) == 1) {
			has |= byPath
		}
		if !e.isNew && !has.has(byField) && !e.takesAny || has == 0 && newKeys > few || o.carried && !e.isNew && !e.Key.Overlaps(o.key.Parent()) {
			continue
		}
		isBeside := e.Key.Parent().Equal(o.key.Parent())
		// Where a value would land is known, and it is elsewhere.
		if o.was.carried && len(e.sites) > 0 && !e.takesAny && !has.has(byField|byPath) && !isBeside && (!has.has(byName) || e.Key.InList()) && newKeys > few {
			continue
		}
		c := candidate{Shape: e.Shape, isNew: e.isNew, evidence: max(has, byBlock), likeness: likeness + overlap(around, e.words) - float64(ordinal(e.Key.InList()))}
		for _, a := range analogies[:min(len(analogies), 1)] {
			c.likeness += float64(commonSteps(a.to, e.Key))
		}
		c.likeness += float64(2*ordinal(inTwin) + ordinal(asItIs) - ordinal(changesScope(o.key, e.Key)))
		if e.Type() != "object" || isStructure || len(e.sites) > 0 && !e.takesAny {
			found = append(found, c)
		}
		if e.takesAny && has != 0 {
			found = append(found, g.inside(c, e, o, targets)...)
		}
	}
	for i, c := range found {
		found[i].isNew = c.isNew || !g.old.knows(c.Key) && g.next.knows(c.Key)
	}
	slices.SortStableFunc(found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.strongest(), a.strongest()), ordinal(b.has(byField))-ordinal(a.has(byField)), ordinal(b.isNew)-ordinal(a.isNew), cmp.Compare(b.likeness, a.likeness))
	})
	seen, counts := map[string]bool{}, map[evidence]int{}
	most := map[evidence]int{byPath: 4, byField: 8, byName: 4, byBlock: 3}
	var kept []candidate
	for _, c := range found {
		if counts[c.strongest()] >= most[c.strongest()] && (newKeys > few || !c.isNew) || seen[c.Key.String()] || c.Type() != "boolean" && len(formsFor(o.value, c.Shape)) == 0 {
			continue
		}
		full := g.candidateAt(o, c.Shape, c.evidence)
		full.isNew, full.isGuess = c.isNew, full.isGuess || c.isGuess && !full.isNamed
		kept, seen[c.Key.String()] = append(kept, full), true
		counts[c.strongest()]++
	}
	return kept
}

// inside returns the keys that a map of the user's own entries may have for an override.
func (g *candidateFinder) inside(c candidate, e entry, o *override, targets []target) (found []candidate) {
	c.isNew = e.isNew || !g.old.passesOn(e.Key)
	isTyped := !e.Named() && len(e.Fields()) > len(e.ChartFields()) && (e.Key.InList() || slices.ContainsFunc(e.sites, func(s site) bool { return s.Whole && s.Kind == "workload" }))
	add := func(tail model.Path, has evidence, isGuess bool) {
		inner := c
		for _, step := range tail {
			inner.Shape = inner.Below(step)
		}
		inner.evidence, inner.isGuess = has, isGuess && (!c.isNew || len(tail) > 0 && !g.next.mentions(tail.Last().Key()))
		if inner.likeness -= float64(len(tail)) / 100; g.next.knows(inner.Key.Parent()) && len(tail) > 1 {
			inner.likeness++
		}
		if len(tail) == 1 && strings.Contains(tail[0].Key(), ".") && !slices.Contains(o.key, tail[0]) { // nested keys are the usual way
			inner.likeness--
		}
		if len(tail) > 0 && (slices.Contains(e.Key, tail[0]) || isTyped && !slices.Contains(e.Fields(), tail[0].Key())) { // it would say again where it is, or be no field
			return
		}
		if len(tail) > 0 && !tail.InList() && !inner.Key.Equal(o.key) && g.next.reach.CanRead(inner.Key) {
			found = append(found, inner)
		}
	}
	isAround := false
	for _, s := range e.sites {
		for _, t := range targets[:min(len(targets), 2)] {
			if t.covers(s) {
				for _, tail := range spellings(t.fact, s) {
					isAround = true
					add(tail, byField, t.isProgramSetting())
				}
			}
		}
	}
	for _, t := range targets[:min(len(targets), 1)] { // a map may have the name that its flags begin with
		if steps := t.steps(); t.isFlag() && plainName(steps[0]) == e.plain {
			add(model.Keys(steps[1:]...), byField, true)
		}
	}
	for n := range o.key {
		// What the old chart named is less likely to be a part of the entry's name.
		switch isOwn := !g.old.names(o.key[:n+1]) && (n == 0 || g.old.names(o.key[:n])); {
		case isOwn && isAround:
			add(o.key[n:], byField|byName, false)
		case (isOwn || n == len(o.key)-1) && c.has(byName|byField) && (isAround || common(wordsOf(dotted(o.key[:n])), e.words) > 0):
			add(o.key[n:], byName, !isOwn)
		}
		if n == len(o.key)-1 || g.old.names(o.key[:n+1]) {
			continue
		}
		for _, field := range fieldsOf(e.Below(o.key[n]), 2) {
			if namesAgree(o.key, field) || field[0] == o.key.Last() {
				add(model.Path{o.key[n]}.Join(field...), c.evidence|byName, false)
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
func spellings(f fact, s site) (tails []model.Path) {
	if rest := f.path[min(len(s.Field), len(f.path)):]; f.inText { // where in the file the map stands is not known
		for n := range rest {
			tails = append(tails, rest[n:])
		}
		return tails
	} else if f.label == "" {
		return []model.Path{rest}
	}
	label := f.label
	if before, _, marked := strings.Cut(s.Text, shape.Marker); marked {
		prefix := strings.TrimLeft(before, "- ")
		if len(prefix) > len(label) || !strings.EqualFold(prefix, label[:len(prefix)]) {
			return nil
		}
		label = label[len(prefix):]
	}
	return []model.Path{model.Keys(strings.Split(label, ".")...), model.Keys(label)}
}
