// Package diff compares two renders of a release.
package diff

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"helm-tweak/render"
	"helm-tweak/render/internal/manifest"
	"helm-tweak/render/trial"
)

// A Mark says what happened at a line.
type Mark int

// The marks.
const (
	Unchanged    Mark = iota
	Added             // the line is new or different
	RemovedAbove      // lines are gone just above it
)

// Marks holds a manifest's marks by line, from 1.
type Marks map[int]Mark

// Changes returns the marks of each manifest of now that differs from before.
func Changes(before, now []*render.Manifest) map[*render.Manifest]Marks {
	before, now = trial.Unshared(before, now)
	changes := map[*render.Manifest]Marks{}
	for i, j := range manifest.Pair(now, before, sameObject, sameTemplate) {
		old := ""
		if j >= 0 {
			old = before[j].Text + "\n"
		}
		changes[now[i]] = marks(old, now[i].Text+"\n")
	}
	return changes
}

// A manifest that an edit has renamed is still compared with what it was.
var (
	sameObject = manifest.Criterion[*render.Manifest]{Key: func(m *render.Manifest) string {
		return strings.Join([]string{m.Kind, m.Name, m.Namespace, m.Template}, "\x00")
	}}
	sameTemplate = manifest.Criterion[*render.Manifest]{Key: func(m *render.Manifest) string { return m.Kind + "\x00" + m.Template }}
)

func marks(before, now string) Marks {
	found := Marks{}
	last := strings.Count(now, "\n")
	skipped, before, now := withoutCommonLines(before, now)
	line, at := 1+skipped, 0
	for _, e := range udiff.Lines(before, now) {
		line, at = line+strings.Count(before[at:e.Start], "\n"), e.End
		if e.New == "" {
			found[min(line, last)] = RemovedAbove
		}
		for range strings.Count(e.New, "\n") {
			found[line] = Added
			line++
		}
	}
	return found
}

// withoutCommonLines drops the lines that begin and end both texts, and counts
// the first kind. A keystroke changes a line or two of what may be thousands,
// and comparing costs far less than diffing.
func withoutCommonLines(a, b string) (skipped int, _, _ string) {
	for line := range strings.Lines(a) {
		if !strings.HasPrefix(b, line) {
			break
		}
		skipped, a, b = skipped+1, a[len(line):], b[len(line):]
	}
	lastLine := func(text string) string { return text[strings.LastIndexByte(text[:len(text)-1], '\n')+1:] }
	for a != "" && b != "" {
		line := lastLine(a)
		if line != lastLine(b) {
			break
		}
		a, b = a[:len(a)-len(line)], b[:len(b)-len(line)]
	}
	return skipped, a, b
}
