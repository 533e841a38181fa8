package model

import (
	"regexp"
	"strings"
)

// ListKey is the one key of a document that ParseList or EmbeddedList returns.
const ListKey = "items"

// listStart finds what stands before a list: comments, blank lines and "---".
var listStart = regexp.MustCompile(`\A(?:(?:---)?[ \t]*(?:#.*)?\r?\n)*`)

// ParseList reads a file that holds a list, such as a JSON patch, as a document
// that has the list at ListKey. Positions and edits are those of the file.
func ParseList(name string, data []byte) (*Document, error) {
	text, enc, err := decodeText(data)
	if err != nil {
		return nil, &SyntaxError{File: name, Message: err.Error()}
	}
	return listIn(newDocument(name, data, enc, text, nil))
}

// EmbeddedList is ParseList for a list that is written inside the string at p.
func EmbeddedList(d *Document, p Path) (*Document, error) {
	v, _ := Lookup(d.values, p)
	text, _ := v.(string)
	return listIn(d.inner(part{kind: partText, at: p}, text, nil))
}

func listIn(outer *Document) (*Document, error) {
	start, key := len(listStart.FindString(outer.text)), ListKey+":\n"
	if strings.HasPrefix(outer.text[start:], "[") {
		key = ListKey + ": "
	} else if strings.Contains(outer.text, "\r\n") {
		key = ListKey + ":\r\n"
	}
	text := outer.text[:start] + key + outer.text[start:]
	parsed, err := ParseDocument(outer.name, []byte(text))
	if err != nil {
		return nil, err
	}
	return outer.inner(part{kind: partList, span: span{start: start, end: start + len(key)}}, text, parsed.values), nil
}
