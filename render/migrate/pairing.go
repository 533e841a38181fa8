package migrate

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A pairing gives the objects of one chart's output their counterparts in the other's.
type pairing map[string]*object

// pair matches objects by their name, else by their template, else as the only ones of their kind.
func pair(from, to []*object) pairing {
	pairs, taken := pairing{}, map[string]bool{}
	kinds := map[string]map[string]bool{}
	for _, o := range slices.Concat(from, to) {
		if kinds[o.kind] == nil {
			kinds[o.kind] = map[string]bool{}
		}
		kinds[o.kind][o.name] = true
	}
	for pass, key := range []func(*object) string{
		(*object).id,
		func(o *object) string { return o.kind + "/" + o.template },
		func(o *object) string {
			return o.kind + "/" + path.Base(o.template) + "/" + path.Base(path.Dir(o.template))
		},
		func(o *object) string { return strings.Replace(o.kind, "Secret", "ConfigMap", 1) + "/" + o.name },
		func(o *object) string {
			if len(kinds[o.kind]) > 2 {
				return o.id()
			}
			return o.kind
		},
	} {
		free, listed := map[string][]*object{}, map[string]bool{}
		for _, o := range to {
			if !taken[o.id()] && !listed[o.id()] {
				free[key(o)], listed[o.id()] = append(free[key(o)], o), true
			}
		}
		for _, o := range from {
			if twins := free[key(o)]; pairs[o.id()] == nil && (len(twins) == 1 || len(twins) > 1 && pass == 1) && (pass == 0 || !runApart(o, twins[0])) {
				pairs[o.id()], taken[twins[0].id()], free[key(o)] = twins[0], true, twins[1:]
			}
		}
	}
	return pairs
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

// runApart reports whether two objects run images, and have none and no word of their names in common.
func runApart(a, b *object) bool {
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
func (p pairing) across(f fact) (id string, c claim, ok bool) {
	twin := p[f.object.id()]
	if twin == nil {
		return "", f.claim, false
	}
	c = f.claim
	if c.container != "" && !slices.Contains(twin.containers, c.container) {
		renamed := slices.DeleteFunc(slices.Clone(twin.containers), func(name string) bool { return slices.Contains(f.object.containers, name) })
		c.container = cmp.Or(append(renamed, c.container)...)
	}
	return twin.id(), c, true
}
