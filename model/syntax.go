package model

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"helm-tweak/model/yamltree"
)

// Limits on a values file.
const (
	MaxFileSize = 16 << 20
	maxDepth    = 200
)

// A SyntaxError says why Helm cannot read a document, and where.
type SyntaxError struct {
	File         string
	Line, Column int // from 1; zero if unknown
	Message      string
}

func (e *SyntaxError) Error() string {
	switch {
	case e.Line == 0 && e.File == "":
		return e.Message
	case e.Line == 0:
		return e.File + ": " + e.Message
	case e.File == "":
		return fmt.Sprintf("line %d: %s", e.Line, e.Message)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// readYAML gives what Helm does for a values file.
func readYAML(src string) (value any, err error) {
	if value, ok := yamltree.AsHelm(src); ok {
		return value, nil
	}
	err = yaml.Unmarshal([]byte(src), &value)
	return value, err
}

func parseYAML(name, src string) (any, error) {
	value, err := readYAML(src)
	if err != nil {
		return nil, explain(name, src, err)
	}
	if deeper(value, maxDepth) {
		return nil, &SyntaxError{File: name, Message: tooDeep}
	}
	return value, nil
}

var tooDeep = fmt.Sprintf("values are nested more than %d deep, which is the limit", maxDepth)

func deeper(tree any, limit int) bool {
	switch node := tree.(type) {
	case Values:
		for _, v := range node {
			if limit == 0 || deeper(v, limit-1) {
				return true
			}
		}
	case []any:
		for _, v := range node {
			if limit == 0 || deeper(v, limit-1) {
				return true
			}
		}
	}
	return false
}

const (
	unclosedQuote  = "found unexpected end of stream"
	missingColon   = "could not find expected ':'"
	misplacedColon = "mapping values are not allowed"
)

// causes puts the parser's complaints in users' words. The parser's own can
// quote values, which may be secrets. It counts some lines from zero: late.
var causes = []struct {
	complaint, cause string
	late             bool
}{
	{unclosedQuote, "a quote opened on this line is never closed", false},
	{"found unexpected document indicator", "a quote opened on this line is never closed", false},
	{missingColon, "this line is not `key: value`; add the colon and a space after it", false},
	{"found a tab character", "this line is indented with a tab; YAML needs spaces", false},
	{"cannot start any token", "a value cannot start with this character; put it in quotes", false},
	{misplacedColon, "`: ` cannot stand here; check this line's indentation and the line above, or quote the value", false},
	{"block sequence entries are not allowed", "a list cannot start on its key's line; move it below, or quote the value", false},
	{"did not find expected key", "this line does not continue the map above it; check its indentation and quotes", true},
	{"did not find expected '-'", "this line does not continue the list above it; check its indentation", true},
	{"did not find expected ',' or ']'", "a comma or the closing ] is missing here or just above", true},
	{"did not find expected ',' or '}'", "a comma or the closing } is missing here or just above", true},
	{"did not find expected node content", "a value is missing, or a bracket is never closed", true},
	{"did not find expected alphabetic or numeric", "a value that starts with * or & must be in quotes", false},
	{"cannot decode", "a value here is not of the type that its !! tag names; if it is text, put it in quotes", false},
	{"undefined tag handle", "a value that starts with ! is a tag; if it is text, put it in quotes", true},
	{"unknown escape character", `this backslash starts no escape that Helm knows (nor is JSON's \/ one); double it, or use single quotes`, false},
	{"invalid Unicode character escape", "Helm cannot read this escape, such as a surrogate pair; write the character itself", false},
	{"invalid map key", "a key here is a map or list; if this is a {{ template }}, put it in quotes", false},
	{"unsupported map key", "a key here is null; put it in quotes", false},
	{"unsupported value", "Helm cannot read .inf or .nan; put it in quotes", false},
	{"control characters are not allowed", "this line holds a control character; remove it, or escape it inside double quotes", false},
	{"UTF-8", "this line is not UTF-8; save the file as UTF-8", false},
	{"exceeded max depth", tooDeep, false},
	{"excessive aliasing", "aliases expand to far more than the file holds, which Helm refuses", false},
}

var linePrefix = regexp.MustCompile(`yaml: (?:line (\d+): )?(.*)`)

func complaintOf(err error) (line int, complaint string) {
	if err == nil {
		return 0, ""
	}
	m := linePrefix.FindStringSubmatch(err.Error())
	if m == nil {
		return 0, strings.TrimPrefix(err.Error(), "error converting YAML to JSON: ")
	}
	line, _ = strconv.Atoi(m[1])
	return line, m[2]
}

// explain finds the line that is really at fault, which is often above the one
// where the parser gave up.
func explain(name, src string, err error) *SyntaxError {
	if debris := debrisIn(name, src); debris != nil {
		return debris
	}
	lines := strings.SplitAfter(strings.TrimRight(src, "\r\n"), "\n")
	head := func(n int) string { return strings.Join(lines[:min(n, len(lines))], "") }
	// The newer parser reports where the unfinished token began.
	begun := func(text string) (int, string) { return complaintOf(yamlv3.Unmarshal([]byte(text), new(yamlv3.Node))) }

	line, complaint := complaintOf(err)
	message := complaint
	for _, c := range causes {
		if strings.Contains(complaint, c.complaint) {
			message = c.cause
			if c.late {
				line++
			}
			break
		}
	}
	// The name shows a misspelling. Reports hide it where the line may hold a secret.
	if strings.HasPrefix(complaint, "unknown anchor") {
		message += "; text that begins with * needs quotes"
	}
	const searchable = 1 << 20 // beyond this, parsing again and again is not quick
	switch {
	case len(src) > searchable:
	case line == 0:
		line = 1 + sort.Search(len(lines)-1, func(i int) bool {
			_, err := readYAML(head(i + 1))
			_, c := complaintOf(err)
			return c == complaint
		})
	case complaint == missingColon:
		line, _ = begun("\n" + src)
		line--
	default:
		above := head(line - 1)
		if complaint == unclosedQuote {
			above = src
		}
		if opened, c := begun("\n" + above); c == unclosedQuote {
			line, message = opened-1, causes[0].cause
		}
	}
	if line <= 0 {
		return &SyntaxError{File: name, Message: message}
	}
	line = min(line, len(lines))
	text := lines[line-1]
	indent := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	column := 1 + utf8.RuneCountInString(indent)
	if tab := strings.IndexByte(indent, '\t'); tab >= 0 && !strings.HasPrefix(strings.TrimSpace(src), "{") {
		column, message = tab+1, "this line is indented with a tab; YAML needs spaces"
	}
	// The parser takes these lines for text, and stumbles over the next one.
	for n := line; n >= max(line-2, 1); n-- {
		for _, stray := range strays {
			if stray.line.MatchString(lines[n-1]) && (n == line || strings.HasPrefix(complaint, misplacedColon)) {
				return &SyntaxError{File: name, Line: n, Column: 1, Message: stray.cause}
			}
		}
	}
	return &SyntaxError{File: name, Line: line, Column: column, Message: message}
}
