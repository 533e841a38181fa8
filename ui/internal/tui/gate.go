package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	"helm-tweak/keymap"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
)

// gate puts the editor's changes before the core's gate, and makes a question of each refusal.
type gate struct {
	screen *screen
	ctx    context.Context
	stop   context.CancelFunc
	// intent is that of every change so far, which a save is held to.
	intent core.Intent
	// patience is how long keys wait for the answer on a confirmed edit. After that, an objection waits for the save.
	patience time.Duration
	prepared bool
}

func newGate(s *screen) *gate {
	g := &gate{screen: s, patience: 300 * time.Millisecond}
	g.ctx, g.stop = context.WithCancel(context.Background())
	return g
}

// prepare has the first edit find the repository's releases known already.
func (g *gate) prepare() mode.Effect {
	if g.prepared {
		return nil
	}
	g.prepared = true
	return mode.Await(func() mode.Then {
		g.screen.editing.Prepare(g.ctx)
		return nil
	})
}

// planOf returns the plan of an edit that the user has made in a release.
func planOf(before *workspace.Snapshot, c mode.Commit) core.Plan {
	p := core.Plan{Before: before.Files, After: c.Next.Files, Intent: core.IntentOf(before)}
	p.Named = append(p.Named, c.Named...)
	if saved, err := before.Saved(); err == nil { // a value may have been cut from there
		p.Sources = append(p.Sources, saved)
	}
	return p
}

// unsaved returns the plan of a save.
func (g *gate) unsaved() core.Plan {
	now := g.screen.Now().Files
	return core.Plan{Before: now.Saved(), After: now, Intent: g.intent}
}

// review judges an edit that is on the screen already. If the gate objects, the
// edit is taken back, and the user is asked.
func (g *gate) review(before *workspace.Snapshot, c mode.Commit) mode.Effect {
	s, earlier := g.screen, g.intent
	g.intent = g.intent.Join(planOf(before, c).Intent)
	var over, late bool
	giveUp := mode.Await(func() mode.Then {
		select {
		case <-time.After(g.patience):
		case <-g.ctx.Done():
		}
		return func() mode.Effect {
			late = true
			return nil
		}
	})
	return mode.All{mode.Hold{Ready: func() bool { return over || late }}, giveUp, mode.Work(func() mode.Then {
		plan := planOf(before, c)
		if c.Undoes {
			plan.Intent = earlier.Join(plan.Intent)
		}
		review, err := s.editing.Judge(g.ctx, plan)
		refusal, other := core.Refusal(review.Objections), g.otherPlace(before, c, review)
		return func() mode.Effect {
			over = true
			switch {
			case err != nil:
				return mode.Complain("what this reaches is not known: %s", secret.Error(err))
			case len(refusal) == 0:
				return besides(s, review.Notes())
			case late || s.Now().Files != c.Next.Files:
				return mode.Complain("%v; %s takes it back", refusal, s.keys.Key(keymap.Undo))
			}
			if err := s.ws.Retract(); err != nil {
				return mode.Complain("%v", err)
			}
			g.intent = earlier
			return mode.All{mode.DropKeys{}, mode.Close{}, mode.Notice{}, mode.Changed{}, g.askAbout(before, c, refusal, other)}
		}
	})}
}

// besides adds to the notice that is on the screen.
func besides(s *screen, notes []string) mode.Effect {
	if len(notes) == 0 {
		return nil
	}
	return mode.Notice{Text: strings.TrimPrefix(strings.Join(slices.Insert(notes, 0, s.notice.Text), "; "), "; "), Bad: s.notice.Bad}
}

// otherPlace returns a refused edit as it would be elsewhere, if the gate passes that, and else nil.
func (g *gate) otherPlace(before *workspace.Snapshot, c mode.Commit, refused core.Review) *workspace.Snapshot {
	if len(refused.Objections) == 0 || c.Again == nil {
		return nil
	}
	next, err := before.Avoiding(core.Refusal(refused.Objections).Files())
	if err == nil {
		next, err = c.Again(next)
	}
	if err == nil {
		next, err = before.WithFiles(next.Files)
	}
	if err != nil || len(next.Files.Differing(before.Files)) == 0 {
		return nil
	}
	if review, err := g.screen.editing.Judge(g.ctx, planOf(before, mode.Commit{Next: next})); err != nil || len(review.Objections) > 0 {
		return nil
	}
	return next
}

func (g *gate) askAbout(before *workspace.Snapshot, c mode.Commit, refusal core.Refusal, other *workspace.Snapshot) mode.Effect {
	was := g.screen.Now().Files
	unlessMoved := func(effect mode.Then) mode.Then {
		return func() mode.Effect {
			if g.screen.Now().Files != was {
				return tryAgain()
			}
			return effect()
		}
	}
	var choices []mode.Choice
	if other != nil {
		elsewhere := c
		elsewhere.Next = other
		label := "make it in " + display.Some(other.Files.Differing(before.Files)) + " instead"
		choices = append(choices, mode.Choice{Key: "o", Label: label, Do: unlessMoved(mode.Just(elsewhere))})
	}
	return g.question(refusal, unlessMoved(func() mode.Effect {
		g.intent.Accepted = append(g.intent.Accepted, refusal...)
		g.intent = g.intent.Join(planOf(before, c).Intent)
		c.Judged = true
		return c
	}), choices...)
}

// question asks whether to go on in spite of a refusal, or says that there is no way.
func (g *gate) question(refusal core.Refusal, anyway mode.Then, choices ...mode.Choice) mode.Effect {
	if refusal.CanOverrule() {
		choices = append(choices, mode.Choice{Key: "y", Label: "go on all the same", Do: anyway})
	}
	if len(choices) == 0 {
		return mode.Complain("%v", refusal)
	}
	return mode.Question("This goes further", refusal.Error(), choices...)
}

// A judge is one of the core's ways to judge a plan.
type judge func(context.Context, core.Plan) (core.Review, error)

// pass carries out a plan once the gate or the user has passed it. Keys wait
// meanwhile. If the files change before then, it does again instead.
func (g *gate) pass(what string, p core.Plan, judge judge, again mode.Then, carryOut func(core.Review) mode.Effect) mode.Effect {
	s, was := g.screen, g.screen.Now().Files
	goOn := func(review core.Review) mode.Effect {
		if s.Now().Files != was {
			return again()
		}
		p.Accepted = append(slices.Clip(p.Accepted), review.Objections...)
		g.intent = g.intent.Join(p.Intent)
		return carryOut(review)
	}
	return patiently(what, func(done finisher) mode.Then {
		review, err := judge(g.ctx, p)
		return done(func() mode.Effect {
			switch {
			case err != nil:
				return mode.Complain("%s", secret.Error(err))
			case len(review.Objections) > 0:
				return mode.All{mode.DropKeys{}, g.question(review.Objections, func() mode.Effect { return goOn(review) })}
			}
			return goOn(review)
		})
	})
}

// tryAgain is for a plan that only the user can make anew.
func tryAgain() mode.Effect { return mode.Complain("the files changed meanwhile; try again") }

const lookingFurther = "looking at what this reaches…"
