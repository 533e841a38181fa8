package lsp

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"helm-tweak/model"
)

func TestTextEditsGiveTheNewText(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"a", "b: ", "é", "è", "😀", "😁", "\n", "\r\n", "\n"}
	text := func() (text string) {
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 5000 {
		head, tail := text(), text()
		before, after := head+text()+tail, head+text()+tail
		in, got := linesOf(before), before
		offset := func(p protocol.Position) int {
			at := in.place(p)
			line, _ := in.line(at.Line)
			return len(strings.Join(in[:at.Line-1], "")) + model.ByteOffset(line, at.Column)
		}
		for _, edit := range slices.Backward(textEdits(before, after)) {
			if got = got[:offset(edit.Range.Start)] + edit.NewText + got[offset(edit.Range.End):]; !utf8.ValidString(edit.NewText) {
				t.Fatalf("%q to %q splits a character", before, after)
			}
		}
		if got != after {
			t.Fatalf("%q to %q gives %q", before, after, got)
		}
	}
}

func TestUsersTextStaysTextInMarkdown(t *testing.T) {
	for got, want := range map[string]string{
		escaped("![a](b) <img> *c* snake_case"): `!\[a\](b) \<img> \*c\* snake_case`,
		code("a`b"):                             "`` a`b ``",
		paragraph("Example:\n  ```\n  a"):       "````text\nExample:\n  ```\n  a\n````",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
