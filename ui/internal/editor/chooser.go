package editor

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"helm-tweak/model/source"
	"helm-tweak/ui/internal/mode"
	"helm-tweak/ui/internal/pane"
	"helm-tweak/ui/internal/safe"
	"helm-tweak/ui/internal/settings"
	"helm-tweak/ui/internal/theme"
)

// A Chooser is the screen on which one of several releases is picked, before
// there is anything to edit.
type Chooser struct {
	screen *screen
	finder *mode.Finder
	// Chosen is nil until the user picks one.
	Chosen *source.Release
}

// NewChooser returns the screen for some releases.
func NewChooser(releases []*source.Release, prefs settings.Settings) *Chooser {
	c := &Chooser{screen: &screen{keys: prefs.Keys, theme: theme.New(prefs.Theme)}}
	names, widest := make([]string, len(releases)), 0
	for i, r := range releases {
		names[i], widest = r.ID+" "+chartName(r.Chart)+" "+r.File, max(widest, ansi.StringWidth(r.ID))
	}
	row := func(i int) string {
		r := releases[i]
		place := c.screen.theme.Dim.Apply(safe.Line(fmt.Sprint(r.File, ":", r.Line)))
		return pane.Fit(safe.Line(r.ID), min(widest, 32)+2) + pane.Fit(safe.Line(chartName(r.Chart)), 24) + " " + place
	}
	c.finder = &mode.Finder{Title: "Releases", Names: names, Row: row, Choose: func(i int) mode.Effect {
		c.Chosen = releases[i]
		return nil
	}}
	c.finder.Open(0)
	c.screen.mode = c.finder
	return c
}

func chartName(c source.Chart) string {
	return strings.TrimSpace(strings.Trim(path.Base(cmp.Or(c.Name, c.Path)), ".") + " " + c.Version)
}

// Init implements tea.Model.
func (c *Chooser) Init() tea.Cmd { return nil }

// Update implements tea.Model.
func (c *Chooser) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		c.screen.width, c.screen.height = msg.Width, msg.Height
	case tea.KeyMsg:
		// The only effect that a finder has is to close.
		closed := c.screen.mode == nil || c.finder.Key(c.screen, msg) != nil
		if closed {
			c.screen.mode = nil
			return c, tea.Quit
		}
	}
	return c, nil
}

// View implements tea.Model.
func (c *Chooser) View() string {
	s := c.screen
	if s.width < minWidth || s.height < minHeight || s.mode == nil {
		return ""
	}
	frame, lines := c.finder.Draw(s, s.width-2, s.height-3)
	return strings.Join(append(frame.Draw(s.theme, lines, s.width, s.height-1), footer(s, manifests)), "\n")
}
