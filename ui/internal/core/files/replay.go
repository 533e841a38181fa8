package files

import (
	"cmp"
	"errors"
	"fmt"

	"helm-tweak/model"
)

// replayFile makes the edits that led from base to mine on theirs, which are
// three versions of a file. It returns the keys that both sides changed.
func replayFile(name string, base, mine, theirs []byte) ([]byte, []model.Path, error) {
	if model.IsHCL(name) {
		return nil, nil, errors.New("changes to Terraform's files are not merged")
	}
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

// replay makes the edits that led from base to mine on theirs.
func replay(base, mine, theirs *model.Document) (*model.Document, []model.Path, error) {
	if theirs.Encrypted() {
		return nil, nil, &model.EncryptedError{File: theirs.Name()}
	}
	m := &merge{base: base, mine: mine, theirs: theirs, result: theirs}
	m.keys(place{})
	return m.result, m.contested, m.err
}
