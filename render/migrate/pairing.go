package migrate

import (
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
		return manifest.Criterion[*object]{Key: key, Unique: unique, Confirm: func(a, b *object) bool { return !runDifferentImages(a, b) && !hasOwnPast(a, b) }}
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

// hasOwnPast reports whether an object's template is gone, and that of another was there beside it all along.
func hasOwnPast(gone, other *object) bool {
	return gone.isAlone && !other.isAlone && gone.name != other.name
}

// runDifferentImages reports whether two objects run images, and have none and no word of their names in common.
func runDifferentImages(a, b *object) bool {
	return len(a.containers) > 0 && len(b.containers) > 0 && likeness(a, b, nil) == 0 && overlap(wordsOf(a.name), wordsOf(b.name)) == 0
}

// likeness is above zero for objects that say much the same, or run the same image. What they say in some fields does not count.
func likeness(a, b *object, apart map[string]bool) float64 {
	const much = 0.4
	said, sameImage, shared := map[[2]string]bool{}, false, 0
	for _, f := range b.facts {
		said[[2]string{f.field, f.value}] = true
	}
	for _, f := range a.facts {
		if said[[2]string{f.field, f.value}] && !apart[f.field] {
			shared++
		}
		sameImage = sameImage || strings.HasSuffix(f.field, imageName) && slices.ContainsFunc(b.facts, func(g fact) bool {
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
		c.container = f.renamedContainer(twin)
	}
	return twin.id(), c, true
}

// renamedContainer returns the name that a fact's container has in a twin that lacks its own: that of
// a new one with its image, with a word of its name, or that is the first as it was. Otherwise it is gone.
func (f fact) renamedContainer(twin *object) string {
	added := filter(twin.containers, func(name string) bool { return !slices.Contains(f.object.containers, name) })
	for _, isSame := range []func(name string) bool{
		func(name string) bool { // an image that is being tried is no evidence
			return !strings.HasSuffix(f.field, imageName) && f.object.image(f.container) == twin.image(name)
		},
		func(name string) bool { return common(wordsOf(name), wordsOf(f.container)) > 0 },
		func(name string) bool { return name == twin.containers[0] && f.container == f.object.containers[0] },
	} {
		if i := slices.IndexFunc(added, isSame); i >= 0 {
			return added[i]
		}
	}
	return f.container
}

// image returns the last part of the name of a container's image.
func (o *object) image(container string) string {
	for _, f := range o.facts {
		if f.container == container && strings.HasSuffix(f.field, imageName) {
			return path.Base(f.value)
		}
	}
	return ""
}
