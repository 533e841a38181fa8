package model

import (
	"errors"
	"strings"
	"testing"
)

func docAndPath(t *testing.T, text, path string) (*Document, Path) {
	t.Helper()
	d, err := ParseDocument("values.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	var p Path
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' }) {
		if name == "0]" {
			p = p.Join(Index(0))
		} else {
			p = p.Child(name)
		}
	}
	return d, p
}

func TestRemark(t *testing.T) {
	const text = "# far\n\n# one\n#  two\na: 'x # y' #tight\nb: &b # map\n  c: | # header\n    # text\nl:\n  # item\n  - 1 # first\nf: {g: 1} # whole\n"
	for path, want := range map[string]Remark{
		"a": {"one\n two", "tight"}, "b": {"", "map"}, "b.c": {"", "header"}, "l": {},
		"l[0]": {"item", "first"}, "f": {"", "whole"}, "f.g": {}, "missing": {},
	} {
		if d, p := docAndPath(t, text, path); d.Remark(p) != want {
			t.Errorf("%s: got %q, want %q", path, d.Remark(p), want)
		}
	}
}

func TestWithRemark(t *testing.T) {
	for _, c := range []struct{ text, path, remark, want string }{
		{"a: 1\nb: 2", "b", "why", "a: 1\nb: 2 # why"},
		{"a: 1   # old\r\nb: 2\r\n", "a", "new", "a: 1   # new\r\nb: 2\r\n"},
		{"a: 1   # old\n", "a", "", "a: 1\n"},
		{"a: |\n  x\n", "a", "why", "a: | # why\n  x\n"},
		{"a:\n- b: 1\n  c: 2\n", "a", "why", "a: # why\n- b: 1\n  c: 2\n"},
		{"a:\n- b: 1\n  c: 2\n", "a[0]", "why", "a:\n- b: 1 # why\n  c: 2\n"},
		{"a: [\n  1,\n  2]\n", "a[0]", "why", "a: [\n  1, # why\n  2]\n"},
		{"x:\n  a: {b: 1}\n", "x.a.b", "why", "x:\n  # why\n  a: {b: 1}\n"},
		{"a: one\n  two\n", "a", "why", "# why\na: one\n  two\n"},
		{"a: \"one\n  two\"\n", "a", "why", "# why\na: \"one\n  two\"\n"},
		{`{"a": 1}`, "a", "why", ""},
		{"a: 1\n", "a", "x\nb: 2", ""},
		{"a: 1\n", "a", "\x1b[0m", ""},
		{"a: 1\n", "b", "why", ""},
	} {
		d, p := docAndPath(t, c.text, c.path)
		got, err := d.WithRemark(p, c.remark)
		if (err != nil) != (c.want == "") || err == nil && string(got.Bytes()) != c.want {
			t.Errorf("%q at %s: got %v, %v, want %q", c.text, c.path, got, err, c.want)
		}
	}
}

func TestWithText(t *testing.T) {
	for _, c := range []struct{ text, path, own, typed, want string }{
		{"a: # key\n    # in\n    b: 'x'\n\n# left\n    c: 1\n    # last\n# next\nz: 1\n", "a", "# in\nb: 'x'\n\n# left\nc: 1\n# last\n",
			"# now\nb: 'x'\n\n# left\nc: 1\n", "a: # key\n    # now\n    b: 'x'\n\n# left\n    c: 1\n# next\nz: 1\n"},
		{"a:\r\n- 1\r\nz: 1\r\n", "a", "- 1\n", "- 1 # one\n- 2\n", "a:\r\n- 1 # one\r\n- 2\r\nz: 1\r\n"},
		{"a:\n- 1\n", "a", "- 1\n", "b: 1", "a:\n  b: 1\n"},
		{"a: {} # key\n", "a", "{}", "b: \"1\" # why\n", "a: # key\n  b: \"1\" # why\n"},
		{"a: # key\n  b: 1\n", "a", "b: 1\n", "[1,  2]\n", "a: [1,  2] # key\n"},
		{"a:\n  - b: 1\n    c: 2\n  - 3\n", "a[0]", "b: 1\nc: 2\n", "b: 1 # why\nd: 2\n", "a:\n  - b: 1 # why\n    d: 2\n  - 3\n"},
		{"x: &x {k: 1}\na: &a\n  <<: *x\nz: *a\n", "a", "<<: *x\n", "<<: *x\nb: 2\n", "x: &x {k: 1}\na: &a\n  <<: *x\n  b: 2\nz: *a\n"},
		{"x: &x {k: 1}\na: *x\n", "a", "*x", "k: 2\n", "x: &x {k: 1}\na:\n  k: 2\n"},
		{"z: 1\n", "a.b", "", "# why\nc: |\n  text\n", "z: 1\na:\n  b:\n    # why\n    c: |\n      text\n"},
		{"x:\n  a: |\n    one\n", "x.a", "|\n  one\n", "|-\n  two\n", "x:\n  a: |-\n    two\n"},
		{"a:\nz: 1\n", "a", "", "b: 1\n", "a:\n  b: 1\nz: 1\n"},
		{`{"a": {"b": 1}}`, "a", `{"b": 1}`, "b: 2\n", `{"a": {"b": 2}}`},
	} {
		d, p := docAndPath(t, c.text, c.path)
		if got := d.OwnText(p); got != c.own {
			t.Errorf("%q: own text is %q, want %q", c.text, got, c.own)
		}
		got, err := d.WithText(p, c.typed)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if string(got.Bytes()) != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got.Bytes(), c.want)
		}
	}
}

func TestWithTextRefuses(t *testing.T) {
	d, p := docAndPath(t, "x: 1\ny: 2\na:\n  b: &b 1\nz: *b\n", "a")
	_, err := d.WithText(p, "b: &b 1\nc: d: e\n")
	if syntax, ok := errors.AsType[*SyntaxError](err); !ok || syntax.Line != 2 {
		t.Errorf("got %v, want a fault on line 2", err)
	}
	if _, err := d.WithText(p, "b: 1\n"); err == nil {
		t.Error("dropped an anchor that is in use")
	}
}

func TestTextAndRemarkInParts(t *testing.T) {
	docs, err := ParseDocuments("app.yaml", []byte("k: 1\n---\nspec:\n  values:\n    a: 1\n  text: |\n    a: 1\n"))
	if err != nil {
		t.Fatal(err)
	}
	_, a := docAndPath(t, "", "a")
	_, b := docAndPath(t, "", "b")
	for path, want := range map[string]string{
		"spec.values": "k: 1\n---\nspec:\n  values:\n    a: 1 # why\n    b:\n      c: 2 # too\n  text: |\n    a: 1\n",
		"spec.text":   "k: 1\n---\nspec:\n  values:\n    a: 1\n  text: |\n    a: 1 # why\n    b:\n      c: 2 # too\n",
	} {
		_, p := docAndPath(t, "", path)
		d, err := docs[1].Sub(p)
		if err != nil {
			d, err = docs[1].Embedded(p)
		}
		if err == nil {
			d, err = d.WithRemark(a, "why")
		}
		if err == nil {
			d, err = d.WithText(b, "c: 2 # too\n")
		}
		if err != nil {
			t.Fatal(err)
		}
		if string(d.Bytes()) != want || d.Remark(a).Beside != "why" {
			t.Errorf("%s: got %q", path, d.Bytes())
		}
	}
}
