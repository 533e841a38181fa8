// Package pane has what the editor's panes share: frames, fitting text to a
// width, and a cursor in a scrolling list.
package pane

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/render/check"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/theme"
)

// Fit truncates or pads styled text to exactly width cells.
func Fit(text string, width int) string {
	width = max(width, 0)
	w := ansi.StringWidth(text)
	if w > width {
		text = ansi.Truncate(text, width, "…")
		w = ansi.StringWidth(text)
	}
	return text + strings.Repeat(" ", width-w)
}

// Spread puts left and right at the two ends of a line. Left gives way.
func Spread(left, right string, width int) string {
	right = ansi.Truncate(right, max(width, 0), "…")
	return Fit(left, width-ansi.StringWidth(right)) + right
}

// Indented gives each line a margin on both sides, in place.
func Indented(lines []string) []string {
	for i := range lines {
		lines[i] = " " + lines[i] + " "
	}
	return lines
}

// Clip shortens unstyled text, which may be megabytes, to what a screen could show.
func Clip(text string) string {
	const widest = 4000
	if len(text) > widest {
		return strings.ToValidUTF8(text[:widest], "") + "…"
	}
	return text
}

// Wrap breaks untrusted text into at most limit painted lines.
func Wrap(text string, paint theme.Paint, width, limit int) []string {
	lines := strings.Split(ansi.Wrap(strings.ReplaceAll(display.Text(Clip(text)), "\t", " "), max(width, 1), ""), "\n")
	if limit = max(limit, 1); len(lines) > limit {
		lines = append(lines[:limit-1], ansi.Truncate(strings.Join(lines[limit-1:], " "), width, "…"))
	}
	for i, line := range lines {
		lines[i] = paint.Apply(line)
	}
	return lines
}

// A Frame is the border and title around a pane.
type Frame struct {
	Title, Note string // styled already; Note stands at the right
	Focused     bool
	// Open frames are a title line alone, which saves rows and columns on a small screen.
	Open bool
}

// Inner returns the size left for content.
func (f Frame) Inner(width, height int) (w, h int) {
	if f.Open {
		return width, max(height-1, 0)
	}
	return max(width-2, 0), max(height-2, 0)
}

// Draw returns exactly height lines of width cells. Focus shows as a heavier line.
func (f Frame) Draw(th *theme.Theme, lines []string, width, height int) []string {
	w, h := f.Inner(width, height)
	paint, rule, side, corners := th.Dim, "─", "│", [4]string{"╭", "╮", "╰", "╯"}
	if f.Focused {
		paint, rule, side, corners = th.Key, "━", "┃", [4]string{"┏", "┓", "┗", "┛"}
	}
	if f.Open {
		side, corners = "", [4]string{rule, rule}
	}
	note := ""
	if f.Note != "" {
		note = ansi.Truncate(" "+f.Note+" ", max(width-2, 0)*2/3, "… ")
	}
	title := ansi.Truncate(" "+f.Title+" ", max(width-2-ansi.StringWidth(note), 0), "… ")
	fill := strings.Repeat(rule, max(width-2-ansi.StringWidth(title+note), 0))
	out := []string{paint.Apply(corners[0]) + title + paint.Apply(fill) + note + paint.Apply(corners[1])}
	side = paint.Apply(side)
	for i := range h {
		line := ""
		if i < len(lines) {
			line = lines[i]
		}
		out = append(out, side+Fit(line, w)+side)
	}
	if !f.Open {
		out = append(out, paint.Apply(corners[2]+strings.Repeat(rule, w)+corners[3]))
	}
	return out[:min(len(out), max(height, 0))]
}

// Severity returns the glyph and paint of a finding's severity.
func Severity(th *theme.Theme, s check.Severity) (string, theme.Paint) {
	switch s {
	case check.Error:
		return "✖", th.Error
	case check.Warning:
		return "▲", th.Warning
	}
	return "○", th.Info
}

// Mark paints each occurrence of query in unstyled text with hit, and the rest
// with paint.
func Mark(text, query string, paint, hit theme.Paint) string {
	var b strings.Builder
	for {
		i := Index(text, query)
		if i < 0 || query == "" {
			return b.String() + paint.Apply(text)
		}
		b.WriteString(paint.Apply(text[:i]) + hit.Apply(text[i:i+len(query)]))
		text = text[i+len(query):]
	}
}

// Index finds query in text. Case matters only if the query has a capital.
func Index(text, query string) int {
	if query == strings.ToLower(query) {
		if lower := strings.ToLower(text); len(lower) == len(text) {
			text = lower
		}
	}
	return strings.Index(text, query)
}

// HoldsWords reports whether text has every word of a query, in any order.
func HoldsWords(text, query string) bool {
	for word := range strings.FieldsSeq(query) {
		if Index(text, word) < 0 {
			return false
		}
	}
	return true
}

// Shorten cuts the middle out of a path that is wider than width. More of its end is kept than of its start.
func Shorten(path string, width int) string {
	over := ansi.StringWidth(path) - max(width, 1)
	if over <= 0 {
		return path
	}
	head := max(width, 1) / 3
	return ansi.Truncate(path, head, "") + "…" + ansi.TruncateLeft(path, head+over+1, "")
}
