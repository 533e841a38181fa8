package core

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"helm-tweak/model"
	"helm-tweak/ui/internal/tui/uitest"
)

var scalarChanges = flag.Int("scalars", 3, "how many scalars to change in each repository, one at a time")

// deployed evaluates a repository afresh and without git, and renders each release with Helm's engine.
func deployed(t *testing.T, s *Session, dir string, files fileTree) map[string]string {
	files.writeTo(t, dir)
	s.Refresh()
	target, objects := offline.WithInput(dir), map[string]string{}
	found, _ := s.request(target).find(t.Context(), true) // then it deploys nothing
	for _, r := range found.Releases {
		target.Release = r.FullID
		text, err := s.Template(t.Context(), target)
		if err != nil {
			continue
		}
		docs, err := model.ParseDocuments("output", []byte(text))
		must(t, err)
		for _, doc := range docs {
			objects[r.FullID] += model.FormatJSON(doc.Values(), "")
		}
	}
	return objects
}

// missesNothing changes scalars one at a time. hidden are the files as whoever has the cluster sees them.
func missesNothing(t *testing.T, dir string, hidden fileTree, seed uint64) (effective int) {
	s, judge, elsewhere := newSession(t), newSession(t), t.TempDir()
	inFull := func() map[string]string {
		files := readTree(t, dir)
		maps.Copy(files, hidden)
		return deployed(t, judge, elsewhere, files)
	}
	before, random := inFull(), rand.New(rand.NewPCG(seed, 20))
	for range *scalarChanges {
		what, undo := uitest.ChangeScalar(t, dir, random)
		now := inFull()
		s.Refresh()
		c, err := s.Diff(t.Context(), offline.WithInput(dir), "HEAD")
		undo()
		if maps.Equal(before, now) || err != nil { // an error is no "no changes"
			continue
		}
		effective++
		for id := range before {
			after, kept := now[id]
			// A release's id may change with those around it, and what is skipped has none.
			told := slices.ContainsFunc(c.Releases, func(r ReleaseChange) bool { return r.ID == id || r.Kind == UnknownChange || !kept })
			if after != before[id] && !told && (kept || !slices.Equal(slices.Sorted(maps.Values(before)), slices.Sorted(maps.Values(now)))) {
				t.Errorf("%s changes %s, and diff says %+v", what, id, c)
			}
		}
		if len(now) > len(before) && len(c.Releases) == 0 {
			t.Errorf("%s adds a release, and diff says %+v", what, c)
		}
	}
	return effective
}

func TestDiffNeverSaysNoChangesInError(t *testing.T) {
	effective := 0
	for i, name := range uitest.Repositories(t) {
		t.Run(name, func(t *testing.T) { effective += missesNothing(t, uitest.Repository(t, name), nil, uint64(i)) })
	}
	for seed := range uint64(8) {
		g := generate(seed)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { effective += missesNothing(t, g.files.checkout(t), g.hidden, seed) })
	}
	if t.Logf("%d changes had an effect", effective); effective == 0 {
		t.Error("no change had an effect")
	}
}
