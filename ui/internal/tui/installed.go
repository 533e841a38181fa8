package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"helm.sh/helm/v4/pkg/release/common"

	"helm-tweak/keymap"
	"helm-tweak/render/cluster"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/dialog"
)

// This file has the dialogs that list what a cluster stores: its releases, and the revisions of one.

// listInstalled reads the list again, and shows it.
func (e *Editor) listInstalled() mode.Effect {
	s := e.screen
	return e.disk.leave("opening another release", "go on", func() mode.Effect {
		return patiently("listing the releases…", func(done finisher) mode.Then {
			list, err := s.editing.Installed(e.gate.ctx)
			return done(func() mode.Effect {
				if err != nil {
					return mode.Complain("%s", secret.Error(err))
				}
				return e.showInstalled(list)
			})
		})
	})
}

func (e *Editor) showInstalled(list core.Installed) mode.Effect {
	s, releases := e.screen, list.Releases
	names, rows := make([]string, len(releases)), make([][]string, len(releases))
	for i, r := range releases {
		rows[i] = []string{r.Home, r.Name, strings.TrimSpace(r.Chart + " " + r.Version), strconv.Itoa(r.Number), r.Status.String()}
		if names[i] = r.Home + "/" + r.Name + " " + rows[i][2]; r.Status != common.StatusDeployed { // which nearly all are
			names[i] += " " + r.Status.String()
		}
	}
	widths := columnWidths(rows)
	finder := &mode.Finder{
		Title: display.Line("Releases in " + list.Context + strings.TrimSuffix("/"+list.Namespace, "/")), Names: names, Empty: "no release is installed, or fits",
		Row: func(i int) string {
			cells := make([]string, len(widths))
			for c, text := range rows[i] {
				cells[c] = pane.Fit(display.Line(text), min(widths[c], s.width/4))
			}
			return strings.Join([]string{s.theme.Dim.Apply(cells[0]), cells[1], cells[2], s.theme.Dim.Apply(cells[3]), paintStatus(s, releases[i].Status, cells[4])}, "  ")
		},
		Describe: func(i int) string {
			r := releases[i]
			if r.Err != nil {
				return r.Err.Error()
			}
			text := fmt.Sprintf("%s/%s: %s %s, revision %d of %s", r.Home, r.Name, r.Chart, r.Version, r.Number, r.Created.Local().Format("2 Jan 2006 15:04"))
			return strings.TrimSuffix(text+"; "+r.Remark(), "; ")
		},
	}
	finder.Choose = func(i int) mode.Effect { return e.openInstalled(releases[i], finder) }
	now := s.Now().Cluster
	if now == nil {
		finder.Cancel = e.disk.quit
	}
	return finder.Open(max(slices.IndexFunc(releases, func(r cluster.Installed) bool {
		return now != nil && r.Name == now.Name && r.Home == now.Namespace
	}), 0))
}

func columnWidths(rows [][]string) (widths []int) {
	for _, row := range rows {
		if widths == nil {
			widths = make([]int, len(row))
		}
		for c, text := range row {
			widths[c] = max(widths[c], ansi.StringWidth(text))
		}
	}
	return widths
}

func paintStatus(s *screen, status common.Status, text string) string {
	switch {
	case status == common.StatusFailed:
		return s.theme.Error.Apply(text)
	case status.IsPending():
		return s.theme.Warning.Apply(text)
	}
	return s.theme.Dim.Apply(text)
}

func (e *Editor) openInstalled(r cluster.Installed, list *mode.Finder) mode.Effect {
	s := e.screen
	return patiently("opening "+r.Home+"/"+r.Name+"…", func(done finisher) mode.Then {
		opened, err := s.editing.OpenInstalled(context.Background(), r.Name, r.Namespace)
		return done(func() mode.Effect {
			if err != nil {
				return mode.All{mode.Open{Mode: list}, mode.Complain("cannot open %s: %s", r.Name, secret.Error(err))}
			}
			return mode.All{mode.Switch{To: opened, Anew: true}, storedNotice(s.keys, opened.Cluster)}
		})
	})
}

func storedNotice(keys keymap.Map, c *cluster.Release) mode.Effect {
	text := fmt.Sprintf("the values of revision %d", c.Current.Number)
	if c.Last != c.Current {
		text += fmt.Sprintf(", since %d is %s", c.Last.Number, c.Last.Status)
	}
	if owner := c.Current.Flux(); owner != "" {
		return mode.Complain("%s · Flux owns it: change the HelmRelease %s", text, owner)
	}
	return mode.Say("%s · %s saves them as a file · %s history", text, keys.Key(keymap.Save), keys.Key(keymap.History))
}

// history lets the user compare what is on show with a stored revision.
func (e *Editor) history() mode.Effect {
	s, c := e.screen, e.screen.Now().Cluster
	switch {
	case c == nil:
		return mode.Say("the history is in the cluster; %s asks it", s.keys.Key(keymap.Live))
	case c.Unread != nil:
		return mode.Complain("the history cannot be read, since %v", c.Unread)
	case len(c.History) == 0:
		return mode.Say("%s stores no revision of %s", c.Client.Context, c.Name)
	}
	revisions := slices.Clone(c.History)
	slices.Reverse(revisions)
	return mode.Open{Mode: &mode.Picker{
		Title: display.Line("Compare with a revision of " + c.Name),
		List: dialog.List{Len: len(revisions), Row: func(i int) string {
			r := revisions[i]
			return fmt.Sprintf("%4d  %s  %s", r.Number, r.Created.Local().Format("2006-01-02 15:04"), paintStatus(s, r.Status, display.Line(cmp.Or(r.Status.String(), "unknown"))))
		}},
		Choose: func(i int) mode.Effect {
			e.side.revision = revisions[i]
			return e.side.set(sinceRevision)
		},
	}}
}
