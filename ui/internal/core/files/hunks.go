package files

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A Hunk is one unsaved change to a file's lines.
type Hunk struct {
	File     string
	Line     int // in the edited text, from 1
	Old, New string
	Above    string // the line before it

	start int // of New
}

// Hunks returns the unsaved changes, file by file. Neighbouring lines that were
// each rewritten are changes of their own.
func (s *State) Hunks() []Hunk {
	var hunks []Hunk
	for _, name := range s.Unsaved() {
		now, saved := string(s.edited[name].data), string(s.disk.known(name).data)
		for _, back := range joined(udiff.Lines(now, saved)) {
			news, olds := []string{now[back.Start:back.End]}, []string{back.New}
			if lines := strings.Count(news[0], "\n"); lines > 1 && lines == strings.Count(olds[0], "\n") {
				news, olds = strings.SplitAfterN(news[0], "\n", lines), strings.SplitAfterN(olds[0], "\n", lines)
			}
			start := back.Start
			for i := range news {
				before := strings.TrimSuffix(now[:start], "\n")
				hunks = append(hunks, Hunk{name, 1 + strings.Count(now[:start], "\n"), olds[i], news[i], before[strings.LastIndex(before, "\n")+1:], start})
				start += len(news[i])
			}
		}
	}
	return hunks
}

// joined makes one edit of those that touch.
func joined(edits []udiff.Edit) []udiff.Edit {
	var all []udiff.Edit
	for _, e := range edits {
		if n := len(all) - 1; n >= 0 && all[n].End == e.Start {
			all[n].End, all[n].New = e.End, all[n].New+e.New
		} else {
			all = append(all, e)
		}
	}
	return all
}

// Revert returns the state without one of its own hunks.
func (s *State) Revert(h Hunk) *State {
	now := string(s.edited[h.File].data)
	return s.put(h.File, newText(h.File, []byte(now[:h.start]+h.Old+now[h.start+len(h.New):])))
}
