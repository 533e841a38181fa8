package helm

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	releaseutil3 "helm.sh/helm/v3/pkg/releaseutil"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
	releaseutil4 "helm.sh/helm/v4/pkg/release/v1/util"
)

func jumble(r *rand.Rand, pieces ...string) string {
	var b strings.Builder
	for range r.IntN(11) {
		b.WriteString(pieces[r.IntN(len(pieces))])
	}
	return b.String()
}

func TestSplitMatchesHelm(t *testing.T) {
	for v, split := range map[Version]func(string) map[string]string{Three: releaseutil3.SplitManifests, Four: releaseutil4.SplitManifests} {
		r := rand.New(rand.NewPCG(1, 1))
		for range 20000 {
			text := jumble(r, "---", "\n---", "\n", "\r\n", " ", "\t", "\v", "\u00a0", "-", "a: b", "#")
			want, parts := split(text), For(v).Split(text)
			if len(parts) != len(want) {
				t.Fatalf("%s, %q: got %v, want %q", v, text, parts, want)
			}
			lines := strings.Split(text, "\n")
			for i, part := range parts {
				if wanted := want[fmt.Sprint("manifest-", i)]; part.Text+part.Tail != wanted {
					t.Fatalf("%s, %q: part %d is %q, want %q", v, text, i, part.Text+part.Tail, wanted)
				}
				if first, _, _ := strings.Cut(part.Text, "\n"); !strings.Contains(lines[part.Line], first) {
					t.Fatalf("%s, %q: part %d does not start on line %d", v, text, i, part.Line)
				}
			}
		}
	}
}

func TestFilesSaidToReadAlikeDo(t *testing.T) {
	r, alike := rand.New(rand.NewPCG(2, 1)), 0
	for range 20000 {
		data := []byte(jumble(r, "---", "---\n", "\n", "\r\n", "\r", "a: 1\n", "b: |+\n", "  x\n", "c: 'x", "'\n", "# c\n", "...\n", "%YAML 1.1\n", "\ufeff"))
		want, err := three{}.ReadValues(data)
		if err != nil || !ReadAlike(data) {
			continue
		}
		alike++
		if got, err := (four{}).ReadValues(data); err != nil || len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: Helm 3 reads %q, and Helm 4 %q, %v", data, want, got, err)
		}
	}
	if alike < 1000 {
		t.Errorf("only %d files were said to read alike", alike)
	}
}

// A field that a later SDK adds to Chart.yaml must not get lost on the way.
func TestConversionKeepsAllMetadata(t *testing.T) {
	var m chart4.Metadata
	for field, v := range reflect.ValueOf(&m).Elem().Fields() {
		switch v.Kind() {
		case reflect.String:
			v.SetString(field.Name)
		case reflect.Bool:
			v.SetBool(true)
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		default:
			v.Set(reflect.MakeMap(v.Type()))
		}
	}
	if got := toFour(fromFour(&chart4.Chart{Metadata: &m}), true).Metadata; !reflect.DeepEqual(*got, m) {
		t.Errorf("got %+v, want %+v", *got, m)
	}
	if three, four := reflect.TypeFor[chart.Metadata]().NumField(), reflect.TypeOf(m).NumField(); three != four {
		t.Errorf("Helm 3 has %d fields and Helm 4 %d", three, four)
	}
}

func TestControllerReleases(t *testing.T) {
	for release, want := range map[string]Version{
		"v2.7.5": Three, "2.7.x": Three, "2.7.*": Three, "v2.8.0-rc.1": Four, "2.9": Four, "3.x": Four, "1.x": Three,
		"2.x": 0, "2.*": 0, "latest": 0, ">=2.0.0": 0, "": 0,
	} {
		if got, settled := Flux.At(release); got.Version != want || got.Guess || settled != (want != 0) {
			t.Errorf("Flux %q gives %#v, want %d", release, got, want)
		}
	}
}
