package shape

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/fields"
	"helm-tweak/testdata/testchart"
)

// A truth is an empty default, and the fields of the types that a render puts it in.
type truth struct {
	key, way model.Path // the way leads from the key to the map that has the fields
	fields   [][]string
}

// truths renders one marker at a time over the defaults, with no help from the
// prober. A subchart or feature that is off hides its keys from it.
func truths(t *testing.T, ix *KeyIndex, r *render.Renderer) []truth {
	const marker = "helmtweakmarker"
	var found []truth
	for key, v := range model.Walk(ix.chart.Defaults()) {
		if isScalar(v) || !model.IsLeaf(v) || key.InList() {
			continue
		}
		one := truth{key: slices.Clone(key)}
		if model.TypeOf(v) == model.TypeList {
			one.way = model.Path{model.Index(0)}
		}
		result, err := r.Render(t.Context(), model.With(nil, key.Join(one.way...).Child(marker), "x"))
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range result.Manifests {
			if result.Failure != nil || !strings.Contains(m.Text, marker) {
				continue
			}
			for scalar := range fields.Parse(m.Text).All() {
				if owner := ix.types.of(m.APIVersion, m.Kind, result.Manifests).At(scalar.Path.Parent()); scalar.Path.Last().Key() == marker && owner.Closed() {
					one.fields = append(one.fields, owner.Fields())
				}
			}
		}
		if len(one.fields) > 0 {
			found = append(found, one)
		}
	}
	return found
}

func compile(t *testing.T, ix *KeyIndex) *jsonschema.Schema {
	t.Helper()
	data, err := ix.JSONSchema()
	if err != nil {
		t.Fatal(err)
	}
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("values.json", document); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("values.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

// passing returns the defaults and the ci files in which check finds no error.
func passing(t *testing.T, dir string, chart *render.Chart) map[string]model.Values {
	r, err := render.NewRenderer(chart, render.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	files := map[string]model.Values{}
	for _, name := range append(testchart.CIValues(dir), filepath.Join(dir, "values.yaml")) {
		data, _ := os.ReadFile(name)
		doc, err := model.ParseDocument(name, data)
		if err != nil {
			continue
		}
		result, err := r.Render(t.Context(), doc.Values())
		if err != nil {
			t.Fatal(err)
		}
		findings, err := check.New(chart, r, check.Config{}).Check(t.Context(), model.NewStack(model.Layers{{Name: name, Document: doc}}, chart), result)
		if err == nil && !slices.ContainsFunc(findings, func(f check.Finding) bool { return f.Severity == check.Error }) {
			files[name] = doc.Values()
		}
	}
	return files
}

type tally struct{ charts, typed, offered, foreign, refused, files, accepted int }

func (sum *tally) measure(t *testing.T, dir string) {
	chart, err := render.LoadOptions{}.Load(dir)
	if err != nil {
		t.Skip(err)
	}
	ix, started := New(chart, render.Options{}, nil, nil), time.Now()
	defer ix.Close()
	if err := ix.Survey(t.Context(), nil, nil); err != nil {
		t.Error(err)
	}
	took := time.Since(started)
	schema := compile(t, ix)
	t.Logf("survey %v, schema %v", took, time.Since(started)-took)
	r, err := render.NewRenderer(chart, render.Options{SkipSchemaValidation: true})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	sum.charts++
	for _, want := range truths(t, ix, r) {
		s := ix.At(chart.Defaults(), want.key.Join(want.way...))
		offered, allowed := s.Fields(), slices.Concat(append(want.fields, s.ChartFields())...)
		sum.typed++
		if slices.ContainsFunc(slices.Concat(want.fields...), func(name string) bool { return !slices.Contains(offered, name) }) {
			t.Logf("not offered: %s", want.key)
		} else {
			sum.offered++
		}
		if i := slices.IndexFunc(offered, func(name string) bool { return !slices.Contains(allowed, name) }); i >= 0 {
			sum.foreign++
			t.Errorf("%s offers %s, which its type lacks", want.key, offered[i])
		}
		if schema.Validate(model.With(nil, s.Key.Child("misspelt"), "x")) != nil {
			sum.refused++
		} else {
			t.Logf("not refused: %s", want.key)
		}
	}
	for name, values := range passing(t, dir, chart) {
		sum.files++
		if err := schema.Validate(values); err != nil {
			t.Errorf("%s: %.500v", name, err)
		} else {
			sum.accepted++
		}
	}
}

func TestSweepShapes(t *testing.T) {
	var sum tally
	for _, dir := range testchart.Sweep(t) {
		t.Run(filepath.Base(dir), func(t *testing.T) { sum.measure(t, dir) })
	}
	fmt.Printf("%+v\n", sum)
}

func TestShapesOfTheTestCharts(t *testing.T) {
	var sum tally
	for _, name := range append([]string{testchart.Kiosk}, testchart.Names...) {
		sum.measure(t, testchart.Dir(t, name))
	}
	if sum.typed == 0 || sum.offered != sum.typed || sum.refused != sum.typed {
		t.Errorf("%+v", sum)
	}
}

func TestMain(m *testing.M) {
	render.RunWorker()
	m.Run()
}
