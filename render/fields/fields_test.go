package fields_test

import (
	"fmt"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render/fields"
)

const document = `# note
a:
  - b: 1
    c: |
      x
      # y
  # between
é: {f: "g, h", i: [on, 'j']} # end
k: one
  two

l:
- m
`

// spelt lists each scalar on each line, with the bytes that spell it there.
func spelt(text string) string {
	var found []string
	outline := fields.Parse(text)
	for i, line := range strings.Split(text, "\n") {
		for _, s := range outline.On(i + 1) {
			start, end := outline.Span(s, i+1)
			found = append(found, fmt.Sprintf("%d %s=%s", i+1, s.Path.Last(), line[start:end]))
		}
	}
	return strings.Join(found, "; ")
}

func TestLinesHaveTheirScalars(t *testing.T) {
	const want = `3 b=1; 4 c=; 5 c=x; 6 c=# y; 8 f="g, h"; 8 [0]=on; 8 [1]='j'; 9 k=one; 10 k=two; 13 [0]=m`
	for _, text := range []string{document, strings.ReplaceAll(document, "\n", "\r\n"), document + "---\nnext: document"} {
		if got := spelt(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestFieldsHaveTheirLines(t *testing.T) {
	outline, c := fields.Parse(document), model.Keys("a").Item(0).Child("c")
	if first, last := outline.Lines(c); first != 4 || last != 6 {
		t.Errorf("a block is on lines %d to %d", first, last)
	}
	if first, last := outline.Lines(c.Parent().Child("absent")); first != 3 || last != 3 {
		t.Errorf("an absent field is on lines %d to %d", first, last)
	}
	if got := outline.Value(model.Keys("é", "i").Item(0)); got != true {
		t.Errorf("Helm reads on as true, not %v", got)
	}
}

func TestTextThatIsNotYAMLIsReadByItsIndentation(t *testing.T) {
	const text = "env:\n- name: A\n  value: *b: c\n- name: D\ndata:\n  e: |\n    f: g\nstray"
	if got, want := spelt(text), "2 name=A; 3 value=*b: c; 4 name=D; 6 e=; 7 e=f: g; 8 e=stray"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if outline := fields.Parse(text); !outline.Guessed() || outline.Value(model.Keys("env").Item(1).Child("name")) != "D" {
		t.Error("the second item is lost")
	}
}

func FuzzSpansStayInTheirLines(f *testing.F) {
	for _, text := range []string{document, "", "a: b\rc: d\re: |\r  f", "a: \"\u2028\u2028\"\nb: c", "\ufeffa:\n\t- - b", "a:\n"} {
		f.Add(text)
	}
	f.Fuzz(func(_ *testing.T, text string) { spelt(text) })
}
