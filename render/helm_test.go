package render

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"helm-tweak/model"
	"helm-tweak/render/internal/provenance"
	"helm-tweak/testdata/testchart"
)

// patient is a time limit for charts on which Helm itself takes seconds.
const patient = 5 * time.Minute

func helmTemplate(t testing.TB, v model.Helm, dir string, flags ...string) (string, error) {
	t.Helper()
	args := append([]string{"template", dir, "--kube-version", DefaultKubeVersion, "--namespace", DefaultNamespace}, flags...)
	out, err := exec.Command(testchart.HelmOf(t, v.Major()), args...).Output()
	return string(out), err
}

// equalsHelm holds Exact to the helm binary's bytes. Only the lines that the
// tracer calls generated are left out.
func equalsHelm(t *testing.T, r *Renderer, user model.Values, dir string, flags ...string) {
	t.Helper()
	want, err := helmTemplate(t, r.chart.Helm(), dir, flags...)
	exact := must(r.Exact(t.Context(), user))
	if (err != nil) != (exact.Failure != nil) {
		t.Fatalf("%v: helm gives %v, Exact gives %v", flags, err, exact.Failure)
	}
	if err != nil || exact.Text() == want {
		return
	}
	fast := must(r.Render(t.Context(), user))
	got, wanted := strings.Split(exact.Text(), "\n"), strings.Split(want, "\n")
	if len(got) != len(wanted) {
		t.Fatalf("%v: Exact has %d lines, helm %d", flags, len(got), len(wanted))
	}
	for i := range got {
		if l, ok := fast.At(i + 1); got[i] != wanted[i] && (!ok || !fast.Manifests[l.Manifest].Generated(l.Line)) {
			t.Fatalf("%v: line %d is\n%.200q, but helm prints\n%.200q", flags, i+1, got[i], wanted[i])
		}
	}
}

func TestExactEqualsHelmOnTestCharts(t *testing.T) { exactEqualsHelm(t, model.Helm3) }

func exactEqualsHelm(t *testing.T, v model.Helm) {
	for _, name := range testchart.Names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := testchart.Dir(t, name)
			r := start(t, must(LoadOptions{Helm: v}.Load(dir)), Options{IncludeCRDs: true})
			equalsHelm(t, r, nil, dir, "--include-crds")
			for _, file := range testchart.CIValues(dir) {
				user := values(string(must(os.ReadFile(file))))
				equalsHelm(t, r, user, dir, "--include-crds", "-f", file)
				agree(t, r, user)
			}
		})
	}
}

// followsHelm makes edits one on top of another, undoing those that fail, and
// compares the engines after each. It returns how many rendered.
func followsHelm(t *testing.T, c *Chart, edits int) (rendered int) {
	r, e := start(t, c, Options{Timeout: patient}), newEditor(c, 1)
	var user model.Values
	for next := user; edits >= 0; edits-- {
		result, same := agree(t, r, next)
		if !same {
			break
		}
		if result.Failure == nil {
			user = next
			rendered++
		}
		next = e.edit(user)
	}
	// What fed a line must be among the keys that the chart can read.
	trace, reach := must(r.Trace(t.Context(), must(r.Render(t.Context(), user)))), c.Reach(user)
	var unreachable pathSet
	for _, s := range trace.spans {
		for _, line := range s.lines() {
			for _, source := range line.Sources {
				if p := s.run.paths[source.Key]; provenance.Rank(source.Rank) == provenance.Whole && !reach.CanRead(p) {
					unreachable.add(p)
				}
			}
		}
	}
	if len(unreachable.paths) > 0 {
		t.Errorf("lines come from keys that the chart is said never to read: %s", spelt(unreachable.paths))
	}
	return rendered
}

func TestRandomEditsMatchHelm(t *testing.T) { withEachHelm(t, randomEditsMatchHelm) }

func randomEditsMatchHelm(t *testing.T, v model.Helm) {
	for _, name := range testchart.Names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const edits = 60
			if rendered := followsHelm(t, must(LoadOptions{Helm: v}.Load(testchart.Dir(t, name))), edits); rendered < edits/3 {
				t.Errorf("only %d of %d edits rendered, too few to show much", rendered, edits)
			}
		})
	}
}

// loadOrSkip passes over a chart that Helm refuses too, such as one without
// its dependencies.
func loadOrSkip(t *testing.T, v model.Helm, dir string) *Chart {
	c, err := LoadOptions{Helm: v}.Load(dir)
	if err != nil {
		if _, helmErr := helmTemplate(t, v, dir); helmErr == nil {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	return c
}

func TestSweepRandomEdits(t *testing.T) { withEachHelm(t, sweepRandomEdits) }

func sweepRandomEdits(t *testing.T, v model.Helm) {
	for _, dir := range testchart.Sweep(t) {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			t.Logf("rendered %d", followsHelm(t, loadOrSkip(t, v, dir), 20))
		})
	}
}

// A chart's own test values switch on much that random edits seldom reach.
func TestSweepCIValues(t *testing.T) { withEachHelm(t, sweepCIValues) }

func sweepCIValues(t *testing.T, v model.Helm) {
	for _, dir := range testchart.Sweep(t) {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			r := start(t, loadOrSkip(t, v, dir), Options{Timeout: patient})
			equalsHelm(t, r, nil, dir)
			for _, file := range testchart.CIValues(dir) {
				user := must(must(model.ParseDocument(file, must(os.ReadFile(file)))).WithHelm(v)).Values()
				equalsHelm(t, r, user, dir, "-f", file)
				agree(t, r, user)
			}
		})
	}
}

// A score counts the lines that Helm moves when one value changes.
type score struct {
	moved, named int
	// The lengths of the lists of keys: once for each line, and once for each
	// time that it moved, which counts a line again for each of its keys.
	perLine, perMove []int
}

func (s *score) add(other score) {
	s.moved, s.named = s.moved+other.moved, s.named+other.named
	s.perLine, s.perMove = append(s.perLine, other.perLine...), append(s.perMove, other.perMove...)
}

func (s *score) share() float64 { return 100 * float64(s.named) / float64(max(s.moved, 1)) }

func median(sizes []int) int {
	slices.Sort(sizes)
	return append(sizes, 0)[len(sizes)/2]
}

// scoreProvenance changes scalars one at a time. Where Helm's engine then
// rewrites a line in place, the line's origin before the change must name that
// very key. It also checks that no key which moves anything is called unread.
func scoreProvenance(t *testing.T, c *Chart, changes int) score {
	r, e := start(t, c, Options{Timeout: patient, SkipSchemaValidation: true}), newEditor(c, 2)
	base := must(r.Render(t.Context(), nil))
	if base.Failure != nil {
		t.Skip("the defaults do not render")
	}
	trace, reach := must(r.Trace(t.Context(), base)), c.Reach(nil)
	var s score
	seen := map[Line]bool{}
	e.Shuffle(len(e.leaves), func(i, j int) { e.leaves[i], e.leaves[j] = e.leaves[j], e.leaves[i] })
	for _, p := range e.leaves {
		old, _ := model.Lookup(e.defaults, p)
		if _, isMap := old.(model.Values); isMap || !c.supplier(p, func() model.Values { return e.defaults }).Equal(p) {
			continue
		}
		user := e.set(nil, p, e.another(old))
		// The tracer is quicker at finding the changes that do nothing.
		if fast := must(r.Render(t.Context(), user)); fast.Failure != nil || slices.Equal(fast.Manifests, base.Manifests) {
			continue
		}
		if !trace.Use(p).Read || !reach.CanRead(p) {
			t.Errorf("%s changes the output, yet Read is %t and CanRead %t", p, trace.Use(p).Read, reach.CanRead(p))
		}
		for _, l := range movedLines(base, must(r.Exact(t.Context(), user))) {
			keys := trace.Origin(l).Keys
			s.moved, s.perMove = s.moved+1, append(s.perMove, len(keys))
			if !seen[l] {
				seen[l], s.perLine = true, append(s.perLine, len(keys))
			}
			if slices.ContainsFunc(keys, p.Equal) {
				s.named++
			} else if testing.Verbose() {
				m := base.Manifests[l.Manifest]
				t.Logf("missed %s in %s: %.80q has %.120s", p, m.Template, strings.Split(m.Text, "\n")[l.Line-1], spelt(keys))
			}
		}
		changes--
		if changes == 0 {
			break
		}
	}
	return s
}

func movedLines(before, after *Result) []Line {
	var moved []Line
	if len(before.Manifests) != len(after.Manifests) {
		return nil
	}
	for i, m := range before.Manifests {
		a, b := strings.Split(m.Text, "\n"), strings.Split(after.Manifests[i].Text, "\n")
		if len(a) != len(b) || m.Template != after.Manifests[i].Template || slices.Contains(before.unordered, m.Template) {
			continue
		}
		for j := range a {
			if a[j] != b[j] && !m.Generated(j+1) {
				moved = append(moved, Line{i, j + 1})
			}
		}
	}
	return moved
}

func scoreAll(t *testing.T, dirs []string, changes int) {
	scores := make([]score, len(dirs))
	t.Run("charts", func(t *testing.T) {
		for i, dir := range dirs {
			t.Run(filepath.Base(dir), func(t *testing.T) {
				t.Parallel()
				scores[i] = scoreProvenance(t, loadOrSkip(t, model.Helm3, dir), changes)
			})
		}
	})
	var total score
	for _, s := range scores {
		total.add(s)
	}
	t.Logf("%d of %d moved lines (%.1f%%) name the key; the median list has %d over %d distinct lines, and %d over all moves",
		total.named, total.moved, total.share(), median(total.perLine), len(total.perLine), median(total.perMove))
	if total.share() < 95 || median(total.perLine) != 1 {
		t.Error("want at least 95%, and a median of one key")
	}
}

func TestProvenanceOnTestCharts(t *testing.T) {
	var dirs []string
	for _, name := range testchart.Names {
		dirs = append(dirs, testchart.Dir(t, name))
	}
	scoreAll(t, dirs, 20)
}

func TestSweepProvenance(t *testing.T) { scoreAll(t, testchart.Sweep(t), 20) }
