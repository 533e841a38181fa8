package model

import (
	"errors"
	"fmt"
	"strings"

	"helm-tweak/model/helm"
)

// A Dispute is a place where Helm 3 and Helm 4 read a file differently, or not as it is written.
type Dispute struct {
	Line    int
	Message string
	// Loser, if not zero, is the version that silently ignores a part of the
	// file. That matters even to those who only use that one, and Loss says it.
	// A Loss without a Loser is that of both.
	Loser Helm
	Loss  string
}

// Dispute returns the first such place. A part of a manifest has none.
func (d *Document) Dispute() (Dispute, bool) {
	if d.part != nil {
		return Dispute{}, false
	}
	if line, found := outdented(d.text); found {
		const message = "Helm ignores the file from this line on, since it is indented less than the first key; indent them alike"
		return Dispute{Line: line, Message: message, Loss: message}, true
	}
	if helm.ReadAlike(d.data) {
		return Dispute{}, false
	}
	three, err := d.WithHelm(Helm3)
	if err != nil {
		return Dispute{}, false // whoever opened the file has read it so
	}
	four, err := d.WithHelm(Helm4)
	if line, cause, found := helm.Obstacle(d.data, d.text); err != nil && found {
		return Dispute{Line: line, Message: "Helm 3 reads this file, but " + cause}, true
	}
	if err == nil && Equal(three.values, four.values) {
		return Dispute{}, false
	}
	if at, differs := laterDocument(three); differs {
		return Dispute{
			d.position(at).Line, "Helm 3 ignores the file from this --- on, but Helm 4 reads every document and merges them; make them one",
			Helm3, "Helm 3 ignores the file from this --- on; make the documents one",
		}, true
	}
	if n := helm.DroppedLine(d.data); n > 0 {
		message := fmt.Sprintf("Helm 4 drops a last line of exactly %d bytes that no line break ends; add one", n)
		return Dispute{len(d.lines()), message, Helm4, message}, true
	}
	if syntax, ok := errors.AsType[*SyntaxError](err); ok {
		return Dispute{Line: syntax.Line, Message: "Helm 3 reads this file, but Helm 4 does not: " + syntax.Message}, true
	}
	return Dispute{Line: len(d.lines()), Message: "no line break ends this block of text, so Helm 4 adds one to the value and Helm 3 does not; end the file with one, and write |- to leave it out"}, true
}

// laterDocument finds the first document after the one that Helm 3 reads which
// would change the values, or does not parse.
func laterDocument(d *Document) (offset int, found bool) {
	if !strings.Contains(d.text, "\n---") {
		return 0, false
	}
	spans := splitDocuments(d.text)
	if len(d.values) > 0 && len(spans) > 0 {
		spans = spans[1:]
	}
	for _, s := range spans {
		value, err := readYAML(d.text[s.start:s.end])
		values, isMap := value.(Values)
		if err != nil || !isMap && value != nil || !Equal(Merge(d.values, values), d.values) {
			return s.start, true
		}
	}
	return 0, false
}

// outdented finds the line, from 1, that ends a map whose keys are indented. The parser stops there without an error.
func outdented(text string) (line int, found bool) {
	margin, offset := -1, 0
	for written := range strings.Lines(text) {
		line, offset = line+1, offset+len(written)
		content := strings.TrimLeft(written, " ")
		indent, isMarker := len(written)-len(content), strings.HasPrefix(written, "---") || strings.HasPrefix(written, "...")
		switch {
		case strings.TrimSpace(content) == "" || strings.TrimSpace(content)[0] == '#' || isMarker && margin < 0:
		case indent == 0 && margin < 0, isMarker:
			return 0, false
		case margin < 0:
			margin = indent
		case indent < margin:
			before, err := readYAML(text[:offset-len(written)])
			if err == nil { // or else it is inside quotes or brackets
				through, _ := readYAML(text)
				return line, Equal(before, through)
			}
		}
	}
	return 0, false
}
