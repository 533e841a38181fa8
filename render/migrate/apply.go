package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/shape"
)

// Sources lists the old keys that a change takes away.
func (c Change) Sources() []model.Path {
	if c.Kind == Default {
		return nil
	}
	return append([]model.Path{c.Key}, c.Joins...)
}

// Destinations lists the keys that a change writes, each as far as its first list.
func (c Change) Destinations() (keys []model.Path) {
	for _, d := range c.home {
		keys = append(keys, d.key.UpToList())
	}
	return keys
}

// IsRename reports whether the value stays as it is written, under one other key.
func (c Change) IsRename() bool { return c.home.isMove() && !c.To.InList() }

// Pins returns the edits of a change of the kind Default.
func (c Change) Pins() []model.Edit { return c.pins }

// Takes reports whether the values have one of a change's old keys.
func (c Change) Takes(values model.Values) bool {
	return slices.ContainsFunc(c.Sources(), func(key model.Path) bool { return has(values, key) })
}

func has(values model.Values, key model.Path) bool {
	_, ok := model.Lookup(values, key)
	return ok
}

// Settings returns what a change makes of some old values, and whether it fits
// them. A list that it adds to is taken from next.
func (c Change) Settings(old, next model.Values) (settings []shape.Setting, fits bool) {
	value, _ := model.Lookup(old, c.Key)
	home := c.home.boundTo(old)
	settings, fits = home.settings(value)
	for i, s := range settings {
		if fits && s.Key.InList() {
			next = home[i].into(next, s.Value)
			settings[i].Key = s.Key.UpToList()
			settings[i].Value, _ = model.Lookup(next, settings[i].Key)
		}
	}
	return settings, fits
}

// Carry returns the values once the changes are made. All old keys go before any new one is written.
func Carry(values model.Values, changes []Change) model.Values {
	next := values
	changes = listsFirst(filter(changes, func(c Change) bool { return c.Takes(values) }))
	for _, c := range changes {
		for _, key := range c.Sources() {
			next = without(next, key)
		}
	}
	for _, c := range changes {
		settings, _ := c.Settings(values, next)
		for _, s := range settings {
			next = merged(next, s.Key, s.Value)
		}
	}
	return next
}

// listsFirst puts the changes that write inside a list after those that may write the list.
func listsFirst(changes []Change) []Change {
	slices.SortStableFunc(changes, func(a, b Change) int { return ordinal(a.To.InList()) - ordinal(b.To.InList()) })
	return changes
}

// An UnfitError is a value that a change was not made for.
type UnfitError struct{ Key model.Path }

func (e UnfitError) Error() string {
	return fmt.Sprintf("its value for %s cannot be rewritten so", e.Key)
}

// Rewrite returns a layer's document with the changes made, each with its comments
// and anchors. below is the layers beneath, merged, and above those over it.
func Rewrite(doc *model.Document, changes []Change, below, above model.Values) (*model.Document, error) {
	own := doc.Values()
	old := model.Merge(below, own)
	// Helm replaces lists, so a layer that has a part of one gets all of it.
	lists := map[string]bool{}
	for _, c := range changes {
		if c.Takes(own) && c.To.InList() {
			lists[c.To.UpToList().String()] = true
		}
	}
	pending := listsFirst(filter(changes, func(c Change) bool {
		return c.Takes(own) || len(c.home) > 0 && lists[c.To.UpToList().String()] && c.Takes(old)
	}))
	parked := map[string]model.Path{}
	for len(pending) > 0 {
		var err error
		i := firstFree(pending, parked)
		if i < 0 { // keys that swap their names
			i = slices.IndexFunc(pending, func(c Change) bool { return parked[c.Key.String()] == nil })
			key := pending[i].Key
			parked[key.String()] = model.Keys(fmt.Sprint("moving", len(parked), key.Last().Key()))
			if has(doc.Values(), key) {
				doc, err = doc.Relocate(key, parked[key.String()])
			}
		} else {
			c := pending[i]
			pending = slices.Delete(pending, i, i+1)
			doc, err = c.rewrite(doc, parked[c.Key.String()], old, above)
		}
		if err != nil {
			return nil, err
		}
	}
	return doc, nil
}

// firstFree returns the first change that writes where no other's old value stands, or -1.
func firstFree(pending []Change, parked map[string]model.Path) int {
	for i, c := range pending {
		destinations, blocked := c.Destinations(), false
		for j, other := range pending {
			blocked = blocked || j != i && slices.ContainsFunc(destinations, other.Key.Overlaps) && parked[other.Key.String()] == nil
		}
		if !blocked {
			return i
		}
	}
	return -1
}

// rewrite makes one change. The old value is at from, if that is not nil.
func (c Change) rewrite(doc *model.Document, from model.Path, old, above model.Values) (_ *model.Document, err error) {
	if from == nil {
		from = c.Key
	}
	if c.IsRename() {
		if value, set := model.Lookup(doc.Values(), from); set && (value != nil || !has(doc.Values(), c.To)) {
			return relocate(doc, from, c.To)
		}
		return take(doc, from)
	}
	settings, fits := c.Settings(old, doc.Values())
	if value, _ := model.Lookup(old, c.Key); !fits && value != nil && !has(above, c.Key) {
		return nil, UnfitError{c.Key}
	} else if !fits {
		return doc, nil // it is hidden here, and is for the releases that see it to convert
	}
	for _, key := range c.Joins {
		if doc, err = take(doc, key); err != nil {
			return nil, err
		}
	}
	// The first key takes the old one's place and comments, and then its own form.
	if len(settings) > 0 && has(doc.Values(), from) && (from.Overlaps(settings[0].Key) || !has(doc.Values(), settings[0].Key) || !c.To.InList()) {
		if doc, err = reshape(doc, from, settings[0].Value); err == nil {
			doc, err = relocate(doc, from, settings[0].Key)
		}
		settings = settings[1:]
	} else {
		doc, err = take(doc, from)
	}
	for _, s := range settings {
		if err == nil {
			doc, err = doc.Apply(model.Set(s.Key, s.Value))
		}
	}
	return doc, err
}

// relocate moves a value, and has the comment at the end of its line follow it into any map that takes its place.
func relocate(doc *model.Document, from, to model.Path) (*model.Document, error) {
	beside := doc.Remark(from).Beside
	doc, err := doc.Relocate(from, to)
	for at := to.Parent(); err == nil && len(at) > 0 && beside != "" && doc.Remark(to).Beside == ""; at = at.Parent() {
		if doc.Remark(at).Beside == beside {
			doc = remarked(remarked(doc, at, ""), to, beside)
		}
	}
	return doc, err
}

// reshape gives a key its value in another form. The comments of each entry or item go to the one of its name.
func reshape(doc *model.Document, key model.Path, value any) (*model.Document, error) {
	old, _ := model.Lookup(doc.Values(), key)
	if model.Equal(old, value) {
		return doc, nil
	}
	was, now := partsOf(old), partsOf(value)
	var edits []model.Edit
	for _, name := range slices.Sorted(maps.Keys(was)) { // or the comment above would stay behind
		step := was[name]
		if _, stays := now[name]; stays && !step.IsIndex() && doc.Remark(key.Join(step)).Above != "" && len(edits) < len(was)-1 {
			edits = append(edits, model.Take(key.Join(step)))
		}
	}
	next, err := doc.Apply(append(edits, model.Set(key, value))...)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if step, had := was[name]; had && err == nil && next.Remark(key.Join(now[name])) == (model.Remark{}) {
			remark := doc.Remark(key.Join(step))
			next = remarked(next, key.Join(now[name]), strings.Join(strings.Fields(remark.Above+" "+remark.Beside), " "))
		}
	}
	return next, err
}

// partsOf returns the entries of a map, or the items of a list, by their names.
func partsOf(value any) map[string]model.Step {
	parts := map[string]model.Step{}
	entries, _ := value.(model.Values)
	for name := range entries {
		parts[name] = model.Key(name)
	}
	items, _ := value.([]any)
	for i, item := range items {
		if name, named := model.Lookup(item, model.Keys("name")); named {
			parts[fmt.Sprint(name)] = model.Index(i)
		}
	}
	return parts
}

// remarked returns the document with a comment at a key, if one can stand there.
func remarked(doc *model.Document, key model.Path, text string) *model.Document {
	if next, err := doc.WithRemark(key, text); err == nil {
		return next
	}
	return doc
}

// take removes a key. The comment above it stays, since it may be about its neighbours too.
func take(doc *model.Document, key model.Path) (*model.Document, error) {
	if !has(doc.Values(), key) {
		return doc, nil
	}
	return doc.Apply(model.Delete(model.SoleHolder(doc.Values(), key)))
}

// Mask returns the key at which a null hides an old key that a weaker layer still
// has: the highest around it that neither the new values nor the new defaults have.
func Mask(key model.Path, values, defaults model.Values) model.Path {
	for len(key) > 1 && !has(values, key.Parent()) && !has(defaults, key.Parent()) {
		key = key.Parent()
	}
	return key
}
