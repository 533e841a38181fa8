// Package dialog has the contents of the editor's pop-up windows.
package dialog

import (
	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/theme"
)

// A List is rows to choose from. Rows are drawn only when on screen.
type List struct {
	Len    int
	Row    func(i int) string
	scroll pane.Scroll
}

// Cursor returns the chosen row.
func (l *List) Cursor() int { return l.scroll.Cursor }

// Select chooses a row.
func (l *List) Select(i int) { l.scroll.To(i, l.Len) }

// Do carries out a movement, and reports whether a was one.
func (l *List) Do(a keymap.Action) bool { return l.scroll.Move(a, l.Len) }

// View draws the rows on screen.
func (l *List) View(th *theme.Theme, height int) []string {
	l.scroll.Resize(height, l.Len)
	var lines []string
	for i := l.scroll.Top; i < min(l.scroll.Top+height, l.Len); i++ {
		pointer := "   "
		if i == l.scroll.Cursor {
			pointer = th.Accent.Apply(" › ")
		}
		lines = append(lines, pointer+l.Row(i))
	}
	return lines
}

// A Pager is styled lines to read.
type Pager struct {
	Lines       []string
	top, height int
}

// ScrollTo puts a line near the top.
func (p *Pager) ScrollTo(line int) { p.top = max(line-3, 0) }

// Do scrolls, and reports whether a was a movement.
func (p *Pager) Do(a keymap.Action) bool {
	// A one-row window over the possible top lines moves as the view should.
	s := pane.Scroll{Cursor: p.top, Height: p.height}
	moved := s.Move(a, max(len(p.Lines)-p.height+1, 1))
	p.top = s.Cursor
	return moved
}

// View draws the lines on screen, and says how far down they are if there are more.
func (p *Pager) View(height int) (lines []string, percent int, more bool) {
	p.height = height
	p.top = max(min(p.top, len(p.Lines)-height), 0)
	end := min(p.top+height, len(p.Lines))
	return p.Lines[p.top:end], 100 * end / max(len(p.Lines), 1), len(p.Lines) > height
}

// Overlay draws a window over the middle of a screen whose lines are all width wide.
func Overlay(screen, window []string, width int) {
	top := max(len(screen)-len(window), 0) / 2
	for i, line := range window[:min(len(window), len(screen))] {
		w := ansi.StringWidth(line)
		left := max(width-w, 0) / 2
		under := screen[top+i]
		// Half of a wide character cannot be drawn, so a space stands for it.
		right := ansi.TruncateLeft(under, left+w, "")
		if ansi.StringWidth(right) > width-left-w {
			right = " " + ansi.TruncateLeft(under, left+w+1, "")
		}
		screen[top+i] = pane.Fit(ansi.Truncate(under, left, ""), left) + ansi.ResetStyle + line + pane.Fit(right, width-left-w)
	}
}
