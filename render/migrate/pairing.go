package migrate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"helm-tweak/render/internal/manifest"
)

// A pairing gives the objects of one chart's output their counterparts in the other's.
type pairing map[string]*object

// pair matches objects by their name, else by their template, else as the only ones of their kind.
func pair(from, to []*object) pairing {
	from, to = distinct(from), distinct(to)
	count := map[string]int{} // of the names of each kind
	for _, o := range distinct(slices.Concat(from, to)) {
		count[o.kind]++
	}
	by := func(unique bool, key func(*object) string) manifest.Criterion[*object] {
		return manifest.Criterion[*object]{Key: key, Unique: unique, Confirm: func(a, b *object) bool { return !runDifferentImages(a, b) }}
	}
	pairs := pairing{}
	for i, j := range manifest.Pair(from, to,
		manifest.Criterion[*object]{Key: (*object).id},
		by(false, func(o *object) string { return o.kind + "/" + o.template }),
		by(true, func(o *object) string {
			return o.kind + "/" + path.Base(o.template) + "/" + path.Base(path.Dir(o.template))
		}),
		by(true, func(o *object) string { return strings.Replace(o.kind, "Secret", "ConfigMap", 1) + "/" + o.name }),
		by(true, func(o *object) string {
			if count[o.kind] > 2 {
				return o.id()
			}
			return o.kind
		}),
	) {
		if j >= 0 {
			pairs[from[i].id()] = to[j]
		}
	}
	return pairs
}

// distinct keeps the first object of each kind and name.
func distinct(objects []*object) (first []*object) {
	seen := make(map[[2]string]bool, len(objects))
	for _, o := range objects {
		if id := [2]string{o.kind, o.name}; !seen[id] {
			first, seen[id] = append(first, o), true
		}
	}
	return first
}

// widen pairs the objects of some facts that have no counterpart yet with the
// likest of those that are new. Several may get the same one, since charts merge their parts.
func (p pairing) widen(facts []fact, to []*object) {
	taken := map[string]bool{}
	for _, twin := range p {
		taken[twin.id()] = true
	}
	tried := map[string]bool{}
	for _, f := range facts {
		o, most := f.object, 0.0
		if p[o.id()] != nil || tried[o.id()] {
			continue
		}
		tried[o.id()] = true
		for _, other := range to {
			if !taken[other.id()] && other.kind == o.kind {
				if like := likeness(o, other); like > most {
					p[o.id()], most = other, like
				}
			}
		}
	}
}

// runDifferentImages reports whether two objects run images, and have none and no word of their names in common.
func runDifferentImages(a, b *object) bool {
	return len(a.containers) > 0 && len(b.containers) > 0 && likeness(a, b) == 0 && overlap(wordsOf(a.name), wordsOf(b.name)) == 0
}

// likeness is above zero for objects that say much the same, or run the same image.
func likeness(a, b *object) float64 {
	const much = 0.4
	said, sameImage, shared := map[[2]string]bool{}, false, 0
	for _, f := range b.facts {
		said[[2]string{f.field, f.value}] = true
	}
	for _, f := range a.facts {
		if said[[2]string{f.field, f.value}] {
			shared++
		}
		sameImage = sameImage || strings.HasSuffix(f.field, "/image/name") && slices.ContainsFunc(b.facts, func(g fact) bool {
			return g.field == f.field && path.Base(g.value) == path.Base(f.value)
		})
	}
	share := float64(shared) / float64(min(len(a.facts), len(b.facts)))
	if len(a.containers) > 0 && !sameImage || len(a.containers) == 0 && share < much {
		return 0
	}
	return share + overlap(wordsOf(a.name), wordsOf(b.name))
}

// across returns a fact as the counterpart of its object would state it.
func (p pairing) across(f fact) (id string, c fieldValue, ok bool) {
	twin := p[f.object.id()]
	if twin == nil {
		return "", f.fieldValue, false
	}
	c = f.fieldValue
	if c.container != "" && !slices.Contains(twin.containers, c.container) {
		renamed := slices.DeleteFunc(slices.Clone(twin.containers), func(name string) bool { return slices.Contains(f.object.containers, name) })
		c.container = cmp.Or(append(renamed, c.container)...)
	}
	return twin.id(), c, true
}
