package model_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
)

// split cuts an edit into one for each entry, as far as divide says.
func split(e model.Edit, divide func(model.Path) bool) []model.Edit {
	if model.TypeOf(e.Value) != model.TypeMap || model.IsLeaf(e.Value) || !divide(e.Path) {
		return []model.Edit{e}
	}
	var edits []model.Edit
	for _, part := range e.Parts() {
		edits = append(edits, split(part, divide)...)
	}
	return edits
}

// paste writes a snippet over a document, with one edit for each new subtree.
func paste(t *testing.T, doc *model.Document, snippet string) *model.Document {
	t.Helper()
	edit, err := model.SetYAML(nil, snippet)
	if err != nil {
		t.Fatalf("%v in %q", err, snippet)
	}
	return applied(t, doc, split(edit, func(p model.Path) bool {
		v, _ := model.Lookup(doc.Values(), p)
		return model.TypeOf(v) == model.TypeMap
	})...)
}

func applied(t *testing.T, doc *model.Document, edits ...model.Edit) *model.Document {
	t.Helper()
	next, err := doc.Apply(edits...)
	if err != nil {
		t.Fatalf("%v in %q", err, doc.Bytes())
	}
	return next
}

func TestAPasteKeepsCommentsAndAnchors(t *testing.T) {
	const rich = "# Head\n\n# About base\nbase: &base # shared\n  cpu: 1 # one\n  # memory: 2\nweb:\n  name: a\n  # Merged\n  <<: *base # all\n  port: 80\n  cpu: 2\n" +
		"list:\n  # First\n  - &item\n    k: v # kv\n  - *item # again\n  - | # script\n    # text\n# Tail\n"
	for name, c := range map[string]struct{ file, snippet, want string }{
		"into an empty file": {"", rich, rich},
		"twice":              {rich, rich, rich},
		"in the file's style": {"a:\r\n    b: 1\r\n", "# c\nc:\n  # d\n  d: &d 1 # e\n  e: *d\n",
			"a:\r\n    b: 1\r\n# c\r\nc:\r\n    # d\r\n    d: &d 1 # e\r\n    e: *d\r\n"},
		"on maps that exist": {"a:\n  b: 1 # old\n", "# A\na: # line\n  b: 2 # new\n  # C\n  c: 3\n",
			"# A\na: # line\n  # new\n  b: 2 # old\n  # C\n  c: 3\n"},
		"on a value that stays": {"a: 1\n", "a: 1 # why\n", "a: 1 # why\n"},
		"a name that is taken": {"x: &v 1\nm:\n  k: 0\nz: *v\n", "m:\n  a: &v 2\n  b: *v\n",
			"x: &v 1\nm:\n  k: 0\n  a: &v-2 2\n  b: *v-2\nz: *v\n"},
		"an alias above its anchor":  {"b: 0\n", "a: &v 1\nb: *v\n", "b: 1\na: &v 1\n"},
		"an anchor that merges away": {"a: {j: 1}\n", "a: &v {k: 2}\nb: *v\n", "a: {j: 1, k: 2}\nb:\n  k: 2\n"},
		"several merged maps": {"", "a: &a {k: 1}\nb: &b {k: 2, j: 2}\nc: {<<: [*a, *b]}\n",
			"a: &a\n  k: 1\nb: &b\n  k: 2\n  j: 2\nc:\n  <<: [*a, *b]\n"},
		"from brackets": {"", "a: [ # all\n  1, # one\n  2\n]\n", "a: # all\n  - 1 # one\n  - 2\n"},
		"into brackets": {"a: {b: 1}\n", "a:\n  c: 2 # two\n", "# two\na: {b: 1, c: 2}\n"},
		"into JSON":     {`{"a": 1}`, "b: &v 2 # two\nc: *v\n", `{"a": 1, "b": 2, "c": 2}`},
	} {
		if got := string(paste(t, parse(t, c.file), c.snippet).Bytes()); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestOnlyVerbatimCarriesComments(t *testing.T) {
	from := parse(t, "out: &out 5\n\n# Section\n\n# About m\nm: # line\n  z: *out\n  # Inner\n  a: &a 1\n  b: *a\n# Tail\n")
	m := model.Keys("m")
	set := model.Set(model.Keys("copy"), from.Values()["m"])
	for want, got := range map[string]*model.Document{
		"copy:\n  z: 5\n  a: 1\n  b: 1\n":                                                   applied(t, parse(t, ""), set.Like(from, m)),
		"# About m\ncopy: # line\n  z: 5\n  # Inner\n  a: &a 1\n  b: *a\n":                  applied(t, parse(t, ""), set.Verbatim(from, m)),
		"\n# About m\ncopy: # line\n  z: *out\n  # Inner\n  a: &a-2 1\n  b: *a-2\n# Tail\n": applied(t, from, set.Verbatim(from, m)),
	} {
		if !strings.HasSuffix(string(got.Bytes()), want) || want[0] != '\n' && len(got.Bytes()) != len(want) {
			t.Errorf("got\n%s\nwant\n%s", got.Bytes(), want)
		}
	}
	if got, want := set.Verbatim(from, m).YAML(), "# About m\n# line\nz: 5\n# Inner\na: &a 1\nb: *a\n"; got != want {
		t.Errorf("as YAML: got\n%s\nwant\n%s", got, want)
	}
}

// A snippetWriter makes block YAML in which each comment is another.
type snippetWriter struct {
	*rand.Rand
	strings.Builder
	mark         string // tells its keys and comments from those of another
	count        int
	anchors, all []string // the finished anchors of maps, and of anything
	names        int
}

func (w *snippetWriter) comment(before, after string) string {
	if w.IntN(3) > 0 {
		return ""
	}
	w.count++
	return fmt.Sprintf("%s# %s%d: &a1 *a1.%s", before, w.mark, w.count, after)
}

func (w *snippetWriter) value(indent string, depth int) {
	if len(w.all) > 0 && w.IntN(5) == 0 {
		w.WriteString(" *" + w.all[w.IntN(len(w.all))] + w.comment(" ", "") + "\n")
		return
	}
	var name []string
	if w.IntN(4) == 0 {
		w.names++
		name = []string{fmt.Sprint("a", w.names)}
		w.WriteString(" &" + name[0])
	}
	switch kind := w.IntN(3 + 4*min(depth, 1)); kind {
	case 0:
		w.WriteString(" |" + w.comment(" ", "") + "\n" + indent + "  one\n" + indent + "  # two\n")
	case 1, 2:
		w.WriteString([]string{" 1", " 'a # b'", " {}", " [x, z]", " ~", " yes"}[w.IntN(6)] + w.comment(" ", "") + "\n" + w.comment(indent+"  ", "\n"))
	case 3:
		w.WriteString(w.comment(" ", "") + "\n")
		for range 1 + w.IntN(2) {
			w.WriteString(w.comment(indent+"  ", "\n") + indent + "  -")
			w.value(indent+"  ", depth-1)
		}
	default:
		w.WriteString(w.comment(" ", "") + "\n")
		w.mapping(indent+"  ", depth-1)
		w.anchors = append(w.anchors, name...)
	}
	w.all = append(w.all, name...)
}

func (w *snippetWriter) mapping(indent string, depth int) {
	if len(w.anchors) > 0 && indent != "" && w.IntN(3) == 0 {
		w.WriteString(w.comment(indent, "\n") + indent + "<<: *" + w.anchors[w.IntN(len(w.anchors))] + w.comment(" ", "") + "\n")
	}
	for _, i := range w.Perm(4)[:1+w.IntN(3)] {
		key := fmt.Sprint("k", i)
		if indent == "" {
			key = w.mark + key
		}
		w.WriteString(w.comment(indent, "\n") + indent + key + ":")
		w.value(indent, depth)
	}
}

func randomSnippet(r *rand.Rand, mark string) string {
	w := &snippetWriter{Rand: r, mark: mark}
	w.mapping("", 3)
	return w.String() + w.comment("", "\n")
}

var (
	uniqueComment = regexp.MustCompile(`# [a-z]\d+: &a1 \*a1\.`)
	anchorOrAlias = regexp.MustCompile(`(<<: )?[&*]a`)
)

func commentsIn(text string) []string {
	return slices.Sorted(slices.Values(uniqueComment.FindAllString(text, -1)))
}

func sharingIn(text string) []string {
	return slices.Sorted(slices.Values(anchorOrAlias.FindAllString(uniqueComment.ReplaceAllString(text, ""), -1)))
}

func TestRandomPastesLoseNothing(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 6))
		snippet := randomSnippet(r, "s")
		// The second file uses the same anchor names, and the third any style.
		for _, file := range []string{"", randomSnippet(r, "f"), randomDocument(r)} {
			doc := parse(t, file)
			want := model.Merge(doc.Values(), parse(t, snippet).Values())
			edit, _ := model.SetYAML(nil, snippet)
			whole := paste(t, doc, snippet)
			leaves := applied(t, doc, split(edit, func(model.Path) bool { return true })...)
			for _, got := range []*model.Document{whole, leaves} {
				text := string(got.Bytes())
				fail := func(why string) {
					t.Fatalf("seed %d: %s\nfile:\n%s\nsnippet:\n%s\nresult:\n%s", seed, why, file, snippet, text)
				}
				if read, err := chartutil.ReadValues(got.Bytes()); err != nil || !model.Equal(read.AsMap(), want) {
					fail("Helm reads other values")
				}
				if strings.HasPrefix(file, "{") {
					continue // JSON
				}
				if !slices.Equal(commentsIn(text), commentsIn(file+snippet)) {
					fail("a comment is lost or doubled")
				}
				if got == whole && !slices.Equal(sharingIn(text), sharingIn(file+snippet)) {
					fail("an anchor, alias or merge key is lost")
				}
			}
			if again := paste(t, whole, snippet); !slices.Equal(commentsIn(string(again.Bytes())), commentsIn(string(whole.Bytes()))) {
				t.Fatalf("seed %d: pasting\n%s\nagain turns\n%s\ninto\n%s", seed, snippet, whole.Bytes(), again.Bytes())
			}
		}
	}
}

func TestRelocateInADocument(t *testing.T) {
	for _, c := range []struct{ text, from, to, want string }{
		{"a:\n  # why\n  b: 1 # so\nz: 0\n", "a.b", "c", "# why\nc: 1 # so\nz: 0\n"},
		{"a:\n  b: 1 # so\nz: 0\n", "a.b", "c.d", "c:\n  d: 1 # so\nz: 0\n"},
		{"# why\na:\n  x: 1 # so\nz: 0\n", "a", "a.b", "# why\na:\n  b:\n    x: 1 # so\nz: 0\n"},
		{"a:\n  # why\n  x: 1\nc:\n  y2: 2\n", "a", "c", "c:\n  y2: 2\n  # why\n  x: 1\n"},
		{"a:\n  b: 1\n  c: 2\n", "a.b", "a.d.b", "a:\n  d:\n    b: 1\n  c: 2\n"},
		{"c:\n  x: 1\n# about a\na:\n  b: 2\nz: 0\n", "a.b", "c.b", "c:\n  x: 1\n  b: 2\n# about a\nz: 0\n"},
		{"r: &r\n  m: 1\na:\n  b: *r\n  c: 2\n", "a.b", "a.d.b", "r: &r\n  m: 1\na:\n  c: 2\n  d:\n    b: *r\n"},
	} {
		doc, err := model.ParseDocument("", []byte(c.text))
		if err == nil {
			doc, err = doc.Relocate(model.Keys(strings.Split(c.from, ".")...), model.Keys(strings.Split(c.to, ".")...))
		}
		if err != nil {
			t.Fatal(err)
		}
		if got := string(doc.Bytes()); got != c.want {
			t.Errorf("%s to %s gives\n%s\nwant\n%s", c.from, c.to, got, c.want)
		}
	}
}
