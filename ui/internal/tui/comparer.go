package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane/dialog"
	"helm-tweak/ui/internal/tui/pane/table"
)

// A comparer runs the table of environments. The release on the screen is that
// of the cursor's column, so that a cell is edited and previewed like any value.
type comparer struct {
	screen   *screen
	side     *side
	gate     *gate
	upgrader *upgrader

	member int        // that the screen shows, by itself or at its base
	synced model.Path // where the tree's cursor was put last
}

func (c *comparer) toggle() mode.Effect {
	s := c.screen
	now, repository := s.Now(), s.repository
	switch {
	case s.table != nil:
		var effects mode.All
		if s.table.Column == table.Base {
			effects = append(effects, c.goTo(c.member))
		}
		s.table = nil
		return effects
	case repository == nil:
		return mode.Say("a chart has environments with --env, which takes its values-ENV.yaml files or NAME=FILE")
	}
	return patiently("opening the environments…", func(done finisher) mode.Then {
		g, own, err := repository.Environments(c.gate.ctx, now.Declared, now.Files)
		if err != nil {
			return done(mode.Just(mode.Complain("%s", secret.Error(err))))
		} else if len(g) < 2 {
			return done(mode.Just(mode.Say("%s is in no other environment", now.Declared.FullID)))
		}
		return mode.Just(mode.Ask(func(ctx context.Context, with *engine.Engine) mode.Then {
			for i := range g {
				if assumed, err := with.Assume(ctx, g[i]); err == nil { // its preview tells of an error
					g[i] = assumed
				}
			}
			redactors, err := with.Redactors(ctx, g)
			if err != nil {
				return done(mode.Just(mode.Complain("%s", secret.Error(err))))
			}
			return done(func() mode.Effect { return c.start(g, own, redactors) })
		}))
	})
}

func (c *comparer) start(g workspace.Group, own int, redactors workspace.Redactors) mode.Effect {
	s := c.screen
	s.table, s.inPreview, c.member, c.synced = &table.Pane{Column: own, Rendered: redactors}, false, own, nil
	s.table.SetGroup(g)
	var effects mode.All
	if s.Now().Chosen || s.Now().Subject() != g[own].Subject() {
		effects = append(effects, mode.Switch{To: g[own], Alike: true})
	}
	if i := slices.IndexFunc(g, func(s *workspace.Snapshot) bool { return !s.HasChart() }); i >= 0 {
		effects = append(effects, mode.Say("%s", noChart(g[i])))
	}
	return effects
}

func noChart(s *workspace.Snapshot) string {
	return "the chart of " + s.Environment() + " cannot be had here, so its defaults are left out and it has no preview"
}

// follow brings the table up to the files, and keeps its cursor and the tree's on one key.
func (c *comparer) follow() mode.Effect {
	s := c.screen
	if s.table == nil {
		return nil
	}
	if g := s.table.Group(); g.Files() != s.Now().Files {
		next, err := g.On(s.Now().Files)
		if err != nil {
			return mode.All{c.toggle(), mode.Complain("cannot compare any more: %s", secret.Error(err))}
		}
		s.table.SetGroup(next)
	}
	if s.mode != nil {
		return nil
	}
	if !s.tree.Path().Equal(c.synced) && (c.synced != nil || !s.table.AtVersion()) {
		s.table.Select(s.tree.Path())
	}
	if !s.tree.Path().HasPrefix(s.table.Key()) {
		s.tree.Select(s.table.Key())
	}
	c.synced = s.tree.Path()
	return nil
}

// goTo moves the cursor to a column, and shows its release.
func (c *comparer) goTo(column int) mode.Effect {
	t := c.screen.table
	g := t.Group()
	if column == t.Column || column < table.Base || column >= len(g) {
		return nil
	}
	to, err := g.AtBase(c.member)
	switch {
	case column == table.Base && err != nil:
		return mode.Say("%v", err)
	case column != table.Base:
		if other := c.side.other; other != nil && other.Subject() == g[column].Subject() {
			c.side.other = g[c.member]
		}
		to, c.member = g[column], column
	}
	t.Column = column
	key := t.Key()
	return mode.All{mode.Switch{To: to, Alike: true}, mode.Then(func() mode.Effect {
		c.screen.tree.Select(key)
		c.synced = c.screen.tree.Path()
		return nil
	})}
}

// takes reports whether an action of the tree is about the cell at the cursor.
func (c *comparer) takes(a keymap.Action) bool {
	return c.screen.keys.Binding(a).Scope == keymap.Moving ||
		slices.Contains([]keymap.Action{keymap.Edit, keymap.Open, keymap.Toggle, keymap.External, keymap.Drop, keymap.Remove}, a)
}

func (c *comparer) act(a keymap.Action) mode.Effect {
	s := c.screen
	if s.table == nil {
		return mode.Say("%s (%s) works among the environments; %s compares them", s.keys.Key(a), s.keys.Binding(a).Label, s.keys.Key(keymap.Compare))
	}
	switch key := s.table.Key(); {
	case a == keymap.Left:
		return c.goTo(s.table.Column - 1)
	case a == keymap.Right:
		return c.goTo(s.table.Column + 1)
	case a == keymap.CompareManifests:
		return c.compareManifests()
	case s.keys.Binding(a).Scope == keymap.Moving:
		s.table.Do(a)
		return nil
	case s.table.AtVersion():
		return c.actOnVersion(a)
	case len(key) == 0:
		return mode.Say("there is no key here; %s finds one", s.keys.Key(keymap.Search))
	case a == keymap.Promote:
		return c.promote(key)
	case a == keymap.MoveToBase:
		next, err := s.table.Group().Hoist(key)
		if err != nil {
			return mode.Complain("%v", err)
		}
		return c.commit(core.RearrangingPlan(s.table.Group(), next.Files()), key, table.Base, fmt.Sprintf("moved %s into %s", key, next.Base().Name()))
	case a == keymap.Toggle:
		return mode.Toggle(s, key)
	case a == keymap.External:
		return mode.EditOutside(s, key)
	case a == keymap.Drop:
		return mode.Drop(s, key)
	case a == keymap.Remove:
		return mode.Remove(s, key)
	default:
		return mode.EditValue(s, key)
	}
}

// pickOther asks for another member, unless there is only one. With all it is for a promotion:
// the next environment is proposed, an earlier one is always asked about, and a last row stands for each of them.
func (c *comparer) pickOther(title string, all bool, then func(members ...int) mode.Effect) mode.Effect {
	g := c.screen.table.Group()
	var others []int
	for i := range g {
		if i != c.member {
			others = append(others, i)
		}
	}
	later := slices.IndexFunc(others, func(i int) bool { return i > c.member })
	if len(others) == 1 && (!all || later == 0) {
		return then(others[0])
	}
	p := &mode.Picker{Title: title, List: dialog.List{Len: len(others)}}
	if all && len(others) > 1 {
		p.List.Len++
		p.List.Select(max(later, 0))
	}
	p.List.Row = func(i int) string {
		if i == len(others) {
			return "all of them"
		}
		return display.Line(g[others[i]].Environment())
	}
	p.Choose = func(i int) mode.Effect {
		if i == len(others) {
			return then(others...)
		}
		return then(others[i])
	}
	return mode.Open{Mode: p}
}

func (c *comparer) promote(key model.Path) mode.Effect {
	t := c.screen.table
	if t.Column == table.Base {
		return mode.Say("a value is promoted from an environment; %s there takes the base's again", c.screen.keys.Key(keymap.Drop))
	}
	return c.pickOther(fmt.Sprintf("Promote %s from %s to", key, t.Name(c.member)), true, func(members ...int) mode.Effect {
		g := t.Group()
		var to workspace.Group
		for _, member := range members {
			to = append(to, g[member])
		}
		plan, err := core.PlanPromotion(g.Files(), []model.Path{key}, g[c.member], to, nil)
		if err != nil {
			return mode.Complain("%v", err)
		}
		names, changed := display.Some(to.Environments()), plan.After.Differing(plan.Before)
		if len(changed) == 0 {
			return mode.Say("%s is the same in %s already", key, names)
		}
		return c.commit(plan, key, t.Column, fmt.Sprintf("promoted %s to %s, in %s", key, names, display.Some(changed)))
	})
}

// actOnVersion is act for the row of the chart's version.
func (c *comparer) actOnVersion(a keymap.Action) mode.Effect {
	s, g := c.screen, c.screen.table.Group()
	switch {
	case a == keymap.MoveToBase:
		next, err := g.HoistVersion()
		if err != nil {
			return mode.Complain("%v", err)
		}
		return c.commit(core.RearrangingPlan(g, next.Files()), nil, table.Base, "moved the chart's version into the base; helm-tweak tidy folds the keys too")
	case a == keymap.Edit || a == keymap.Open:
		return c.upgrader.start()
	case a != keymap.Promote || s.table.Column == table.Base:
		return mode.Say("%s promotes an environment's version with its moves, and %s picks another", s.keys.Key(keymap.Promote), s.keys.Key(keymap.Upgrade))
	}
	from := g[c.member]
	return c.pickOther(fmt.Sprintf("Promote %s from %s to", from.Version(), from.Environment()), true, func(members ...int) mode.Effect {
		var to workspace.Group
		for _, member := range members {
			if g[member].Version() != from.Version() {
				to = append(to, g[member])
			}
		}
		if len(to) == 0 {
			return mode.Say("the chart's version is the same there already")
		}
		return c.upgrader.promote(from, to)
	})
}

// commit takes a plan as one step of undo, and goes to a column.
func (c *comparer) commit(plan core.Plan, key model.Path, column int, done string) mode.Effect {
	s := c.screen
	return c.gate.pass(lookingFurther, plan, s.editing.Judge, tryAgain, func(review core.Review) mode.Effect {
		next, err := s.Now().On(plan.After)
		if err != nil || s.table == nil {
			return tryAgain()
		}
		if s.table.Column == table.Base { // On has let go of the base
			s.table.Column = c.member
		}
		return mode.All{
			mode.Commit{Next: next, Key: key, Judged: true}, mode.Then(c.follow), mode.Then(func() mode.Effect { return c.goTo(column) }),
			mode.Notice{Text: strings.Join(append([]string{done}, review.Notes()...), "; ")},
		}
	})
}

func (c *comparer) compareManifests() mode.Effect {
	if c.side.view == acrossEnvironments {
		return c.side.set(manifests)
	}
	g := c.screen.table.Group()
	return c.pickOther("Compare the manifests of "+g[c.member].Environment()+" with", false, func(members ...int) mode.Effect {
		for _, side := range []*workspace.Snapshot{g[c.member], g[members[0]]} {
			if !side.HasChart() {
				return mode.Complain("%s", noChart(side))
			}
		}
		c.side.other = g[members[0]]
		return c.side.set(acrossEnvironments)
	})
}
