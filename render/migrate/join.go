package migrate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
)

// This file joins old values into one text, as a host and a port make an address.

// joinedAt tries a key with the text that would give an old field its value. The
// text has the override in it, and may have other overrides and fixed parts.
func (m *migration) joinedAt(o *override, c candidate) (attempt, bool) {
	const marker = "xq0z"
	if len(o.was.texts) != 1 || !c.isNew || !model.IsLeaf(o.value) || !m.isFree(o, asIs(c.Key)) {
		return attempt{}, false
	}
	marked := m.tryHome(o, c, placement{{key: c.Key, seed: c.seed, form: constant(o.value, marker)}})
	gained, _ := o.was.mainFacts()
	for _, f := range gained {
		for _, g := range marked.effect.gained {
			before, after, found := strings.Cut(g.value, marker)
			text, hasStart := strings.CutPrefix(f.value, before)
			text, hasEnd := strings.CutSuffix(text, after)
			if !found || g.field != f.field || !hasStart || !hasEnd || text == o.was.texts[0] || !strings.Contains(text, o.was.texts[0]) {
				continue
			}
			parts := filter(m.open(), func(other *override) bool {
				return other != o && other.partOf == nil && model.IsLeaf(other.value) && len(other.was.texts) == 1 && holdsWord(text, other.was.texts[0]) &&
					slices.ContainsFunc(other.was.gained, func(h fact) bool { return h.objectValue() == f.objectValue() })
			})
			if len(parts) == 0 && !c.isNamed {
				continue
			}
			home := placement{{key: c.Key, seed: c.seed, form: joining(text, append([]*override{o}, parts...), m.old.chart.Defaults())}}
			t := m.tryHome(o, c, home)
			t.parts = parts
			isBack := func(part *override) bool {
				found := compare(part.was, t.effect)
				return len(found.missing) == 0 && found.held > 0
			}
			return t, t.held > 0 && len(filter(parts, isBack)) == len(parts) && m.fits(o, home)
		}
	}
	return attempt{}, false
}

// joining is the form that puts values where those of some overrides stand in a
// text. The first is the one that it converts, and the others are looked up.
func joining(text string, parts []*override, defaults model.Values) form {
	pieces := map[string]*override{}
	var patterns []string
	for _, o := range slices.Backward(parts) {
		pieces[o.was.texts[0]], patterns = o, append(patterns, regexp.QuoteMeta(o.was.texts[0]))
	}
	pattern := regexp.MustCompile(strings.Join(patterns, "|"))
	pattern.Longest()
	var bind func(model.Values) form
	bind = func(values model.Values) form {
		convert := func(first any) (any, bool) {
			fits, seen := true, map[*override]bool{}
			joined := pattern.ReplaceAllStringFunc(text, func(piece string) string {
				o, value := pieces[piece], first
				if seen[o] {
					return piece
				}
				if seen[o] = true; o != parts[0] || first == nil {
					value, _ = model.Lookup(values, o.key)
				}
				if value == nil {
					value, _ = model.Lookup(defaults, o.key)
				}
				texts := textsIn(value)
				fits = fits && len(texts) == 1 && model.IsLeaf(value)
				return cmp.Or(texts...)
			})
			return joined, fits
		}
		return form{words: map[bool]string{true: "as one text", false: "with the text around it"}[len(parts) > 1], convert: convert, bind: bind}
	}
	return bind(withAll(nil, parts))
}
