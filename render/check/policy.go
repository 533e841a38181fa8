package check

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"helm-tweak/model"
	"helm-tweak/model/settings"
	"helm-tweak/model/source"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/internal/spelling"
)

// A Policy is what a team makes of findings. A Checker knows none: it reports all, and Sift applies the policy.
type Policy struct {
	Ignore []Ignore
	// Severity replaces that of a rule's errors and warnings.
	Severity map[string]Severity
	// Baseline is the file of accepted findings that the settings name, if any.
	Baseline string
	// Settings is the file that it was read from, if any.
	Settings string
}

// An Ignore silences the findings that meet all its conditions.
type Ignore struct {
	Rule    string
	Key     string // as a path is typed on the command line, for all at and below it
	File    string // a pattern for paths from the folder of the settings
	Release string // a name or an id, or a pattern for one
	// At is where it is written. It is zero for a flag.
	At Place
	// InComment marks one that holds for its own line.
	InComment bool
}

// A Silenced is a finding, with all that ignores it.
type Silenced struct {
	Finding
	By []Ignore
}

// A Subject is the release that findings are about, as far as it is known.
type Subject struct {
	Release *source.Release
	// Name is that of a release that nothing declares, and Home a file of it.
	Name, Home string
	// Layers and User are its values.
	Layers model.Layers
	User   model.Values
	// Read returns the text of a file that is no layer.
	Read source.ReadFunc
}

// Owns reports whether a file is one of the release's values files or manifests.
func (s Subject) Owns(file string) bool {
	return file != "" && (s.document(file) != nil || s.Release == nil && s.Home == "" || s.Release != nil && slices.Contains(s.Release.Manifests(), file))
}

func (s Subject) document(file string) *model.Document {
	for _, l := range s.Layers {
		if l.Document != nil && l.Document.Name() == file {
			return l.Document
		} else if l.Entry != nil && l.Entry.Document.Name() == file {
			return l.Entry.Document
		}
	}
	return nil
}

func (s Subject) home() Place {
	if s.Release != nil {
		return Place{File: s.Release.File, Line: s.Release.Line}
	}
	return Place{File: s.Home}
}

func (s Subject) answers(pattern string) bool {
	names := []string{s.Name}
	if r := s.Release; r != nil {
		if r.Answers(pattern) {
			return true
		}
		names = []string{r.FullID, r.ID, r.Name}
	}
	return slices.ContainsFunc(names, func(name string) bool { return name != "" && doublestar.MatchUnvalidated(pattern, name) })
}

// Sift parts the findings that count from those that a comment, the settings or a flag silence.
// It gives each its ID, its Home and the severity of the settings.
func (p Policy) Sift(findings []Finding, s Subject) (kept []Finding, silenced []Silenced) {
	comments := commentReader{subject: s}
	kept = make([]Finding, 0, len(findings))
	for _, f := range findings {
		f.ID, f.Home, f.Own = idOf(f, s.User), s.home(), s.Owns(f.File)
		if f.Usual = cmp.Or(f.Usual, f.Severity); f.Usual != Info {
			f.Severity = cmp.Or(p.Severity[f.Rule], f.Severity)
		}
		ignores := comments.at(Place{File: f.File, Line: f.Line})
		if !f.Own || f.Line == 0 { // the user has no line for it but the release's
			ignores = append(ignores, comments.at(f.Home)...)
		}
		by := slices.DeleteFunc(append(ignores, p.Ignore...), func(i Ignore) bool { return !i.matches(f, s) })
		if len(by) > 0 {
			silenced = append(silenced, Silenced{f, by})
		} else {
			kept = append(kept, f)
		}
	}
	if p.Severity != nil {
		slices.SortStableFunc(kept, finding.Compare)
	}
	return kept, silenced
}

// idOf names a list's items by their names and not their places, so that it survives edits around the key.
func idOf(f Finding, user model.Values) string {
	parts := []string{f.Rule, fmt.Sprint(f.Unchecked)}
	for i, step := range f.Key {
		name, _ := model.Lookup(user, f.Key[:i+1].Child("name"))
		if text, isText := name.(string); isText && step.IsIndex() {
			parts = append(parts, text)
		}
		parts = append(parts, step.Key())
	}
	if len(f.Key) == 0 && len(f.Targets) > 0 {
		parts = append(parts, f.Targets[0].Template, f.Targets[0].Kind, index().ReplaceAllString(f.Targets[0].Field, ""))
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

var index = spelling.Pattern(`\[\d+\]`)

func (i Ignore) matches(f Finding, s Subject) bool {
	if i.Rule != "" && i.Rule != f.Rule || i.Rule == "" && f.Rule == RuleIgnore || i.Release != "" && !s.answers(i.Release) {
		return false
	}
	if i.File != "" {
		file, _ := filepath.Abs(cmp.Or(f.File, f.Home.File))
		rel, err := filepath.Rel(filepath.Dir(i.At.File), file)
		if err != nil || !settings.Matches(i.File, filepath.ToSlash(rel)) {
			return false
		}
	}
	paths, _ := ignoredPaths(f.Key, i.Key)
	return slices.ContainsFunc(paths, f.Key.HasPrefix)
}

// MayMatch reports whether an ignore of the settings could match a finding of a release.
func (i Ignore) MayMatch(r *source.Release) bool {
	return slices.ContainsFunc(slices.Concat(r.Manifests(), r.Files(), []string{filepath.Join(r.Chart.Path, "templates")}), func(file string) bool {
		return Ignore{File: i.File, Release: i.Release, At: i.At}.matches(Finding{File: file}, Subject{Release: r})
	})
}

// ignoredPaths returns the readings of a typed key, given that the path exists.
func ignoredPaths(exists model.Path, key string) ([]model.Path, error) {
	if key == "" {
		return []model.Path{nil}, nil
	}
	path, err := model.Resolver{Values: model.With(nil, exists, true)}.Resolve(key)
	if ambiguous, ok := errors.AsType[*model.AmbiguousError](err); ok {
		return ambiguous.Readings, nil
	}
	return []model.Path{path}, err
}

// AddIgnore adds an ignore of the settings or of a flag.
func (p *Policy) AddIgnore(i Ignore) error {
	if i.Rule != "" || i.Key+i.File+i.Release == "" {
		if err := knownRule(i.Rule); err != nil {
			return err
		}
	}
	for _, pattern := range []string{i.File, i.Release} {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a pattern such as apps/dev/**", pattern)
		}
	}
	if _, err := ignoredPaths(nil, i.Key); err != nil {
		return err
	}
	p.Ignore = append(slices.Clip(p.Ignore), i)
	return nil
}

func knownRule(rule string) error {
	var ids []string
	for _, r := range Rules() {
		ids = append(ids, r.ID)
	}
	if slices.Contains(ids, rule) {
		return nil
	}
	if near, ok := spelling.Closest(rule, ids); ok {
		return fmt.Errorf("there is no rule %q; did you mean %s?", rule, near)
	}
	return fmt.Errorf("there is no rule %q; the rules are %s", rule, strings.Join(ids, ", "))
}
