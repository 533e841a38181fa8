package core

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// Tidied is what Tidy has done.
type Tidied struct {
	Outcome
	Steps []workspace.TidyStep
	// Diff is the edits to the files as a unified diff, after a dry run.
	Diff string
}

// Tidy drops the overrides that equal what lies beneath them, and moves what
// every environment repeats into their base. No release's output changes.
func (s *Session) Tidy(ctx context.Context, t Target, w WriteOptions) (Tidied, error) {
	q := s.request(t)
	defer q.progress("")
	apps, skipped, err := q.apps(ctx)
	if err != nil {
		return Tidied{}, err
	}
	for _, s := range skipped {
		q.notice(fmt.Sprintf("%s:%d: skipped: %s", s.File, s.Line, s.Reason))
	}
	var run *tidying
	outcome, err := q.write(ctx, w, func(c *changeset) error {
		run = &tidying{changeset: c, hide: w.DryRun && !t.ShowSecrets, redactors: map[string]workspace.Redactors{}}
		for i, app := range apps {
			q.progress(fmt.Sprintf("tidying %d of %d: %s", i+1, len(apps), app[0].ID))
			if err := run.tidy(ctx, app); err != nil {
				return err
			}
		}
		if run.opened == 0 {
			return errors.New("no release could be read")
		}
		return nil
	})
	if err != nil {
		return Tidied{}, err
	}
	tidied := Tidied{Outcome: outcome, Steps: run.steps}
	for _, name := range outcome.Files.Unsaved() {
		was, _ := outcome.Files.Saved().Read(name) // a new file is empty
		now, _ := outcome.Files.Read(name)
		tidied.Diff += udiff.Unified("a/"+name, "b/"+name, run.redactors[name].File(string(was)), run.redactors[name].File(string(now)))
	}
	return tidied, nil
}

// A tidying is one run of Tidy.
type tidying struct {
	*changeset
	opened int
	steps  []workspace.TidyStep
	// With hide, redactors holds those of the releases that each edited file belongs to.
	hide      bool
	redactors map[string]workspace.Redactors
}

func (t *tidying) tidy(ctx context.Context, app []*source.Release) error {
	q, before := t.request, t.files
	g, err := q.openGroup(ctx, app, before)
	if err != nil {
		q.notice("skipped: " + secret.Error(err))
		return ctx.Err()
	}
	t.opened++
	q.noteGroup(g)
	steps := map[*files.State][]workspace.TidyStep{}
	err = t.add(ctx, func(_ *files.State, refused Refusal) (Plan, error) {
		// Force does not make tidy change a release, which is the one thing that it must not do.
		left := slices.DeleteFunc(slices.Clone(refused), func(o Objection) bool { return t.force && (o.Kind == Unknown || o.Kind == Exposes) })
		next, done := g.Tidy(func(key model.Path, written []string) bool {
			return !slices.ContainsFunc(left, func(o Objection) bool {
				return o.Key.Overlaps(key) && slices.ContainsFunc(written, func(name string) bool { return slices.Contains(o.Files, name) })
			})
		})
		steps[next.Files()] = done
		p := RearrangingPlan(g, next.Files())
		p.Accepted = slices.DeleteFunc(slices.Clone(refused), func(o Objection) bool { return slices.ContainsFunc(left, o.is) })
		return p, nil
	})
	if refusal, refused := errors.AsType[Refusal](err); refused {
		t.note(fmt.Sprintf("left %s as it is: %v", app[0].ID, refusal))
		return nil
	}
	if err != nil || t.files == before {
		return err
	}
	t.steps = append(t.steps, steps[t.files]...)
	if !t.hide {
		return nil
	}
	redactors, err := q.redactors(ctx, g)
	for _, name := range t.files.Differing(before) {
		t.redactors[name] = append(t.redactors[name], redactors...)
	}
	return err
}

// RearrangingPlan returns the plan that takes a group to other files, on which no release may differ.
func RearrangingPlan(g workspace.Group, after *files.State) Plan {
	p := Plan{Before: g.Files(), After: after}
	for _, s := range g {
		p.Goals = append(p.Goals, Goal{Release: s, Expect: NoChange})
	}
	return p
}
