package migrate

import (
	"slices"
	"strings"
)

// A widening looks for the counterparts of objects that have changed both their name and their template.
type widening struct {
	pairs    pairing
	from, to []*object
	left     []*object       // of from, without a plain counterpart
	taken    map[string]bool // the ids of the plain counterparts
	tried    map[string]bool // the fields that have the value on trial, and so are no evidence
	done     map[string]bool
}

// pairFor is pair, and also gives the objects of some facts that have no counterpart yet the likest of those that are new.
func pairFor(facts []fact, from, to []*object) pairing {
	w := widening{from: distinct(from), to: distinct(to), taken: map[string]bool{}, tried: map[string]bool{}, done: map[string]bool{}}
	w.pairs = pair(w.from, w.to)
	for _, twin := range w.pairs {
		w.taken[twin.id()] = true
	}
	for _, f := range facts {
		w.tried[f.field] = true
	}
	w.left = filter(w.from, func(o *object) bool { return w.pairs[o.id()] == nil })
	for _, f := range facts {
		w.twinOf(f.object)
	}
	return w.pairs
}

func (w widening) twinOf(o *object) *object {
	twin := w.pairs[o.id()]
	if w.done[o.id()] || twin != nil && (twin.name == o.name || len(o.containers) > 0) {
		return twin
	}
	w.done[o.id()] = true
	free := filter(w.to, func(other *object) bool {
		return other.kind == o.kind && !w.taken[other.id()] && !hasOwnPast(o, other)
	})
	// What serves some pods follows them, and is gone with them.
	if owners := ownersOf(o, w.from); len(owners) > 0 {
		heirs := map[string]bool{}
		for _, owner := range owners {
			if heir := w.twinOf(owner); heir != nil {
				heirs[heir.id()] = true
			}
		}
		isTheirs := func(other *object) bool {
			return slices.ContainsFunc(ownersOf(other, w.to), func(owner *object) bool {
				return heirs[owner.id()] && !haveOtherRoles(o, owners[0], other, owner)
			})
		}
		isStranger := func(other *object) bool { return len(heirs) == 0 || len(ownersOf(other, w.to)) > 0 && !isTheirs(other) }
		if twin != nil && isStranger(twin) {
			twin = nil
			delete(w.pairs, o.id())
		}
		free = slices.DeleteFunc(free, isStranger)
		theirs := filter(free, isTheirs)
		if len(theirs) > 1 { // the one that adds to its owner's name what this does
			theirs = filter(theirs, func(other *object) bool {
				return slices.Equal(roleOf(o, owners[0]), roleOf(other, ownersOf(other, w.to)[0]))
			})
		}
		if twin == nil && len(theirs) == 1 {
			twin = theirs[0]
		}
	}
	if twin == nil {
		if twin = w.likest(o, free); twin == nil {
			return nil
		}
		// Charts merge their parts, so several may get one twin, if its name says that it is theirs too.
		if first := w.likest(twin, w.left); (first == nil || first.id() != o.id()) && common(o.words, twin.words) == 0 {
			return nil
		}
	}
	w.pairs[o.id()] = twin
	return twin
}

// roleOf returns the words that an object adds to its owner's name.
func roleOf(o, owner *object) []string {
	return filter(o.words, func(word string) bool { return !slices.Contains(owner.words, word) })
}

// haveOtherRoles reports whether two objects each add words to their owner's name, and none that the other does.
func haveOtherRoles(a, ownerOfA, b, ownerOfB *object) bool {
	x, y := roleOf(a, ownerOfA), roleOf(b, ownerOfB)
	return a.kind != claimKind && len(x) > 0 && len(y) > 0 && common(x, y) == 0
}

// likest returns the one object of the same kind that is more like another than the rest are, or nil.
func (w widening) likest(o *object, others []*object) (found *object) {
	most := 0.0
	for _, other := range filter(others, func(other *object) bool { return other.kind == o.kind }) {
		if like := likeness(o, other, w.tried); like > most {
			found, most = other, like
		} else if like == most {
			found = nil
		}
	}
	return found
}

// ownersOf returns the workloads that an object serves: those that run as it, or else the one with the longest name that starts its own.
func ownersOf(o *object, objects []*object) (owners []*object) {
	workloads := filter(objects, func(other *object) bool { return len(other.containers) > 0 && !other.isTest })
	if len(o.containers) > 0 {
		return nil
	}
	if o.kind == "ServiceAccount" {
		return filter(workloads, func(other *object) bool {
			return slices.ContainsFunc(other.facts, func(f fact) bool { return f.value == o.name && strings.HasSuffix(f.field, "/serviceAccountName") })
		})
	}
	for _, other := range workloads {
		if strings.HasPrefix(o.name, other.name) && (owners == nil || len(other.name) > len(owners[0].name)) {
			owners = []*object{other}
		}
	}
	return owners
}
