package tui

import (
	"math"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/tui/live"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane/preview"
)

// results holds what has come back from the background.
type results struct {
	live      *live.Live
	request   int64               // the newest request
	left      int64               // the last one about another release
	done      live.Stage          // how far that has come
	latest    live.Update         // the newest update with a result
	good      live.Update         // the newest one that rendered
	findings  []check.Finding     // own, with the outlook
	submitted *workspace.Snapshot // that the newest request is about
	checked   bool                // findings have come, for some state of this release
	typing    bool                // the newest request has an edit that is not confirmed

	own           []check.Finding // of the last check
	outlook       check.Outlook
	outlookOf     model.Values // the effective values that it is about
	foreseen      bool         // those are the newest
	stopForesight func()
}

// stop ends the work on the last outlook.
func (r *results) stop() {
	if r.stopForesight != nil {
		r.stopForesight()
	}
}

// submit asks for the preview of a snapshot, with edits still being typed.
func (r *results) submit(s *workspace.Snapshot, typed workspace.Change) {
	r.stop()
	r.submitted, r.typing, r.foreseen = s, !typed.IsZero(), false
	r.request, r.done = r.live.Submit(live.Request{Snapshot: s, Change: typed}), 0
}

func (r *results) take(u live.Update) {
	if u.Number == r.request {
		r.done = u.Stage
	}
	if u.Err != nil {
		return
	}
	r.latest = u
	if u.Result.Failure == nil {
		r.good = u
	}
	if u.Stage == live.Checked {
		r.own, r.checked = u.Findings, true
	}
}

// reached returns a test of whether the newest request has come to a stage.
func (r *results) reached(stage live.Stage) func() bool {
	return func() bool { return r.done >= stage }
}

// after holds the keys back until then, and goes on.
func (r *results) after(stage live.Stage, then mode.Then) mode.Effect {
	return mode.Hold{Ready: r.reached(stage), Then: then}
}

// sections returns the manifests to show. After a failure they are the last
// good ones, but for those of a template whose output is the problem.
func (r *results) sections() []preview.Section {
	if r.latest.Result == nil {
		return nil
	}
	shown := r.good
	if shown.Result == nil {
		shown = r.latest
	}
	var broken *render.Manifest
	if f := r.latest.Result.Failure; f != nil && shown.Result != r.latest.Result {
		broken = f.Manifest
	}
	section := func(m *render.Manifest, first int) preview.Section {
		return preview.Section{Title: titleOf(m), Note: m.Template, Manifest: m, First: first, Changes: shown.Unsaved[m]}
	}
	var sections []preview.Section
	for i, m := range shown.Result.Manifests {
		if broken != nil && m.Template == broken.Template {
			m, broken = broken, nil
		}
		sections = append(sections, section(m, shown.Result.Start(i)))
	}
	if broken != nil {
		sections = append(sections, section(broken, 1))
	}
	if notes := strings.Trim(shown.Result.NotesText, "\n"); strings.TrimSpace(notes) != "" {
		sections = append(sections, textSection("NOTES.txt", "printed after an install", notes, math.MaxInt))
	}
	return sections
}

func titleOf(m *render.Manifest) string {
	switch {
	case m.Broken:
		return "not YAML"
	case m.Kind == "":
		return "no object"
	}
	return m.Kind + "/" + m.Name
}

// origin returns where a line came from.
func (r *results) origin(spot preview.Spot) (render.Origin, bool) {
	for _, u := range []live.Update{r.latest, r.good} {
		if u.Trace == nil {
			continue
		}
		if i := slices.Index(u.Result.Manifests, spot.Manifest); i >= 0 {
			return u.Trace.Origin(render.Line{Manifest: i, Line: spot.Line}), true
		}
	}
	return render.Origin{}, false
}
