package migrate

import (
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"helm-tweak/model"
	"helm-tweak/render/shape"
)

// An evidence is the set of reasons to try a key for an override. Each kind outweighs
// all weaker ones together. It says what is rendered first, and proves nothing.
type evidence uint8

// The kinds of evidence, the weakest first.
const (
	// byBlock is a key that is new, and lands in the same part of the same kind of object.
	byBlock evidence = 1 << iota
	// byName is a key with the words of the old one's name, or of the setting that it fed.
	byName
	// byField is a key that lands in the very field that the old one did.
	byField
	// byPath is a new key that has every word of the old one's path, and no other in its name.
	byPath
	// bySibling is the key that it has if it goes the way of a proven move.
	bySibling
	// byRemark is a key that the authors name as the successor, in any version on the way.
	byRemark
)

func (e evidence) has(kinds evidence) bool { return e&kinds != 0 }

// strongest returns the one kind that counts most.
func (e evidence) strongest() evidence { return evidence(1<<bits.Len8(uint8(e))) >> 1 }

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

func common(a, b []string) (count int) {
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			count++
		}
	}
	return count
}

// overlap returns the share of two lists of words that they have in common.
func overlap(a, b []string) float64 {
	return 2 * float64(common(a, b)) / float64(max(len(a)+len(b), 1))
}

// within reports whether there are words, and all of them are among the others.
func within(words, others []string) bool {
	return len(words) > 0 && common(words, others) == len(words)
}

// namesAgree reports whether the words of one key's name are all in the other key.
func namesAgree(a, b model.Path) bool {
	x, y := nameOf(a), nameOf(b)
	return plainName(x) == plainName(y) || within(wordsOf(x), wordsOf(dotted(b))) || within(wordsOf(y), wordsOf(x)) || isShortFor(a, b)
}

// keepsName reports whether a key has the same name in a map that has the words of the old one's.
func keepsName(from, to model.Path) bool {
	return len(from) > 1 && len(to) > 1 && from.Last() == to.Last() && within(wordsOf(from.Parent().Last().Key()), wordsOf(dotted(to.Parent())))
}

// isShortFor reports whether one key's name is the start of the other's, as config is of configuration.
func isShortFor(a, b model.Path) bool {
	const telling = 4
	x, y := plainName(nameOf(a)), plainName(nameOf(b))
	return min(len(x), len(y)) >= telling && (strings.HasPrefix(x, y) || strings.HasPrefix(y, x))
}

// nameOf returns the name that says what a key is for. That of a bare switch is its map's.
func nameOf(key model.Path) string {
	if len(key) > 1 && slices.Contains([]string{"enabled", "enable", "create"}, key.Last().Key()) {
		key = key.Parent()
	}
	return key.Last().Key()
}

// plainName keeps a name's letters and digits, in lower case.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// A site is a place where a key of the new chart lands, as facts spell places.
type site struct {
	shape.Landing
	text string // as a plainName
}

func sitesOf(s shape.Shape, sinks []sink) (sites []site) {
	for _, l := range s.Lands() {
		l.Kind, l.Template = family(l.Kind), withinChart(l.Template)
		if slices.ContainsFunc(sinks, func(s sink) bool { return s.template == l.Template && len(l.Field) > 1 && s.path.HasPrefix(l.Field) }) {
			continue
		}
		if len(l.Field) > 3 && l.Field[1].Key() == claimTemplates {
			l.Kind, l.Field = claimKind, l.Field[3:]
		}
		if len(l.Field) > 0 && l.Field[0].Key() == "stringData" {
			l.Field = model.Keys("data").Join(l.Field[1:]...)
		}
		sites = append(sites, site{l, plainName(l.Text + l.Field.Last().Key())})
	}
	return sites
}

// A target is a fact of an old effect, prepared for comparing with sites.
type target struct {
	fact
	name  string   // of the setting, as a plainName
	words []string // the same
}

// targetsOf takes a sample of many facts.
func targetsOf(facts []fact) (targets []target) {
	const most = 12
	for i := 0; i < len(facts); i += 1 + len(facts)/most {
		targets = append(targets, target{facts[i], plainName(facts[i].setting()), wordsOf(facts[i].setting())})
	}
	return targets
}

// covers reports whether a site is at, around or inside the target's field.
func (t target) covers(s site) bool {
	if len(t.path) == 0 || len(s.Field) == 0 {
		return s.Kind == t.object.kind && len(t.path) == len(s.Field)
	}
	return isAlike(s.Kind, t.object.kind) && s.Covers(asArguments(t.path, s.Field))
}

// evidenceOf says how near a site is. A list or a file has many keys land in it, which their text tells apart.
func (t target) evidenceOf(s site, isOneValue bool) evidence {
	const depthOfBlock = 2
	switch isShared := isOneValue && (t.label != "" || t.inText); {
	case t.covers(s) && (!isShared || s.Whole && len(s.Field) < len(t.path) || strings.Contains(s.text, t.name)):
		return byField
	case len(t.path) == 2 && len(s.Field) == 2 && t.isProgramSetting() && isAlike(s.Kind, t.object.kind) && s.Field[0] == t.path[0] && strings.HasSuffix(t.name, plainName(s.Field[1].Key())) && within(wordsOf(s.Field[1].Key()), t.words):
		return byField // an entry that has lost a prefix
	case t.covers(s), s.Kind == t.object.kind && commonSteps(s.Field, t.path) >= min(max(len(t.path)-depthOfBlock, 1), len(t.path)):
		return byBlock
	case isShared && len(t.name) > len("name") && strings.Contains(s.text, t.name):
		return byName
	}
	return 0
}

func commonSteps(a, b model.Path) (n int) {
	for n < min(len(a), len(b)) && (a[n] == b[n] || a[n].IsIndex() && b[n].IsIndex()) {
		n++
	}
	return n
}

// asArguments spells a path with args or command, whichever the other has.
func asArguments(p, other model.Path) model.Path {
	isArguments := func(s model.Step) bool { return s.Key() == "args" || s.Key() == "command" }
	if i := slices.IndexFunc(p, isArguments); i >= 0 && i < len(other) && isArguments(other[i]) {
		return p[:i].Join(other[i]).Join(p[i+1:]...)
	}
	return p
}
