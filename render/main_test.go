package render

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/internal/protocol"
)

func TestMain(m *testing.M) {
	RunWorker()
	os.Exit(m.Run())
}

// must unwraps a result that the test cannot go on without.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// files is a chart written out in a test. Chart.yaml may be left out.
type files map[string]string

func (f files) list() []File {
	all := files{"Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n"}
	maps.Copy(all, f)
	var list []File
	for _, name := range slices.Sorted(maps.Keys(all)) {
		list = append(list, File{name, []byte(all[name])})
	}
	return list
}

func (f files) chart() *Chart { return must(LoadFiles("app", f.list())) }

// withEachHelm runs a test under each version of Helm.
func withEachHelm(t *testing.T, test func(*testing.T, model.Helm)) {
	for _, v := range helm.Versions {
		t.Run(fmt.Sprint("helm", v.Major()), func(t *testing.T) { test(t, v) })
	}
}

func start(t testing.TB, c *Chart, o Options) *Renderer {
	t.Helper()
	r := must(NewRenderer(c, o))
	t.Cleanup(r.Close)
	return r
}

func values(text string) model.Values {
	v := model.Values{}
	if err := yaml.Unmarshal([]byte(text), &v); err != nil {
		panic(err)
	}
	return v
}

func key(dotted string) model.Path { return model.Keys(strings.Split(dotted, ".")...) }

func spelt(paths []model.Path) string {
	var names []string
	for _, p := range paths {
		names = append(names, p.String())
	}
	return strings.Join(names, " ")
}

// agree renders with both engines, and fails the test if they differ.
func agree(t testing.TB, r *Renderer, user model.Values) (fast *Result, same bool) {
	t.Helper()
	fast = must(r.Render(t.Context(), user))
	exact := must(r.second.render(t.Context(), r.input(user), protocol.Verdict, asked))
	why := difference(fast, exact)
	if why != "" || (fast.failure(FailureSchema) == nil) != (exact.failure(FailureSchema) == nil) || (fast.Failure == nil) != (exact.Failure == nil) {
		why += fmt.Sprintf(" the tracer gives %v and Helm %v", fast.Failure, exact.Failure)
	}
	if why != "" {
		t.Errorf("with %s: %s%s", must(yaml.Marshal(user)), why, firstDifference(fast, exact))
	}
	return fast, why == ""
}

func firstDifference(fast, exact *Result) string {
	for i, m := range fast.Manifests[:min(len(fast.Manifests), len(exact.Manifests))] {
		theirs := strings.Split(exact.Manifests[i].Text, "\n")
		for j, line := range strings.Split(m.Text, "\n") {
			if j < len(theirs) && line != theirs[j] && !m.Generated(j+1) {
				return fmt.Sprintf("\n%s:%d\ntracer: %.200s\nhelm:   %.200s", m.Template, j+1, line, theirs[j])
			}
		}
	}
	return ""
}

// An editor makes seeded edits to a chart's values.
type editor struct {
	*rand.Rand
	defaults model.Values
	leaves   []model.Path
}

func newEditor(c *Chart, seed uint64) *editor {
	e := &editor{Rand: rand.New(rand.NewPCG(seed, 1)), defaults: must(c.Effective(nil))}
	for p, v := range model.Walk(e.defaults) {
		if model.IsLeaf(v) {
			e.leaves = append(e.leaves, p)
		}
	}
	if len(e.leaves) == 0 {
		e.leaves = []model.Path{key("unknown")}
	}
	return e
}

func (e *editor) leaf() model.Path { return e.leaves[e.IntN(len(e.leaves))] }

// set overrides one value as the editor does, copying any list on the way.
func (e *editor) set(user model.Values, p model.Path, v any) model.Values {
	if list := p.UpToList(); len(list) < len(p) {
		if _, overridden := model.Lookup(user, list); !overridden {
			items, _ := model.Lookup(e.defaults, list)
			user = model.With(user, list, items)
		}
	}
	return model.With(user, p, v)
}

// another returns a different value of the same type.
func (e *editor) another(v any) any {
	word := fmt.Sprintf("w%d", e.IntN(1e6))
	switch v := v.(type) {
	case bool:
		return !v
	case float64:
		return v + float64(1+e.IntN(1000))
	case string:
		return v + word
	case model.Values:
		return model.Values{"added": word}
	case []any:
		return []any{word}
	}
	return word
}

// edit changes one value: mostly sensibly, and sometimes as a mistake would.
func (e *editor) edit(user model.Values) model.Values {
	p := e.leaf()
	old, overridden := model.Lookup(user, p)
	if !overridden {
		old, _ = model.Lookup(e.defaults, p)
	}
	switch e.IntN(12) {
	case 0:
		return e.set(user, p[:1+e.IntN(len(p))], nil)
	case 1:
		odd := []any{"", int64(7), true, "{{ .Release.Name }}", "a: b\n- c", []any{model.Values{"name": "x"}}, model.Values{}}
		return e.set(user, p[:1+e.IntN(len(p))], odd[e.IntN(len(odd))])
	case 2:
		if keys := slices.Sorted(maps.Keys(user)); len(keys) > 0 {
			return model.Without(user, model.Keys(keys[e.IntN(len(keys))]))
		}
	case 3, 4, 5:
		for range 50 { // switches reach the templates that are off by default
			p = e.leaf()
			if p.Last().Key() == "enabled" || p.Last().Key() == "create" {
				old, _ = model.Lookup(e.defaults, p)
				return e.set(user, p, old != true)
			}
		}
	}
	return e.set(user, p, e.another(old))
}
