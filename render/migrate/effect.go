package migrate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/trial"
)

// An effect is what a value does to a chart's output: how the output with it
// differs from that with another value in its place.
type effect struct {
	with, without *output
	gained, lost  []fact
	// carried says that the value itself is in what was gained. Those facts then
	// stand for the effect, without the blocks that came along.
	carried bool
	texts   []string // of the value
	// others are the facts that a switch only lets other overrides give.
	others map[objectValue]bool
}

func (e effect) isEmpty() bool { return len(e.gained)+len(e.lost) == 0 }

func (e effect) objects() []*object {
	if e.with == nil {
		return nil
	}
	return slices.Concat(e.with.objects, e.without.objects)
}

// An objectValue is a fieldValue about a named object.
type objectValue struct {
	object string
	fieldValue
}

func (f fact) objectValue() objectValue { return objectValue{f.object.id(), f.fieldValue} }

// share takes from each switch's effect the facts that a narrower override gives.
func share(overrides []*override) {
	narrowest := map[objectValue]int{}
	for _, o := range overrides {
		o.was.others = nil
		facts := slices.Concat(o.was.mainFacts())
		for _, f := range facts {
			narrowest[f.objectValue()] = min(cmp.Or(narrowest[f.objectValue()], len(facts)), len(facts))
		}
	}
	for _, o := range overrides {
		facts, others := slices.Concat(o.was.mainFacts()), map[objectValue]bool{}
		for _, f := range facts {
			if narrowest[f.objectValue()] < len(facts) {
				others[f.objectValue()] = true
			}
		}
		if model.TypeOf(o.value) == model.TypeBoolean && len(others) < len(facts) {
			o.was.others = others
		}
	}
}

func effectOf(value any, with, without *output) effect {
	e := effect{with: with, without: without, gained: with.beyond(without), lost: without.beyond(with), texts: textsIn(value)}
	e.carried = slices.ContainsFunc(e.gained, e.carries)
	return e
}

// mainFacts returns the facts that stand for the effect.
func (e effect) mainFacts() (gained, lost []fact) {
	if e.carried {
		return slices.DeleteFunc(slices.Clone(e.gained), func(f fact) bool { return !e.carries(f) }), nil
	}
	// An object that comes or goes is one fact, and so is a field that changes.
	changed := map[objectField]bool{}
	for _, f := range e.gained {
		changed[objectFieldOf(f.object.id(), f.fieldValue)] = true
		if !e.others[f.objectValue()] && (e.without.byID[f.object.id()] != nil || f.field == "/"+existence) {
			gained = append(gained, f)
		}
	}
	for _, f := range e.lost {
		if !e.others[f.objectValue()] && !changed[objectFieldOf(f.object.id(), f.fieldValue)] && (e.with.byID[f.object.id()] != nil || f.field == "/"+existence) {
			lost = append(lost, f)
		}
	}
	return gained, lost
}

// textsIn returns a value's strings and numbers as facts spell them.
func textsIn(value any) []string {
	var texts []string
	for _, v := range model.Walk([]any{value}) {
		switch model.TypeOf(v) {
		case model.TypeString:
			texts = append(texts, strings.TrimSpace(v.(string)))
		case model.TypeNumber:
			texts = append(texts, model.FormatInline(v))
		default:
		}
	}
	slices.Sort(texts)
	return slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" })
}

// carries reports whether a fact holds some of the value, or is a part of it.
func (e effect) carries(f fact) bool {
	const mostSearched, shortestPart = 50, 3
	if _, found := slices.BinarySearch(e.texts, f.value); found || len(e.texts) > mostSearched || f.value == "" {
		return found
	}
	return slices.ContainsFunc(e.texts, func(text string) bool {
		return holdsWord(f.value, text) || len(f.value) >= shortestPart && holdsWord(text, f.value)
	})
}

// holdsWord reports whether part stands in text, in any case, other than inside a longer word.
func holdsWord(text, part string) bool {
	if len(part) > len(text) {
		return false
	}
	text, part = strings.ToLower(text), strings.ToLower(part)
	isDigit := func(c byte) bool { return c >= '0' && c <= '9' }
	joins := func(i int) bool { // of the letters before and at i
		if i == 0 || i == len(text) {
			return false
		}
		isLetter := func(c byte) bool { return c >= 'a' && c <= 'z' }
		return isDigit(text[i-1]) && isDigit(text[i]) || isLetter(text[i-1]) && isLetter(text[i])
	}
	for from := 0; ; from++ {
		i := strings.Index(text[from:], part)
		if i < 0 {
			return false
		}
		if from += i; !joins(from) && !joins(from+len(part)) {
			return true
		}
	}
}

// An objectField is a field of an object.
type objectField struct{ object, container, field string }

func objectFieldOf(id string, c fieldValue) objectField { return objectField{id, c.container, c.field} }

// A match is how far an effect in the new chart repeats one in the old.
type match struct {
	wanted        int    // facts of the old effect, in objects that the new chart has
	held          int    // of those, the ones that hold
	near          int    // and the ones whose field has the value, in other company
	shown         int    // the held and near ones that are the new key's doing
	extra         int    // facts of the new effect in other fields
	leftovers     int    // values that stand beside the held ones in their fields, and did not before, or that it newly displaces
	inOtherObject bool   // the value is in the same field of an object that may be another
	missing       []fact // the wanted ones that do not hold
}

func (m match) isExact() bool { return m.shown > 0 && m.held == m.wanted && m.extra == 0 }

// isGood reports whether most of each effect is in the other.
func (m match) isGood() bool { return 2*(m.held+m.near) >= m.wanted && m.shown > m.extra }

// score orders matches, from 0 to 1.
func (m match) score() float64 {
	if m.shown == 0 {
		return 0
	}
	return (float64(m.held) + 0.6*float64(m.near)) / float64(m.wanted+m.extra)
}

func compare(was, now effect) match {
	var m match
	if now.isEmpty() {
		return m
	}
	pairs := pair(was.objects(), now.objects())
	pairs.widen(slices.Concat(was.mainFacts()), now.objects())
	carrying := map[objectField]bool{}
	for _, f := range now.gained {
		if was.carried && was.carries(f) {
			carrying[objectFieldOf(f.object.id(), f.fieldValue)] = true
		}
	}
	gained, lost := was.mainFacts()
	for i, f := range slices.Concat(gained, lost) {
		id, c, paired := pairs.across(f)
		m.inOtherObject = m.inOtherObject || !paired && slices.ContainsFunc(now.gained, func(g fact) bool { return was.carried && g.field == f.field && g.value == f.value })
		if !paired && f.field != "/"+existence && len(gained) > 1 {
			continue
		}
		m.wanted++
		isGain := i < len(gained)
		switch has := now.with.holds(id, c); {
		case paired && has == isGain:
			m.held++
			if now.without.holds(id, c) != has {
				m.shown++
			}
			continue
		case carrying[objectFieldOf(id, c)]:
			m.near++
			m.shown++
		}
		m.missing = append(m.missing, f)
	}
	m.extra = extraIn(was, now, pairs)
	if was.carried {
		m.leftovers = leftoversIn(gained, now.with, pairs)
	}
	return m
}

func leftoversIn(gained []fact, now *output, pairs pairing) (count int) {
	fields, seen := map[objectField]bool{}, map[*object]bool{}
	for _, f := range gained {
		id, c, _ := pairs.across(f)
		fields[objectFieldOf(id, c)] = true
	}
	for _, f := range gained {
		id, _, _ := pairs.across(f)
		if twin := now.byID[id]; twin != nil && !seen[twin] {
			seen[twin] = true
			count += len(filter(twin.facts, func(g fact) bool { return fields[objectFieldOf(id, g.fieldValue)] && !f.object.says[g.fieldValue] }))
		}
	}
	return count
}

// extraIn counts the fields that the new effect changes and the old one did not.
func extraIn(was, now effect, pairs pairing) int {
	touched, known := map[objectField]bool{}, map[string]bool{}
	for _, twin := range pairs {
		known[twin.id()] = true
	}
	for _, f := range slices.Concat(was.gained, was.lost) {
		id, c, _ := pairs.across(f)
		touched[objectFieldOf(id, c)] = true
	}
	extra := map[objectField]bool{}
	for _, f := range slices.Concat(now.mainFacts()) {
		// An object that is new to the chart gets what its neighbours get.
		isNew := !known[f.object.id()] && now.with.byID[f.object.id()] != nil && now.without.byID[f.object.id()] != nil
		if at := objectFieldOf(f.object.id(), f.fieldValue); !touched[at] && !isNew {
			extra[at] = true
		}
	}
	return len(extra)
}

// dropsItemFields reports whether the new effect has the value in a list item with less
// than half of the fields that its item had, such as a rule without its paths.
func dropsItemFields(was, now effect) bool {
	size := func(f fact) (n int) {
		item := f.path
		for len(item) > 0 && !item.Last().IsIndex() {
			item = item.Parent()
		}
		for _, other := range f.object.items {
			if len(item) > 0 && len(item) < len(f.path) && other.HasPrefix(item) {
				n++
			}
		}
		return n
	}
	old, _ := was.mainFacts()
	gained, _ := now.mainFacts()
	if !was.carried || !now.carried {
		return false
	}
	i := slices.IndexFunc(gained, func(f fact) bool { return f.field == old[0].field })
	return i >= 0 && 2*size(gained[i]) < size(old[0])
}

// alternative returns another value of the same type, or false if leaving the key
// out serves best. A number stays near, so that comparisons in templates go the same way.
func alternative(value any) (any, bool) {
	switch v := value.(type) {
	case float64:
		return v + 1, true
	case int64:
		return v + 1, true
	case bool:
		return trial.Another(v), true
	case string:
		return trial.Another(v), !strings.Contains(v, "\n")
	}
	return nil, false
}

func sortedKeys(m model.Values) []string { return slices.Sorted(maps.Keys(m)) }

// resource names the first object of an effect, as Kind/name.
func (e effect) resource() string {
	for _, f := range slices.Concat(e.mainFacts()) {
		return f.object.title
	}
	return ""
}

// where names the first place of an effect, for people.
func (e effect) where() string {
	for _, f := range slices.Concat(e.mainFacts()) {
		switch {
		case strings.Contains(f.field, "/args/--"):
			return "--" + f.label + " of " + f.object.title
		case f.label != "" && f.path.Last().Key() == "value":
			return f.label + " of " + f.object.title
		case len(f.path) > 0:
			return f.path.String() + " of " + f.object.title
		}
	}
	return e.resource()
}
