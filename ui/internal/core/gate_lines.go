package core

import (
	"slices"

	"helm-tweak/model"
)

// reachesLine reports whether a plan's edits to a file may change what is
// declared at one of its lines. Those in another document do not, nor those in
// another item of a list that holds the line, as helmfile's releases are.
func reachesLine(p Plan, name string, line int) bool {
	was, _ := p.Before.Read(name) // a new file is empty
	now, _ := p.After.Read(name)
	saved, _ := p.Before.Saved().Read(name) // which the line counts in
	olds, errOld := model.ParseDocuments(name, was)
	news, errNew := model.ParseDocuments(name, now)
	placed, errSaved := model.ParseDocuments(name, saved)
	if errOld != nil || errNew != nil || errSaved != nil || len(olds) != len(news) || len(olds) != len(placed) {
		return true
	}
	for i, doc := range placed {
		if at, holds := keyAtLine(doc, line); holds {
			return slices.ContainsFunc(model.Differences(olds[i].Values(), news[i].Values()), func(changed model.Path) bool { return !inOtherItem(changed, at) })
		}
	}
	return true
}

// keyAtLine returns the outermost key that begins on a line.
func keyAtLine(doc *model.Document, line int) (model.Path, bool) {
	for key := range model.Walk(doc.Values()) {
		if at, ok := doc.Locate(key); ok && at.Line == line {
			return key, true
		}
	}
	return nil, false
}

func inOtherItem(a, b model.Path) bool {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return a[i].IsIndex()
		}
	}
	return false
}
