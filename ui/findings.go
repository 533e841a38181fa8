package ui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/pane"
	"helm-tweak/ui/internal/pane/preview"
	"helm-tweak/ui/internal/safe"
	"helm-tweak/ui/internal/workspace"
)

// actOnFindings carries out the keys that need the findings of the present values.
func (e *editor) actOnFindings(a keymap.Action, msg tea.KeyMsg) bool {
	if !slices.Contains([]keymap.Action{keymap.Fix, keymap.ChooseFix, keymap.NextFinding, keymap.PreviousFinding, keymap.Findings}, a) {
		return false
	}
	f := e.finding()
	switch {
	case e.done < workspace.Checked:
		e.hold(msg, func() bool { return e.done >= workspace.Checked })
	case len(e.findings) == 0:
		e.say("no findings")
	case a == keymap.NextFinding:
		e.stepFinding(1)
	case a == keymap.PreviousFinding:
		e.stepFinding(-1)
	case a == keymap.Findings:
		e.listFindings()
	case f == nil:
		e.say("no finding here; %s goes to the next one", e.keys.Key(keymap.NextFinding))
	case len(f.Fixes) == 0:
		e.say("this finding has no fix; %s edits the value", e.keys.Key(keymap.Edit))
	case a == keymap.Fix:
		e.fix(f, 0)
	default:
		e.pick("Fixes", len(f.Fixes), func(i int) string { return safe.Line(f.Fixes[i].Title) }, func(i int) { e.fix(f, i) })
	}
	return true
}

// finding returns the finding at the focused pane's cursor, or nil.
func (e *editor) finding() *check.Finding {
	// One that has no place in either pane is at the cursor until that moves.
	if e.visited >= 0 && e.visited < len(e.findings) && e.placeless && !e.inPreview {
		return &e.findings[e.visited]
	}
	if e.inPreview {
		return e.preview.Finding()
	}
	here := e.tree.Finding()
	// Of several on one key, the one that the user came to.
	if here != nil && e.visited >= 0 && e.visited < len(e.findings) && e.findings[e.visited].Key.Equal(here.Key) {
		return &e.findings[e.visited]
	}
	return here
}

func (e *editor) fix(f *check.Finding, i int) {
	fix := f.Fixes[i]
	key := f.Key
	mend := func(s *workspace.Snapshot) (*workspace.Snapshot, error) { return s.Mend(fix) }
	for _, edit := range fix.Edits {
		if fix.In != nil {
			break // its paths are those of a manifest
		} else if edit.Op == model.OpRename {
			key = edit.Path.Parent().Child(edit.Name)
		} else if edit.Op != model.OpDelete {
			key = edit.Path
		}
	}
	if e.commitWith(key, mend, fix.Edits[0]) && (e.notice.text == "" || fix.In != nil) {
		e.say("fixed: %s", fix.Title)
	}
	e.visited = -1
}

func (e *editor) stepFinding(by int) {
	n := len(e.findings)
	from := e.visited
	if here := e.finding(); here != nil && (e.inPreview || here.Key.Equal(e.tree.Path())) {
		for i := range e.findings {
			if &e.findings[i] == here && (from < 0 || from >= n || len(e.findings[from].Key) > 0) {
				from = i
			}
		}
	}
	if from < 0 || from >= n {
		from = min(-by, 0)
	}
	e.visit((from + by + n) % n)
}

// visit shows finding i in both panes.
func (e *editor) visit(i int) {
	f := e.findings[i]
	e.visited = i
	e.setComparison(noComparison)
	shown := e.preview.Show(preview.Targets(f)...) >= 0
	if len(f.Key) > 0 {
		e.inPreview = false
		e.tree.Select(f.Key)
	}
	if e.placeless = false; e.tree.Finding() == nil || len(f.Key) == 0 {
		e.inPreview, e.placeless = shown, !shown
		e.notice = notice{text: f.Message, bad: f.Severity == check.Error}
		if !shown && f.Line > 0 {
			e.notice.text = fmt.Sprintf("%s:%d: %s", shortName(f.File), f.Line, f.Message)
		}
		if !shown && len(f.Fixes) > 0 {
			e.notice.text += fmt.Sprintf(" · %s: %s", e.keys.Key(keymap.Fix), f.Fixes[0].Title)
		}
	}
}

func (e *editor) listFindings() {
	findings := e.findings
	p := e.pick("Findings", len(findings), func(i int) string {
		f := findings[i]
		glyph, paint := pane.Severity(e.theme, f.Severity)
		where := f.Key.String()
		if where == "" {
			where = f.File
		}
		return paint.Apply(glyph+" "+f.Rule) + " " + e.theme.Strong.Apply(safe.Line(where)) + "  " + safe.Line(pane.Clip(f.Message))
	}, e.visit)
	p.describe = func(i int) string { return findings[i].Message }
	p.extra, p.onExtra = keymap.Fix, func(i int) {
		if e.visit(i); len(findings[i].Fixes) > 0 {
			e.fix(&findings[i], 0)
		}
	}
}
