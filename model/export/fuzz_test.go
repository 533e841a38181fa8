package export_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/export"
	"helm-tweak/testdata/hard"
)

// FuzzExport puts any key and string into a random tree. The export must be a
// refusal of a key that exists, or give the same values to Helm or to the model
// of its tool, where there is one.
func FuzzExport(f *testing.F) {
	all := targets()
	for i := range all {
		r := rand.New(rand.NewPCG(uint64(i), 0))
		f.Add(uint8(i), uint64(i), "key", `say "${x}", {{ 100% }}\`)
		f.Add(uint8(i), uint64(i), hard.String(r), hard.String(r))
	}
	f.Fuzz(func(t *testing.T, choice uint8, seed uint64, key, text string) {
		g, r := all[int(choice)%len(all)], rand.New(rand.NewPCG(seed, 0))
		values := []model.Values{
			{key: text},
			{"a": model.Values{key: text, "b": hard.Value(r, 2)}},
			{"a": []any{text, key}, "b": []any{model.Values{key: text}, []any{hard.Value(r, 1), text}}},
		}[seed%3]
		out, err := export.Write(g.form, values, export.Options{Shell: g.shell})
		if refusal, ok := errors.AsType[*export.Refusal](err); ok {
			if _, exists := model.Lookup(values, refusal.Key); !exists || len(refusal.Key) == 0 {
				t.Fatalf("%s of %#v: %v", g, values, err)
			}
			return
		}
		must(t, err)
		got := values
		switch {
		case g.form == export.Values, g.form == export.JSON:
			got = helmReadsFile(t, out.Text)
		case g.form == export.ArgoCD, g.form == export.ArgoCDParameters:
			got = argoCD(t, out.Text)
		case g.form == export.Flux:
			got = flux(t, out.Text, true)
		case g.shell == export.Cmd:
			got = helmReads(t, cmd(t, out.Text))
		}
		if !model.Equal(got, values) {
			t.Fatalf("%s of %#v is\n%s\nwhich arrives as %#v", g, values, out.Text, got)
		}
	})
}
