package tui

import (
	"context"
	"fmt"
	"strings"

	"helm-tweak/model/source"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane/releases"
)

// findNewer fills in the newer versions of the list's charts, once the user has asked, and then what each would take.
func (b *browser) findNewer() mode.Effect {
	if b.stopNewer != nil {
		b.stopNewer()
	}
	if !b.wantsNewer {
		return nil
	}
	if b.newerOn == nil {
		b.newerOn = map[*releases.Entry]*files.State{}
	}
	repository, now := b.screen.repository, b.screen.Now().Files
	var entries []*releases.Entry
	var list []*source.Release
	for _, e := range b.list.Entries {
		if e.Release != nil && b.newerOn[e] != now {
			entries, list = append(entries, e), append(list, e.Release)
			b.list.SetLatest(e, "…", "")
		}
	}
	w := sweep{news: make(chan func(), len(entries))}
	w.ctx, b.stopNewer = context.WithCancel(context.Background())
	pass := mode.Await(func() mode.Then {
		defer close(w.news)
		repository.Outdated(w.ctx, list, now, func(i int, behind []core.Behind, err error) {
			brief, full, isFinal := describeNewer(behind, err)
			select {
			case <-w.ctx.Done():
			case w.news <- func() {
				if b.list.SetLatest(entries[i], brief, full); isFinal {
					b.newerOn[entries[i]] = now
				}
			}:
			}
		})
		return nil
	})
	return mode.All{pass, w.await()}
}

// describeNewer returns a cell and a line, and whether they are all that there will be.
func describeNewer(behind []core.Behind, err error) (brief, full string, isFinal bool) {
	if len(behind) == 0 && err != nil {
		return "?", "newer versions are not known: " + secret.Error(err), true
	} else if len(behind) == 0 {
		return "✓", "", true
	}
	var briefs, fulls []string
	isFinal = true
	for _, b := range behind {
		name := strings.TrimSpace(b.Dependency + " " + b.Latest)
		switch {
		case b.Effort != nil:
			briefs = append(briefs, fmt.Sprintf("%s %d→ %d? %d!", b.Latest, b.Moves, b.Questions, b.Hazards))
			fulls = append(fulls, fmt.Sprintf("%s would take %s, %s and %s", name, display.Count(b.Moves, "move"), display.Count(b.Questions, "question"), display.Count(b.Hazards, "hazard")))
		case err != nil:
			briefs, fulls = append(briefs, b.Latest+" ?"), append(fulls, fmt.Sprintf("what %s would take is not known: %s", name, secret.Error(err)))
		default:
			briefs, isFinal = append(briefs, b.Latest+" …"), false
		}
	}
	return strings.Join(briefs, ", "), strings.Join(fulls, "; "), isFinal
}
