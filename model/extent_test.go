package model_test

import (
	"strings"
	"testing"

	"helm-tweak/model"
)

func TestKeyAtFindsTheKeyUnderTheCursor(t *testing.T) {
	// Each want is the key, its name as written, and its value's last character.
	for text, want := range map[string]string{
		"a:\n  b‸: 1\n":                         "a.b b 1",
		"a:\n  b: 1‸2 # note\n":                 "a.b b 2",
		"a:\n‸  b: 1\n":                         "a.b b 1",
		"a: {é: \"😀\", ‸c: [1, 2]}\n":           "a.c c ]",
		"a: {b: 1, c: [1, ‸2]}\n":               "a.c[1]  2",
		"l:\n‸- n: 1\n  v: 2\n":                 "l[0] - 2",
		"l:\n- ‸k: 1\n  v: 2\n":                 "l[0].k k 1",
		"\"a: ‸b\": 'é'\n":                      `["a: b"] "a: b" '`,
		"t: |\n  one\n  t‸wo\nu: 1\n":           "t t o",
		"k‸:\nm: 1\n":                           "k k :",
		"z: &x\n  ‸k: 1\na: *x\nb:\n  <<: *x\n": "z.k k 1",
		"z: &x 1\n‸a: *x\n":                     "a a x",
		"a: 1\n‸\nb: 2\n":                       "",
	} {
		for name, indent := range map[string]string{"a file": "", "a block string": "    "} {
			for _, lineBreak := range []string{"\n", "\r\n"} {
				file := text
				if indent != "" {
					file = "spec:\n  values: |\n" + indent + strings.ReplaceAll(text, "\n", "\n"+indent)
				}
				before, after, _ := strings.Cut(strings.ReplaceAll(file, "\n", lineBreak), "‸")
				doc, err := model.ParseDocument("f", []byte("\ufeff"+before+after))
				if err == nil && indent != "" {
					doc, err = doc.Embedded(model.Keys("spec", "values"))
				}
				if err != nil {
					t.Fatal(err)
				}
				lines, got := model.Lines(before), ""
				if key, x, found := doc.KeyAt(model.Position{Line: len(lines), Column: 1 + len([]rune(lines[len(lines)-1]))}); found {
					got = key.String() + " " + string([]rune(doc.Line(x.Name.Start.Line))[x.Name.Start.Column-1:x.Name.End.Column-1]) +
						" " + string([]rune(doc.Line(x.End.Line))[x.End.Column-2])
				}
				if got != want {
					t.Errorf("%q in %s with %q: got %q, want %q", text, name, lineBreak, got, want)
				}
			}
		}
	}
}
