package model

import (
	"bytes"
	"fmt"
	"slices"
)

// Apply returns the stack after the user's edits of the effective values. Each
// goes to the layer that Destination names.
func (s Stack) Apply(edits ...Edit) (Stack, error) { return s.routeAll(edits, false) }

// ApplyFix is Apply for a fix: each edit goes to the file that holds the mistake,
// whichever layer is chosen.
func (s Stack) ApplyFix(edits ...Edit) (Stack, error) { return s.routeAll(edits, true) }

// Destination returns the layer that Apply would write an edit to: the chosen
// one, or else the target unless a stronger layer sets the key. It is -1 if
// there is none.
func (s Stack) Destination(e Edit) int {
	if s.Manifest != nil && !s.Chosen {
		i, set := s.Layers.Setter(e.Path)
		if _, done, _ := s.Manifest.Intercept(e); set && done {
			return i
		}
	}
	return route{Stack: s, edit: e}.destination()
}

// An OtherLayerError is an attempt to take a key out of a layer that does not set it.
type OtherLayerError struct {
	Key   Path
	Layer string // the one that does
}

func (e *OtherLayerError) Error() string { return fmt.Sprintf("%s is set in %s", e.Key, e.Layer) }

// Routed is an edit with the stacks before and after it, or with its error.
type Routed struct {
	Edit          Edit
	IsFix         bool
	Before, After Stack
	Err           error
}

func (s Stack) routeAll(edits []Edit, isFix bool) (Stack, error) {
	// What a fix moves must not sink into a weaker layer, and overwrite the value there.
	var origin LayerID
	for _, e := range edits {
		if i, set := s.Layers.Setter(e.Path); isFix && set && e.Op == OpDelete && s.Layers[i].Writable() && !s.Layers[i].Feeds {
			origin = s.Layers[i].ID()
		}
	}
	for _, e := range edits {
		next, err := route{Stack: s, start: s, edit: e, isFix: isFix, origin: origin}.follow()
		if s.Place != nil && (isFix || !s.Chosen) {
			next, err = s.Place(Routed{Edit: e, IsFix: isFix, Before: s, After: next, Err: err})
		}
		if err != nil {
			return s, err
		}
		s = next
	}
	return s, nil
}

// A route is one edit on its way to one file.
type route struct {
	Stack       // as it is once flags and parameters have made way
	start Stack // as it was before, which is what the edit is an edit of
	edit  Edit
	isFix bool
	// origin is the layer that a fix takes a key out of, if any.
	origin LayerID
	// unflagged says that a flag or parameter set the key, and no longer does.
	unflagged bool
}

func (r route) follow() (Stack, error) {
	if r.isFix {
		r.start.Chosen = false
	}
	if !r.start.Chosen {
		done, err := r.passParameters()
		if done || err != nil {
			return r.Stack, err
		}
		r.passFlags()
	}
	i := r.destination()
	if i < 0 {
		return r.Stack, fmt.Errorf("there is no values file to write %s to", r.edit.Path)
	}
	if doc := r.Layers[i].Document; doc.Encrypted() {
		return r.Stack, &EncryptedError{doc.Name()}
	}
	edits, err := r.editsOf(i)
	if err != nil {
		return r.Stack, err
	}
	doc, err := r.Layers[i].Document.Apply(edits...)
	// A layer that does not exist yet has other text than its file, even unchanged.
	if err != nil || r.Place != nil && bytes.Equal(doc.Bytes(), r.Layers[i].Document.Bytes()) {
		return r.Stack, err
	}
	return r.Write(doc)
}

// passParameters lets a manifest's parameters take the edit, or step out of its way.
func (r *route) passParameters() (done bool, err error) {
	for r.Manifest != nil && !done {
		var doc *Document
		doc, done, err = r.Manifest.Intercept(r.edit)
		if doc == nil || err != nil {
			return false, err
		}
		r.Stack, err = r.Write(doc)
		if err != nil {
			return false, err
		}
		r.unflagged = true
	}
	return done, nil
}

// passFlags takes the key from the command line's flags, which cannot be saved
// and would hide whatever the edit puts in a file.
func (r *route) passFlags() {
	unit := r.edit.Path.UpToList()
	if layers, released := r.Layers.Release(unit); released {
		r.Layers, r.Released, r.unflagged = layers, append(slices.Clip(r.Released), unit), true
	}
}

func (r route) destination() int {
	if r.Chosen && !r.isFix {
		return r.Target
	}
	i := r.Target
	for j, l := range r.Layers {
		if l.Document != nil && l.Entry == nil && r.attracts(j) && l.touches(r.edit.Path.UpToList()) {
			i = j
		}
		if r.edit.Op == OpSet && r.origin != (LayerID{}) && l.ID() == r.origin && i < j {
			i = j
		}
	}
	if r.unflagged {
		return max(i, r.Target)
	}
	return i
}

// attracts reports whether the edit belongs in file j, given that it sets the key.
func (r route) attracts(j int) bool {
	l, takesAway := r.Layers[j], r.edit.Op == OpDelete || r.edit.Op == OpRename
	switch {
	case l.Feeds && takesAway && !r.edit.Path.InList():
		return false
	case l.ReadOnly, l.IsDefaults(): // the target can override a value there, but not take it away
		return r.isFix && takesAway
	case j > r.Target, r.isFix:
		return true
	}
	return r.Manifest != nil && r.edit.Op == OpDelete
}

// editsOf returns what layer i needs for the edit to take effect.
func (r route) editsOf(i int) ([]Edit, error) {
	switch {
	case r.edit.Path.InList():
		return r.inList(i)
	case r.edit.Op == OpDelete:
		return r.deletion(i)
	case r.edit.Op == OpRename:
		return r.renaming(i)
	}
	return []Edit{r.edit}, nil
}

// inList gives the layer the whole list first, because Helm replaces lists.
func (r route) inList(i int) ([]Edit, error) {
	e, unit := r.edit, r.edit.Path.UpToList()
	if err := r.checkItem(i); err != nil {
		return nil, err
	}
	list, exists := Lookup(r.start.Basis(), unit)
	if items, _ := list.([]any); e.Op == OpDelete && len(items) == 1 && e.Path.Equal(unit.Item(0)) && r.Layers[i].Sets(unit) {
		if beneath, ok := Lookup(r.below(i), unit); ok && Equal(beneath, []any{}) && !r.savedEmpty(i, unit) {
			return []Edit{Delete(r.emptiedBy(i, unit))}, nil
		}
	}
	if exists && (r.unflagged || !r.holdsList(i)) {
		return []Edit{r.start.InSourceOrder(Set(unit, list), unit), e}, nil
	}
	return []Edit{e}, nil
}

// holdsList reports whether layer i has the list that the edit starts from, as
// far as its item. A manifest's parameters above it only patch that list.
func (r route) holdsList(i int) bool {
	unit := r.edit.Path.UpToList()
	if r.start.Chosen && r.Layers[i].Sets(unit) {
		return true
	}
	owner, owned := r.Layers.Setter(unit)
	return owned && (owner == i || r.Layers[owner].Entry != nil && r.Layers[i].Sets(r.edit.Path[:len(unit)+1]))
}

// checkItem refuses an edit of an item that the user sees in a stronger layer's
// list, where the chosen layer has another item in its place.
func (r route) checkItem(i int) error {
	e, unit := r.edit, r.edit.Path.UpToList()
	item := e.Path[:len(unit)+1]
	owner, owned := r.Layers.Setter(item)
	if !r.start.Chosen || !owned || owner == i || !r.Layers[i].Sets(unit) || e.Op == OpInsert && e.Path.Equal(item) {
		return nil
	}
	seen, _ := Lookup(r.Layers[owner].Values(), item)
	own, has := Lookup(r.Layers[i].Values(), item)
	// Kubernetes too tells the items of its lists apart by their name.
	seenName, _ := Lookup(seen, Keys("name"))
	ownName, _ := Lookup(own, Keys("name"))
	if has && (own == nil || Equal(seen, own) || (e.Op == OpSet || ownName != nil) && Equal(seenName, ownName)) {
		return nil
	}
	return fmt.Errorf("%s on the screen is that of %s, and %s has another list; edit %s whole to see and change that one",
		item, r.Layers[owner], r.Layers[i], unit)
}

func (r route) deletion(i int) ([]Edit, error) {
	p := r.edit.Path
	if owner, owned := r.Layers.Setter(p); owned && !r.unflagged && !r.Layers[i].Sets(p) {
		if r.Layers[owner].Encrypted {
			return nil, &EncryptedError{r.Layers[owner].Name}
		}
		return nil, &OtherLayerError{Key: p, Layer: r.Layers[owner].String()}
	}
	if emptied := r.emptiedBy(i, p); len(emptied) < len(p) {
		return []Edit{Delete(emptied)}, nil
	}
	return []Edit{r.edit}, nil
}

func (r route) renaming(i int) ([]Edit, error) {
	from, to := r.edit.Path, r.edit.Path.Parent().Child(r.edit.Name)
	user, _ := r.User()
	if _, taken := Lookup(user, to); taken && (!r.start.Chosen || r.Layers[i].Sets(to)) {
		return nil, fmt.Errorf("%s is set already", to)
	}
	edits := []Edit{r.edit}
	if r.unflagged || !r.Layers[i].Sets(from) {
		value, exists := Lookup(r.start.Basis(), from)
		if _, nulled := r.start.Layers.Setter(from); !exists && !nulled {
			return nil, fmt.Errorf("%s is not set", from)
		}
		edits = []Edit{r.start.InSourceOrder(Set(to, value), from), Delete(from)}
	}
	// A fix moves the user's value and leaves the default alone.
	if _, inherited := Lookup(r.below(i), from); inherited && !r.isFix {
		edits = append(edits, Set(from, nil))
	}
	return edits, nil
}

// emptiedBy returns the highest key that can go when p is deleted from layer i:
// a map that is left empty goes too, unless "{}" means something there.
func (r route) emptiedBy(i int, p Path) Path {
	for len(p) > 1 && r.Layers[i].Sets(p) {
		parent, _ := Lookup(r.Layers[i].Values(), p.Parent())
		if siblings, _ := parent.(Values); len(siblings) > 1 || r.needsEmpty(i, p.Parent()) {
			break
		}
		p = p.Parent()
	}
	return p
}

// needsEmpty reports whether layer i must keep an empty map at p: because it
// hides something else, because the chart has no map there and its templates
// count on one, or because the user wrote it so.
func (r route) needsEmpty(i int, p Path) bool {
	if _, saved := r.savedValue(i, p); !saved {
		return false
	}
	beneath, inherited := Lookup(r.below(i), p)
	if inherited {
		return beneath != nil && TypeOf(beneath) != TypeMap || r.savedEmpty(i, p)
	}
	return r.Chart != nil && r.Chart.ReadsInto(p) || r.savedEmpty(i, p)
}

func (r route) savedEmpty(i int, p Path) bool {
	v, saved := r.savedValue(i, p)
	return saved && IsLeaf(v)
}

// savedValue returns what layer i has at p on disk.
func (r route) savedValue(i int, p Path) (any, bool) {
	saved := r.start.Layers
	if r.Saved != nil {
		saved = r.Saved()
	}
	j := slices.IndexFunc(saved, func(l Layer) bool { return l.Flag == nil && l.ID() == r.Layers[i].ID() })
	if j < 0 {
		return nil, false
	}
	return Lookup(saved[j].Values(), p)
}
