package migrate

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/diff"
	"helm-tweak/testdata/testchart"
)

// A shuffle is a chart whose keys are given other paths, with values for the chart as it was.
type shuffle struct {
	t        *testing.T
	random   *rand.Rand
	renderer *render.Renderer
	old, now *render.Chart
	user     model.Values
	moves    [][2]model.Path
}

// rebuilt returns the chart with other defaults and changed templates, and without
// its schema and documentation, which would give the old names away.
func rebuilt(c *render.Chart, defaults model.Values, change func([]byte) []byte) (*render.Chart, error) {
	files := []render.File{{Name: "values.yaml", Data: []byte(model.FormatYAML(defaults))}}
	for _, f := range c.Files() {
		_, f.Name, _ = strings.Cut(f.Name, "/")
		if f.Name == "values.yaml" || f.Name == "values.schema.json" || path.Ext(f.Name) == ".md" {
			continue
		}
		if !strings.HasPrefix(f.Name, "charts/") {
			f.Data = change(f.Data)
		}
		files = append(files, f)
	}
	return render.LoadFiles(c.Path(), files)
}

func ownDefaults(c *render.Chart) model.Values {
	for doc := range c.Documents(nil) {
		return doc.Values()
	}
	return nil
}

func (s *shuffle) render(c *render.Chart, values model.Values) *render.Result {
	if err := s.renderer.Switch(c, render.Options{}); err != nil {
		s.t.Fatal(err)
	}
	return must(s.renderer.Render(s.t.Context(), values))
}

// differences names the objects that differ, outside generated lines and checksums.
func differences(a, b *render.Result) []string {
	if a.Failure != nil || b.Failure != nil {
		return []string{fmt.Sprint(a.Failure, b.Failure)}
	}
	steady := func(r *render.Result) (manifests []*render.Manifest) {
		for _, m := range r.Manifests {
			lines := strings.Split(m.Text, "\n")
			for i, line := range lines {
				if m.Generated(i+1) || strings.Contains(line, "checksum") {
					lines[i] = ""
				}
			}
			manifests = append(manifests, &render.Manifest{Template: m.Template, Kind: m.Kind, Text: strings.Join(lines, "\n")})
		}
		return manifests
	}
	var names []string
	for _, c := range diff.Resources(steady(a), steady(b), diff.Options{ShowSecrets: true}) {
		names = append(names, c.Resource)
	}
	return names
}

// override sets some keys at random, each to a value that changes the output.
func (s *shuffle) override(count int) (keys []model.Path) {
	var leaves []model.Path
	for key, v := range model.Walk(ownDefaults(s.old)) {
		if model.IsLeaf(v) && !key.InList() {
			leaves = append(leaves, key)
		}
	}
	s.random.Shuffle(len(leaves), func(i, j int) { leaves[i], leaves[j] = leaves[j], leaves[i] })
	before := s.render(s.old, s.user)
	for _, key := range leaves[:min(len(leaves), 10*count)] {
		v, _ := model.Lookup(s.old.Defaults(), key)
		switch initial := v.(type) {
		case bool:
			v = !initial
		case float64:
			v = initial + 2
		case model.Values:
			v = model.Values{s.name(): s.name()}
		case []any:
			v = []any{model.Values{"name": s.name()}}
		default:
			v = s.name()
		}
		values := model.With(s.user, key, v)
		if after := s.render(s.old, values); after.Failure == nil && len(keys) < count && len(differences(before, after)) > 0 {
			s.user, before, keys = values, after, append(keys, key)
		}
	}
	return keys
}

func (s *shuffle) name() string {
	letters := make([]byte, 6)
	for i := range letters {
		letters[i] = []string{"bdfgklmnprstv", "aeiou"}[i%2][s.random.IntN(13-8*(i%2))]
	}
	return string(letters)
}

// moved returns the values with the moves made.
func moved(values model.Values, moves ...[2]model.Path) model.Values {
	for _, move := range moves {
		if v, ok := model.Lookup(values, move[0]); ok {
			values = model.With(model.Without(values, move[0]), move[1], v)
		}
	}
	return values
}

// move renames, moves or wraps a key, if the templates then give what they did and no longer read the old one.
func (s *shuffle) move(from model.Path) {
	to := []model.Path{
		from.Parent().Child(s.name()),
		model.Keys(s.name(), s.name()),
		from.Parent().Child(s.name()).Child(s.name()),
		from.Child(s.name()),
	}[s.random.IntN(4)]
	if slices.ContainsFunc(s.moves, func(m [2]model.Path) bool { return m[0].Overlaps(from) }) {
		return
	}
	pattern := regexp.MustCompile(`\.Values\.` + regexp.QuoteMeta(dotted(from)) + `\b`)
	move := [2]model.Path{from, to}
	next, err := rebuilt(s.now, moved(ownDefaults(s.now), move), func(data []byte) []byte {
		if !bytes.Contains(data, []byte(dotted(from))) {
			return data
		}
		return pattern.ReplaceAllLiteral(data, []byte(".Values."+dotted(to)))
	})
	if err != nil {
		return
	}
	want, before := s.render(s.old, s.user), moved(s.user, s.moves...)
	if len(differences(want, s.render(next, moved(before, move)))) == 0 && len(differences(want, s.render(next, before))) > 0 {
		s.now, s.moves = next, append(s.moves, move)
	}
}

// A tally counts overrides whose key has moved.
// One that is aliased went to another key, which renders just the same.
type tally struct{ charts, same, moved, found, aliased, wrong int }

func (total *tally) shuffle(t *testing.T, dir string, seed uint64) {
	loaded, err := render.LoadOptions{}.Load(dir)
	if err != nil {
		return
	}
	old, err := rebuilt(loaded, ownDefaults(loaded), func(data []byte) []byte { return data })
	if err != nil {
		return
	}
	s := &shuffle{t: t, random: rand.New(rand.NewPCG(seed, uint64(len(filepath.Base(dir))))), old: old, now: old, renderer: must(render.NewRenderer(old, render.Options{}))}
	defer s.renderer.Close()
	if s.render(old, nil).Failure != nil {
		return
	}
	keys := s.override(14)
	for _, key := range keys[:len(keys)*2/3] {
		s.move(key[:max(len(key)-s.random.IntN(2), 1)])
	}
	if len(s.moves) == 0 {
		return
	}
	plan, layers := migrated(t, old, s.now, layersOf(model.FormatYAML(s.user)))
	got, want := must(layers.Merge()), moved(s.user, s.moves...)
	for key, v := range model.Walk(want) {
		was, stays := model.Lookup(s.user, key)
		if key.InList() || model.TypeOf(v) == model.TypeMap || stays && model.Equal(was, v) {
			continue
		}
		total.moved++
		if now, _ := model.Lookup(got, key); model.Equal(now, v) {
			total.found++
		} else {
			t.Logf("%s: missed %s of %v", filepath.Base(dir), key, s.moves)
		}
	}
	isSame := len(differences(s.render(old, s.user), s.render(s.now, got))) == 0
	for _, c := range plan.Changes {
		_, belongs := model.Lookup(want, c.To)
		_, stays := model.Lookup(want, c.Key)
		switch {
		case c.Proven && c.To != nil && !belongs && isSame:
			total.aliased++
		case c.Proven && (c.To != nil && (!belongs || c.Also != nil) || c.To == nil && stays):
			total.wrong++
			t.Errorf("%s: wrong: %s %s to %s %s: %s; the moves are %v", filepath.Base(dir), c.Kind, c.Key, c.To, c.Also, c.Message, s.moves)
		case c.Kind == Removed || c.NeedsDecision():
			t.Logf("%s: %s (proven %t) %s to %s: %s", filepath.Base(dir), c.Kind, c.Proven, c.Key, c.To, c.Message)
		}
	}
	total.charts++
	if isSame {
		total.same++
	}
	if again, _ := migrated(t, old, s.now, layers); slices.ContainsFunc(again.Changes, func(c Change) bool { return c.Proven }) {
		t.Errorf("%s: a second run changes more: %+v", filepath.Base(dir), again.Changes)
	}
}

func TestShuffledKeysAreFound(t *testing.T) {
	var total tally
	for _, name := range testchart.Names {
		total.shuffle(t, testchart.Dir(t, name), 1)
	}
	if total.moved == 0 || total.found+total.aliased < total.moved || total.same < total.charts {
		t.Errorf("%+v", total)
	}
}

func TestSweepShuffledKeys(t *testing.T) {
	var total tally
	for _, dir := range testchart.Sweep(t) {
		total.shuffle(t, dir, 1)
	}
	t.Logf("%+v", total)
	if total.found*100 < total.moved*95 {
		t.Error("fewer than 95% of the moves were found")
	}
}
