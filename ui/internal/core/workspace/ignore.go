package workspace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/files"
)

func (s *Snapshot) asSubject() check.Subject {
	subject := check.Subject{Release: s.Declared, Name: s.Options.ReleaseName, Home: s.Chart.Path(), Layers: s.Layers, User: s.User, Read: s.readAny}
	if s.Declared != nil {
		return subject
	}
	if info, err := os.Stat(subject.Home); err == nil && info.IsDir() {
		subject.Home = filepath.Join(subject.Home, "Chart.yaml")
	}
	for _, l := range s.Layers {
		if l.Writable() && l.Document.Name() != files.Unnamed {
			subject.Home = l.Document.Name()
		}
	}
	return subject
}

// readAny reads a file without opening it, such as one of the chart's templates.
func (s *Snapshot) readAny(name string) ([]byte, error) {
	if s.Files.Holds(name) {
		return s.Files.Read(name)
	}
	return files.Read(name)
}

// Sift applies the settings and the ignore comments to findings about the release.
func (s *Snapshot) Sift(findings []check.Finding) ([]check.Finding, []check.Silenced) {
	return cmp.Or(s.Checks, &check.Config{}).Sift(findings, s.asSubject())
}

// Outlook returns the outlook that has some findings.
func (s *Snapshot) Outlook(findings []check.Finding) (o check.Outlook) {
	o.Findings, o.Silenced = s.Sift(findings)
	return o
}

// An Insertion is text to put into a file, before a place. Lines and columns count from 1, columns in characters.
type Insertion struct {
	File         string
	Line, Column int
	Text         string
	// InChart says that the place is the release's declaration, so the comment holds for all findings of the rule inside its chart.
	InChart bool
}

// Ignore returns the comment that silences a finding, and the release with it. The comment goes on the
// finding's line or, if that is in no file of the user's, on the line that declares the release.
func (s *Snapshot) Ignore(f check.Finding) (Insertion, *Snapshot, error) {
	at, inChart := check.Place{File: f.File, Line: f.Line}, !s.asSubject().Owns(f.File) || f.Line == 0
	if inChart {
		at = check.Place{}
		if r := s.Declared; r != nil {
			at = check.Place{File: r.File, Line: r.Line}
		}
	}
	for _, above := range []bool{false, true} {
		if in, next := s.ignoreAt(f, at, above); next != nil {
			in.InChart = inChart
			return in, next, nil
		}
	}
	entry := "{rule: " + f.Rule + "}"
	if len(f.Key) > 0 {
		entry = fmt.Sprintf("{rule: %s, key: %s}", f.Rule, model.FormatInline(f.Key.String()))
	}
	return Insertion{}, nil, fmt.Errorf("this finding has no line that can take a comment; list %s under ignore: in %s", entry, check.ConfigName)
}

// ignoreAt returns no snapshot unless the comment silences the finding and changes nothing else.
func (s *Snapshot) ignoreAt(f check.Finding, at check.Place, above bool) (Insertion, *Snapshot) {
	isSealed := func(l model.Layer) bool { return l.Encrypted && l.Document.Name() == at.File }
	if !s.Files.Holds(at.File) || slices.ContainsFunc(s.Layers, isSealed) {
		return Insertion{}, nil
	}
	data, _ := s.Files.Read(at.File) // it is open
	body := bytes.TrimPrefix(data, []byte("\ufeff"))
	lines := strings.SplitAfter(string(body), "\n")
	if at.Line < 1 || at.Line > len(lines) || json.Valid(body) || !utf8.Valid(body) {
		return Insertion{}, nil
	}
	line := strings.TrimRight(lines[at.Line-1], "\r\n")
	text, offset := check.IgnoreComment(line, f.Rule)
	if above {
		text, offset = check.IgnoreComment("", f.Rule)
		text = line[:len(line)-len(strings.TrimLeft(line, " \t"))] + text + cmp.Or(lines[at.Line-1][len(line):], "\n")
		if f.File == at.File && f.Line >= at.Line {
			f.Line++
		}
	}
	lines[at.Line-1] = line[:offset] + text + lines[at.Line-1][offset:]
	next, err := s.WithText(at.File, slices.Concat(data[:len(data)-len(body)], []byte(strings.Join(lines, ""))))
	if err != nil || !model.Equal(s.User, next.User) || !reflect.DeepEqual(s.Options, next.Options) || s.Declared != nil && s.Declared.Chart != next.Declared.Chart {
		return Insertion{}, nil
	}
	if left, _ := next.Sift([]check.Finding{f}); len(left) > 0 {
		return Insertion{}, nil
	}
	return Insertion{File: at.File, Line: at.Line, Column: 1 + utf8.RuneCountInString(line[:offset]), Text: text}, next
}
