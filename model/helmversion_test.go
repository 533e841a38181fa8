package model_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
)

func underFour(text string) (*model.Document, error) {
	doc, err := model.ParseDocument("v.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return doc.WithHelm(model.Helm4)
}

func TestHelm4ReadsEditsBack(t *testing.T) {
	const two = "# one\na: 1\nm: {x: 1, z: 1}\nl: [1]\n--- # two\nm:\n  x: 2\nb: 2\n"
	k := model.Keys
	for _, c := range []struct {
		text string
		edit model.Edit
		want string
	}{
		{two, model.Set(k("a"), 5.0), strings.Replace(two, "a: 1", "a: 5", 1)},
		{two, model.Set(k("m", "x"), 5.0), strings.Replace(two, "x: 2", "x: 5", 1)},
		{two, model.Set(k("m", "z"), 5.0), strings.Replace(two, "z: 1", "z: 5", 1)},
		{two, model.Set(k("c"), 5.0), two + "c: 5\n"},
		{two, model.Insert(k("l").Item(1), 2.0), strings.Replace(two, "[1]", "[1, 2]", 1)},
		{two, model.Delete(k("m")), "# one\na: 1\nl: [1]\n--- # two\nb: 2\n"},
		{two, model.Set(k("m"), model.Values{"x": 3.0}), "# one\na: 1\nl: [1]\n--- # two\nm:\n  x: 3\nb: 2\n"},
		{two, model.Rename(k("m", "x"), "w"), strings.ReplaceAll(two, "x:", "w:")},
		{strings.ReplaceAll(two, "\n", "\r\n"), model.Set(k("b"), 5.0), strings.ReplaceAll(strings.Replace(two, "b: 2", "b: 5", 1), "\n", "\r\n")},
		{"a: 1\n---\na: 2\n", model.Delete(k("a")), "---\n"},
		{"---\n---\na: 1\n", model.Set(k("a"), 2.0), "---\n---\na: 2\n"},
		{"a: 1\n---\n# end\n", model.Set(k("a"), 2.0), "a: 2\n---\n# end\n"},
		{"a: 1\nb: |\n  x", model.Set(k("a"), 2.0), "a: 2\nb: |\n  x"},
		{"b: |\n  x", model.Set(k("c"), 2.0), ""},
		{"b: |\n  x", model.Set(k("b"), "x"), ""},
		{"b: |\n  x", model.Set(k("b"), "x\ny"), ""},
		{"a: 1", model.Set(k("a"), "x\ny"), ""},
		{"a: 1", model.Set(k("a"), "x\ny\n"), ""},
		{"a: 1\nb: x", model.Set(k("b"), strings.Repeat("x", 4096-3)), ""},
		{"a: 1\n", model.Set(k("---"), "-----BEGIN\n---\nx"), ""},
	} {
		doc, err := underFour(c.text)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := c.edit.Apply(doc.Values())
		edited, err := doc.Apply(c.edit)
		if err != nil {
			t.Errorf("%q, %s: %v", c.text, c.edit.Path, err)
			continue
		}
		read, err := underFour(string(edited.Bytes()))
		if err != nil || !model.Equal(read.Values(), want) || !model.Equal(edited.Values(), want) || c.want != "" && string(edited.Bytes()) != c.want {
			t.Errorf("%q, %s: got %.80q, %v", c.text, c.edit.Path, edited.Bytes(), err)
		}
	}
}

func TestMergedDocumentsKeepTheirPlaces(t *testing.T) {
	doc, _ := underFour("z: 1\nm: {x: 1}\n---\n# Why\nb: 1\nb: 2\nm: {x: 2}\n")
	for key, line := range map[string]int{"z": 1, "b": 6, "m": 7} {
		if at, _ := doc.Locate(model.Keys(key)); at.Line != line {
			t.Errorf("%s is on line %d, want %d", key, at.Line, line)
		}
	}
	if keys, twice := doc.Keys(nil), doc.Duplicates(); !slices.Equal(keys, []string{"z", "m", "b"}) || len(twice) != 1 || twice[0].Second.Line != 6 {
		t.Errorf("keys %v, duplicates %v", keys, twice)
	}
	if back, _ := doc.WithHelm(model.Helm3); len(back.Values()) != 2 {
		t.Errorf("Helm 3 reads %v", back.Values())
	}
}

func TestHelm4RefusalsNameTheLine(t *testing.T) {
	for text, line := range map[string]int{
		"# c\n%YAML 1.1\n---\na: 1\n":        2,
		"--- !!map\na: 1\n":                  1,
		"a: \"\n-----BEGIN hunter2\n\"\n":    2,
		"a: 1\n---\nb: 1\nc: 'hunter2\n":     4,
		"a: 1\n---\n- hunter2\n":             3,
		"\xff\xfea\x00:\x00 \x001\x00\n\x00": 1,
	} {
		_, err := underFour(text)
		if syntax, ok := errors.AsType[*model.SyntaxError](err); !ok || syntax.Line != line || strings.Contains(syntax.Message, "hunter2") {
			t.Errorf("%q: got %v, want line %d", text, err, line)
		}
	}
}
