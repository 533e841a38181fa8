package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render/migrate"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/report"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/dialog"
)

// A verdict is the user's word on a step of an upgrade.
type verdict int

const (
	undecided verdict = iota
	accepted
	skipped
)

// upgradeSteps lists an upgrade's changes in place of the tree, with the old
// and the new manifests compared beside them.
type upgradeSteps struct {
	screen   *screen
	side     *side
	gate     *gate
	upgrade  *workspace.Upgrade
	verdicts []verdict
	chosen   []int    // the candidate of each step
	remarks  []remark // the rows after the steps
	list     dialog.List
	from, to string              // the versions
	made     *workspace.Snapshot // by the verdicts so far
}

// A remark is a row of an upgrade that asks for no change.
type remark struct {
	kind, title, text, resource string
	grave                       bool
}

func newUpgradeSteps(s *screen, side *side, gate *gate, upgrade *workspace.Upgrade) *upgradeSteps {
	u := &upgradeSteps{screen: s, side: side, gate: gate, upgrade: upgrade, verdicts: make([]verdict, len(upgrade.Steps)), chosen: make([]int, len(upgrade.Steps))}
	for i, step := range upgrade.Steps {
		if step.IsSettled() {
			u.verdicts[i] = accepted
		}
	}
	all := report.MigrationOf(upgrade)
	u.from, u.to = all.From, all.To
	for _, reason := range all.Refusals {
		u.remarks = append(u.remarks, remark{"refused", reason, "With the proven changes alone, the new version refuses the values: " + reason, "", true})
	}
	for _, m := range upgrade.Members {
		for _, h := range m.Plan.Hazards { // the report has them in this order, each with its release
			text := all.Hazards[len(u.remarks)-len(all.Refusals)].String()
			u.remarks = append(u.remarks, remark{"resource", text, text, h.Resource, h.Grave})
		}
	}
	if text := all.UnreadText(); text != "" {
		u.remarks = append(u.remarks, remark{kind: "unread", title: text, text: text})
	}
	for _, note := range upgrade.Notes {
		u.remarks = append(u.remarks, remark{kind: "note", title: note, text: note})
	}
	for _, note := range all.Notes {
		u.remarks = append(u.remarks, remark{kind: "read", title: note.Source, text: note.Text})
	}
	u.list = dialog.List{Len: len(upgrade.Steps) + len(u.remarks), Row: u.row}
	return u
}

// begin gives the release the new chart and the proven changes, as one step of undo.
func (u *upgradeSteps) begin() mode.Effect {
	return u.take(u.verdicts, func(next *workspace.Snapshot) mode.Effect {
		u.screen.ws.CommitChart(next)
		u.made = u.screen.Now()
		if u.list.Len == 0 {
			return mode.All{mode.Changed{}, mode.Say("%s %s takes the values as they are", u.made.Chart.Name(), u.to)}
		}
		u.list.Select(max(slices.IndexFunc(u.upgrade.Steps, workspace.Step.NeedsDecision), 0))
		return mode.All{mode.Changed{}, u.open()}
	})
}

// take puts the upgrade with some verdicts before the gate, and then commits the release that it gives.
func (u *upgradeSteps) take(verdicts []verdict, commit func(*workspace.Snapshot) mode.Effect) mode.Effect {
	answers := make([]workspace.Answer, len(verdicts))
	for i, v := range verdicts {
		answers[i] = workspace.Answer{Taken: v == accepted, Candidate: u.chosen[i]}
	}
	plan, err := core.UpgradePlan(u.upgrade, answers)
	if err != nil {
		return mode.Complain("%s", secret.Error(err))
	}
	plan.Accepted = u.gate.intent.Accepted
	return u.gate.pass(lookingFurther, plan, u.screen.editing.Judge, tryAgain, func(core.Review) mode.Effect {
		u.verdicts = verdicts
		return commit(plan.Goals[0].Upgraded)
	})
}

func (u *upgradeSteps) open() mode.Effect {
	u.screen.inPreview, u.screen.table, u.side.other = false, nil, u.upgrade.Members[0].Before
	u.side.versions = [2]string{u.from, u.to}
	return mode.All{mode.Open{Mode: u}, u.side.set(sinceUpgrade), mode.Then(u.follow)}
}

func (u *upgradeSteps) isTaken(i int) bool { return u.verdicts[i] == accepted }

// follow shows the resource that the row at the cursor is about.
func (u *upgradeSteps) follow() mode.Effect {
	if i := u.list.Cursor(); i < len(u.verdicts) {
		u.side.aim(u.upgrade.Steps[i].Resource)
	} else {
		u.side.aim(u.remarks[i-len(u.verdicts)].resource)
	}
	return nil
}

func (u *upgradeSteps) Key(e mode.Editor, msg tea.KeyMsg) mode.Effect {
	s, i := u.screen, u.list.Cursor()
	switch a := e.Keys().Lookup(msg.String(), keymap.Upgrading, keymap.Moving, keymap.Anywhere); {
	case a == keymap.Back || a == keymap.Quit || a == keymap.Upgrade:
		return u.finish()
	case a == keymap.Save:
		return mode.All{u.finish(), mode.Act{Action: a}}
	case a == keymap.Mask:
		return mode.Act{Action: a}
	case a == keymap.HalfUp || a == keymap.HalfDown || a == keymap.NextSibling || a == keymap.PreviousSibling:
		s.preview.Do(a)
	case (a == keymap.Left || a == keymap.Right) && i < len(u.verdicts):
		return u.choose(i, map[bool]int{true: -1, false: 1}[a == keymap.Left])
	case u.list.Do(a):
		return u.follow()
	case i >= len(u.verdicts) && a == keymap.Accept:
		r := u.remarks[i-len(u.verdicts)]
		return mode.PageOver(u, r.title, pane.Indented(textSection("", "", display.Text(r.text), min(s.width, 110)-8).Lines), 0)
	case i >= len(u.verdicts):
	case a == keymap.Accept:
		return u.decide(i, accepted)
	case a == keymap.Skip:
		return u.decide(i, skipped)
	case a == keymap.Undo:
		return u.decide(i, undecided)
	}
	return nil
}

// step returns one with the candidate that is chosen for it.
func (u *upgradeSteps) step(i int) migrate.Change {
	return u.upgrade.Steps[i].Chosen(workspace.Answer{Candidate: u.chosen[i]})
}

// choose goes to another of a question's candidates.
func (u *upgradeSteps) choose(i, by int) mode.Effect {
	count := len(u.upgrade.Steps[i].Candidates)
	switch {
	case count < 2:
		return nil
	case u.isTaken(i):
		return mode.Say("%s takes this answer back first", u.screen.keys.Key(keymap.Undo))
	}
	u.chosen[i] = (u.chosen[i] + by + count) % count
	return nil
}

// decide makes the files again from all the verdicts, so that they may be given in any order.
func (u *upgradeSteps) decide(i int, v verdict) mode.Effect {
	if now := u.screen.Now(); now.Files != u.made.Files {
		return mode.All{u.finish(), mode.Complain("the files have changed since the upgrade was planned")}
	}
	verdicts := slices.Clone(u.verdicts)
	verdicts[i] = v
	return u.take(verdicts, func(next *workspace.Snapshot) mode.Effect {
		if v != undecided {
			u.list.Select(i + 1)
		}
		u.screen.ws.Commit(next, u.upgrade.Steps[i].Key)
		u.made = u.screen.Now()
		return mode.All{mode.Changed{}, mode.Open{Mode: u}, mode.Then(u.follow)}
	})
}

func (u *upgradeSteps) finish() mode.Effect {
	left := 0
	for i, step := range u.upgrade.Steps {
		if step.Strands() && !u.isTaken(i) {
			left++
		}
	}
	text := fmt.Sprintf("now on %s; %s shows the steps again", u.to, u.screen.keys.Key(keymap.Upgrade))
	if left > 0 {
		text = display.Count(left, "key") + " left that the new version does not take; " + text
	}
	return mode.All{mode.Close{}, u.side.set(manifests), mode.Notice{Text: text, Bad: left > 0}}
}

func (u *upgradeSteps) row(i int) string {
	th := u.screen.theme
	if i >= len(u.verdicts) {
		r, mark := u.remarks[i-len(u.verdicts)], " "
		if r.grave {
			mark = th.Error.Apply("!")
		}
		return fmt.Sprintf("%s %s %s", mark, th.Dim.Apply(fmt.Sprintf("%-9s", r.kind)), display.Line(r.title))
	}
	step, mark := u.step(i), th.Dim.Apply("·")
	switch {
	case u.isTaken(i):
		mark = th.Accent.Apply("✔")
	case u.verdicts[i] == skipped:
		mark = th.Dim.Apply("–")
	case step.Strands():
		mark = th.Warning.Apply("?")
	}
	return fmt.Sprintf("%s %s %s", mark, th.Dim.Apply(fmt.Sprintf("%-9s", step.Kind)), display.Line(step.Title()))
}

// about returns the whole of the row at the cursor.
func (u *upgradeSteps) about() string {
	i := u.list.Cursor()
	if i >= len(u.verdicts) {
		return u.remarks[i-len(u.verdicts)].text
	}
	step := u.upgrade.Steps[i]
	text := u.step(i).Title() + ": " + u.step(i).Message
	for n, other := range step.Candidates {
		if n != u.chosen[i] {
			text += fmt.Sprintf(" · or %s: %s", step.Choosing(n).Target(), other.Effect)
		}
	}
	if len(u.upgrade.Members) > 1 {
		text += "; in " + display.Some(step.Releases)
	}
	return text
}

func (u *upgradeSteps) Inset(e mode.Editor, width, height int) mode.TreeView {
	about := pane.Indented(pane.Wrap(strings.Join(strings.Fields(u.about()), " "), e.Theme().Dim, width-2, max(height/3, 1)))
	rows := max(height-max(height/3, 1)-1, 1)
	lines := append(u.list.View(e.Theme(), rows), make([]string, rows+1)...)[:rows+1]
	count := 0
	for i, step := range u.upgrade.Steps {
		if step.Strands() && u.verdicts[i] == undecided {
			count++
		}
	}
	return mode.TreeView{
		Lines: append(lines, about...), Title: fmt.Sprintf("Upgrade from %s", u.from),
		Note: e.Theme().Dim.Apply(fmt.Sprintf("%d to decide · %d of %d", count, u.list.Cursor()+1, u.list.Len)),
	}
}

func (u *upgradeSteps) Subject(mode.Editor) (model.Path, string) {
	switch i := u.list.Cursor(); {
	case i >= len(u.verdicts):
		return nil, ""
	case u.isTaken(i) && u.step(i).To != nil:
		return u.step(i).To, ""
	default:
		return u.upgrade.Steps[i].Key, ""
	}
}

func (u *upgradeSteps) Hints() []mode.Hint {
	rest := []mode.Hint{{Action: keymap.HalfDown, Label: "scroll"}, {Action: keymap.Save}, {Action: keymap.Back, Label: "done"}}
	i := u.list.Cursor()
	if i >= len(u.verdicts) {
		return append([]mode.Hint{{Action: keymap.Accept, Label: "read"}}, rest...)
	}
	if len(u.upgrade.Steps[i].Candidates) > 1 {
		rest = slices.Insert(rest, 0, mode.Hint{Action: keymap.Right, Label: "another key"})
	}
	label := map[migrate.Kind]string{migrate.Default: "pin the old", migrate.Removed: "remove", migrate.Redundant: "remove"}[u.upgrade.Steps[i].Kind]
	return append([]mode.Hint{{Action: keymap.Accept, Label: label}, {Action: keymap.Skip}, {Action: keymap.Undo}}, rest...)
}
