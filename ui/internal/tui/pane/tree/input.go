package tree

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
)

// An Input is a field drawn in the tree: in place of the row at the cursor if
// that is its key, else as a new row below its parents.
type Input struct {
	Path                         model.Path // the key, or its parent while the key itself is typed
	NewKey, IsNewItem, IsComment bool
	// Blanks are the fields that follow this one.
	Blanks []Blank
	// Draw returns the field's line, at most width wide, and any lines below it.
	Draw func(width int) (line string, below []string)
	// Suggest, if set, returns at most height lines of suggestions.
	Suggest func(width, height int) []string
}

// A Blank is a key that has yet to get its value.
type Blank struct {
	Key   model.Path
	Takes string
}

// isBeside reports whether a field is for a key outside the row at the cursor, which is then drawn folded.
func (p *Pane) isBeside(in *Input) bool {
	return in != nil && len(p.rows) > 0 && !in.Path.HasPrefix(p.Path())
}

func (p *Pane) drawInput(look Look) []string {
	th, in := look.Theme, look.Input
	depth, label, parent := len(in.Path), th.Key.Apply(keyText(in.Path.Last())+": "), in.Path.Parent()
	switch {
	case in.NewKey:
		depth, label, parent = depth+1, "", in.Path
	case in.IsComment:
		label = th.Key.Apply(keyText(in.Path.Last())) + th.Dim.Apply("  # ")
	}
	var lines []string
	inPlace := !in.NewKey && !in.IsNewItem && !p.Folded() && p.Path().Equal(in.Path)
	if len(p.rows) > 0 && !inPlace {
		r := p.rows[p.scroll.Cursor]
		r.open = r.open && !p.isBeside(in)
		lines = append(lines, p.draw(r, look, false))
	}
	lines = append(lines, p.drawParents(parent, look)...)
	var finding *check.Finding
	for _, f := range p.findings {
		if !in.NewKey && f.Key.HasPrefix(in.Path) && (finding == nil || f.Severity.Above(finding.Severity)) {
			finding = f.Finding
		}
	}
	mark := th.Added.Apply("●")
	if finding != nil {
		glyph, paint := pane.Severity(th, finding.Severity)
		mark = paint.Apply(glyph)
	}
	prefix := mark + th.Accent.Apply(" › ") + indentOf(depth, look.Width) + "  " + ansi.Truncate(label, look.Width/2, "… ")
	line, below := in.Draw(look.Width - ansi.StringWidth(prefix))
	lines = append(lines, prefix+line)
	for _, text := range below {
		lines = append(lines, strings.Repeat(" ", max(min(ansi.StringWidth(prefix), look.Width-ansi.StringWidth(text)), 0))+text)
	}
	if remark := p.remark(in.Path, p.Value()); inPlace {
		if in.IsComment {
			remark.Beside = ""
		}
		lines = append(lines, commentBelow(remark, depth, look)...)
	}
	var blanks []string
	for _, b := range in.Blanks {
		blanks = append(blanks, strings.Repeat(" ", gutter+2)+indentOf(len(b.Key), look.Width)+th.Key.Apply(keyText(b.Key.Last())+": ")+th.Dim.Apply("… "+display.Line(b.Takes)))
	}
	// One line is kept for the parents that have left the screen.
	room := func() int { return p.scroll.Height - 1 - len(lines) - len(blanks) }
	if message := explain(finding, depth, look, false); len(in.Blanks) == 0 || len(message) < room() {
		lines = append(lines, message...)
	}
	if in.Suggest != nil {
		margin := min(ansi.StringWidth(prefix)-2, look.Width/4)
		for _, text := range in.Suggest(look.Width-margin, max(room(), 2)) {
			lines = append(lines, strings.Repeat(" ", margin)+text)
		}
	}
	return append(lines, blanks...)
}

// drawParents draws the maps around a new key that have no row yet. Where they are many, they share a line.
func (p *Pane) drawParents(parent model.Path, look Look) (lines []string) {
	known := 0
	for here := p.Path(); known < min(len(here), len(parent)) && here[known] == parent[known]; {
		known++
	}
	draw := func(depth int, text string) {
		margin := strings.Repeat(" ", gutter) + indentOf(depth, look.Width)
		lines = append(lines, margin+look.Theme.Dim.Apply("▾ ")+pane.Shorten(text, look.Width-len(margin)-2))
	}
	if len(parent)-known > p.scroll.Height/5 {
		draw(known+1, pane.Steps(parent[known:]))
		return lines
	}
	for n := known; n < len(parent); n++ {
		draw(n+1, keyText(parent[n]))
	}
	return lines
}

// pinParents has the first line, which shows row first, name the cursor's parents that are above the screen.
func (p *Pane) pinParents(lines []string, first int, look Look) {
	path := p.rows[p.scroll.Cursor].path
	if len(path) < 2 || p.find(path[:1]) >= first {
		return
	}
	n := 1
	for n < len(path)-1 && p.find(path[:n+1]) <= first {
		n++
	}
	lines[0] = strings.Repeat(" ", gutter) + look.Theme.Dim.Apply("▾ ") + pane.Shorten(pane.Steps(path[:n]), look.Width-gutter-2)
}
