package finding

import (
	"slices"

	"helm-tweak/model"
)

// A Raw is a finding before its fixes are proven and its secrets masked.
type Raw struct {
	Finding
	// Proposals become the finding's Fixes, as far as they are proven.
	Proposals []Proposal

	// OtherKeys are other keys that the same mistake brought about.
	OtherKeys []model.Path

	// Subjects are what it is about, such as a misspelt name. Its message shows
	// them even if they stand in a Secret, unless they are credentials themselves.
	Subjects []string

	Shown    []any // the rendered values that its texts may spell
	Indirect bool  // its key only switches the faulty part on
	Mistyped bool  // its whole value has the wrong type for the field
	Secret   bool  // it is about a Secret's data
	// NamesKeysOnly marks a message that spells no value, so that none need be hidden in it.
	NamesKeysOnly bool
	// InSecretTemplate marks the failure of a template that would have made a
	// Secret, so that no output can show which values are secret.
	InSecretTemplate bool
}

// A Proposal is a fix that a rule thought of, with what decides how it is
// proven and shown. Its title is only for people.
type Proposal struct {
	Fix
	// LastResort marks a fix that is only offered if no earlier one works.
	LastResort bool
	// NeedsNoRender marks a fix that needs no render. It only has to apply, whatever
	// it then brings to light.
	NeedsNoRender bool
	// SpellsValue marks a title that holds the new value, which may be a secret.
	SpellsValue bool
	// Discreet, if set, is the title for that case.
	Discreet string
	Proven   bool
}

// Propose returns a proposal with no marks.
func Propose(title string, sure bool, edits ...model.Edit) Proposal {
	return Proposal{Fix: Fix{Title: title, Sure: sure, Edits: edits}}
}

// A List is the findings of one check so far, in the order found.
type List struct{ all []*Raw }

// All returns the findings, which the caller may amend.
func (l *List) All() []*Raw { return l.all }

// Add appends a finding.
func (l *List) Add(f *Raw) { l.all = append(l.all, f) }

// Covers reports whether a finding at least as grave stands on the key or above it.
func (l *List) Covers(key model.Path, severity Severity) bool {
	return slices.ContainsFunc(l.all, func(old *Raw) bool {
		return (len(old.Key) > 0 && key.HasPrefix(old.Key) || slices.ContainsFunc(old.OtherKeys, key.HasPrefix)) && !severity.Above(old.Severity)
	})
}

// Merge returns the listed finding that f repeats or follows from, or nil. One
// that it repeats gets its targets. With oneMistake, all that stands on f's key
// is the same mistake; without, only what has its message.
func (l *List) Merge(f *Raw, oneMistake bool) *Raw {
	for _, old := range l.all {
		if !old.Key.Equal(f.Key) || !oneMistake && old.Message != f.Message {
			continue
		}
		if old.Rule == f.Rule && old.Severity == f.Severity || old.Rule == RuleSchema && f.Severity == Error {
			for _, t := range f.Targets {
				if !slices.Contains(old.Targets, t) {
					old.Targets = append(old.Targets, t)
				}
			}
		}
		old.Secret = old.Secret || f.Secret
		return old
	}
	if i := slices.IndexFunc(l.all, f.followsFrom); i >= 0 {
		return l.all[i]
	}
	return nil
}

// followsFrom reports whether f lies inside a value of the wrong type, or
// inside or around one that the schema already refuses.
func (f *Raw) followsFrom(old *Raw) bool {
	if len(f.Key) == 0 || len(old.Key) == 0 {
		return false
	}
	inside, refused := f.Key.HasPrefix(old.Key), old.Rule == RuleSchema && f.Rule != RuleSchema
	return old.Mistyped && inside || refused && (inside || f.Key.Equal(old.Key.Parent()))
}
