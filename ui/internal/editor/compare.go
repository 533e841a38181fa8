package editor

import (
	"context"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/engine"
	"helm-tweak/ui/internal/mode"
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

func (b baseline) of(s *workspace.Snapshot) (*workspace.Snapshot, error) {
	switch b {
	case sinceSave:
		return s.Saved()
	case sinceHead:
		return s.At("HEAD")
	}
	return s.Without(func(model.Layer) bool { return true })
}

// comparison is the preview when it shows changes.
type comparison struct {
	screen  *screen
	results *results

	against baseline
	summary string
	left    preview.Place // in the manifests
	// One comparison runs at a time; again says that its answer is out of date.
	running, again bool
}

func (c *comparison) active() bool { return c.against != noComparison }

func (c *comparison) set(against baseline) mode.Effect {
	p := c.screen.preview
	if !c.active() {
		c.left = p.Place()
	}
	c.against, c.summary = against, "Comparing…"
	if c.active() {
		p.SetSections(nil)
		return c.refresh()
	}
	p.SetSections(c.results.sections())
	p.Return(c.left)
	return nil
}

func (c *comparison) refresh() mode.Effect {
	now, against := c.results.good, c.against
	if !c.active() || now.Result == nil {
		return nil
	}
	c.again = c.running
	if c.running {
		return nil
	}
	c.running = true
	options := diff.Options{ShowSecrets: !c.screen.masked}
	return mode.Work(func() mode.Then {
		before, err := against.of(now.Snapshot)
		if err != nil {
			return func() mode.Effect { return c.finish(against, nil, err) }
		}
		options.Values = append(options.Values, now.Snapshot.Secrets())
		return mode.Just(mode.Ask(func(ctx context.Context, with *engine.Engine) mode.Then {
			changes, err := with.Changes(ctx, before, now.Result, options)
			return func() mode.Effect { return c.finish(against, changes, err) }
		}))
	})
}

func (c *comparison) finish(against baseline, changes []diff.Change, err error) mode.Effect {
	c.running = false
	if c.against == against {
		c.show(changes, err)
	}
	if c.again {
		return c.refresh()
	}
	return nil
}

func (c *comparison) show(changes []diff.Change, err error) {
	c.summary = diff.Summary(changes)
	if err != nil {
		c.summary = err.Error()
	}
	var sections []preview.Section
	for _, change := range changes {
		var lines []string
		for _, warning := range change.Refused {
			lines = append(lines, "! "+warning)
		}
		lines = append(lines, strings.Split(strings.TrimSuffix(change.Hunks, "\n"), "\n")...)
		sections = append(sections, preview.Section{Title: change.Resource, Note: string(change.Kind), Lines: lines})
	}
	c.screen.preview.SetSections(sections)
}
