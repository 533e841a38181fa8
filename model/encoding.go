package model

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// DecodeText returns a file's text without its byte order mark.
func DecodeText(data []byte) (string, error) {
	text, _, err := decodeText(data)
	return text, err
}

// decodeText returns a file's text, and the encoding that writes it back with
// the same byte order mark.
func decodeText(data []byte) (string, encoding.Encoding, error) {
	if len(data) == 0 || data[0] < utf8.RuneSelf {
		return string(data), encoding.Nop, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	for mark, e := range marks {
		if bytes.HasPrefix(data, []byte(mark)) {
			return string(text), e, err
		}
	}
	return string(text), encoding.Nop, err
}

var marks = map[string]encoding.Encoding{
	"\xef\xbb\xbf": unicode.UTF8BOM,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// A span is a range of a file's text.
type span struct{ start, end int }

var (
	separator = regexp.MustCompile(`(?m)^---(\s|$)`)
	content   = regexp.MustCompile(`(?m)^[ \t]*[^\s#%]`)
)

// splitDocuments returns the YAML documents of a text that are not empty.
func splitDocuments(text string) []span {
	var spans []span
	start := 0
	for _, at := range append(separator.FindAllStringIndex(text, -1), []int{len(text)}) {
		if content.MatchString(strings.TrimPrefix(text[start:at[0]], "---")) {
			spans = append(spans, span{start, at[0]})
		}
		start = at[0]
	}
	return spans
}
