package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/render/check"
	"helm-tweak/render/diff"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/theme"
)

// This file has the review of what a save would change.

// review shows it on request.
func (d *disk) review() mode.Effect {
	s, plan := d.screen, d.gate.unsaved()
	if len(s.Now().Files.Unsaved()) == 0 {
		return mode.Say("nothing is unsaved")
	}
	masked := s.masked
	return patiently("rendering what would change…", func(done finisher) mode.Then {
		review, err := s.editing.Judge(d.gate.ctx, plan)
		var impacts []core.Impact
		if err == nil {
			impacts, err = s.editing.Impacts(d.gate.ctx, review, !masked)
		}
		return done(func() mode.Effect {
			if err != nil {
				return mode.Complain("%s", secret.Error(err))
			}
			return showReview(s, review, impacts, func() mode.Effect {
				d.reviewed = plan.After
				return d.save(nil)
			})
		})
	})
}

// reviewFirst shows it before a save of several files or releases, or of a new error.
func (d *disk) reviewFirst(review core.Review, write mode.Then) mode.Effect {
	s := d.screen
	several := len(s.Now().Files.Unsaved()) > 1 || len(review.Changed) > 1 || len(review.Unchecked) > 0
	isOnScreen := s.repository == nil || s.Now().Declared != nil && slices.Contains(review.Changed, s.Now().Declared.Listed().FullID)
	mayBringError := len(review.Changed) > 0 && (!isOnScreen || check.Worst(d.results.findings) == check.Error)
	if d.reviewed == s.Now().Files || !several && !mayBringError {
		return write()
	}
	masked := s.masked
	return patiently("rendering what would change…", func(done finisher) mode.Then {
		impacts, err := s.editing.Impacts(d.gate.ctx, review, !masked)
		return done(func() mode.Effect {
			switch {
			case err != nil:
				return mode.Complain("%s", secret.Error(err))
			case !several && check.Worst(impacts[0].Brought) != check.Error:
				return write()
			}
			return mode.All{mode.DropKeys{}, showReview(s, review, impacts, write)}
		})
	})
}

// showReview begins with a line for each file and release, so that the first screen tells all.
func showReview(s *screen, review core.Review, impacts []core.Impact, save mode.Then) mode.Effect {
	th, width, unsaved := s.theme, s.width-8, s.Now().Files.Unsaved()
	var lines []string
	say := func(text string, paint theme.Paint) {
		for _, line := range pane.Wrap(text, paint, width-2, 3) {
			lines = append(lines, "  "+line)
		}
	}
	for _, o := range impacts {
		summary := "resources: " + diff.Summary(o.Changes)
		if o.Unknown != "" {
			summary = "unknown: " + o.Unknown
		}
		lines = append(lines, th.Strong.Apply(display.Line(o.Release))+"  "+display.Line(summary))
		if len(o.Changes) == 0 && len(o.Keys) > 0 {
			say("values: "+display.Some(display.Names(o.Keys)), th.Dim)
		}
		for _, f := range o.Brought {
			glyph, paint := pane.Severity(th, f.Severity)
			say(glyph+" new: "+describeFinding(f), paint)
		}
		for _, f := range o.Removed {
			say("✓ gone: "+describeFinding(f), th.Added)
		}
	}
	for _, skip := range review.Unchecked {
		lines = append(lines, th.Strong.Apply(display.Line(fmt.Sprint(skip.File, ":", skip.Line)))+"  unknown: "+display.Line(skip.Reason))
	}
	for _, name := range unsaved {
		lines = append(lines, th.Warning.Apply("● ")+display.Line(cmp.Or(name, "new file")))
	}
	addDiff := func(title string, text []string) {
		lines = append(lines, "", th.Dim.Apply("--- ")+th.Strong.Apply(display.Line(title)))
		for _, line := range text {
			for part := range strings.SplitSeq(ansi.Hardwrap(display.Line(pane.Clip(line)), width, true), "\n") {
				lines = append(lines, th.DiffLine(line).Apply(part))
			}
		}
	}
	for _, section := range fileChanges(s) {
		addDiff(section.Title, section.Lines)
	}
	for _, o := range impacts {
		for _, change := range o.Changes {
			title := fmt.Sprint(change.Resource, " ", change.Kind)
			if strings.HasPrefix(change.Resource, "Secret/") && !s.masked {
				title += " (decoded)"
			}
			if len(impacts) > 1 {
				title = o.Release + ": " + title
			}
			addDiff(title, changeLines(change, width))
		}
	}
	title := fmt.Sprintf("Save %s, changing %s?", display.Count(len(unsaved), "file"), display.Count(len(impacts), "release"))
	return mode.Review(title, pane.Indented(lines), save)
}

func describeFinding(f check.Finding) string {
	return strings.TrimPrefix(f.Key.String()+": ", ": ") + f.Message
}
