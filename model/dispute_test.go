package model_test

import (
	"strings"
	"testing"

	"helm-tweak/model"
)

// disputed maps files to the line at which Helm 3 and 4 part, or to 0.
var disputed = map[string]int{
	"a: 1\n---\nb: 2\n":                       2,
	"a: 1\r\n--- # more\r\na: 2\r\n":          2,
	"---\n---\na: 1\n":                        2,
	"a: 1\n---\n[\n":                          2,
	"a: |\n  x":                               2,
	"\xff\xfea\x00:\x00 \x001\x00\n\x00":      1,
	"a: 1\nb: " + strings.Repeat("x", 4096-3): 2,
	"a: 1\nb: " + strings.Repeat("x", 4096-4): 0,
	"# Ours\n---\na: 1\n---\n# The end\n":     0,
	"a: 1\n---\na: 1\n":                       0,
	"a: |\n  x\n  ---\n  y\n":                 0,
	"a: |-\n  x":                              0,
	"a: x|y":                                  0,
	"\ufeffa: 1\r\n":                          0,
	"":                                        0,
}

func TestDispute(t *testing.T) {
	for text, want := range disputed {
		doc, err := model.ParseDocument("v.yaml", []byte(text))
		if err != nil {
			t.Fatalf("%.40q: %v", text, err)
		}
		if got, ok := doc.Dispute(); got.Line != want || ok != (want > 0) {
			t.Errorf("%.40q: got %+v; want line %d", text, got, want)
		}
	}
}

func TestALineOutdentedFromTheFirstKeyEndsTheFile(t *testing.T) {
	for text, want := range map[string]int{
		"# Pasted\r\n  a: 1\r\n\r\nb: 2\r\n": 4,
		"---\n    a: {b: 1}\n  c: 2\n":       3,
		"  a: 1\n# note\n  b: 2\n":           0,
		"  {\n\"a\": 1\n}\n":                 0,
		"  a: 'one\ntwo'\n  b: 2\n":          0,
	} {
		doc, err := model.ParseDocument("v.yaml", []byte(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got, ok := doc.Dispute(); got.Line != want || ok != (len(doc.Values()) == 1 && want > 0) {
			t.Errorf("%q: got %+v; want line %d", text, got, want)
		}
	}
}
