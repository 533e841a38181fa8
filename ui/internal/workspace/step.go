package workspace

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"helm-tweak/model"
)

// A step is a state to return to, and the key that leaving it changed. There
// may be thousands, so it keeps nothing that can be worked out again, and of an
// edited values file only how it differs from the disk.
type step struct {
	outline *Snapshot
	edits   map[string][]udiff.Edit // by file
	key     model.Path
	changes int // how many of Workspace.changes it has seen
}

func newStep(s *Snapshot, key model.Path, changes int) step {
	outline, edits := s.draft(), map[string][]udiff.Edit{}
	outline.User, outline.effective, outline.defaults = nil, nil, nil
	if s.manifest != nil { // its layers are parts of files, which only it can find again
		return step{outline, edits, key, changes}
	}
	outline.Chart = nil
	for _, name := range s.Unsaved() {
		edits[name] = udiff.Lines(string(s.disk[name].data), string(s.files[name]))
		for i, edit := range edits[name] {
			edits[name][i].New = strings.Clone(edit.New) // or it would keep the whole text alive
		}
		empty, _ := model.ParseDocument(name, nil)
		outline.files[name] = nil
		for i, l := range outline.Layers {
			if l.Document != nil && l.Document.Name() == name {
				outline.Layers[i].Document = empty
			}
		}
	}
	return step{outline, edits, key, changes}
}

// draft returns the step's state, with the present chart if it kept none.
func (st step) draft(now *Snapshot) (*Snapshot, error) {
	next := st.outline.draft()
	if next.Chart == nil {
		next.Chart = now.Chart
	}
	for name, edits := range st.edits {
		text, err := udiff.Apply(string(next.disk[name].data), edits)
		if err == nil {
			err = next.putBytes(name, []byte(text))
		}
		if err != nil {
			return nil, err
		}
	}
	return next, nil
}
