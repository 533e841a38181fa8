package model

import (
	"bytes"
	"fmt"
	"strings"
)

// A Dispute is a place where Helm 4 reads a file otherwise than Helm 3, whose
// reading a Document has.
type Dispute struct {
	Line    int
	Message string
}

// helm4Buffer is the size of the pieces in which Helm 4 reads a line.
const helm4Buffer = 4096

// Dispute returns the first such place. A part of a manifest has none.
func (d *Document) Dispute() (Dispute, bool) {
	if d.part != nil {
		return Dispute{}, false
	}
	if bytes.HasPrefix(d.data, []byte("\xff\xfe")) {
		return Dispute{1, "Helm 3 reads this UTF-16 file, but Helm 4 refuses it; save it as UTF-8"}, true
	}
	if at, differs := laterDocument(d); differs {
		return Dispute{d.position(at).Line, "Helm 3 ignores the file from this --- on, but Helm 4 reads every document and merges them; make them one"}, true
	}
	start := strings.LastIndexByte(d.text, '\n') + 1
	if start == len(d.text) {
		return Dispute{}, false
	}
	if n := len(d.data) - bytes.LastIndexByte(d.data, '\n') - 1; n%helm4Buffer == 0 {
		return Dispute{len(d.lines()), fmt.Sprintf("Helm 4 drops a last line of exactly %d bytes that no line break ends; add one", n)}, true
	}
	if !strings.ContainsAny(d.text, "|>") {
		return Dispute{}, false
	}
	if ended, err := readYAML(d.text + "\n"); err == nil && ended != nil && !Equal(ended, d.values) {
		return Dispute{len(d.lines()), "no line break ends this block of text, so Helm 4 adds one to the value and Helm 3 does not; end the file with one, and write |- to leave it out"}, true
	}
	return Dispute{}, false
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
