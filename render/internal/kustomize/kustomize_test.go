package kustomize

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"

	"helm-tweak/render/internal/manifest"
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
	labels, cuts := map[string]string{"a": "b"}, 0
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
		want, wantErr := label(text, labels, nil)
		if got, err := Label(text, labels, nil); !reflect.DeepEqual(got, want) || (err == nil) != (wantErr == nil) {
			t.Fatalf("%q is written as %q (%v), and in blocks as %q (%v)", text, want, wantErr, got, err)
		}
		if len(want) == 1 && len(manifest.Align(text, want[0]).Retyped) > 0 && !manifest.MayBeRetyped(text) {
			t.Fatalf("%q is retyped unnoticed", text)
		}
	}
	if cuts < 500 {
		t.Errorf("only %d documents were cut", cuts)
	}
}
