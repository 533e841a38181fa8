package helm

import (
	"bytes"
	"regexp"
	"strings"
)

// Helm 4 cuts a values file into documents line by line before it parses
// anything, which is where every difference in reading one comes from.

// ReadAlike reports whether both versions are sure to read a values file alike,
// which spares a second parse of most files.
func ReadAlike(data []byte) bool {
	rest := bytes.TrimPrefix(data, []byte("---\n"))
	return len(data) == 0 || data[len(data)-1] == '\n' && bytes.IndexByte(data, 0) < 0 && !bytes.Contains(data, []byte("\r\r")) &&
		!bytes.HasPrefix(rest, []byte("---")) && !bytes.Contains(rest, []byte("\n---"))
}

var (
	crowdedSeparator = regexp.MustCompile(`(?m)^---[ \t]*[^\s#]`)
	directive        = regexp.MustCompile(`(?m)^%(YAML|TAG) `)
)

const crowdedCause = "Helm 4 takes a line that starts with --- for the start of a document, and allows only a comment after it; indent the line, or move the rest below"

// Obstacle finds the line, from 1, at which Helm 4 stumbles in a file of sound
// YAML. Text is data, decoded.
func Obstacle(data []byte, text string) (line int, cause string, found bool) {
	lineOf := func(at []int) int { return 1 + strings.Count(text[:at[0]], "\n") }
	if bytes.HasPrefix(data, []byte("\xff\xfe")) {
		return 1, "Helm 4 refuses this UTF-16 file; save it as UTF-8", true
	}
	if at := directive.FindStringIndex(text); at != nil {
		return lineOf(at), "Helm 4 refuses a % directive in a values file; remove the line", true
	}
	if at := crowdedSeparator.FindStringIndex(text); at != nil {
		return lineOf(at), crowdedCause, true
	}
	return 0, "", false
}

// Reword replaces the message of ReadValues that quotes the file.
func Reword(message string) string {
	if strings.HasPrefix(message, "invalid Yaml document separator") {
		return crowdedCause
	}
	return message
}

// lineBuffer is the size of the pieces in which Helm 4 reads a line.
const lineBuffer = 4096

// DroppedLine returns the length of the last line if Helm 4 silently drops it, or else 0.
func DroppedLine(data []byte) int {
	if n := len(data) - bytes.LastIndexByte(data, '\n') - 1; n%lineBuffer == 0 {
		return n
	}
	return 0
}
