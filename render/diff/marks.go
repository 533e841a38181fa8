// Package diff compares two renders of a release.
package diff

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"helm-tweak/render"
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
	before, now = withoutShared(before, now)
	changes := map[*render.Manifest]Marks{}
	for m, old := range pair(before, now) {
		switch {
		case old == nil:
			changes[m] = marks("", m.Text+"\n")
		case old != m && old.Text != m.Text:
			changes[m] = marks(old.Text+"\n", m.Text+"\n")
		}
	}
	return changes
}

// withoutShared drops the manifests that two renders have in the same place,
// counted from either end. After a keystroke that is nearly all.
func withoutShared(a, b []*render.Manifest) (restA, restB []*render.Manifest) {
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	for ; len(a) > 0 && len(b) > 0; a, b = a[1:], b[1:] {
		if a[0] != b[0] {
			restA, restB = append(restA, a[0]), append(restB, b[0])
		}
	}
	return append(restA, a...), append(restB, b...)
}

// pair finds each manifest's earlier self: by name, or, since typing a name
// renames everything, as the same kind from the same template.
func pair(before, now []*render.Manifest) map[*render.Manifest]*render.Manifest {
	type identity struct{ kind, name, namespace, template string }
	pairs := make(map[*render.Manifest]*render.Manifest, len(now))
	taken := make(map[*render.Manifest]bool, len(before))
	for _, key := range []func(*render.Manifest) identity{
		func(m *render.Manifest) identity { return identity{m.Kind, m.Name, m.Namespace, m.Template} },
		func(m *render.Manifest) identity { return identity{kind: m.Kind, template: m.Template} },
	} {
		free := map[identity][]*render.Manifest{}
		for _, m := range before {
			if !taken[m] {
				free[key(m)] = append(free[key(m)], m)
			}
		}
		for _, m := range now {
			if candidates := free[key(m)]; pairs[m] == nil && len(candidates) > 0 {
				pairs[m], taken[candidates[0]], free[key(m)] = candidates[0], true, candidates[1:]
			} else if pairs[m] == nil {
				pairs[m] = nil
			}
		}
	}
	return pairs
}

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
