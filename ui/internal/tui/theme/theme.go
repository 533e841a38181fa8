// Package theme holds the editor's colours. No theme paints the background,
// and nothing is told by colour alone.
package theme

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// A Paint is a style reduced to its escape codes. A frame uses hundreds, and
// rendering each through lipgloss would cost more than the chart does.
type Paint struct{ on, off string }

// Apply styles text that is on one line and has no style of its own.
func (p Paint) Apply(text string) string {
	if text == "" {
		return ""
	}
	return p.on + text + p.off
}

// A Theme names a paint for each role.
type Theme struct {
	Plain, Dim, Strong, Accent, Selected, Match Paint
	Error, Warning, Info, Added, Removed        Paint
	Key, String, Number, Keyword                Paint
}

// A Name chooses a theme.
type Name string

// The themes. Auto uses the terminal's own sixteen colours, which suit its
// background without anyone asking what that is.
const (
	Auto  Name = "auto"
	Dark  Name = "dark"
	Light Name = "light"
	Mono  Name = "mono"
)

// Names lists the themes.
var Names = []Name{Auto, Dark, Light, Mono}

type palette struct{ red, green, yellow, blue, magenta, cyan, grey lipgloss.Color }

var palettes = map[Name]palette{
	Auto:  {"1", "2", "3", "4", "5", "6", ""},
	Dark:  {"203", "114", "215", "75", "176", "80", "245"},
	Light: {"160", "28", "130", "25", "90", "30", "242"},
}

// New returns a theme.
func New(name Name) *Theme {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.ANSI256)
	c := palettes[name]
	in := func(colour lipgloss.Color) lipgloss.Style {
		if colour == "" {
			return renderer.NewStyle()
		}
		return renderer.NewStyle().Foreground(colour)
	}
	paint := func(s lipgloss.Style) Paint {
		on, off, _ := strings.Cut(s.Render("x"), "x")
		return Paint{on, off}
	}
	return &Theme{
		Dim:      paint(in(c.grey).Faint(c.grey == "")),
		Strong:   paint(in("").Bold(true)),
		Accent:   paint(in(c.cyan).Bold(true)),
		Selected: paint(in("").Reverse(true)),
		Match:    paint(in(c.yellow).Reverse(true)),
		Error:    paint(in(c.red).Bold(c.red == "")),
		Warning:  paint(in(c.yellow)),
		Info:     paint(in(c.cyan)),
		Added:    paint(in(c.green)),
		Removed:  paint(in(c.red)),
		Key:      paint(in(c.cyan)),
		String:   paint(in(c.green)),
		Number:   paint(in(c.magenta)),
		Keyword:  paint(in(c.yellow)),
	}
}

// DiffLine returns the paint of a line in a unified diff, where "!" starts a warning.
func (t *Theme) DiffLine(line string) Paint {
	switch line[:min(len(line), 1)] {
	case "+":
		return t.Added
	case "-":
		return t.Removed
	case "@":
		return t.Dim
	case "!":
		return t.Warning
	}
	return t.Plain
}
