package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render/cluster"
	"helm-tweak/render/diff"
	"helm-tweak/render/upgrade"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/live"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane/preview"
)

// A view is what the pane beside the values shows.
type view int

const (
	manifests     view = iota
	sinceDeployed      // these eight compare the manifests with a baseline
	sinceSave
	sinceHead
	againstDefaults
	acrossHelms
	acrossEnvironments
	sinceUpgrade
	sinceRevision
	docs
	readme
	changedLines
	fileText
)

func (v view) String() string {
	return [...]string{
		"", "Changes against the cluster", "Changes since the last save", "Changes since HEAD", "Changes against the defaults", "Changes from Helm 3 to Helm 4",
		"Changes from", "Changes from", "Changes since revision", "Documentation", "README", "Unsaved changes to the files", "File",
	}[v]
}

// next returns the view after this one among the manifests and their comparisons.
func (v view) next(isLive bool) view {
	switch {
	case v >= acrossHelms:
		return manifests
	case v == manifests && !isLive:
		return sinceSave
	}
	return v + 1
}

func (v view) baseline(editing *core.Editing, s, other *workspace.Snapshot) (*workspace.Snapshot, error) {
	switch v {
	case acrossEnvironments:
		other, err := other.On(s.Files)
		if err != nil {
			return nil, err
		}
		return other.RenamedAs(s), nil
	case sinceUpgrade:
		return other, nil
	case sinceSave:
		return s.Saved()
	case sinceHead:
		return editing.AtRevision(s, "HEAD")
	}
	return s.Without(func(model.Layer) bool { return true })
}

// side fills the preview's pane when it shows something other than the manifests.
type side struct {
	screen  *screen
	results *results

	view     view
	other    *workspace.Snapshot // the environment or the version that is compared with
	versions [2]string           // of an upgrade
	revision cluster.Revision    // that is compared with
	aimed    string              // the resource to show, as Kind/name
	summary  string
	left     preview.Place // in the manifests
	file     *shownFile    // in the view of a file's text
	page     page          // that is on show
	// One comparison runs at a time; again says that its answer is out of date.
	running, again bool
}

// A page is all that decides the content of a view that needs no render.
type page struct {
	snapshot       *workspace.Snapshot
	key            string
	width          int
	masked, probed bool
}

func (c *side) active() bool { return c.view != manifests }

func (c *side) title() string {
	if c.view == acrossEnvironments {
		return fmt.Sprintf("%s %s to %s, under one name", c.view, c.other.Environment(), cmp.Or(c.screen.Now().Environment(), "the base"))
	}
	if c.view == fileText && c.file != nil {
		return cmp.Or(c.file.name, "new file")
	}
	if c.view == sinceRevision {
		return fmt.Sprint(c.view, " ", c.revision.Number)
	}
	if c.view == sinceUpgrade {
		return fmt.Sprintf("%s %s to %s", c.view, c.versions[0], c.versions[1])
	}
	return c.view.String()
}

// aim shows a resource's changes, now and after each comparison.
func (c *side) aim(resource string) {
	c.aimed = resource
	if i := slices.IndexFunc(c.screen.preview.Sections(), func(s preview.Section) bool { return s.Title == resource }); i >= 0 {
		c.screen.preview.ShowSection(i)
	}
}

// toggle shows a view, or the manifests if it is on show.
func (c *side) toggle(v view) mode.Effect {
	if v == c.view {
		v = manifests
	}
	c.screen.inPreview = v == readme || v == changedLines
	return c.set(v)
}

func (c *side) set(v view) mode.Effect {
	p := c.screen.preview
	if !c.active() {
		c.left = p.Place()
	}
	c.file = nil
	c.view, c.summary, c.page, c.screen.reading = v, "Comparing…", page{}, v >= docs
	if c.active() {
		p.SetSections(nil)
		return c.refresh()
	}
	p.SetSections(c.results.sections())
	p.SetFindings(c.results.findings)
	p.Return(c.left)
	return nil
}

// turnPage fills a view that needs no render again, if it is out of date.
func (c *side) turnPage() mode.Effect {
	if c.view < docs {
		return nil
	}
	if c.view == fileText {
		c.showFile()
		return nil
	}
	s, key := c.screen, c.screen.subject()
	l := s.layout()
	now := page{snapshot: s.Now(), width: max(l.preview.width-4, minWidth), masked: s.masked}
	if c.view == docs {
		now.key, now.probed = key.String(), s.keyIndex != nil && s.keyIndex.At(s.Now().Effective(), key).Probed()
	}
	was := c.page
	if now == was {
		return nil
	}
	c.page = now
	switch c.view {
	case readme:
		s.preview.SetSections(readmes(s, now.width))
		c.summary = "The chart has no README."
	case changedLines:
		s.preview.SetSections(fileChanges(s))
		c.summary = "Nothing is unsaved."
	default:
		s.preview.SetSections(documentation(s, now.width))
		c.summary = ""
	}
	if now.key == was.key {
		return nil
	}
	s.preview.ShowSection(0)
	return mode.Learn{Key: key, Landing: true, Then: mode.Just(nil)}
}

func (c *side) refresh() mode.Effect {
	now, against, other := c.results.good, c.view, c.other
	if c.view < docs && !c.screen.Now().HasChart() {
		c.summary = "Unknown without the chart."
		return nil
	}
	if !c.active() || c.view >= docs || now.Result == nil {
		return nil
	}
	if against == sinceDeployed && now.Snapshot.Cluster == nil {
		if c.summary = "Asking the cluster…"; c.results.foreseen {
			c.summary = fmt.Sprintf("The cluster is not known; %s lists why.", c.screen.keys.Key(keymap.Findings))
		}
		return nil
	}
	c.again = c.running
	if c.running {
		return nil
	}
	c.running = true
	options := diff.Options{ShowSecrets: !c.screen.masked, Decode: true}
	if against == acrossEnvironments || against == againstDefaults { // neither is what is installed
		options.Hazards = []upgrade.Hazard{}
	}
	if against == sinceDeployed || against == sinceRevision {
		return c.compareStored(now, options)
	}
	if against == acrossHelms {
		return mode.Ask(func(ctx context.Context, with *engine.Engine) mode.Then {
			found, err := with.Switch(ctx, now.Snapshot, options)
			return func() mode.Effect {
				return c.finish(against, engine.Comparison{Changes: found.Changes, Refused: found.Refused}, err)
			}
		})
	}
	return mode.Work(func() mode.Then {
		before, err := against.baseline(c.screen.editing, now.Snapshot, other)
		if err != nil {
			return func() mode.Effect { return c.finish(against, engine.Comparison{}, err) }
		}
		options.Values = append(options.Values, now.Snapshot.Secrets())
		return mode.Just(mode.Ask(func(ctx context.Context, with *engine.Engine) mode.Then {
			changes, err := with.Changes(ctx, before, now.Snapshot, now.Result, options)
			return func() mode.Effect { return c.finish(against, engine.Comparison{Changes: changes}, err) }
		}))
	})
}

// compareStored compares with what the cluster has said already, so that it never waits for one.
func (c *side) compareStored(now live.Update, options diff.Options) mode.Effect {
	against, revision := c.view, c.revision
	return mode.Work(func() mode.Then {
		var found engine.Comparison
		var err error
		if against == sinceRevision {
			found.Changes, err = engine.AgainstRevision(now.Snapshot, now.Result, revision, options)
		} else {
			found, err = engine.AgainstCluster(context.Background(), now.Snapshot, now.Result, true, options)
		}
		return func() mode.Effect { return c.finish(against, found, err) }
	})
}

func (c *side) finish(against view, found engine.Comparison, err error) mode.Effect {
	c.running = false
	if c.view == against {
		c.show(found, err)
	}
	if c.again {
		return c.refresh()
	}
	return nil
}

func (c *side) show(found engine.Comparison, err error) {
	changes, refused := found.Changes, found.Refused
	c.summary = diff.Summary(changes)
	// The last render that succeeded may be that of earlier values.
	if compared, now := c.results.good.Snapshot, c.screen.Now(); len(changes) == 0 && (c.again || compared.Chart != now.Chart || !model.Equal(compared.User, now.User)) {
		c.summary = "unknown until the release has rendered"
	}
	if err != nil {
		c.summary = err.Error()
	}
	if c.view == sinceSave && c.screen.repository != nil {
		c.summary += fmt.Sprintf(" in this release · %s: all", c.screen.keys.Key(keymap.Review))
	}
	var sections []preview.Section
	width := max(c.screen.layout().preview.width-4, minWidth)
	if len(refused) > 0 {
		c.summary += "; " + display.Count(len(refused), "new error")
		sections = append(sections, textSection("Would be refused", "", strings.Join(refused, "\n"), width))
	}
	if len(found.Doubts) > 0 {
		if c.summary += "; not compared in full"; len(changes)+len(refused) == 0 {
			c.summary = "unknown"
		}
		sections = append(sections, textSection("Not compared", "", strings.Join(found.Doubts, "\n"), width))
	}
	if len(found.Drift) > 0 {
		c.summary += fmt.Sprint("; ", len(found.Drift), " drifted")
		sections = append(sections, textSection("Drift", "", strings.Join(found.Drift, "\n"), width))
	}
	if found.Note != "" {
		sections = append(sections, textSection("Note", "", found.Note, width))
	}
	for _, change := range changes {
		sections = append(sections, preview.Section{Title: change.Resource, Note: string(change.Kind), Lines: changeLines(change, width)})
	}
	c.screen.preview.SetSections(sections)
	if c.view == sinceUpgrade {
		c.aim(c.aimed)
	}
}

// changeLines returns a resource's diff, below what is to be said of it.
func changeLines(change diff.Change, width int) (lines []string) {
	for _, remark := range slices.Concat([]string{change.Cause()}, change.Refused, change.Lost) {
		for line := range strings.Lines(ansi.Wrap(remark, width-2, "")) {
			lines = append(lines, "! "+strings.TrimSuffix(line, "\n"))
		}
	}
	return append(lines, strings.Split(strings.TrimSuffix(change.Hunks, "\n"), "\n")...)
}
