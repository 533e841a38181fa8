package ui

import (
	"context"
	"strings"

	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/pane/preview"
	"helm-tweak/ui/internal/workspace"
)

// A baseline is what the preview compares the manifests with.
type baseline int

const (
	noComparison baseline = iota
	sinceSave
	sinceHead
	againstDefaults
	baselines
)

func (b baseline) String() string {
	return [...]string{"", "since the last save", "since HEAD", "against the defaults"}[b]
}

// comparison is the state of the preview when it shows changes.
type comparison struct {
	against baseline
	summary string
	left    preview.Place // in the manifests
	// One comparison runs at a time; again says that its answer is out of date.
	running, again bool
}

func (e *editor) nextComparison() { e.setComparison((e.compare.against + 1) % baselines) }

func (e *editor) setComparison(against baseline) {
	if against == e.compare.against {
		return
	}
	if e.compare.against == noComparison {
		e.compare.left = e.preview.Place()
	}
	e.compare.against, e.compare.summary = against, "Comparing…"
	if against == noComparison {
		e.showManifests()
		e.preview.Return(e.compare.left)
		e.follow(true)
		return
	}
	e.preview.SetSections(nil)
	e.refreshComparison()
}

func (e *editor) refreshComparison() {
	c := &e.compare
	if c.against == noComparison || e.good.Result == nil {
		return
	}
	if c.again = c.running; c.running {
		return
	}
	c.running = true
	live, now, against, options := e.live, e.good, c.against, diff.Options{ShowSecrets: !e.masked}
	e.background(func() outcome {
		var changes []diff.Change
		options.Values = append(options.Values, now.Snapshot.Secrets())
		before, err := earlier(now.Snapshot, against)
		if err == nil {
			live.Do(func(ctx context.Context, engine *workspace.Engine) {
				changes, err = engine.Changes(ctx, before, now.Result, options)
			})
		}
		return func() {
			if c.running = false; c.against == against {
				e.showChanges(changes, err)
			}
			if c.again {
				e.refreshComparison()
			}
		}
	})
}

func earlier(s *workspace.Snapshot, against baseline) (*workspace.Snapshot, error) {
	switch against {
	case sinceSave:
		return s.Saved()
	case sinceHead:
		return s.At("HEAD")
	}
	return s.Bare()
}

func (e *editor) showChanges(changes []diff.Change, err error) {
	if e.compare.summary = diff.Summary(changes); err != nil {
		e.compare.summary = err.Error()
	}
	var sections []preview.Section
	for _, c := range changes {
		var lines []string
		for _, warning := range c.Refused {
			lines = append(lines, "! "+warning)
		}
		lines = append(lines, strings.Split(strings.TrimSuffix(c.Hunks, "\n"), "\n")...)
		sections = append(sections, preview.Section{Title: c.Resource, Note: string(c.Kind), Lines: lines})
	}
	e.preview.SetSections(sections)
}
