package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// A Plan is proposed edits, and what they are meant to do.
type Plan struct {
	Before, After *files.State
	Intent
}

// An Intent says which releases should change, and how. All others must not.
type Intent struct {
	Goals []Goal
	// Named are the files that the user pointed at. Whatever reads them may change, and the user is told.
	Named []string
	// Sources are releases that values are taken from, besides those of the goals.
	Sources []*workspace.Snapshot
	// Accepted are the objections that the user has overruled.
	Accepted []Objection
}

// A Goal is what a plan is to do to one release.
type Goal struct {
	// Release is the release on any state of the files.
	Release *workspace.Snapshot
	// Upgraded, if set, is the same with the chart that it is to have.
	Upgraded *workspace.Snapshot
	Expect   Expectation
	Keys     []model.Path
	// Unasked says that the user did not ask for this release, which the others cannot change without.
	Unasked bool
}

// An Expectation says how a release may change.
type Expectation int

// The expectations.
const (
	// AnyChange is for edits that the user has spelt out.
	AnyChange Expectation = iota
	// NoChange is for a release whose files are only rearranged.
	NoChange
	// OnlyKeys changes the goal's keys and no others, to values that do not depend on a layer that cannot be read.
	OnlyKeys
	// NoNewError is for a fix.
	NoNewError
	// KeepOverrides loses no override that had an effect, apart from the goal's keys, which are moved or given up.
	KeepOverrides
)

// IntentOf returns the intent of an edit that the user makes in a release. To
// choose a layer, or to give a file with -f, is to name it.
func IntentOf(s *workspace.Snapshot) Intent {
	in := Intent{Goals: []Goal{{Release: s}}}
	for i, l := range s.Layers {
		if l.Writable() && (s.Declared == nil || s.Chosen && i == s.Target) {
			in.Named = append(in.Named, l.Document.Name())
		}
	}
	return in
}

// Join returns the intent of two plans, one after the other.
func (in Intent) Join(later Intent) Intent {
	joined := Intent{Named: slices.Concat(in.Named, later.Named), Accepted: slices.Concat(in.Accepted, later.Accepted)}
	slices.Sort(joined.Named)
	joined.Named = slices.Compact(joined.Named)
	for _, g := range slices.Backward(slices.Concat(in.Goals, later.Goals)) {
		// Each step has met its own expectation, and no one of those holds for the sum.
		next := cmp.Or(g.Upgraded, g.Release)
		if !slices.ContainsFunc(joined.Goals, func(other Goal) bool { return other.Release.Subject() == next.Subject() }) {
			joined.Goals = append(joined.Goals, Goal{Release: next})
		}
	}
	for _, s := range slices.Concat(in.Sources, later.Sources) {
		if !slices.ContainsFunc(joined.Sources, func(other *workspace.Snapshot) bool { return other.Subject() == s.Subject() }) {
			joined.Sources = append(joined.Sources, s)
		}
	}
	return joined
}

// A Review is the gate's answer to a plan.
type Review struct {
	// Reaches lists the other releases whose values change with the user's leave, or without effect.
	Reaches []string
	// Named says that the user named a file, and then the goals are among the releases that it reaches.
	Named bool
	// Unchecked are the skips that read a file which the user named.
	Unchecked  []source.Skip
	Objections []Objection
	// Changed lists every release whose values or chart change, those of the goals first.
	Changed []string

	sides map[string]loadSides // by the release's id
}

// loadSides returns a release before and after a plan.
type loadSides func(context.Context) (before, after *workspace.Snapshot, err error)

// Notes says what the plan does beyond its goals.
func (r Review) Notes() (notes []string) {
	if len(r.Reaches) > 0 && r.Named {
		notes = append(notes, "this reaches "+display.Some(r.Reaches))
	} else if len(r.Reaches) > 0 {
		notes = append(notes, "this reaches "+display.Some(r.Reaches)+" too")
	}
	if len(r.Unchecked) > 0 {
		var places []string
		for _, s := range r.Unchecked {
			places = append(places, fmt.Sprint(s.File, ":", s.Line))
		}
		notes = append(notes, "this may reach what was skipped at "+display.Some(slices.Compact(places)))
	}
	return notes
}

// An ObjectionKind says what the gate has found.
type ObjectionKind int

// The kinds of objection.
const (
	// ChangesOther is a release that would change and should not.
	ChangesOther ObjectionKind = iota
	// Unknown is something that may change, and cannot be evaluated.
	Unknown
	// MissesGoal is a release that would not change as intended, or would gain an error.
	MissesGoal
	// DropsOverride is an override that would be lost, with no proof that it has no effect.
	DropsOverride
	// Exposes is a value that would leave a protected place, and shows no sign of being a secret.
	Exposes
	// Leaks is a secret that would land in a less protected place. Nobody can overrule it.
	Leaks
)

// An Objection is a reason not to carry out a plan.
type Objection struct {
	Kind ObjectionKind
	// Subject is the id of a release, or the place of a skip.
	Subject string
	// Files are the edited files that bring it about, and Key the key, if it is about one.
	Files []string
	Key   model.Path
	// Reason is for people, and holds no value.
	Reason string
}

func (o Objection) is(other Objection) bool {
	return o.Kind == other.Kind && o.Subject == other.Subject && o.Key.Equal(other.Key) && slices.Equal(o.Files, other.Files)
}

// A Refusal is the error of a plan that the gate has stopped.
type Refusal []Objection

func (r Refusal) Error() string {
	const most = 3
	var reasons, changed, through, told []string
	for _, o := range r {
		if o.Kind == ChangesOther && o.Reason == "" {
			changed, through = append(changed, o.Subject), append(through, o.Files...)
		} else if about := fmt.Sprint(o.Kind, o.Subject, o.Key); !slices.Contains(told, about) && !slices.Contains(reasons, o.Reason) {
			reasons, told = append(reasons, o.Reason), append(told, about)
		}
	}
	if slices.Sort(through); len(changed) > 0 {
		reasons = slices.Insert(reasons, 0, fmt.Sprintf("that would change %s too, through %s", display.Some(changed), display.Some(slices.Compact(through))))
	}
	if len(reasons) > most {
		reasons = append(reasons[:most-1], fmt.Sprintf("and %d more", len(reasons)-most+1))
	}
	return strings.Join(reasons, "; ")
}

// CanOverrule reports whether the user may have the plan all the same.
func (r Refusal) CanOverrule() bool {
	return !slices.ContainsFunc(r, func(o Objection) bool { return o.Kind == Leaks })
}

// Files lists the files that the next proposal should leave alone.
func (r Refusal) Files() (names []string) {
	for _, o := range r {
		names = append(names, o.Files...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
