package table

import (
	"cmp"
	"fmt"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/tree"
	"helm-tweak/ui/internal/tui/theme"
)

// A Look is how to draw the pane.
type Look struct {
	tree.Look
	Height int
	Masked bool
	// Finding is the one on the key at the cursor, in the cursor's environment.
	Finding *check.Finding
}

// gutter is the width of the mark and the pointer before each row.
const gutter = 4

// widths returns those of the keys and of a cell, and how many cells fit.
func (p *Pane) widths(width int) (keys, cell, fit int) {
	const narrowest, widest = 13, 40
	columns := len(p.group) + 1
	keys = min(p.keys+2, max(width*2/5, width-gutter-columns*widest/2))
	keys = min(keys, max(width-gutter-columns*narrowest, width/4))
	cell = min(max((width-gutter-keys)/columns, narrowest), widest)
	return keys, cell, min(max((width-gutter-keys)/cell, 1), columns)
}

// View draws the headings and one screenful.
func (p *Pane) View(look Look) []string {
	th := look.Theme
	keys, cell, fit := p.widths(look.Width)
	p.left = min(max(min(p.left, p.Column-Base), p.Column-Base-fit+1), len(p.group)+1-fit)
	line := func(start string, draw func(column int) string) string {
		for column := Base + p.left; column < Base+p.left+fit; column++ {
			start += pane.Fit(draw(column), cell-1) + " "
		}
		return start
	}
	more := ""
	switch before, after := p.left, len(p.group)+1-p.left-fit; {
	case before > 0 && after > 0:
		more = fmt.Sprintf("‹ %d more, %d ›", before, after)
	case before > 0:
		more = fmt.Sprintf("‹ %d more", before)
	case after > 0:
		more = fmt.Sprintf("%d more ›", after)
	}
	lines := []string{line(th.Dim.Apply(pane.Fit("    "+more, gutter+keys)), func(column int) string { return p.heading(th, column) })}
	if len(p.rows) == 0 {
		return append(lines, th.Dim.Apply("    The environments have the same values."))
	}
	var items []item
	if look.Input == nil && !p.AtVersion() {
		items = p.items(p.rows[p.scroll.Cursor], look.Masked)
	}
	block := p.block(look, cell-1, len(items) > 0)
	for _, item := range items {
		block = append(block, line(pane.Fit("      "+th.Dim.Apply(pane.Shorten(display.Line(pane.Clip(item.name)), keys-4)), gutter+keys), func(column int) string {
			return " " + display.Line(pane.Clip(item.cells[column-Base]))
		}))
	}
	if room := max(look.Height-2, 0); len(block) > room {
		block = append(block[:max(room-1, 0)], th.Dim.Apply(fmt.Sprintf("      and %d more", len(block)-room+1)))[:room]
	}
	p.scroll.Resize(max(look.Height-1-len(block), 1), len(p.rows))
	for i := p.scroll.Top; i < min(p.scroll.Top+p.scroll.Height, len(p.rows)); i++ {
		row, mark, pointer := p.rows[i], " ", "   "
		if row.Repeated {
			mark = th.Info.Apply("=")
		}
		if i == p.scroll.Cursor {
			pointer = th.Accent.Apply(" › ")
		}
		key := pane.Shorten(keyText(row.Key), keys-2)
		lines = append(lines, line(mark+pointer+pane.Fit(th.Key.Apply(key), keys), func(column int) string {
			return p.cell(look, row, column, cell-1, i == p.scroll.Cursor && column == p.Column)
		}))
		if i == p.scroll.Cursor {
			lines = append(lines, block...)
		}
	}
	return lines
}

// Name returns a column's heading.
func (p *Pane) Name(column int) string {
	switch {
	case column != Base:
		return p.group[column].Environment()
	case p.hasBase:
		return "base"
	}
	return "default"
}

func (p *Pane) heading(th *theme.Theme, column int) string {
	paint := th.Strong
	if column == p.Column {
		paint = th.Accent
	} else if column == Base && !p.hasBase {
		paint = th.Dim
	}
	return " " + paint.Apply(display.Line(p.Name(column)))
}

// value returns what a cell holds, and whether that only comes from the base.
func (p *Pane) value(row workspace.Row, column int, masked bool) (text string, c workspace.Cell, inherited bool) {
	var base workspace.Cell
	base.Value, base.Set = model.Lookup(p.base, row.Key)
	if row.Key == nil {
		if c = (workspace.Cell{Value: p.baseVersion}); column != Base {
			c = row.Cells[column]
		}
		return display.Line(cmp.Or(fmt.Sprint(c.Value), "–")), c, false
	}
	c = base
	if column != Base {
		c = row.Cells[column]
		inherited = !c.Own && c.Set == base.Set && model.Equal(c.Value, base.Value)
	}
	switch {
	case !c.Set:
		return "unset", c, inherited
	case model.IsEncrypted(c.Value):
		return "encrypted", c, inherited
	case masked:
		c.Value = p.hidden().Value(row.Key, p.Rendered.Value(row.Key, c.Value))
	}
	return display.Line(pane.Clip(model.FormatInline(c.Value))), c, inherited
}

// trimmings is the width of a cell's brackets and mark.
const trimmings = 4

// cell draws a dot for what comes from the base, and marks what an environment sets itself.
func (p *Pane) cell(look Look, row workspace.Row, column, width int, atCursor bool) string {
	text, c, inherited := p.value(row, column, look.Masked)
	mark, paint, th := "", look.Theme.Plain, look.Theme
	if c.Own {
		mark = th.Added.Apply(" ●")
	}
	if inherited || !c.Set {
		paint = th.Dim
	}
	if inherited && !atCursor {
		text = "·"
	}
	text = ansi.Truncate(text, width-trimmings, "…")
	if atCursor {
		if look.Focused {
			paint = th.Selected
		}
		return th.Accent.Apply("[") + paint.Apply(text) + th.Accent.Apply("]") + mark
	}
	return " " + paint.Apply(text) + mark
}

// block draws what stands below the row at the cursor: the field or a value
// that its cell cuts short, and the finding's message.
func (p *Pane) block(look Look, cell int, hasItems bool) (lines []string) {
	const margin = "      "
	if in := look.Input; in != nil {
		label := margin + look.Theme.Accent.Apply(ansi.Truncate(display.Line(p.Name(p.Column)), look.Width/3, "…")) + "  "
		line, below := in.Draw(min(look.Width, 120) - ansi.StringWidth(label))
		lines = append(lines, label+line)
		if in.Suggest != nil {
			below = append(below, in.Suggest(look.Width-len(margin), look.Height/2)...)
		}
		for _, text := range below {
			lines = append(lines, margin+text)
		}
	} else if text, _, _ := p.value(p.rows[p.scroll.Cursor], p.Column, look.Masked); ansi.StringWidth(text) > cell-trimmings && !hasItems {
		for _, text := range pane.Wrap(text, look.Theme.Dim, look.Width-len(margin), 2) {
			lines = append(lines, margin+text)
		}
	}
	if f := look.Finding; f != nil && !p.AtVersion() {
		glyph, paint := pane.Severity(look.Theme, f.Severity)
		message := glyph + " " + f.Message
		if len(f.Fixes) > 0 && look.Input == nil {
			message += " · " + look.FixKey + ": " + f.Fixes[0].Title
		}
		for _, text := range pane.Wrap(message, paint, look.Width-len(margin), 2) {
			lines = append(lines, margin+text)
		}
	}
	return lines
}
