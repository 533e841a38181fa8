package kustomize

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"

	"helm-tweak/render/internal/manifest"
	"helm-tweak/testdata/testchart"
)

func TestADocumentMeansTheSameInBlocks(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 1))
	long := strings.Repeat("some words, ", 90)
	usual := []string{
		"  a: " + long + "\n", "  b: |\n    " + long + "\n", "  c:\n  - " + long + "\n", "  d: '" + long + "'\n", "  e: |+\n    " + long + "\n\n",
		"  f:\n    g: &x " + long + "\n    h: on\n", "  i: >-\n    " + long + "\n", "  j: 1\n", "  k: {}\n", "\n", "# note\n", "data:\n  l: 2\n", "  on: " + long + "\n",
	}
	odd := []string{
		"    more\n", "  - item\n", "  m: \"open\n", "  shut\"\n", "  n: [\n", "  ]\n", "  o: *x\n", "  p: &x 1\n", "\t\n", "  \t\n", " q: 1\n", "---\n", "...\n",
		"  <<: {a: 1}\n", "  ? r\n", "  : s\n", "    # deep\n", "spec:\n", "  t: 1\r---\n", "     \n", "items: []\n", "  u: .nan\n", "  v: 2001-01-01\n",
	}
	labels, cuts := map[string]string{"a/b": "c"}, 0
	for range 3000 {
		text := "apiVersion: v1\nkind: Thing\nmetadata: {name: a}\nspec:\n"
		for range 1 + r.IntN(5) {
			from := [][]string{usual, usual, odd}[r.IntN(3)]
			text += from[r.IntN(len(from))]
		}
		text = text[:len(text)-r.IntN(2)]
		c := manifest.CutBlocks(text)
		if c == nil {
			continue
		}
		cuts++
		var tree map[string]any
		if err := yaml.UnmarshalStrict([]byte(text), &tree); err != nil || !reflect.DeepEqual(tree, c.Tree) {
			t.Fatalf("%q is %v (%v), and in blocks %v", text, tree, err, c.Tree)
		}
		labelBothWays(t, text, labels, nil)
	}
	if cuts < 500 {
		t.Errorf("only %d documents were cut", cuts)
	}
}

// labelBothWays holds Label to the library, and reports whether it knew the tree.
func labelBothWays(t *testing.T, text string, labels, annotations map[string]string) bool {
	t.Helper()
	want, wantErr := labelWithLibrary(text, labels, annotations)
	got, err := Label(text, labels, annotations)
	if !slices.EqualFunc(got, want, func(a, b Object) bool { return a.Text == b.Text }) || (err == nil) != (wantErr == nil) {
		t.Fatalf("%q is written as %q (%v), and by the library as %q (%v)", text, got, err, want, wantErr)
	}
	if len(got) != 1 {
		return false
	}
	isUnasked := func(r manifest.Retyped) bool { return r.Field.Last().Key() != "a/b" }
	if slices.ContainsFunc(manifest.Align(text, got[0].Text).Retyped, isUnasked) && (got[0].Tree != nil || !manifest.MayBeRetyped(text)) {
		t.Fatalf("%q is retyped unnoticed", text)
	}
	var tree map[string]any
	if err := yaml.UnmarshalStrict([]byte(got[0].Text+"\n"), &tree); got[0].Tree != nil && !reflect.DeepEqual(tree, got[0].Tree) {
		t.Fatalf("%q is %v (%v), not %v", got[0].Text, tree, err, got[0].Tree)
	}
	return got[0].Tree != nil
}

func TestLabelsAreAddedAsTheLibraryDoes(t *testing.T) {
	r, known := rand.New(rand.NewPCG(6, 1)), 0
	pick := func(texts ...string) string { return texts[r.IntN(len(texts))*r.IntN(2)] }
	for range 3000 {
		text := pick("", "# note\n", "---\n") + pick("kind: A\n", "", "kind: AList\n", "kind: 1\n", "kind: List\nitems: [{kind: A, metadata: {name: b}}]\n") +
			"metadata:\n" + pick("  name: a\n", "", "  name: 1\n", "  name: ''\n", "  name: on\n")
		for _, field := range []string{"labels", "annotations"} {
			text += strings.ReplaceAll(pick("", "  F:\n", "  F: {}\n", "  F: null\n", "  F: text\n", "  F: []\n", "  F: {a/b: 1}\n", "  F:\n    a/b:\n    z: y\n", "  F:\n    k: 'v'\n", "  F: {a/b: {}}\n"), "F", field)
		}
		text += pick("spec: {}", "spec:\n  a: |\n    b", "spec: [null]", "---\nkind: B\nmetadata: {name: b}", "...\nmore", "spec: 1\r\n")
		texts := func() map[string]string {
			return map[string]string{pick("a/b", "1", "on", "a b"): pick("c", "1", "yes", "", "null", "2001-01-01", "a\nb", "1e3")}
		}
		if labelBothWays(t, text, texts(), []map[string]string{nil, texts()}[r.IntN(2)]) {
			known++
		}
	}
	if known < 100 {
		t.Errorf("only %d documents took one pass", known)
	}
}

func TestSweepLabels(t *testing.T) {
	helm, known, all := testchart.Helm(t), 0, 0
	for _, dir := range testchart.Sweep(t) {
		if schema, _ := os.ReadFile(filepath.Join(dir, "values.schema.json")); bytes.Contains(schema, []byte("$ref")) {
			continue // Helm might fetch it
		}
		out, _ := exec.Command(helm, "template", dir, "--skip-schema-validation", "--kube-version", "1.33.0").Output() // some need values
		for text := range strings.SplitSeq(string(out), "\n---\n") {
			if all++; labelBothWays(t, strings.TrimSpace(text), map[string]string{"a/b": "c"}, nil) {
				known++
			}
		}
	}
	t.Logf("%d of %d documents took one pass", known, all)
}
