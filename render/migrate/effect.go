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
		if model.TypeOf(o.value) == model.TypeBoolean && slices.ContainsFunc(facts, func(f fact) bool { return !others[f.objectValue()] && !f.isIncidental() }) {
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
		if f.source != nil && e.without.count(f.object.id(), f.fieldValue) == 0 { // its reference stands for it
			continue
		}
		if !e.others[f.objectValue()] && (e.without.byID[f.object.id()] != nil || f.field == "/"+existence) {
			gained = append(gained, f)
		}
	}
	for _, f := range e.lost {
		if f.source == nil && !e.others[f.objectValue()] && !changed[objectFieldOf(f.object.id(), f.fieldValue)] && (e.with.byID[f.object.id()] != nil || f.field == "/"+existence) {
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
		return holdsWord(f.value, text) || f.isFlag() && holdsWord(text, "-"+f.label) || len(f.value) >= shortestPart && holdsWord(text, f.value)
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

// breadth counts the objects that an effect reaches.
func (e effect) breadth() int {
	objects := map[string]bool{}
	for _, f := range filter(slices.Concat(e.mainFacts()), func(f fact) bool { return f.source == nil && !f.object.isTest }) {
		objects[f.object.id()] = true
	}
	return len(objects)
}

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
		if len(f.path) > 0 {
			return f.where()
		}
	}
	return e.resource()
}

// unmirrored returns the effect without the facts that only copy a key, with its whole path, into a file.
func (e effect) unmirrored(key model.Path) effect {
	isOwn := func(f fact) bool {
		return !f.inText || !strings.Contains(f.field+"/", "/"+strings.Join(namesOf(key), "/")+"/") || len(key) < 2
	}
	e.gained, e.lost = filter(e.gained, isOwn), filter(e.lost, isOwn)
	e.carried = slices.ContainsFunc(e.gained, e.carries)
	return e
}
