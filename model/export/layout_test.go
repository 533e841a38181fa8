package export_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"helm-tweak/model"
	"helm-tweak/model/export"
	"helm-tweak/testdata/hard"
)

func layer(t *testing.T, text string) model.Layer {
	t.Helper()
	doc, err := model.ParseDocument("values.yaml", []byte(text))
	must(t, err)
	return model.Layer{Document: doc}
}

func exported(t *testing.T, form export.Form, layers ...model.Layer) string {
	t.Helper()
	values, err := model.Layers(layers).Merge()
	must(t, err)
	out, err := export.Write(form, values, export.Options{Sources: layers})
	must(t, err)
	return out.Text
}

func TestEveryFormKeepsOrderAndTheCommentsThatItCanHold(t *testing.T) {
	file := layer(t, "# Top\nz: # map\n  w: 1 # {{{ one }}\n  # x: 2\nb:\n  # Item\n  - k: v\n")
	for form, want := range map[export.Form]string{
		export.Values: "# Top\nz: # map\n  w: 1 # {{{ one }}\n  # x: 2\nb:\n  # Item\n  - k: v\n",
		export.JSON:   "{\n  \"z\": {\n    \"w\": 1\n  },\n  \"b\": [\n    {\n      \"k\": \"v\"\n    }\n  ]\n}\n",
		export.Set:    "--set z.w=1 --set 'b[0].k=v'\n",
		export.Flux:   "spec:\n  values:\n    # Top\n    z: # map\n      w: 1 # {{{ one }}\n      # x: 2\n    b:\n      # Item\n      - k: v\n",
		export.ArgoCD: "spec:\n  source:\n    helm:\n      valuesObject:\n        # Top\n        z: # map\n          w: 1 # {{{ one }}\n" +
			"          # x: 2\n        b:\n          # Item\n          - k: v\n",
		export.ArgoCDParameters: "spec:\n  source:\n    helm:\n      parameters:\n        # Top\n        # map\n        # {{{ one }}\n        # x: 2\n" +
			"        - name: z.w\n          value: \"1\"\n        # Item\n        - name: b[0].k\n          value: v\n",
		export.Helmfile: "values:\n  # Top\n  - z: # map\n      w: 1 # { { { one }}\n      # x: 2\n    b:\n      # Item\n      - k: v\n",
		export.Terraform: "values = [yamlencode({\n  # Top\n  z = {   # map\n    w = 1 # {{{ one }}\n    # x: 2\n  }\n" +
			"  b = [\n    # Item\n    {\n      k = \"v\"\n    },\n  ]\n})]\n",
	} {
		if diff := cmp.Diff(want, exported(t, form, file)); diff != "" {
			t.Errorf("%s: %s", form, diff)
		}
	}
}

func TestLayersShareTheLayout(t *testing.T) {
	defaults := layer(t, "# The chart's own\nq: 0\nd: 0\nm: 0\nz: 0\n")
	defaults.Kind = model.ChartDefaults
	layers := model.Layers{
		defaults,
		layer(t, "# Pods\nz: 1 # one is enough\nl:\n  - a # old\nm: yes # stays\n"),
		layer(t, "l: [a]\nc: 1\n# For the load\nz: 3\n"),
		{Flag: &model.Flag{Kind: model.FlagSet, Arg: "x=1,b=2"}},
	}
	values, err := layers.Merge()
	must(t, err)
	out, err := export.Write(export.Values, model.Merge(defaults.Values(), values), export.Options{Sources: layers})
	must(t, err)
	want := "# Pods\n# For the load\nz: 3\nl:\n  - a\nm: true # stays\nc: 1\nx: 1\nb: 2\nq: 0\nd: 0\n"
	if diff := cmp.Diff(want, out.Text); diff != "" {
		t.Error(diff)
	}
}

// commented writes the values with a hard comment above each top-level key, and
// beside each one that opens a map or list.
func commented(t *testing.T, r *rand.Rand, values model.Values) model.Layer {
	t.Helper()
	traps := []string{"{{ fail }}", "${HOME} $$", "%{ if }", "*/ /*", `")]`, "ref+vault://a", `\ue000 \`, "<<EOT", "a: b", "e\u0301", "---"}
	comment := func() string {
		return "# note " + traps[r.IntN(len(traps))] + strings.Map(func(c rune) rune {
			if !unicode.IsPrint(c) {
				return -1
			}
			return c
		}, hard.String(r)) + "\n"
	}
	var text strings.Builder
	for _, part := range model.Set(nil, values).Parts() {
		entry := model.FormatYAML(model.With(nil, part.Path, part.Value))
		if !model.IsLeaf(part.Value) {
			entry = strings.Replace(entry, "\n", " "+comment(), 1)
		}
		text.WriteString(comment() + entry)
	}
	return layer(t, text.String())
}
