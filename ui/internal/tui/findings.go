package tui

import (
	"cmp"
	"fmt"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/dialog"
	"helm-tweak/ui/internal/tui/pane/preview"
)

// A tour is the user's way through the findings.
type tour struct {
	screen  *screen
	results *results

	visited   int  // index of the finding that ] and [ came to last
	placeless bool // that finding shows in neither pane
}

func (t *tour) act(a keymap.Action) mode.Effect {
	f, keys := t.here(), t.screen.keys
	switch {
	case len(t.results.findings) == 0:
		return mode.Say("no findings")
	case a == keymap.NextFinding:
		return t.step(1)
	case a == keymap.PreviousFinding:
		return t.step(-1)
	case a == keymap.Findings:
		return t.list()
	case f == nil:
		return mode.Say("no finding here; %s goes to the next one", keys.Key(keymap.NextFinding))
	case a == keymap.Ignore:
		return t.ignore(*f)
	case len(f.Fixes) == 0:
		return mode.Say("this finding has no fix; %s edits the value, and %s ignores the finding", keys.Key(keymap.Edit), keys.Key(keymap.Ignore))
	case a == keymap.Fix:
		return t.fix(f, 0)
	}
	return mode.Open{Mode: &mode.Picker{
		Title: "Fixes", List: dialog.List{Len: len(f.Fixes), Row: func(i int) string { return display.Line(f.Fixes[i].Title) }},
		Choose: func(i int) mode.Effect { return t.fix(f, i) },
	}}
}

// last returns the finding that the user came to last, or nil.
func (t *tour) last() *check.Finding {
	if t.visited < 0 || t.visited >= len(t.results.findings) {
		return nil
	}
	return &t.results.findings[t.visited]
}

// here returns the finding at the focused pane's cursor, or nil.
func (t *tour) here() *check.Finding {
	if t.screen.inPreview {
		return t.screen.preview.Finding()
	}
	// One that has no place in either pane is at the cursor until that moves, and
	// of several on one key the one that the user came to counts.
	here, last := t.screen.tree.Finding(), t.last()
	if last != nil && (t.placeless || here != nil && last.Key.Equal(here.Key)) {
		return last
	}
	return here
}

func (t *tour) fix(f *check.Finding, i int) mode.Effect {
	fix := f.Fixes[i]
	t.visited = -1
	apply := func(s *workspace.Snapshot) (*workspace.Snapshot, error) { return s.ApplyFix(fix) }
	next, err := apply(t.screen.Now())
	if err != nil {
		return mode.Complain("%v", err)
	}
	c := mode.Commit{Next: next, Key: f.Key, Again: apply, Done: "fixed: " + fix.Title}
	if fix.In != nil {
		return c // its paths are those of a manifest
	}
	c.Edit = fix.Edits[0]
	for _, edit := range fix.Edits {
		if edit.Op == model.OpRename {
			c.Key = edit.Path.Parent().Child(edit.Name)
		} else if edit.Op != model.OpDelete {
			c.Key = edit.Path
		}
	}
	return c
}

func (t *tour) ignore(f check.Finding) mode.Effect {
	comment, next, err := t.screen.Now().Ignore(f)
	if err != nil {
		return mode.Complain("%v", err)
	}
	t.visited = -1
	where := "this line"
	if comment.InChart {
		where = "all of this release's chart"
	}
	done := fmt.Sprintf("ignored %s for %s, with a comment at %s:%d", f.Rule, where, pane.ShortName(comment.File), comment.Line)
	return mode.Commit{Next: next, Key: t.screen.tree.Path(), Done: done, Named: []string{comment.File}}
}

func (t *tour) step(by int) mode.Effect {
	findings, from := t.results.findings, t.visited
	here, last := t.here(), t.last()
	atCursor := here != nil && (t.screen.inPreview || here.Key.Equal(t.screen.tree.Path()))
	for i := range findings {
		if atCursor && &findings[i] == here && (last == nil || len(last.Key) > 0) {
			from = i
		}
	}
	n := len(findings)
	if from < 0 || from >= n {
		from = min(-by, 0)
	}
	return t.visit((from + by + n) % n)
}

// visit shows finding i in both panes.
func (t *tour) visit(i int) mode.Effect {
	s, f := t.screen, t.results.findings[i]
	t.visited, t.placeless = i, false
	shown := s.preview.Show(preview.Targets(f)...) >= 0
	if len(f.Key) > 0 {
		s.inPreview = false
		s.tree.Select(f.Key)
		if s.tree.Finding() != nil {
			return nil
		}
	}
	s.inPreview, t.placeless = shown, !shown
	text := f.Message
	if !shown && f.Line > 0 {
		text = fmt.Sprintf("%s:%d: %s", pane.ShortName(f.File), f.Line, text)
	}
	if !shown && len(f.Fixes) > 0 {
		text += fmt.Sprintf(" · %s: %s", s.keys.Key(keymap.Fix), f.Fixes[0].Title)
	}
	return mode.Notice{Text: text, Bad: f.Severity == check.Error}
}

func (t *tour) list() mode.Effect {
	findings, th := t.results.findings, t.screen.theme
	row := func(i int) string {
		f := findings[i]
		glyph, paint := pane.Severity(th, f.Severity)
		return paint.Apply(glyph+" "+f.Rule) + " " + th.Strong.Apply(display.Line(cmp.Or(f.Key.String(), f.File))) + "  " + display.Line(pane.Clip(f.Message))
	}
	visit := func(i int) mode.Effect {
		if i >= len(t.results.findings) { // a reload has changed them meanwhile
			return nil
		}
		return t.visit(i)
	}
	return mode.Open{Mode: &mode.Picker{
		Title: "Findings", List: dialog.List{Len: len(findings), Row: row}, Choose: visit,
		Describe: func(i int) string { return findings[i].Message },
		Extra:    keymap.Fix,
		OnExtra: func(i int) mode.Effect {
			if len(findings[i].Fixes) == 0 {
				return visit(i)
			}
			return mode.All{visit(i), t.fix(&findings[i], 0)}
		},
	}}
}
