package model

import (
	"fmt"
	"slices"

	"helm-tweak/model/internal/yamledit"
)

// Op is the kind of an Edit.
type Op int

// The kinds of edit.
const (
	OpSet Op = iota
	OpDelete
	OpRename
	OpInsert
	OpMove
)

// An Edit is one change to values. The editor, fixes and commands share it.
type Edit struct {
	Op    Op
	Path  Path
	Value any    // of OpSet and OpInsert
	Name  string // of OpRename
	To    int    // of OpMove

	like *yamledit.Node // lends Value its key order and spelling
	// The last of sources lends Value its comments and anchors. Any before it
	// are the collections that Parts took it out of.
	sources []*yamledit.Node
	taken   bool // an OpDelete takes the comment above the key too
}

// Set gives a path a value, creating the maps on the way.
func Set(p Path, value any) Edit { return Edit{Op: OpSet, Path: p, Value: value} }

// Delete removes a key or list item. Deleting what is absent changes nothing.
func Delete(p Path) Edit { return Edit{Op: OpDelete, Path: p} }

// Take is Delete for a key that goes elsewhere, and so takes its comment along.
func Take(p Path) Edit { return Edit{Op: OpDelete, Path: p, taken: true} }

// Rename gives a key another name and leaves it in its place.
func Rename(p Path, name string) Edit { return Edit{Op: OpRename, Path: p, Name: name} }

// Insert adds a list item, so that the path item leads to it.
func Insert(item Path, value any) Edit { return Edit{Op: OpInsert, Path: item, Value: value} }

// Move gives a list item another index.
func Move(item Path, to int) Edit { return Edit{Op: OpMove, Path: item, To: to} }

// Like returns the edit with its value written in the key order and spelling
// of the value at p in doc, and without its comments.
func (e Edit) Like(doc *Document, p Path) Edit {
	e.like, e.sources = doc.node(p), nil
	return e
}

// Parts returns one OpSet for each entry of the map, or item of the list, that
// the edit sets, in the order that they were written. Each carries the comments
// of the collection too, which are written once.
func (e Edit) Parts() []Edit {
	var parts []Edit
	add := func(s Step, value any) {
		parts = append(parts, Edit{Path: e.Path.Join(s), Value: value, like: e.like.Child(s.raw()), sources: e.sourcesBelow(s)})
	}
	switch value := e.Value.(type) {
	case Values:
		for _, k := range yamledit.OrderedKeys(value, e.like) {
			add(Key(k), value[k])
		}
	case []any:
		for i, item := range value {
			add(Index(i), item)
		}
	}
	return parts
}

// Apply returns the tree as the edit leaves it.
func (e Edit) Apply(tree Values) (Values, error) {
	if _, isMap := e.Value.(Values); len(e.Path) == 0 && (e.Op != OpSet || !isMap) {
		return nil, fmt.Errorf("the top of a values file must stay a map of keys")
	}
	if e.Op == OpDelete {
		return Without(tree, e.Path), nil
	}
	if err := reachable(tree, e.Path); err != nil {
		return nil, err
	}
	old, exists := Lookup(tree, e.Path)
	parent, _ := Lookup(tree, e.Path.Parent())
	list, _ := parent.([]any)
	i := e.Path.Last().Index()
	switch {
	case e.Op == OpSet:
		return With(tree, e.Path, e.Value), nil
	case e.Op == OpInsert && i >= 0:
		return With(tree, e.Path.Parent(), slices.Insert(slices.Clone(list), i, e.Value)), nil
	case e.Op != OpInsert && !exists:
		return nil, fmt.Errorf("%s is not set", e.Path)
	case e.Op == OpRename && i < 0:
		renamed := e.Path.Parent().Child(e.Name)
		if _, taken := Lookup(tree, renamed); taken && !renamed.Equal(e.Path) {
			return nil, fmt.Errorf("%s exists already", renamed)
		}
		return With(Without(tree, e.Path), renamed, old), nil
	case e.Op == OpRename:
		return nil, fmt.Errorf("%s is a list item, which has no name", e.Path)
	case i < 0:
		return nil, fmt.Errorf("%s is not a list item", e.Path)
	case e.To < 0 || e.To >= len(list):
		return nil, fmt.Errorf("%s has no place %d", e.Path.Parent(), e.To)
	}
	return With(tree, e.Path.Parent(), slices.Insert(slices.Delete(slices.Clone(list), i, i+1), e.To, old)), nil
}

// reachable refuses a path that would leave a gap in a list, or silently
// replace a value that stands in its way.
func reachable(tree any, p Path) error {
	for i, s := range p {
		list, isList := tree.([]any)
		_, isMap := tree.(Values)
		switch {
		case s.IsIndex() && i == 0:
			return fmt.Errorf("the top of a values file is a map, so a path starts with a key")
		case s.IsIndex() && (isList || isBlank(tree)):
			if s.Index() > len(list) {
				return fmt.Errorf("%s has %d items, so the next one is [%d], not %s", p[:i], len(list), len(list), s)
			}
		case s.IsIndex():
			return fmt.Errorf("%s is %s, not a list", p[:i], TypeOf(tree).withArticle())
		case !isMap && !isBlank(tree):
			return fmt.Errorf("%s is %s, so it has no key %q", p[:i], TypeOf(tree).withArticle(), s.key)
		}
		tree, _ = Lookup(tree, Path{s})
	}
	return nil
}

// isBlank reports whether v holds nothing that replacing it could lose.
func isBlank(v any) bool {
	t := TypeOf(v)
	return v == nil || v == "" || (t == TypeMap || t == TypeList) && IsLeaf(v)
}

// refine splits the replacement of a map or list into edits of what differs,
// so that the comments and layout of the rest survive.
func (e Edit) refine(old any) []Edit {
	var edits []Edit
	switch value := e.Value.(type) {
	case Values:
		was, _ := old.(Values)
		if len(was) == 0 || len(value) == 0 && len(e.Path) > 0 {
			break
		}
		for _, part := range e.Parts() {
			if before, ok := was[part.Path.Last().key]; ok {
				edits = append(edits, part.refine(before)...)
			} else {
				edits = append(edits, part)
			}
		}
		for _, k := range yamledit.OrderedKeys(was, nil) {
			if _, ok := value[k]; !ok {
				edits = append(edits, Delete(e.Path.Child(k)))
			}
		}
		return edits
	case []any:
		was, _ := old.([]any)
		if len(was) == 0 || len(value) == 0 {
			break
		}
		// Where the length changes, items that end both lists stay where they are.
		for len(was) != len(value) && min(len(was), len(value)) > 0 && Equal(was[len(was)-1], value[len(value)-1]) {
			was, value = was[:len(was)-1], value[:len(value)-1]
		}
		for i, part := range e.Parts()[:len(value)] {
			if i < len(was) {
				edits = append(edits, part.refine(was[i])...)
			} else {
				part.Op = OpInsert
				edits = append(edits, part)
			}
		}
		for i := len(was) - 1; i >= len(value); i-- {
			edits = append(edits, Delete(e.Path.Item(i)))
		}
		return edits
	}
	if Equal(old, e.Value) {
		return nil
	}
	return []Edit{e}
}

func (e Edit) change() yamledit.Change {
	ops := map[Op]yamledit.Op{
		OpSet: yamledit.Set, OpDelete: yamledit.Delete, OpRename: yamledit.Rename,
		OpInsert: yamledit.Insert, OpMove: yamledit.Move,
	}
	return yamledit.Change{Op: ops[e.Op], Path: e.Path.raw(), Value: e.Value, Like: e.like, Name: e.Name, To: e.To, WithComment: e.taken}
}

func (s Step) raw() yamledit.Step { return yamledit.Step{Key: s.key, Index: s.Index()} }

func (p Path) raw() []yamledit.Step {
	steps := make([]yamledit.Step, len(p))
	for i, s := range p {
		steps[i] = s.raw()
	}
	return steps
}
