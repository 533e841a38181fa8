package model

import (
	"errors"
	"iter"
	"strings"
	"testing"
)

// plainChart has defaults, and none of Helm's rules for subcharts.
type plainChart struct{ doc *Document }

func (plainChart) ReadsInto(Path) bool                     { return true }
func (c plainChart) Effective(user Values) (Values, error) { return Merge(c.Defaults(), user), nil }
func (c plainChart) Defaults() Values                      { return c.doc.Values() }
func (c plainChart) Documents(p Path) iter.Seq2[*Document, Path] {
	return func(yield func(*Document, Path) bool) { yield(c.doc, p) }
}

func stackOf(t *testing.T, defaults string, texts ...string) Stack {
	t.Helper()
	parse := func(name, text string) *Document {
		doc, err := ParseDocument(name, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return doc
	}
	var layers Layers
	for i, text := range texts {
		doc := parse([]string{"base", "prod"}[i], text)
		layers = append(layers, Layer{Name: doc.Name(), Document: doc, Encrypted: doc.Encrypted()})
	}
	if defaults == "" {
		return NewStack(layers, nil)
	}
	return NewStack(layers, plainChart{parse("values.yaml", defaults)})
}

func TestRouting(t *testing.T) {
	const sealed = "pw: ENC[AES256_GCM,data:x,type:str]\nsops: {mac: 'ENC[AES256_GCM,data:y,type:str]'}\n"
	a, ab, l := Keys("a"), Keys("a", "b"), Keys("l")
	for name, c := range map[string]struct {
		defaults, base, prod string
		chosen, fix          bool
		edit                 Edit
		want                 string // base|prod, or an error
	}{
		"to the last file":             {base: "a: 1\n", edit: Set(a, 2.0), want: "a: 1\n|a: 2\n"},
		"to the chosen file":           {base: "a: 1\n", prod: "a: 2\n", chosen: true, edit: Set(a, 3.0), want: "a: 3\n|a: 2\n"},
		"from the chosen file":         {base: "a: 1\nb: 1\n", prod: "a: 2\n", chosen: true, edit: Delete(a), want: "b: 1\n|a: 2\n"},
		"not from another file":        {prod: "a: 2\n", chosen: true, edit: Delete(a), want: "a is set in prod"},
		"renamed in the chosen file":   {base: "a: 1\n", prod: "a: 2\nb: 2\n", chosen: true, edit: Rename(a, "b"), want: "b: 1\n|a: 2\nb: 2\n"},
		"a fix goes to the mistake":    {base: "a: 1\n", fix: true, edit: Set(a, 2.0), want: "a: 2\n|"},
		"whichever file is chosen":     {base: "a: 1\n", prod: "a: 2\n", chosen: true, fix: true, edit: Set(a, 3.0), want: "a: 1\n|a: 3\n"},
		"the chosen file's own list":   {base: "l: [a, b]\n", prod: "l: [c]\n", chosen: true, edit: Set(l.Item(0), "d"), want: "l: [d, b]\n|l: [c]\n"},
		"not another item":             {base: "l: [{name: a}]\n", prod: "l: [{name: b}]\n", chosen: true, edit: Set(l.Item(0).Child("v"), "d"), want: "base has another list"},
		"a copy of the list on screen": {prod: "l: [c]\n", chosen: true, edit: Set(l.Item(0), "d"), want: "l:\n  - d\n|l: [c]\n"},

		"an emptied map goes":             {defaults: "a: {c: 1}", prod: "a:\n  b: 1\nz: 1\n", edit: Delete(ab), want: "|z: 1\n"},
		"also without a chart":            {prod: "a:\n  b: 1\nz: 1\n", edit: Delete(ab), want: "|z: 1\n"},
		"not where the chart has none":    {defaults: "z: 1", prod: "a:\n  b: 1\n", edit: Delete(ab), want: "|a: {}\n"},
		"nor where it hides a scalar":     {base: "a: x\n", prod: "a:\n  b: 1\n", edit: Delete(ab), want: "a: x\n|a: {}\n"},
		"an emptied list goes":            {defaults: "l: []", prod: "l: [a]\nz: 1\n", edit: Delete(l.Item(0)), want: "|z: 1\n"},
		"not where it hides default ones": {defaults: "l: [b]", prod: "l: [a]\n", edit: Delete(l.Item(0)), want: "|l: []\n"},

		"not into an encrypted file": {prod: sealed, edit: Set(Keys("pw"), "x"), want: "sops edit prod"},
		"nor by a fix":               {base: sealed, fix: true, edit: Set(Keys("pw"), "x"), want: "sops edit base"},
		"but beside one":             {prod: sealed, edit: Set(a, 1.0), want: "a: 1\n|" + sealed},
	} {
		t.Run(name, func(t *testing.T) {
			s := stackOf(t, c.defaults, c.base, c.prod)
			if c.chosen {
				s.Target, s.Chosen = 0, true
			}
			apply := s.Apply
			if c.fix {
				apply = s.ApplyFix
			}
			next, err := apply(c.edit)
			got := string(next.Layers[0].Document.Bytes()) + "|" + string(next.Layers[1].Document.Bytes())
			if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && got != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
			if err == nil && !c.fix && next.Written[0].Name() != s.Layers[s.Destination(c.edit)].Name {
				t.Errorf("wrote %s, but named %s", next.Written[0].Name(), s.Layers[s.Destination(c.edit)].Name)
			}
		})
	}
}

func TestAnEncryptedFileAloneTakesNoOverrideInClear(t *testing.T) {
	s := stackOf(t, "", "pw: ENC[AES256_GCM,data:x,type:str]\nsops: {mac: 'ENC[AES256_GCM,data:y,type:str]'}\n")
	if user, _ := s.User(); len(user) != 1 {
		t.Errorf("the values are %v", user)
	}
	_, err := s.Apply(Set(Keys("pw"), "x"))
	if _, refused := errors.AsType[*EncryptedError](err); !refused {
		t.Errorf("got %v", err)
	}
}
