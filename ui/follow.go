package ui

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/ui/internal/pane"
	"helm-tweak/ui/internal/pane/preview"
	"helm-tweak/ui/internal/safe"
	"helm-tweak/ui/internal/workspace"
)

// uses is what the chart does with the key at the cursor.
type uses struct {
	key   model.Path
	known bool
	use   render.Use
	spots []preview.Spot
	at    int  // index of the spot on show
	jump  bool // go there once it is known
	asked int  // counts the questions, so that a late answer is dropped
}

// submit asks for the preview of the present values, with edits still being typed.
func (e *editor) submit(edits ...model.Edit) {
	e.request, e.done = e.live.Submit(workspace.Request{Snapshot: e.ws.Now(), Edits: edits}), 0
}

func (e *editor) awaitUpdate() {
	live := e.live
	e.await(func() outcome {
		u, ok := live.Next()
		if !ok {
			return nil
		}
		return func() {
			e.awaitUpdate()
			e.receive(u)
		}
	})
}

// receive shows an update. They come in order, so none is older than the screen.
func (e *editor) receive(u workspace.Update) {
	if u.Number == e.request {
		e.done = u.Stage
	}
	if u.Err != nil {
		if u.Number == e.request {
			e.complain("%v", u.Err)
		}
		return
	}
	if e.latest = u; u.Result.Failure == nil {
		e.good = u
	}
	switch u.Stage {
	case workspace.Rendered:
		e.refreshVeil()
		e.showManifests()
		e.resize()
		e.showFresh(u)
		e.refreshComparison()
	case workspace.Checked:
		e.findings = u.Findings
		e.tree.SetFindings(u.Findings)
		e.preview.SetFindings(u.Findings)
	case workspace.Traced:
		e.follow(e.uses.jump)
	}
}

// showManifests fills the preview. After a failure it keeps the last good
// manifests, but for those of a template whose output is the problem.
func (e *editor) showManifests() {
	if e.compare.against != noComparison || e.latest.Result == nil {
		return
	}
	shown := e.good
	if shown.Result == nil {
		shown = e.latest
	}
	var broken *render.Manifest
	if f := e.failure(); f != nil && shown.Result != e.latest.Result {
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
	e.preview.SetSections(sections)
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

// focusKey returns the key that the user is looking at or typing.
func (e *editor) focusKey() model.Path {
	if f, ok := e.mode.(*valueField); ok {
		return f.path
	}
	return e.tree.Path()
}

// showFresh scrolls to what the last keystroke changed: to the line that names
// the key if there is one, and to a checksum only if there is nothing else.
func (e *editor) showFresh(u workspace.Update) {
	if f := u.Result.Failure; f != nil && f.Manifest != nil {
		e.preview.Show(preview.Spot{Manifest: f.Manifest, Line: f.ManifestLine})
	}
	var named, other, checksums []preview.Spot
	name := e.focusKey().Last().Key()
	for _, m := range u.Result.Manifests {
		if len(u.Fresh[m]) == 0 {
			continue
		}
		lines := strings.Split(m.Text, "\n")
		for _, n := range slices.Sorted(maps.Keys(u.Fresh[m])) {
			spot := preview.Spot{Manifest: m, Line: n}
			switch text := lines[max(min(n, len(lines))-1, 0)]; {
			case strings.Contains(text, "checksum") && !strings.Contains(name, "checksum"):
				checksums = append(checksums, spot)
			case name != "" && strings.Contains(text, name):
				named = append(named, spot)
			default:
				other = append(other, spot)
			}
		}
	}
	for _, spots := range [][]preview.Spot{named, other, checksums} {
		if e.preview.Show(spots...) >= 0 {
			e.uses.jump = false
			return
		}
	}
}

// follow marks the lines that the key at the cursor feeds, and with jump goes there.
func (e *editor) follow(jump bool) {
	key := e.focusKey()
	if e.uses.asked++; !key.Equal(e.uses.key) {
		e.uses = uses{key: key, asked: e.uses.asked}
	}
	e.uses.jump = jump && !e.inPreview
	shown, asked := e.good, e.uses.asked
	if shown.Trace == nil || len(key) == 0 {
		return
	}
	e.background(func() outcome {
		use := shown.Trace.Use(key)
		fed, switched := spotsOf(shown.Result, use.Lines), spotsOf(shown.Result, use.Blocks)
		return func() {
			if asked != e.uses.asked {
				return
			}
			e.preview.MarkUses(fed, switched)
			if len(fed) == 0 {
				fed = starts(switched)
			} else if v, _ := model.Lookup(e.ws.Now().Effective(), key); !model.IsLeaf(v) {
				fed = starts(fed)
			}
			e.uses.known, e.uses.use, e.uses.spots = true, use, fed
			e.uses.at = max(slices.Index(fed, e.preview.Spot()), 0)
			if e.uses.jump && len(fed) > 0 {
				e.uses.at = max(e.preview.Show(fed...), 0)
			}
			e.uses.jump = false
		}
	})
}

func spotsOf(result *render.Result, lines []render.Line) []preview.Spot {
	spots := make([]preview.Spot, len(lines))
	for i, l := range lines {
		spots[i] = preview.Spot{Manifest: result.Manifests[l.Manifest], Line: l.Line}
	}
	return spots
}

// starts returns the first of each run of neighbouring lines.
func starts(spots []preview.Spot) []preview.Spot {
	var first []preview.Spot
	for i, s := range spots {
		if i == 0 || spots[i-1] != (preview.Spot{Manifest: s.Manifest, Line: s.Line - 1}) {
			first = append(first, s)
		}
	}
	return first
}

func (e *editor) stepUse(by int) {
	if n := len(e.uses.spots); n > 0 {
		e.setComparison(noComparison)
		e.uses.at = (e.uses.at + by + n) % n
		e.preview.Show(e.uses.spots[e.uses.at])
	} else if e.uses.known {
		e.say("%s: %s", e.uses.key, workspace.WhyUnused(e.uses.use))
	}
}

// origin returns where the line at the preview's cursor came from.
func (e *editor) origin() (render.Origin, bool) {
	spot := e.preview.Spot()
	for _, u := range []workspace.Update{e.latest, e.good} {
		if u.Trace == nil {
			continue
		}
		if i := slices.Index(u.Result.Manifests, spot.Manifest); i >= 0 {
			return u.Trace.Origin(render.Line{Manifest: i, Line: spot.Line}), true
		}
	}
	return render.Origin{}, false
}

func (e *editor) actInPreview(a keymap.Action, msg tea.KeyMsg) {
	if e.preview.Do(a) {
		return
	}
	origin, known := e.origin()
	switch {
	case a == keymap.Read:
		e.readLine()
	case e.done < workspace.Traced:
		e.hold(msg, func() bool { return e.done >= workspace.Traced })
	case !known:
		e.say("this line is not part of a manifest; %s shows those again", e.keys.Key(keymap.View))
	case a == keymap.Template:
		e.showTemplate(origin)
	case len(origin.Keys) == 0:
		e.say("no value makes this line; %s shows its template", e.keys.Key(keymap.Template))
	case len(origin.Keys) == 1:
		e.goToKey(origin.Keys[0])
	default:
		e.pick("Values behind this line", len(origin.Keys), func(i int) string {
			v, _ := model.Lookup(e.ws.Now().Effective(), origin.Keys[i])
			return safe.Line(origin.Keys[i].String()) + "  " + e.tree.Summary(origin.Keys[i], v, e.theme)
		}, func(i int) { e.goToKey(origin.Keys[i]) })
	}
}

// goToKey focuses a key in the tree, and says so if nothing sets it yet.
func (e *editor) goToKey(key model.Path) {
	e.inPreview = false
	if e.tree.Select(key); !e.tree.Path().Equal(key) {
		e.say("the chart reads %s, which nothing sets; %s adds it", key, e.keys.Key(keymap.Add))
	}
}

func (e *editor) showTemplate(origin render.Origin) {
	files := e.ws.Now().Chart.Files()
	i := slices.IndexFunc(files, func(f render.File) bool { return f.Name == origin.Template })
	if i < 0 {
		e.say("no template printed this line")
		return
	}
	lines := strings.Split(strings.TrimRight(string(files[i].Data), "\r\n"), "\n")
	for n, line := range lines {
		text := safe.Line(strings.ReplaceAll(pane.Clip(strings.TrimSuffix(line, "\r")), "\t", "    "))
		if lines[n] = e.theme.Dim.Apply(fmt.Sprintf("  %4d  ", n+1)) + text; n+1 == origin.Line {
			lines[n] = e.theme.Accent.Apply(fmt.Sprintf("› %4d  %s", n+1, text))
		}
	}
	e.page(fmt.Sprintf("%s:%d", origin.Template, origin.Line), lines).pager.ScrollTo(origin.Line - 1)
}
