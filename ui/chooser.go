package ui

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"helm-tweak/model/source"
	"helm-tweak/ui/internal/pane"
	"helm-tweak/ui/internal/safe"
	"helm-tweak/ui/internal/settings"
	"helm-tweak/ui/internal/theme"
)

// A chooser is the screen on which one of several releases is picked. It is the
// editor's finder, before there is anything to edit.
type chooser struct {
	*finder
	chosen *source.Release
}

func newChooser(releases []*source.Release, prefs settings.Settings) *chooser {
	e := &editor{keys: prefs.Keys, theme: theme.New(prefs.Theme)}
	names, widest := make([]string, len(releases)), 0
	for i, r := range releases {
		names[i], widest = r.ID+" "+chartName(r.Chart)+" "+r.File, max(widest, ansi.StringWidth(r.ID))
	}
	c := &chooser{}
	c.finder = e.find("Releases", names, func(i int) string {
		r := releases[i]
		return pane.Fit(safe.Line(r.ID), min(widest, 32)+2) + pane.Fit(safe.Line(chartName(r.Chart)), 24) + " " + e.theme.Dim.Apply(safe.Line(fmt.Sprint(r.File, ":", r.Line)))
	}, func(i int) { c.chosen = releases[i] })
	return c
}

func chartName(c source.Chart) string {
	return strings.TrimSpace(strings.Trim(path.Base(cmp.Or(c.Name, c.Path)), ".") + " " + c.Version)
}

// Init implements tea.Model.
func (c *chooser) Init() tea.Cmd { return nil }

// Update implements tea.Model.
func (c *chooser) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		c.width, c.height = msg.Width, msg.Height
	case tea.KeyMsg:
		if c.mode != nil {
			c.key(msg)
		}
		if c.mode == nil {
			return c, tea.Quit
		}
	}
	return c, nil
}

// View implements tea.Model.
func (c *chooser) View() string {
	if c.width < minWidth || c.height < minHeight || c.mode == nil {
		return ""
	}
	frame, lines := c.draw(c.width-2, c.height-3)
	return strings.Join(append(frame.Draw(c.theme, lines, c.width, c.height-1), c.footer()), "\n")
}

func pickRelease(releases []*source.Release) (*source.Release, error) {
	prefs, err := settings.Load()
	if err != nil {
		return nil, err
	}
	c := newChooser(releases, prefs)
	_, err = tea.NewProgram(c, tea.WithAltScreen()).Run()
	return c.chosen, err
}
