package secret

import (
	"errors"
	"os"
	"regexp"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
)

// A Fault is a place where a file does not parse, with the parser's complaint.
type Fault struct {
	File    string
	Line    int
	Message string
	// Text, if set, is the file's in place of what the disk has.
	Text []byte
}

// FaultOf returns the fault behind a *model.SyntaxError or a *render.ChartError.
func FaultOf(err error) (Fault, bool) {
	if e, ok := errors.AsType[*model.SyntaxError](err); ok {
		return Fault{File: e.File, Line: e.Line, Message: e.Message}, true
	}
	if e, ok := errors.AsType[*render.ChartError](err); ok {
		return Fault{File: e.File, Line: e.Line, Message: e.Message}, true
	}
	return Fault{}, false
}

// lines reads the file again, which only a regular one allows.
func (f Fault) lines() []string {
	data := f.Text
	if info, err := os.Stat(f.File); data == nil && err == nil && info.Mode().IsRegular() {
		data, _ = model.ReadFile(f.File) // without its text, there is no line to show
	}
	text, err := model.DecodeText(data)
	if err != nil {
		text = string(data)
	}
	return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}

// Source returns the line at fault as it is written and without its secrets,
// or "" twice if it cannot be read.
func (f Fault) Source() (written, hidden string) {
	lines := f.lines()
	if f.Line < 1 || f.Line > len(lines) {
		return "", ""
	}
	// Only its own document says what the line is.
	start, end := f.Line-1, f.Line
	for start > 0 && !strings.HasPrefix(lines[start-1], "---") {
		start--
	}
	for end < len(lines) && !strings.HasPrefix(lines[end], "---") {
		end++
	}
	return lines[f.Line-1], Line(fields.Guess(strings.Join(lines[start:end], "\n")), f.Line-start)
}

// quotesValue matches the complaints in which a parser quotes a value. A
// password that begins with * or ! reads as an alias or a tag.
var quotesValue = regexp.MustCompile("(anchor ')[^']*(')|(cannot (?:decode|unmarshal) !!\\w+ `)[^`]*(`)")

func withoutValues(message string) string {
	return quotesValue.ReplaceAllString(message, "${1}${3}"+Mask+"${2}${4}")
}

// Hidden returns the message without what it quotes of the file, unless the
// line at fault is seen to hold no secret.
func (f Fault) Hidden() string {
	if !quotesValue.MatchString(f.Message) {
		return f.Message
	}
	if written, hidden := f.Source(); written != "" && written == hidden {
		return f.Message
	}
	return withoutValues(f.Message)
}

// Error returns the text of any error without the secrets that it shows by
// itself: what a parser quotes of a secret's line, and what looks like a credential.
func Error(err error) string {
	text := err.Error()
	if f, ok := FaultOf(err); ok && f.Message != "" {
		if before, after, found := strings.Cut(text, f.Message); found {
			return hideCredentials(withoutValues(before) + f.Hidden() + withoutValues(after))
		}
	}
	return hideCredentials(withoutValues(text))
}
