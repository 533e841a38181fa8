package core

import (
	"context"
	"errors"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// An Action is a way to be rid of a problem.
type Action struct {
	Title   string
	Problem Problem
	// Sure marks a fix that is the only reading of the mistake.
	Sure  bool
	Texts []NewText
	// Replaces is a key other than the problem's whose value in the same layer it overwrites, or nil.
	Replaces model.Path
	// Reaches names the releases that it changes, besides those that have the problem.
	Reaches []string
	// Unchecked counts the skips that read the file too.
	Unchecked int
	// Refusal is the gate's, and then there are no texts.
	Refusal Refusal
}

// A NewText is a file before and after an action.
type NewText struct {
	Path          string
	Before, After []byte
	// IsNew says that the file does not exist yet.
	IsNew bool
}

// Actions returns the fixes of the problems in a range, and the comments that
// silence them, as the gate has judged them. Nothing is written.
func (b *Buffer) Actions(ctx context.Context, in model.Range) (actions []Action, err error) {
	problems, err := b.Check(ctx)
	if errors.Is(err, ErrUnsettled) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	f, err := b.feed(ctx)
	if err != nil {
		return nil, err
	}
	for _, p := range problems {
		isInRange := p.Range.Start.Line <= in.End.Line && in.Start.Line <= p.Range.End.Line
		if !isInRange || len(p.members) == 0 {
			continue
		}
		var releases []*workspace.Snapshot
		for _, m := range p.members {
			if s, err := b.open(ctx, m, b.filesWith(f, b.Text)); err == nil {
				releases = append(releases, s)
			}
		}
		if len(releases) == 0 {
			continue
		}
		for _, fix := range p.Fixes {
			a, ok := b.propose(ctx, f, releases, NoNewError, func(s *workspace.Snapshot) (*workspace.Snapshot, error) { return p.applyFix(s, fix) })
			if a.Title, a.Problem, a.Sure, a.Replaces = fix.Title, p, fix.Sure, replacedBy(fix, p.Key, releases[0]); ok {
				actions = append(actions, a)
			}
		}
		if p.Elsewhere && p.Severity == check.Info {
			continue
		}
		var comment workspace.Insertion
		a, ok := b.propose(ctx, f, releases, AnyChange, func(s *workspace.Snapshot) (next *workspace.Snapshot, err error) {
			comment, next, err = s.Ignore(p.Finding)
			return next, err
		})
		if a.Title, a.Problem = "Ignore "+p.Rule+" on this line", p; comment.InChart {
			a.Title = "Ignore " + p.Rule + " in the release's chart"
		}
		if ok && !slices.ContainsFunc(actions, func(other Action) bool { return other.Title == a.Title && other.Problem.Line == p.Line }) {
			actions = append(actions, a)
		}
	}
	return actions, ctx.Err()
}

// applyFix applies a fix, and its like for the findings that the problem stands for too.
func (p Problem) applyFix(s *workspace.Snapshot, fix check.Fix) (*workspace.Snapshot, error) {
	s, err := s.ApplyFix(fix)
	for _, f := range p.alike {
		if i := slices.IndexFunc(f.Fixes, func(other check.Fix) bool { return other.Title == fix.Title }); i >= 0 && err == nil {
			s, err = s.ApplyFix(f.Fixes[i])
		}
	}
	return s, err
}

func replacedBy(fix check.Fix, own model.Path, s *workspace.Snapshot) model.Path {
	if !slices.ContainsFunc(fix.Edits, func(e model.Edit) bool { return e.Op == model.OpDelete }) { // it moves nothing
		return nil
	}
	origin, _ := s.Layers.Setter(own)
	for _, edit := range fix.Edits {
		if i, set := s.Layers.Setter(edit.Path); set && i >= origin && fix.In == nil && edit.Op == model.OpSet && !edit.Path.Overlaps(own) {
			return edit.Path
		}
	}
	return nil
}

// propose puts a change to the first of some releases before the gate. To edit a
// file is to name it, so whatever else reads this one may change too.
func (b *Buffer) propose(ctx context.Context, f *feed, releases []*workspace.Snapshot, expect Expectation, change func(*workspace.Snapshot) (*workspace.Snapshot, error)) (a Action, ok bool) {
	before := releases[0].Files
	c := &changeset{request: b.request, files: before}
	err := c.add(ctx, func(state *files.State, refused Refusal) (Plan, error) {
		s, err := releases[0].Avoiding(refused.Files())
		if err == nil {
			s, err = change(s)
		}
		if err != nil || len(s.Files.Released()) > 0 || len(s.Files.Differing(state)) == 0 {
			return Plan{}, errUnsavable
		}
		p := Plan{state, s.Files, Intent{Named: []string{f.name}}}
		for _, r := range releases {
			p.Goals = append(p.Goals, Goal{Release: r, Expect: expect})
		}
		return p, nil
	})
	if refusal, refused := errors.AsType[Refusal](err); refused {
		return Action{Refusal: refusal}, true
	}
	reached := slices.DeleteFunc(slices.Clone(f.members), func(m *member) bool {
		return expect == AnyChange || slices.ContainsFunc(releases, func(s *workspace.Snapshot) bool { return s.Declared.FullID == m.release.FullID }) ||
			!Differs(m.release, before, c.files)
	})
	if a.Reaches = namesOf(reached, f.members); expect != AnyChange {
		a.Unchecked = len(f.catalog.SkipsReading(f.name))
	}
	for _, name := range c.files.Differing(before) {
		text := NewText{Path: name, IsNew: before.Missing(name) && !slices.Contains(before.Unsaved(), name)}
		text.Before, _ = before.Read(name) // a missing one is empty
		text.After, _ = c.files.Read(name) // it is in memory
		if name == f.name {
			text.Path, text.IsNew = b.Path, false
		}
		a.Texts = append(a.Texts, text)
	}
	return a, err == nil
}
