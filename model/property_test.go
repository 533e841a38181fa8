package model_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
	"helm-tweak/testdata/hard"
	"helm-tweak/testdata/testchart"
)

// An edit of an anchor reaches its aliases, so such files have their own test.
var hasAnchors = regexp.MustCompile(`(?m)^[^#]*: +&\w`)

// A writer makes documents in the many styles that people write.
type writer struct {
	*rand.Rand
	strings.Builder
	keys int
}

func (w *writer) pick(options ...string) string { return options[w.IntN(len(options))] }

func (w *writer) key() string {
	w.keys++
	return fmt.Sprintf(w.pick("k%d", "k%d", "'k%d'", `"k %d"`, "x.io/k%d", "é%d"), w.keys)
}

func (w *writer) inline(depth int) string {
	switch w.IntN(5 + 2*min(depth, 1)) {
	case 5:
		return w.pick("{}", "{"+w.key()+": "+w.inline(depth-1)+"}", "{ "+w.key()+": "+w.inline(depth-1)+", "+w.key()+": 1, }")
	case 6:
		return w.pick("[]", "["+w.inline(depth-1)+"]", "[ a, "+w.inline(depth-1)+" ,b]", "["+w.key()+": 1]")
	}
	return w.pick("1", "1.10", "yes", "~", "two words", "'it''s'", `"a\tb"`, `""`, "!!str 5", "a#b", "日本")
}

func (w *writer) value(indent string, depth int) {
	comment, deeper := w.pick("", "", " # note", "   #: x"), indent+w.pick(" ", "  ", "  ", "    ")
	switch w.IntN(7 + 5*min(depth, 1)) {
	case 0:
		fmt.Fprintf(w, " %s%s\n%[3]sone\n%[3]s# two\n\n%[3]s  three\n%s", w.pick("|", "|-", "|+", ">", ">-"), comment, deeper, w.pick("", "\n"))
	case 1:
		fmt.Fprintf(w, " "+w.pick("a\n%sb", "\"a\n%sb\"", "[\n%[1]sa, # in\n%[1]sb\n%[1]s]", "\n%sbelow")+comment+"\n", deeper)
	case 2:
		w.WriteString(comment + "\n")
	case 7, 8, 9:
		w.WriteString(comment + "\n")
		w.mapping(deeper, deeper, depth-1)
	case 10, 11:
		w.WriteString(comment + "\n")
		w.list(deeper, depth-1)
	default:
		w.WriteString(w.pick(" ", " ", "   ") + w.inline(2) + comment + "\n")
	}
}

func (w *writer) mapping(first, indent string, depth int) {
	for i := range 1 + w.IntN(3) {
		if i > 0 {
			first = w.pick("", "", "\n", "# about\n") + indent
		}
		w.WriteString(first + w.key() + ":")
		if w.IntN(8) == 0 {
			w.WriteString("\n")
			w.list(indent, max(depth-1, 0))
		} else {
			w.value(indent, depth)
		}
	}
}

func (w *writer) list(indent string, depth int) {
	for range 1 + w.IntN(3) {
		if w.IntN(3) == 0 {
			w.mapping(indent+"- ", indent+"  ", depth)
		} else {
			w.WriteString(indent + "-")
			w.value(indent, depth)
		}
	}
}

func randomDocument(r *rand.Rand) string {
	w := &writer{Rand: r}
	if r.IntN(8) == 0 {
		values := hard.Map(r, 3)
		values["json"] = true
		return model.FormatJSON(values, w.pick("", "  ", "\t"))
	}
	w.WriteString(w.pick("", "", "---\n", "# head\n\n"))
	w.mapping("", "", 3)
	text := w.String()
	if r.IntN(5) == 0 {
		text = strings.TrimSuffix(text, "\n")
	}
	return w.pick("", "", "", "\ufeff") + strings.ReplaceAll(text, "\n", w.pick("\n", "\n", "\r\n"))
}

func randomEdit(r *rand.Rand, values model.Values) model.Edit {
	var paths []model.Path
	for p := range model.Walk(values) {
		paths = append(paths, p)
	}
	fresh := func(parent model.Path) string {
		for {
			name := hard.String(r)
			if _, taken := model.Lookup(values, parent.Child(name)); !taken {
				return name
			}
		}
	}
	if len(paths) == 0 {
		return model.Set(model.Keys(fresh(nil)), hard.Value(r, 2))
	}
	p := paths[r.IntN(len(paths))]
	old, _ := model.Lookup(values, p)
	parent, _ := model.Lookup(values, p.Parent())
	siblings, inList := parent.([]any)
	text, isText := old.(string)
	switch kind := r.IntN(7); {
	case kind == 0:
		return model.Delete(p)
	case kind == 1 && inList:
		return model.Move(p, r.IntN(len(siblings)))
	case kind == 1:
		return model.Rename(p, fresh(p.Parent()))
	case kind == 2 && inList:
		return model.Insert(p.Parent().Item(r.IntN(len(siblings)+1)), hard.Value(r, 2))
	case kind == 2:
		return model.Set(p.Parent().Child(fresh(p.Parent())), hard.Value(r, 2))
	case kind == 3 && model.TypeOf(old) == model.TypeMap:
		return model.Set(p.Child(fresh(p)), hard.Value(r, 2))
	case kind == 4 && isText:
		runes := []rune(text)
		i := r.IntN(len(runes) + 1)
		return model.Set(p, string(runes[:i])+hard.String(r)+string(runes[min(i+r.IntN(3), len(runes)):]))
	}
	return model.Set(p, hard.Value(r, 2))
}

// editableLines returns the lines, from 1, that an edit may touch: those from
// its key to the next key that is not inside it.
func editableLines(doc *model.Document, edit model.Edit) (first, last int) {
	p := edit.Path
	parent, _ := model.Lookup(doc.Values(), p.Parent())
	_, exists := model.Lookup(doc.Values(), p)
	_, inList := parent.([]any)
	m, _ := parent.(model.Values)
	// A neighbour's comma or dash may move, and an emptied parent gains "{}".
	if !exists || edit.Op != model.OpSet && edit.Op != model.OpRename && (inList || len(m) == 1 || !alone(doc, p)) {
		p = p.Parent()
	}
	start, _ := doc.Locate(p)
	last = 1 << 30
	for other := range model.Walk(doc.Values()) {
		if pos, _ := doc.Locate(other); !other.HasPrefix(p) && pos.Line > start.Line {
			last = min(last, pos.Line-1)
		}
	}
	return max(start.Line, 1), last
}

// alone reports whether the key opens its line in a block map.
func alone(doc *model.Document, p model.Path) bool {
	pos, _ := doc.Locate(p)
	return strings.TrimSpace(string([]rune(doc.Line(pos.Line))[:pos.Column-1])) == "" && !json.Valid(doc.Bytes())
}

// checkEdit applies an edit and checks the promises of a save.
func checkEdit(t *testing.T, doc *model.Document, edit model.Edit) *model.Document {
	t.Helper()
	before := bytes.Clone(doc.Bytes())
	fail := func(format string, args ...any) {
		t.Helper()
		t.Fatalf("%s\nedit %d of %s: %#v %q\nin %.2000q", fmt.Sprintf(format, args...), edit.Op, edit.Path, edit.Value, edit.Name, before)
	}
	next, err := doc.Apply(edit)
	if err != nil {
		fail("%v", err)
	}
	want, _ := edit.Apply(doc.Values())
	if got, err := chartutil.ReadValues(next.Bytes()); err != nil || !model.Equal(got.AsMap(), want) {
		fail("Helm reads other values (%v) from %.2000q", err, next.Bytes())
	}
	if whole := parse(t, string(next.Bytes())); !reflect.DeepEqual(next.Values(), whole.Values()) {
		fail("the document holds other values than its text %.2000q", next.Bytes())
	} else if !model.SameTree(next, whole) {
		fail("the document has other positions than its text %.2000q", next.Bytes())
	}
	if !bytes.Equal(doc.Bytes(), before) {
		fail("the document that undo returns to has changed")
	}
	if json.Valid(before) && len(doc.Values()) > 0 && !json.Valid(next.Bytes()) {
		fail("no longer JSON: %q", next.Bytes())
	}
	if bytes.Contains(before, []byte("\r\n")) && bytes.Count(next.Bytes(), []byte("\n")) != bytes.Count(next.Bytes(), []byte("\r\n")) {
		fail("mixed line breaks: %q", next.Bytes())
	}

	old, now := linesOf(before), linesOf(next.Bytes())
	first, last := editableLines(doc, edit)
	if edit.Op == model.OpMove || !bytes.HasSuffix(before, []byte("\n")) && bytes.ContainsAny(before, "|>") {
		first = 1 // comments travel with an item; a block that ends the file gains "-"
	}
	head, tail := old[:min(first-1, len(old))], old[min(last, len(old)):]
	if len(now) < len(head)+len(tail) || !slices.Equal(now[:len(head)], head) || !slices.Equal(now[len(now)-len(tail):], tail) {
		fail("lines outside %d-%d changed: %.2000q", first, last, next.Bytes())
	}
	if _, exists := model.Lookup(doc.Values(), edit.Path); !exists && first == 1 && len(head) == 0 && len(doc.Values()) > 0 &&
		bytes.HasSuffix(before, []byte("\n")) && !json.Valid(before) && len(edit.Path) == 1 && !isSubsequence(old, now) {
		fail("adding a key changed a line: %.2000q", next.Bytes())
	}
	return next
}

func linesOf(data []byte) []string {
	text := strings.TrimPrefix(strings.ReplaceAll(string(data), "\r\n", "\n"), "\ufeff")
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func isSubsequence(part, whole []string) bool {
	for _, line := range whole {
		if len(part) > 0 && part[0] == line {
			part = part[1:]
		}
	}
	return len(part) == 0
}

func TestRandomEditsOfGeneratedDocuments(t *testing.T) {
	for seed := range uint64(2500) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 1))
			doc := parse(t, randomDocument(r))
			for range 3 {
				doc = checkEdit(t, doc, randomEdit(r, doc.Values()))
			}
		})
	}
}

func editFile(t *testing.T, file string, edits int) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	doc := parse(t, string(data))
	r := rand.New(rand.NewPCG(uint64(len(data)), 2))
	for range edits {
		edit := randomEdit(r, doc.Values())
		if !hasAnchors.Match(data) {
			checkEdit(t, doc, edit)
		} else if _, err := doc.Apply(edit); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestRandomEditsOfChartValuesFiles(t *testing.T) {
	for _, name := range testchart.Names {
		dir := testchart.Dir(t, name)
		editFile(t, filepath.Join(dir, "values.yaml"), 40)
		for _, file := range testchart.CIValues(dir) {
			editFile(t, file, 5)
		}
	}
}

func TestSweepOfValuesFiles(t *testing.T) {
	for _, dir := range testchart.Sweep(t) {
		t.Run(filepath.Base(dir), func(t *testing.T) { editFile(t, filepath.Join(dir, "values.yaml"), 10) })
	}
}

func TestEditsThroughAliasesChangeOnlyTheirKey(t *testing.T) {
	const anchors = "base: &base\n  a: 1\n  m: &m {x: 1, z: [1, 2]}\nlist: &list\n  - k: 1\n  - two\nword: &word hi\n"
	const users = "u:\n  alias: *base\n  merged:\n    a: 0\n    <<: *base\n    own: *word\n  many:\n    <<: [*m, *base]\n" +
		"  items:\n    - *m\n    - *list\n    - <<: *m\n  flow: {<<: *m, l: *list, k: [*m]}\n"
	doc := parse(t, anchors+users)
	r := rand.New(rand.NewPCG(3, 4))
	for range 1500 {
		edit := randomEdit(r, model.Values{"u": doc.Values()["u"]})
		next, err := doc.Apply(edit)
		want, _ := edit.Apply(doc.Values())
		if err != nil || !model.Equal(next.Values(), want) || !bytes.HasPrefix(next.Bytes(), []byte(anchors)) {
			t.Fatalf("edit %d of %s to %#v: %v, %v", edit.Op, edit.Path, edit.Value, err, next)
		}
	}
}
