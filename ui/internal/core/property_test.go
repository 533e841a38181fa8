package core

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/tui/uitest"
)

var seeds = flag.Uint64("seeds", 12, "how many repositories are generated")

// A fact is what a repository's files give one release.
type fact struct {
	release   *source.Release
	place     string
	values    model.Values
	manifests string
}

// A walk runs random operations on a repository, and checks each against a copy
// in which nothing is hidden.
type walk struct {
	*testing.T
	*generated
	dir             string
	session, oracle *Session
	facts           map[string]fact
	done            map[string]int // the operations that wrote, by name
}

func newWalk(t *testing.T, g *generated, dir string) *walk {
	w := &walk{T: t, generated: g, dir: dir, session: newSession(t), oracle: newSession(t), done: map[string]int{}}
	w.facts = w.observe()
	return w
}

// observe finds the releases anew, with nothing remembered, and renders each with Helm's engine.
func (w *walk) observe() map[string]fact {
	whole := readTree(w.T, w.dir)
	maps.Copy(whole, w.hidden)
	dir := w.TempDir()
	whole.writeTo(w.T, dir)
	must(w.T, os.Mkdir(filepath.Join(dir, ".git"), 0o700))
	w.oracle.Refresh()
	q := w.oracle.request(offline.WithInput(dir))
	found, err := q.find(w.Context(), true)
	must(w.T, err)
	facts := map[string]fact{}
	e := w.oracle.engines.take()
	defer w.oracle.engines.give(e)
	for _, r := range found.Releases {
		s, err := q.loadRelease(w.Context(), r, opening{})
		must(w.T, err)
		result, err := e.Exact(w.Context(), s)
		must(w.T, err)
		facts[r.FullID] = fact{r, strings.TrimPrefix(r.File, dir) + " " + r.ID, s.Effective(), result.Text()}
	}
	return facts
}

// An operation changes files. Its want says what becomes of each release that may change.
type operation struct {
	name, what string
	run        func() error
	want       func(id string, before, after fact) (intended bool, err error)
}

func only(id string, check func(before, after model.Values) bool) func(string, fact, fact) (bool, error) {
	return func(other string, before, after fact) (bool, error) {
		if other == id && !check(before.values, after.values) {
			return true, fmt.Errorf("it has %s, and had %s", model.FormatInline(after.values), model.FormatInline(before.values))
		}
		return other == id, nil
	}
}

// sameBut reports whether two trees differ only at some keys, and at an alias that follows one.
func sameBut(a, b model.Values, keys ...model.Path) bool {
	keys = append(keys, model.Keys("config", "fallback"))
	return !slices.ContainsFunc(model.Differences(a, b), func(p model.Path) bool { return !slices.ContainsFunc(keys, p.Overlaps) })
}

func valueAt(tree model.Values, key model.Path) any {
	v, _ := model.Lookup(tree, key)
	return v
}

func (w *walk) pickOperation(kinds []string, keys map[string][]string) operation {
	list, err := w.session.List(w.Context(), offline.WithInput(w.dir))
	must(w.T, err)
	r := oneOf(w.Rand, list.Releases...)
	for try := 0; try < 3 && len(r.Siblings()) < 2; try++ {
		r = oneOf(w.Rand, list.Releases...)
	}
	ctx, s, t := w.Context(), w.session, offline
	t.Release = r.FullID
	typed := oneOf(w.Rand, slices.Sorted(maps.Keys(keys))...)
	key, err := model.Resolver{}.Resolve(typed)
	must(w.T, err)
	op := operation{name: oneOf(w.Rand, kinds...), want: func(string, fact, fact) (bool, error) { return false, nil }}
	op.what = fmt.Sprint(op.name, " ", key, " in ", r.FullID)
	switch op.name {
	case "set":
		text := oneOf(w.Rand, keys[typed]...)
		op.run = func() error {
			_, err := s.Set(ctx, t.WithFile(w.dir), typed, Value{Text: text}, WriteOptions{})
			return err
		}
		op.want = only(r.FullID, func(before, after model.Values) bool {
			return fmt.Sprint(valueAt(after, key)) == text && sameBut(before, after, key)
		})
	case "unset":
		op.run = func() error { _, err := s.Unset(ctx, t.WithFile(w.dir), typed, WriteOptions{}); return err }
		op.want = only(r.FullID, func(before, after model.Values) bool { return sameBut(before, after, key) })
	case "move":
		from, to := model.Keys("config", "mode"), model.Keys("config", "manner")
		op.run = func() error {
			_, err := s.Move(ctx, t.WithFile(w.dir), "config.mode", "config.manner", "", WriteOptions{})
			return err
		}
		op.want = only(r.FullID, func(before, after model.Values) bool {
			return valueAt(after, to) == valueAt(before, from) && sameBut(before, after, from, to)
		})
	case "promote":
		from := oneOf(w.Rand, r.Siblings()...)
		op.what += " from " + from.Environment
		op.run = func() error {
			_, err := s.Promote(ctx, t.WithInput(w.dir), []string{typed}, from.Environment, r.Environment, WriteOptions{})
			return err
		}
		want := valueAt(w.facts[from.FullID].values, key)
		op.want = only(r.FullID, func(before, after model.Values) bool {
			// A variable is carried, and gives each environment its own password. What the cluster holds cannot be carried.
			return (model.Equal(valueAt(after, key), want) || typed == "auth.password" && valueAt(after, key) != "${PASSWORD}" || want == "from-the-cluster") && sameBut(before, after, key)
		})
	case "tidy":
		op.run = func() error { _, err := s.Tidy(ctx, offline.WithInput(w.dir), WriteOptions{}); return err }
	case "fix":
		if w.maybe() {
			t.Release = ""
		}
		op.run = func() error { _, err := s.Check(ctx, t.WithInput(w.dir), CheckOptions{Fix: true}); return err }
		op.want = func(id string, before, after fact) (bool, error) {
			port := model.Keys("config", "port")
			return (t.Release == "" || id == r.FullID) && fmt.Sprint(valueAt(before.values, port)) == fmt.Sprint(valueAt(after.values, port)) && sameBut(before.values, after.values, port), nil
		}
	case "migrate":
		op.run = func() error {
			if r.Tool == source.Helm || filepath.Base(r.Chart.Path) != "web-1" {
				return errors.New("no file names its chart's version")
			}
			_, err := s.Migrate(ctx, t.WithInput(w.dir), filepath.Join(w.dir, "charts/web-2"), WriteOptions{})
			return err
		}
		// Its other environments may go along. Each keeps its output, unless an override is left as a question.
		op.want = func(id string, before, after fact) (bool, error) {
			upgraded := slices.ContainsFunc(r.Siblings(), func(sibling *source.Release) bool { return sibling.FullID == id }) && filepath.Base(after.release.Chart.Path) == "web-2"
			if was := before.values["replicas"]; upgraded && was != nil && !model.Equal(after.values["size"], was) && !model.Equal(after.values["replicas"], was) {
				return true, fmt.Errorf("replicas was %v, and it has %s", was, model.FormatInline(after.values))
			}
			return upgraded, nil
		}
	}
	return op
}

var errKilled = errors.New("killed")

// interrupt runs an operation with its nth write or rename failing or, with kill, being its last act.
func (w *walk) interrupt(op operation, n int, kill bool) (reached bool, err error) {
	calls := 0
	w.session.Writer.Before = func(string) error {
		if calls++; calls != n {
			return nil
		} else if kill {
			panic(errKilled)
		}
		return errors.New("no space left on device")
	}
	defer func() {
		if r := recover(); r != nil && r != any(errKilled) {
			panic(r)
		} else if r != nil {
			files.Recover()
			reached, err = true, errKilled
		}
	}()
	err = op.run()
	return calls >= n, err
}

// step runs an operation with each of its writes and renames failing in turn, and then whole.
func (w *walk) step(op operation) {
	was, kill := readTree(w.T, w.dir), w.maybe()
	var err error
	for n, reached := 1, true; reached; n++ {
		if reached, err = w.interrupt(op, n, kill); err == nil && reached {
			w.Fatalf("%s: write %d failed, and no error says so", op.what, n)
		}
		now := readTree(w.T, w.dir)
		if kill && n <= 2 { // one file is renamed without a journal, so a kill leaves its temporary file
			maps.DeleteFunc(now, func(name, _ string) bool {
				return strings.HasSuffix(name, ".tmp") && os.Remove(filepath.Join(w.dir, name)) == nil
			})
		}
		if diff := cmp.Diff(was, now); err != nil && diff != "" {
			w.Fatalf("%s, with write %d failing: %v, and yet the files changed:\n%s", op.what, n, err, diff)
		}
	}
	now := readTree(w.T, w.dir)
	written := cmp.Diff(was, now)
	if written == "" {
		w.Logf("%s: no change (%v)", op.what, err)
		return
	}
	w.done[op.name]++
	for _, secret := range w.secrets {
		for name, text := range now {
			if strings.Contains(text, secret) && !w.protected[name] {
				w.Fatalf("%s: a secret is in %s\n%s", op.what, name, written)
			}
		}
	}
	before := w.facts
	w.facts = w.observe()
	// Releases of two charts are not each other's environments, so an upgrade can change ids.
	for id, now := range w.facts {
		for old, was := range before {
			if _, kept := before[id]; !kept && op.name == "migrate" && was.place == now.place {
				delete(w.facts, id)
				w.facts[old] = now
			}
		}
	}
	if got, want := slices.Sorted(maps.Keys(w.facts)), slices.Sorted(maps.Keys(before)); !slices.Equal(got, want) {
		w.Fatalf("%s: the releases are %q; want %q\n%s", op.what, got, want, written)
	}
	related := func(id string) bool { // a parent's values hold those of the Applications that it renders
		return slices.ContainsFunc(slices.Collect(maps.Keys(before)), func(other string) bool {
			intended, _ := op.want(other, before[other], w.facts[other])
			return intended && (before[other].release.Parent() == id || before[id].release.Parent() == other)
		})
	}
	for id, after := range w.facts {
		intended, err := op.want(id, before[id], after)
		if err != nil {
			w.Fatalf("%s: %s: %v\n%s", op.what, id, err, written)
		}
		if !intended && after.manifests != before[id].manifests && !related(id) {
			w.Fatalf("%s: %s has changed in %v\n%s", op.what, id, model.Differences(after.values, before[id].values), written)
		}
	}
}

func TestAnOperationChangesWhatItShouldOrNothing(t *testing.T) {
	kinds := []string{"set", "unset", "move", "promote", "tidy", "fix", "migrate"}
	keys := map[string][]string{"replicas": {"1", "2", "5"}, "tag": {"a", "c"}, "config.mode": {"fast", "odd"}, "auth.password": {"hunter-typed"}}
	done := make(chan map[string]int, *seeds)
	t.Run("generated", func(t *testing.T) {
		for seed := range *seeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				g := generate(seed)
				w := newWalk(t, g, g.files.checkout(t))
				for _, i := range g.Perm(len(kinds) - 1) {
					w.step(w.pickOperation(kinds[i:i+1], keys))
				}
				w.step(w.pickOperation([]string{"migrate"}, keys))
				done <- w.done
			})
		}
	})
	// A gate that refused everything would pass all of the above.
	total, walks := map[string]int{}, len(done)
	for range walks {
		for name, n := range <-done {
			total[name] += n
		}
	}
	for _, name := range kinds {
		if total[name] == 0 && walks == int(*seeds) {
			t.Errorf("no %s wrote anything: %v", name, total)
		}
	}
	t.Log(total)
}

func TestTheSameHoldsInTheSampleRepositories(t *testing.T) {
	keys := map[string][]string{
		"replicaCount": {"1", "3"}, "image.tag": {"1.10.0", "a b"}, "logLevel": {"warn", "a,b"}, "resources.limits.memory": {"1Gi"},
		`podAnnotations["example.com/a~b"]`: {"x"},
	}
	for _, name := range uitest.Repositories(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWalk(t, &generated{Rand: rand.New(rand.NewPCG(*seeds, 11))}, uitest.Repository(t, name))
			for _, kind := range []string{"set", "set", "promote", "tidy", "set", "promote", "set", "tidy"} {
				w.step(w.pickOperation([]string{kind}, keys))
			}
			if w.done["set"] == 0 {
				t.Error("every set was refused")
			}
		})
	}
}
