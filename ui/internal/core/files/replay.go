package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"helm-tweak/model"
)

// replayFile makes the edits that led from base to mine on theirs, which are
// three versions of a file. It returns the keys that both sides changed.
func replayFile(name string, base, mine, theirs []byte) ([]byte, []model.Path, error) {
	bases, errBase := model.ParseDocuments(name, base)
	mines, errMine := model.ParseDocuments(name, mine)
	if len(bases) < 2 && len(mines) < 2 && identity(mines, 0) == "" {
		var docs [3]*model.Document
		for i, data := range [][]byte{base, mine, theirs} {
			var err error
			docs[i], err = model.ParseDocument(name, data)
			if err != nil {
				return nil, nil, err
			}
		}
		merged, contested, err := replay(docs[0], docs[1], docs[2])
		if err != nil {
			return nil, nil, err
		}
		return merged.Bytes(), contested, nil
	}
	if len(bases) != len(mines) {
		return nil, nil, cmp.Or(errBase, errMine, errors.New("its documents do not match"))
	}
	var contested []model.Path
	for i := range mines {
		if model.Equal(bases[i].Values(), mines[i].Values()) {
			continue
		}
		docs, err := model.ParseDocuments(name, theirs)
		j := 0
		// Documents of plain values are told apart by their place.
		for id := identity(bases, i); j < len(docs) && (identity(docs, j) != id || id == "" && j != i); {
			j++
		}
		if j == len(docs) {
			return nil, nil, cmp.Or(err, fmt.Errorf("it no longer holds %s", identity(bases, i)))
		}
		merged, both, err := replay(bases[i], mines[i], docs[j])
		if err != nil {
			return nil, nil, err
		}
		theirs, contested = merged.Bytes(), append(contested, both...)
	}
	return theirs, contested, nil
}

// identity names the object that a document is, and is empty for plain values.
func identity(docs []*model.Document, i int) string {
	if i >= len(docs) || docs[i].Values()["apiVersion"] == nil || docs[i].Values()["kind"] == nil {
		return ""
	}
	values := docs[i].Values()
	name, _ := model.Lookup(values, model.Keys("metadata", "name"))
	if namespace, ok := model.Lookup(values, model.Keys("metadata", "namespace")); ok {
		name = fmt.Sprint(namespace, "/", name)
	}
	return fmt.Sprint(values["kind"], " ", name)
}

// replayInside is replay for values that both sides changed inside the string
// at p, as a manifest holds them. It returns nil for any other string.
func replayInside(base, mine, theirs *model.Document, p model.Path) (*model.Document, []model.Path) {
	var inner [3]*model.Document
	for i, doc := range []*model.Document{base, mine, theirs} {
		var err error
		inner[i], err = doc.Embedded(p)
		if err != nil || len(inner[i].Values()) == 0 {
			return nil, nil
		}
	}
	if model.Equal(inner[0].Values(), inner[1].Values()) {
		return nil, nil // only its comments or layout were edited, which no replay would keep
	}
	merged, contested, err := replay(inner[0], inner[1], inner[2])
	if err != nil {
		return nil, nil
	}
	return merged.Outer(), contested
}

// replay makes the edits that led from base to mine on theirs.
func replay(base, mine, theirs *model.Document) (*model.Document, []model.Path, error) {
	if theirs.Encrypted() {
		return nil, nil, &model.EncryptedError{File: theirs.Name()}
	}
	var contested []model.Path
	others := model.Differences(base.Values(), theirs.Values())
	for _, p := range model.Differences(base.Values(), mine.Values()) {
		// Indexes mean little once the other side has changed the list too.
		for _, other := range others {
			if list := other.UpToList(); list.Overlaps(p) {
				p = p[:min(len(p), len(list))]
			}
		}
		if slices.ContainsFunc(others, p.Equal) {
			if merged, both := replayInside(base, mine, theirs, p); merged != nil {
				theirs, contested = merged, append(contested, both...)
				continue
			}
		}
		for _, e := range sameAs(mine, theirs, base, p) {
			if slices.ContainsFunc(others, e.Path.Overlaps) && !isAddition(base, theirs, e.Path) {
				contested = append(contested, e.Path)
			}
			var err error
			theirs, err = theirs.Apply(e)
			if err != nil {
				return nil, nil, err
			}
		}
	}
	return theirs, contested, nil
}

// sameAs returns the edits that give theirs what mine has at p. Where both
// sides added the same map, it keeps the keys of both.
func sameAs(mine, theirs, base *model.Document, p model.Path) []model.Edit {
	v, kept := model.Lookup(mine.Values(), p)
	other, has := model.Lookup(theirs.Values(), p)
	old, _ := model.Lookup(base.Values(), p)
	switch {
	case kept == has && model.Equal(v, other):
		return nil
	case !kept:
		return []model.Edit{model.Delete(p)}
	}
	e := model.Set(p, v).Like(mine, p)
	if model.TypeOf(v) != model.TypeMap || model.TypeOf(other) != model.TypeMap || !model.IsLeaf(old) {
		return []model.Edit{e}
	}
	var edits []model.Edit
	for _, part := range e.Parts() {
		edits = append(edits, sameAs(mine, theirs, base, part.Path)...)
	}
	return edits
}

// isAddition reports whether neither the base nor theirs has a value at p.
func isAddition(base, theirs *model.Document, p model.Path) bool {
	_, inBase := model.Lookup(base.Values(), p)
	_, inTheirs := model.Lookup(theirs.Values(), p)
	return !inBase && !inTheirs
}
