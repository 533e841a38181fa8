package ui

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/tui/uitest"
)

// An outcome is what a repository's files give one release.
type outcome struct {
	values    model.Values
	manifests string
}

// A walk makes random changes to a repository, and saves each.
type walk struct {
	*testing.T
	*rand.Rand
	dir    string
	engine *engine.Engine

	apps     []workspace.Group
	outcomes map[string]outcome
}

func newWalk(t *testing.T, dir string, seed uint64) *walk {
	w := &walk{T: t, Rand: rand.New(rand.NewPCG(seed, 11)), dir: dir, engine: engine.New(check.Config{})}
	t.Cleanup(w.engine.Close)
	w.read()
	return w
}

// read finds the releases anew, with nothing remembered.
func (w *walk) read() {
	o := &core.Opener{Progress: func(string) {}}
	defer o.Close()
	apps, _, err := o.Apps([]string{w.dir})
	w.must(err)
	w.apps, w.outcomes = nil, map[string]outcome{}
	state := files.Open(files.Read)
	for _, app := range apps {
		g, err := o.OpenGroup(w.Context(), app, state)
		w.must(err)
		w.apps = append(w.apps, g)
		for _, s := range g {
			result, err := w.engine.Render(w.Context(), s)
			w.must(err)
			w.outcomes[s.Declared.FullID] = outcome{s.Effective(), result.Text()}
		}
	}
}

func (w *walk) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// edit returns a change to one of the keys that the sample charts share.
func (w *walk) edit() model.Edit {
	set := func(value any, keys ...string) model.Edit { return model.Set(model.Keys(keys...), value) }
	return oneOf(w.Rand,
		set(float64(w.IntN(3)+1), "replicaCount"),
		set(oneOf(w.Rand, "1.10", "2.0.0", "7", "a b"), "image", "tag"),
		set(oneOf(w.Rand, "warn", "notice", "no", "a,b"), "logLevel"),
		set(w.IntN(2) == 0, "debug"),
		set(oneOf(w.Rand, "1Gi", "256Mi"), "resources", "limits", "memory"),
		set(oneOf(w.Rand, "true", "x: y"), "podAnnotations", "example.com/a~b"),
		set([]any{model.Values{"name": "MODE", "value": oneOf(w.Rand, "1", "on")}}, "env"),
	)
}

// step makes one change and checks every release. It returns the refusal, if there is one.
func (w *walk) step() error {
	g, edit := oneOf(w.Rand, w.apps...), w.edit()
	from, to := w.IntN(len(g)), w.IntN(len(g))
	intended := map[string]model.Values{}
	intend := func(member int, value any, has bool) {
		if id := g[member].Declared.FullID; has {
			intended[id] = model.With(w.outcomes[id].values, edit.Path, value)
		} else {
			intended[id] = model.Without(w.outcomes[id].values, edit.Path)
		}
	}
	var what string
	var next workspace.Group
	var err error
	switch n := w.IntN(8); {
	case n == 0:
		what = "tidy"
		next, _ = g.Tidy()
	case n < 4 && from != to:
		what = fmt.Sprintf("promote %s from %s", edit.Path, g[from].Environment())
		value, has := model.Lookup(g[from].Effective(), edit.Path)
		if !has {
			return nil // how the maps around it end up is open
		}
		intend(to, value, has)
		next, err = g.Promote(edit.Path, from, to)
	default:
		what = fmt.Sprintf("set %s to %s", edit.Path, model.FormatInline(edit.Value))
		intend(to, edit.Value, true)
		var edited *workspace.Snapshot
		edited, err = g[to].Apply(edit) // as the editor does, without the group's second look
		next = workspace.Group{edited}
	}
	what += " in " + g[to].Declared.FullID
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	written := g.Review(next.Files(), false)
	if written != "" {
		_, err = workspace.New(next[0]).Save()
		w.must(err)
	}
	before, parent := w.outcomes, g[to].Declared
	w.read()
	if got, want := slices.Sorted(maps.Keys(w.outcomes)), slices.Sorted(maps.Keys(before)); !slices.Equal(got, want) {
		w.Fatalf("%s: the releases are %q; want %q\n%s", what, got, want, written)
	}
	for id, now := range w.outcomes {
		want, isIntended := intended[id]
		switch {
		case isIntended && !model.Equal(now.values, want):
			w.Fatalf("%s: it has\n%s\nwant\n%s\n%s", what, model.FormatJSON(now.values, ""), model.FormatJSON(want, ""), written)
		case isIntended, w.renders(id, parent):
		case now.manifests != before[id].manifests || !model.Equal(now.values, before[id].values):
			w.Fatalf("%s: %s has changed in %v\n%s", what, id, model.Differences(now.values, before[id].values), written)
		}
	}
	return nil
}

// renders reports whether a release's chart renders the Application of another,
// whose values are then a part of its own.
func (w *walk) renders(id string, child *source.Release) bool {
	for _, g := range w.apps {
		for _, s := range g {
			if s.Declared.FullID == id && s.Environment() == child.Environment {
				return strings.HasPrefix(child.File, s.Declared.Chart.Path+"/templates/")
			}
		}
	}
	return false
}

// run takes some steps, of which few may be refused.
func (w *walk) run(steps int) {
	var refusals []error
	for range steps {
		if err := w.step(); err != nil {
			refusals = append(refusals, err)
		}
	}
	if len(refusals) > steps/4 {
		w.Errorf("%d of %d changes were refused:\n%v", len(refusals), steps, errors.Join(refusals...))
	} else if len(refusals) > 0 {
		w.Log(errors.Join(refusals...))
	}
}

var walks = flag.Uint64("walks", 1, "how many seeds each repository is changed with")

func TestAChangeReachesOnlyTheIntendedReleases(t *testing.T) {
	for _, name := range append(uitest.Repositories(t), "three environments") {
		for seed := range *walks {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				t.Parallel()
				var dir string
				if name == "three environments" {
					dir = uitest.ThreeEnvironments(t)
				} else {
					dir = uitest.Repository(t, name)
				}
				newWalk(t, dir, seed).run(24)
			})
		}
	}
}
