package preview

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/theme"
)

// View draws one screenful, however long the manifests.
func (p *Pane) View(th *theme.Theme, width int, focused bool) []string {
	digits := len(fmt.Sprint(p.rows + 2*len(p.sections)))
	lines := make([]string, 0, p.scroll.Height)
	for row := p.scroll.Top; row < min(p.scroll.Top+p.scroll.Height, p.rows); row++ {
		s, n := p.at(row)
		pointer, number := " ", th.Dim
		if row == p.scroll.Cursor {
			number = th.Strong
			if focused {
				pointer, number = th.Accent.Apply("›"), th.Selected
			}
		}
		switch {
		case n == 0:
			lines = append(lines, pointer+th.Dim.Apply("--- ")+th.Strong.Apply(display.Line(s.Title))+"  "+th.Dim.Apply(display.Line(s.Note)))
		case s.Plain:
			lines = append(lines, pointer+ansi.TruncateLeft(pane.Mark(display.Line(pane.Clip(p.text(s, n))), p.query, th.Plain, th.Match), p.left, ""))
		case s.Manifest == nil:
			lines = append(lines, pointer+ansi.TruncateLeft(p.diffLine(th, p.text(s, n)), p.left, ""))
		default:
			numeral := fmt.Sprint(s.First + s.spot(n).Line - 1)
			if s.decoded != nil && s.decoded.rows[n-1].inside {
				numeral = "·"
			}
			gutter := pointer + number.Apply(fmt.Sprintf("%*s", digits, numeral)) + p.marks(th, s, n)
			lines = append(lines, gutter+ansi.TruncateLeft(p.styled(th, s, n), p.shift(width-digits-4), ""))
		}
	}
	return lines
}

// shift returns how many columns to hide on the left: those that the user
// scrolled past, or as much indentation as keeps the line at the cursor whole.
func (p *Pane) shift(width int) int {
	s, n := p.at(p.scroll.Cursor)
	if p.left > 0 || n == 0 {
		return p.left
	}
	line := s.Lines[n-1]
	shift := len(line) - width
	for row := p.scroll.Top; shift > 0 && row < min(p.scroll.Top+p.scroll.Height, p.rows); row++ {
		if s, n := p.at(row); n > 0 && strings.TrimSpace(s.Lines[n-1]) != "" {
			shift = min(shift, indentOf(s.Lines[n-1]))
		}
	}
	return max(shift, 0)
}

func (p *Pane) marks(th *theme.Theme, s *Section, n int) string {
	spot, inside := s.spot(n), s.decoded != nil && s.decoded.rows[n-1].inside
	use, change := " ", " "
	if fed, ok := p.fed[spot]; fed {
		use = th.Accent.Apply("▌")
	} else if ok {
		use = th.Key.Apply("╎")
	}
	switch mark := s.Changes[spot.Line]; {
	case inside && s.decoded.saved[s.Lines[n-1]]:
	case mark == diff.Added:
		change = th.Added.Apply("+")
	case mark == diff.RemovedAbove && !inside:
		change = th.Removed.Apply("-")
	}
	if f := p.findings[spot]; f != nil && !inside {
		glyph, paint := pane.Severity(th, f.Severity)
		change = paint.Apply(glyph)
	}
	return use + change + " "
}

func (p *Pane) styled(th *theme.Theme, s *Section, n int) string {
	text := display.Line(strings.ReplaceAll(pane.Clip(strings.TrimSuffix(p.text(s, n), "\r")), "\t", "    "))
	switch {
	case p.query != "" && pane.Index(text, p.query) >= 0:
		return pane.Mark(text, p.query, th.Plain, th.Match)
	case s.decoded != nil && s.decoded.rows[n-1].opens:
		return p.highlight(th, text) + th.Dim.Apply("  (decoded)")
	case s.Manifest.Generated(s.spot(n).Line):
		body := strings.TrimLeft(text, " ")
		return text[:len(text)-len(body)] + th.Dim.Apply(ansi.Truncate(body, 48, "…")+"  (generated)")
	case insideBlock(s.Lines, n-1):
		return th.String.Apply(text)
	}
	return p.highlight(th, text)
}

func (p *Pane) diffLine(th *theme.Theme, line string) string {
	return pane.Mark(display.Line(pane.Clip(line)), p.query, th.DiffLine(line), th.Match)
}
