package core

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/display"
)

// WriteOptions adjust an operation that changes files.
type WriteOptions struct {
	// Force overrules the gate, except about secrets.
	Force bool
	// DryRun saves nothing.
	DryRun bool
}

// An Outcome is what an operation has done to the files.
type Outcome struct {
	// Saved lists the files that were written.
	Saved []string
	// Notes say what was done, and what the user would not expect.
	Notes []string
	// Files holds the edits, which after a dry run are unsaved.
	Files *files.State
}

// A changeset gathers the plans that the gate has passed. It is the only way
// from an operation to the writer.
type changeset struct {
	request *request
	force   bool
	files   *files.State
	notes   []string
}

func (c *changeset) note(text string) {
	if text != "" {
		c.notes = append(c.notes, text)
	}
}

// A proposal makes a plan on some files, and keeps clear of what was refused so far.
type proposal func(f *files.State, refused Refusal) (Plan, error)

// add takes the first plan that the gate passes. Its error is a Refusal if there is none.
func (c *changeset) add(ctx context.Context, propose proposal) error {
	const mostTries = 8
	var refused, first Refusal
	var plan Plan
	var review Review
	for range mostTries {
		next, err := propose(c.files, refused)
		if err != nil && refused == nil {
			return err
		} else if err != nil {
			break // there is no other place
		}
		answer, err := c.request.judge(ctx, next, true)
		if err != nil {
			return err
		}
		if len(answer.Objections) == 0 {
			if kept := slices.DeleteFunc(refused, func(o Objection) bool { return slices.ContainsFunc(next.Accepted, o.is) }); len(kept) > 0 {
				c.note(fmt.Sprintf("held back from %s: %v", display.Some(kept.Files()), kept))
			}
			c.files, c.notes = next.After, append(c.notes, answer.Notes()...)
			return nil
		}
		if first == nil || !first.CanOverrule() && Refusal(answer.Objections).CanOverrule() {
			first, plan, review = answer.Objections, next, answer
		}
		known := len(refused)
		for _, o := range answer.Objections {
			if !slices.ContainsFunc(refused, o.is) {
				refused = append(refused, o)
			}
		}
		if len(refused) == known {
			break
		}
	}
	if !c.force || !first.CanOverrule() {
		return first
	}
	c.files, c.notes = plan.After, append(append(c.notes, "forced: "+first.Error()), review.Notes()...)
	return nil
}

// write runs an operation on the files as the disk has them, and saves what the
// gate has passed, all or nothing. If a file that was read changes before the
// locks are held, the operation runs again, and then no other save comes between.
func (q *request) write(ctx context.Context, w WriteOptions, operation func(*changeset) error) (Outcome, error) {
	const mostTries = 5
	var locked []string
	unlock := func() {}
	defer func() { unlock() }()
	for range mostTries {
		c := &changeset{request: q, force: w.Force, files: files.Open(files.Read)}
		if err := operation(c); err != nil {
			return Outcome{}, err
		}
		names := c.files.Unsaved()
		if w.DryRun || len(names) == 0 {
			return Outcome{Notes: c.notes, Files: c.files}, nil
		}
		if !slices.Equal(names, locked) {
			unlock()
			release, err := files.Lock(names...)
			if unlock, locked = func() {}, names; err != nil {
				return Outcome{}, err
			}
			unlock = release
		}
		if err := ctx.Err(); err != nil {
			return Outcome{}, err
		}
		if !c.files.Stale() {
			defer q.session.Refresh()
			store, saved, err := files.NewStore(c.files).Save(q.session.Writer, names)
			if err != nil {
				return Outcome{}, err
			}
			return Outcome{Saved: saved.Files, Notes: append(c.notes, saved.Notes...), Files: store.Now()}, nil
		}
		q.session.Refresh()
		q = q.renewed()
	}
	return Outcome{}, errors.New("nothing was saved, since another program keeps changing the files")
}
