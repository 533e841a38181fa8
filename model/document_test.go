package model_test

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"helm-tweak/model"
)

func parse(t testing.TB, text string) *model.Document {
	t.Helper()
	doc, err := model.ParseDocument("values.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return doc
}

// at reads a path in which every dot is a level.
func at(text string) model.Path {
	p, err := model.Resolver{}.Resolve(text)
	if err != nil {
		panic(err)
	}
	return p
}

func typed(path, text string) model.Edit { return model.SetTyped(at(path), text, false) }

func TestEditsChangeOnlyTheirBytes(t *testing.T) {
	set := func(path string, v any) model.Edit { return model.Set(at(path), v) }
	del := func(path string) model.Edit { return model.Delete(at(path)) }
	for _, c := range []struct {
		name, before string
		edit         model.Edit
		after        string
	}{
		{"comment and alignment", "a:   1   # one\n\nb: 2\n", set("a", 3.0), "a:   3   # one\n\nb: 2\n"},
		{"single quotes", "a: 'x'\n", set("a", "it's"), "a: 'it''s'\n"},
		{"double quotes", "a: \"\"\n", set("a", "x"), "a: \"x\"\n"},
		{"YAML 1.1 boolean", "a: x\n", set("a", "no"), "a: \"no\"\n"},
		{"YAML 1.1 base 60", "a: x\n", set("a", "1:30"), "a: \"1:30\"\n"},
		{"large number", "a: 1\n", set("a", 1e7), "a: 10000000\n"},
		{"typed spelling", "mode: 1\n", typed("mode", "0755"), "mode: 0755\n"},
		{"same value", "a: yes\n", set("a", true), "a: yes\n"},
		{"empty value", "a: # later\n", set("a", 1.0), "a: 1 # later\n"},
		{"tag", "a: !!str 1\n", set("a", 2.0), "a: 2\n"},
		{"lone tag", "a: !\n", set("b.c", 2.0), "a: !\nb:\n  c: 2\n"},
		{"lone tag replaced", "a: ! # why\nb: 1\n", set("a", 2.0), "a: 2 # why\nb: 1\n"},
		{"lone tag on a number", "a: ! 1\n", set("a", 2.0), "a: 2\n"},
		{"lone tag on a map", "long: !\n b:\n  c: 1\n", set("long.d.e", 2.0), "long: !\n b:\n  c: 1\n d:\n  e: 2\n"},
		{"lone tag in brackets", "a: [! , 1]\n", set("a[1]", 2.0), "a: [! , 2]\n"},
		{"Unicode line break", "a: 1\u2028b:\n  c: 1\n", set("b.d.e", 2.0), "a: 1\u2028b:\n  c: 1\n  d:\n    e: 2\n"},
		{"empty file", "", set("a.b", 1.0), "a:\n  b: 1\n"},
		{"comments only", "# mine", set("a", 1.0), "# mine\na: 1"},
		{"document marker", "---\n# mine\n", set("a", 1.0), "---\n# mine\na: 1\n"},
		{"second document", "a: 1\n---\nb: 2\n", set("c", 3.0), "a: 1\nc: 3\n---\nb: 2\n"},
		{"empty map", "a: {} # none\n  # x: 1\n", set(`a["x.io/y"]`, "80"), "a: # none\n  x.io/y: \"80\"\n  # x: 1\n"},
		{"wide indentation", "a:\n    b: 1\n", set("c.d", 2.0), "a:\n    b: 1\nc:\n    d: 2\n"},
		{"indented root", "  a: 1\n", set("b", 2.0), "  a: 1\n  b: 2\n"},
		{"flush lists", "a:\n- 1\n", typed("b", "[{name: x, id: 1}]"), "a:\n- 1\nb:\n- name: x\n  id: 1\n"},
		{"CRLF and BOM", "\ufeffa: 1\r\n", set("b", "x\ny\n"), "\ufeffa: 1\r\nb: |\r\n  x\r\n  y\r\n"},
		{"no final newline", "a: 1", set("b", 2.0), "a: 1\nb: 2"},
		{"block ends the file", "a: |\n  x", set("b", 2.0), "a: |-\n  x\nb: 2"},
		{"word in a block", "a: | # t\n    one\n  \n    two\nb: 1\n", set("a", "one\n\n2\n"), "a: | # t\n    one\n  \n    2\nb: 1\n"},
		{"word in a folded block", "a: >\n  one two\n  three\n", set("a", "one 2 three\n"), "a: >\n  one 2\n  three\n"},
		{"word in folded quotes", "a: \"one\\t two\n  three\"\n", set("a", "one\t two 3"), "a: \"one\\t two\n  3\"\n"},
		{"block would swallow a comment", "a: 1\n  # note\n", set("a", "x\ny"), "a: \"x\\ny\"\n  # note\n"},
		{"map to scalar", "a: # why\n  b: 1\nc: 2\n", set("a", nil), "a: null # why\nc: 2\n"},
		{"map over map", "a:\n  b: 1 # keep\n  c: 2\n", typed("a", "{b: 1, d: 3}"), "a:\n  b: 1 # keep\n  d: 3\n"},
		{"flow map", "a: { b: 1 }\n", set("a.c", "x,y"), "a: { b: 1, c: \"x,y\" }\n"},
		{"flow list", "a: [1, 2, 3]\n", del("a[2]"), "a: [1, 2]\n"},
		{"JSON", "{\n\t\"a\": 1\n}\n", set("b.c", "x"), "{\n\t\"a\": 1,\n\t\"b\": {\n\t\t\"c\": \"x\"\n\t}\n}\n"},
		{"compact JSON", `{"a":{}}`, typed("a.b", "yes"), `{"a":{"b":true}}`},
		{"last of JSON", "{\n  \"a\": 1,\n  \"b\": 2\n}", del("b"), "{\n  \"a\": 1\n}"},
		{"delete keeps comments above", "# about a\na: 1 # one\nb: 2\n", del("a"), "# about a\nb: 2\n"},
		{"delete the only key", "a:\n  b: 1\n", del("a.b"), "a: {}\n"},
		{"delete beside a dash", "l:\n  - a: 1\n    b: 2\n", del("l[0].a"), "l:\n  - b: 2\n"},
		{"delete duplicates", "a: 1\nb: 2\na: 3\n", del("a"), "b: 2\n"},
		{"key that Helm retypes", "on: 1\n", set("true", 2.0), "on: 2\n"},
		{"rename", "'a': 1 # c\nb: 2\n", model.Rename(at("a"), "x.y"), "'x.y': 1 # c\nb: 2\n"},
		{"insert first", "l:\n  - b\n", model.Insert(at("l[0]"), "a"), "l:\n  - a\n  - b\n"},
		{"move with comments", "l:\n  # A\n  - a # 1\n  - b\n", model.Move(at("l[0]"), 1), "l:\n  - b\n  # A\n  - a # 1\n"},
		{"alias", "a: &x 1\nb: *x\n", set("b", 2.0), "a: &x 1\nb: 2\n"},
		{"through an alias", "a: &x\n  k: 1\n  j: 2\nb: *x\n", set("b.k", 3.0), "a: &x\n  k: 1\n  j: 2\nb:\n  <<: *x\n  k: 3\n"},
		{"through an aliased list", "a: &x [1, 2]\nb: *x\n", set("b[0]", 3.0), "a: &x [1, 2]\nb:\n  - 3\n  - 2\n"},
		{"through a merge", "a: &x {m: {k: 1, j: 2}}\nb:\n  <<: *x\n", set("b.m.k", 3.0), "a: &x {m: {k: 1, j: 2}}\nb:\n  <<: *x\n  m:\n    k: 3\n    j: 2\n"},
		{"key above a merge", "a: &x {k: 1}\nb:\n  k: 2\n  <<: *x\n", set("b.k", 3.0), "a: &x {k: 1}\nb:\n  <<: *x\n  k: 3\n"},
		{"delete a merged key", "a: &x {k: 1, j: 2}\nb:\n  <<: *x\n", del("b.k"), "a: &x {k: 1, j: 2}\nb:\n  j: 2\n"},
		{"anchor", "a: &x 1\nb: *x\n", set("a", 2.0), "a: &x 2\nb: *x\n"},
		{"delete an anchor", "a: &x {k: 1}\nb: *x\nc: *x\n", del("a"), "b: &x {k: 1}\nc: *x\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			doc, err := parse(t, c.before).Apply(c.edit)
			if err != nil {
				t.Fatal(err)
			}
			if got := string(doc.Bytes()); got != c.after {
				t.Errorf("got  %q\nwant %q", got, c.after)
			}
		})
	}
}

func TestUTF16StaysUTF16(t *testing.T) {
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	before, _ := encoder.String("a: é\r\nb: 1\r\n")
	after, _ := encoder.String("a: é\r\nb: 2\r\n")
	doc, err := parse(t, before).Apply(model.Set(at("b"), 2.0))
	if err != nil || string(doc.Bytes()) != after {
		t.Errorf("got %v, %v", doc, err)
	}
}

func TestEditsThatWouldLoseValuesAreRefused(t *testing.T) {
	doc := parse(t, "a: text\nb: 1\nl: [1]\n")
	for want, edit := range map[string]model.Edit{
		`a is a string, so it has no key "x"`: model.Set(at("a.x"), 1.0),
		"the next one is [1], not [5]":        model.Set(at("l[5]"), 1.0),
		"b exists already":                    model.Rename(at("a"), "b"),
		"l has no place 1":                    model.Move(at("l[0]"), 1),
	} {
		if _, err := doc.Apply(edit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestSyntaxErrorsNameCauseAndLine(t *testing.T) {
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{"a: 1\nb:\n\tc: 2\n", 3, "tab"},
		{"a: 1\nb: \"x\nc: 2\nd: 3\n", 2, "never closed"},
		{"a: \"x\nb: 2\nc: \"y\"\n", 1, "never closed"},
		{"a:\n    b: 1\n  c: 2\n", 3, "indentation"},
		{"a: 1\n  b: 2\n", 2, "indentation"},
		{"a: 1\nb\nc: 2\n", 2, "colon"},
		{"a: b: c\nd: 1\n", 1, "quote the value"},
		{"a: 1\nb: *x\nc: 2\n", 2, "unknown anchor"},
		{"a: 1\nb: {{ .secret }}\n", 2, "in quotes"},
		{"a: 1\nb: .inf\n", 2, ".inf"},
		{"a: 1\nb: caf\xe9\n", 2, "UTF-8"},
		{"{\n\"a\": \"x\\/y\"\n}", 2, `\/`},
		{"```yaml\na: 1\n```\n", 1, "code fence"},
		{"a: 1\n```\n", 2, "code fence"},
		{"// prod\n{\n  \"a\": 1\n}\n", 1, "// comments"},
		{"# prod\na:\u00a01\nb: 2\n", 2, "no-break space"},
		{"# prod\na:\u00a01 # one\n", 2, "no-break space"},
		{"a: 1\nb:\u00a02\nc: 3\n", 2, "no-break space"},
		{"a: x\u00a0y\n  b: 2\n", 2, "indentation"},
		{"# list\n- a\n", 2, "is a list"},
		{"replicas=2\n", 1, "is a string"},
		{strings.Repeat("{a: ", 201) + "1" + strings.Repeat("}", 201), 0, "200 deep"},
	} {
		_, err := model.ParseDocument("v.yaml", []byte(c.text))
		var syntax *model.SyntaxError
		if !errors.As(err, &syntax) || syntax.Line != c.line || !strings.Contains(syntax.Message, c.want) {
			t.Errorf("%.40q: got %v; want line %d and %q", c.text, err, c.line, c.want)
		}
	}
	if _, err := model.ParseDocument("v.yaml", make([]byte, model.MaxFileSize+1)); err == nil || !strings.Contains(err.Error(), "16 MiB") {
		t.Errorf("a file past the limit: %v", err)
	}
}

func TestSharedValuesAreThoseThatAliasesUse(t *testing.T) {
	doc := parse(t, "base: &b {k: 1, l: [x]}\ncopy: *b\nweb:\n  <<: *b\n  own: 2\nunused: &u 3\ninline: {<<: {k: 1}}\ntext: &t 'k: 1'\nagain: *t\n")
	for path, want := range map[string]bool{
		"base": true, "base.l[0]": true, "base.new": true, "copy": true, "copy.k": true, "web.k": true, "again": true,
		"web": false, "web.own": false, "web.new": false, "unused": false, "inline.k": false, "absent": false,
	} {
		if got := doc.IsShared(at(path)); got != want {
			t.Errorf("%s is shared: %v", path, got)
		}
	}
	web, _ := doc.Sub(at("web"))
	text, _ := doc.Embedded(at("text"))
	if !web.IsShared(at("k")) || web.IsShared(at("own")) || !text.IsShared(at("k")) {
		t.Error("a part of the file answers otherwise than the file")
	}
}

func TestPositionsAndComments(t *testing.T) {
	doc := parse(t, strings.ReplaceAll(`# Section

# -- How many.
# @default -- one
count: 1.10
## @param image.tag [string] The tag.
image: {é: 1, tag: "x"}
  # example: of image
list: # Things.
  - a
count: 2
`, "\n", "\r\n"))
	if got, _ := doc.Locate(at("image.tag")); got != (model.Position{Line: 7, Column: 15}) {
		t.Errorf("image.tag is at %v", got)
	}
	if got, _ := doc.Locate(at("list[0]")); got != (model.Position{Line: 10, Column: 3}) || doc.Line(10) != "  - a" {
		t.Errorf("list[0] is at %v, on %q", got, doc.Line(10))
	}
	if got, _ := doc.Scalar(at("image.tag")); got != (model.Scalar{Text: `"x"`}) {
		t.Errorf("image.tag is spelt %v", got)
	}
	if got := doc.Duplicates(); len(got) != 1 || got[0].First.Line != 5 || got[0].Second.Line != 11 {
		t.Errorf("duplicates: %v", got)
	}
	if got := strings.Join(doc.Keys(nil), " "); got != "count image list" {
		t.Errorf("keys: %s", got)
	}
	doc = parse(t, strings.TrimSuffix(string(doc.Bytes()), "count: 2\r\n"))
	for path, want := range map[string]string{"count": "How many.", "image.tag": "The tag.", "list": "Things."} {
		if got := doc.Comment(at(path)); got != want {
			t.Errorf("comment of %s: got %q; want %q", path, got, want)
		}
	}
}

func TestTypedText(t *testing.T) {
	for _, c := range []struct {
		text       string
		wantString bool
		want       any
	}{
		{"80", false, 80.0}, {"80", true, "80"}, {`"80"`, false, "80"}, {`"80"`, true, "80"},
		{"true", false, true}, {"null", false, nil}, {"", false, ""},
		{"[a, 1]", false, []any{"a", 1.0}}, {`{"a":1}`, true, `{"a":1}`},
		{"a #b", false, "a #b"}, {"1 #b", false, "1 #b"}, {"#fff", false, "#fff"}, {"*", false, "*"}, {"*/5 * * * *", false, "*/5 * * * *"},
		{"{{ .Release.Name }}", false, "{{ .Release.Name }}"}, {"host:", false, "host:"}, {"-", false, "-"}, {"!x", false, "!x"}, {" x", false, " x"},
	} {
		if got := model.SetTyped(at("k"), c.text, c.wantString).Value; !model.Equal(got, c.want) {
			t.Errorf("%q (string: %v): got %#v; want %#v", c.text, c.wantString, got, c.want)
		}
	}
}
