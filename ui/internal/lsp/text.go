package lsp

import (
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"helm-tweak/model"
	"helm-tweak/render/diff"
)

const (
	separator     = string(filepath.Separator)
	byteOrderMark = "\ufeff"
)

// lines turn the core's positions, which count characters from 1, into the
// protocol's, which count UTF-16 units from 0.
type lines []string

func linesOf(text string) lines { return model.Lines(text) }

// line returns a line, counted from 1, and the width of a byte order mark before it.
func (l lines) line(n int) (text string, mark uint32) {
	if n < 1 || n > len(l) {
		return "", 0
	}
	text = strings.TrimRight(l[n-1], "\r\n")
	if rest, marked := strings.CutPrefix(text, byteOrderMark); marked && n == 1 {
		return rest, 1
	}
	return text, 0
}

func width(text string) (units uint32) {
	for _, r := range text {
		units += uint32(utf16.RuneLen(r))
	}
	return units
}

func (l lines) position(at model.Position) protocol.Position {
	at.Line = min(max(at.Line, 1), len(l))
	line, mark := l.line(at.Line)
	return protocol.Position{Line: uint32(at.Line - 1), Character: mark + width(line[:model.ByteOffset(line, at.Column)])}
}

func (l lines) span(r model.Range) protocol.Range {
	return protocol.Range{Start: l.position(r.Start), End: l.position(r.End)}
}

func (l lines) place(p protocol.Position) model.Position {
	at := model.Position{Line: int(p.Line) + 1, Column: 1}
	line, units := l.line(at.Line)
	for _, r := range line {
		if units += uint32(utf16.RuneLen(r)); units > p.Character {
			break
		}
		at.Column++
	}
	return at
}

// textEdits returns the smallest edits that turn one text into another. None splits a character or a line break.
func textEdits(before, after string) (edits []protocol.TextEdit) {
	changes := diff.Runs(before, after)
	position := func(offset int) protocol.Position {
		above := model.Lines(before[:offset])
		return protocol.Position{Line: uint32(len(above) - 1), Character: width(above[len(above)-1])}
	}
	for _, e := range changes {
		olds, news := model.Lines(before[e.Start:e.End]), model.Lines(e.New)
		if len(olds) != len(news) {
			olds, news = []string{before[e.Start:e.End]}, []string{e.New}
		}
		for i, old := range olds {
			head, tail := sharedEnds(old, news[i])
			if old != news[i] {
				edits = append(edits, protocol.TextEdit{
					Range: protocol.Range{Start: position(e.Start + head), End: position(e.Start + len(old) - tail)}, NewText: news[i][head : len(news[i])-tail],
				})
			}
			e.Start += len(old)
		}
	}
	return edits
}

// sharedEnds returns how many bytes two texts share at their start, and then at their end.
func sharedEnds(a, b string) (head, tail int) {
	splits := func(text string, at int) bool {
		return at > 0 && at < len(text) && (!utf8.RuneStart(text[at]) || text[at-1:at+1] == "\r\n")
	}
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for splits(a, head) || splits(b, head) {
		head--
	}
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for splits(a, len(a)-tail) || splits(b, len(b)-tail) {
		tail--
	}
	return head, tail
}

// decoded returns a file on disk as an editor would show it.
func decoded(data []byte) string {
	text, _ := model.DecodeText(data) // the core has read it
	return text
}
