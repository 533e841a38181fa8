package diff

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
	"helm-tweak/render/internal/spelling"
)

// An Explanation is a change without what every new version brings, and by its causes.
type Explanation struct {
	// Parts is empty if only version labels and checksums change.
	Parts []Part
	// Defaults are the chart's own values behind the parts without keys.
	Defaults []model.Path
	// Images are those that are replaced, each before and after.
	Images [][2]string
}

// A Part is the lines of a change that some of the user's values cause, or without keys the chart.
type Part struct {
	Keys  []model.Path
	Hunks string
	// Common marks lines that change alike in many objects, as a new label does.
	Common bool
}

// Explained is Resources, with an Explanation for each change. Both sides need their traces.
func Explained(before, after Side, o Options) []Change {
	x, edited, reach := explainer{before: before, after: after}, map[*Explanation]editedText{}, map[string]int{}
	changes := resources(before.Result.Manifests, after.Result.Manifests, o, func(c *Change, old, now *object, write writer) {
		if c.Explanation = new(Explanation); old == nil || now == nil {
			c.Explanation.Parts = []Part{{Keys: x.sort(x.switchOf(old, now), c.Explanation), Hunks: c.Hunks}}
			return
		}
		bare := *now
		bare.values = withoutRoutine(old.values, now.values)
		a, b := write(old, &bare)
		edited[c.Explanation] = editedText{a, x.explain(newText(a, old, before), newText(b, now, after), c.Explanation)}
		seen := map[string]bool{}
		for _, edit := range edited[c.Explanation].edits {
			if !seen[edit.look] {
				seen[edit.look], reach[edit.look] = true, reach[edit.look]+1
			}
		}
	})
	for e, text := range edited {
		e.Parts = text.parts(reach)
	}
	return changes
}

// An editedText is an object as it was, with what changes in it.
type editedText struct {
	text  string
	edits []causedEdit
}

type causedEdit struct {
	udiff.Edit
	keys []model.Path
	look string // the same for the same lines at any depth
}

// parts groups the edits by their causes. reach counts the objects that have each.
func (t editedText) parts(reach map[string]int) (parts []Part) {
	const many = 4
	var groups [][]udiff.Edit
	for _, edit := range t.edits {
		common := edit.keys == nil && reach[edit.look] >= many
		i := slices.IndexFunc(parts, func(p Part) bool { return p.Common == common && slices.EqualFunc(p.Keys, edit.keys, model.Path.Equal) })
		if i < 0 {
			i, parts, groups = len(groups), append(parts, Part{Keys: edit.keys, Common: common}), append(groups, nil)
		}
		groups[i] = append(groups[i], edit.Edit)
	}
	for i, edits := range groups {
		parts[i].Hunks = hunks(t.text, edits)
	}
	return parts
}

// versionLabels name the version of a chart or of its program.
var versionLabels = []string{"helm.sh/chart", "app.kubernetes.io/version", "chart"}

var checksum = spelling.Pattern(`^([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128})$`)

// withoutRoutine returns an object with the version labels and checksums that it had before. Selectors keep theirs.
func withoutRoutine(before, after model.Values) model.Values {
	for field, value := range model.Walk(after) {
		if len(field) < 3 || field[len(field)-3].Key() != "metadata" || slices.Contains(field, model.Key("volumeClaimTemplates")) {
			continue
		}
		found, _ := model.Lookup(before, field)
		old, had := found.(string)
		now, _ := value.(string)
		section := field.Parent().Last().Key()
		if had && old != now && (slices.Contains(versionLabels, field.Last().Key()) || section == "annotations" && checksum().MatchString(old) && checksum().MatchString(now)) {
			after = model.With(after, field, old)
		}
	}
	return after
}

// A text is one side of a change as it is shown, with the way back to its manifest.
type text struct {
	string
	shown, rendered func() *fields.Outline
	object          *object
	side            Side
}

func newText(shown string, o *object, side Side) text {
	return text{shown, sync.OnceValue(func() *fields.Outline { return fields.Parse(shown) }), sync.OnceValue(func() *fields.Outline { return fields.Parse(o.manifest.Text) }), o, side}
}

// origins returns those of the manifest's lines that some lines of the text show.
func (t text) origins(from, count int) (found []render.Origin) {
	const mostLines = 200
	index := slices.Index(t.side.Result.Manifests, t.object.manifest)
	for line := from; line < from+min(count, mostLines) && !t.object.manifest.CRD; line++ {
		for _, scalar := range t.shown().On(line) {
			start, end := scalar.Lines()
			first, last := t.rendered().Lines(t.object.root.Join(scalar.Path...))
			if last-first == end-start {
				first, last = first+line-start, first+line-start
			}
			for n := first; n <= min(last, first+mostLines) && len(found) < 10*mostLines; n++ {
				found = append(found, t.side.Trace.Origin(render.Line{Manifest: index, Line: n}))
			}
		}
	}
	return found
}

// image returns the image that a line names, or "".
func (t text) image(line int) string {
	if !strings.Contains(t.shown().Line(line), "image:") {
		return ""
	}
	for _, scalar := range t.shown().On(line) {
		if scalar.Path.Last().Key() == "image" {
			return scalar.Text
		}
	}
	return ""
}

type explainer struct{ before, after Side }

// explain returns the edits from one text to another, and adds to e what else it sees in them.
func (x explainer) explain(a, b text, e *Explanation) (edits []causedEdit) {
	at, oldLine, newLine := 0, 1, 1
	for _, edit := range lineEdits(a.string, b.string) {
		same, gone, come := strings.Count(a.string[at:edit.Start], "\n"), strings.Count(a.string[edit.Start:edit.End], "\n"), strings.Count(edit.New, "\n")
		oldLine, newLine = oldLine+same, newLine+same
		keys := x.sort(x.causes(slices.Concat(a.origins(oldLine, gone), b.origins(newLine, come))), e)
		edits = append(edits, causedEdit{edit, keys, strings.Join(strings.Fields(a.string[edit.Start:edit.End]+"\x00"+edit.New), " ")})
		if gone == 1 && come == 1 && a.image(oldLine) != "" && b.image(newLine) != "" {
			e.Images = append(e.Images, [2]string{a.image(oldLine), b.image(newLine)})
		}
		at, oldLine, newLine = edit.End, oldLine+gone, newLine+come
	}
	return edits
}

// sort returns some causes if they are the user's, and otherwise adds them to an explanation's defaults.
func (x explainer) sort(keys []model.Path, e *Explanation) []model.Path {
	if len(x.users(keys)) > 0 {
		return keys
	}
	e.Defaults = append(e.Defaults, keys...)
	return nil
}

// Runs returns one edit for each run of changed lines.
func Runs(a, b string) (runs []udiff.Edit) {
	for _, edit := range udiff.Lines(a, b) {
		if last := len(runs) - 1; last >= 0 && runs[last].End == edit.Start {
			runs[last].End, runs[last].New = edit.End, runs[last].New+edit.New
		} else {
			runs = append(runs, edit)
		}
	}
	return runs
}

// lineEdits returns one edit for each line that replaces another, and for each other run of changed lines.
func lineEdits(a, b string) (edits []udiff.Edit) {
	for _, run := range Runs(a, b) {
		old, now := slices.Collect(strings.Lines(a[run.Start:run.End])), slices.Collect(strings.Lines(run.New))
		if len(old) != len(now) {
			edits = append(edits, run)
			continue
		}
		for i, line := range old {
			edits = append(edits, udiff.Edit{Start: run.Start, End: run.Start + len(line), New: now[i]})
			run.Start += len(line)
		}
	}
	return edits
}

// causes returns the changed values among the origins of some lines: those that are
// written there or else those that switch them, and the user's if any is.
func (x explainer) causes(origins []render.Origin) []model.Path {
	var written, switches []model.Path
	for _, o := range origins {
		for _, key := range o.Keys {
			if !slices.ContainsFunc(o.Switches, key.Equal) || x.flips(key) {
				written = append(written, x.changedAt(key)...)
			}
		}
		if i := slices.IndexFunc(o.Switches, x.flips); i >= 0 {
			switches = append(switches, o.Switches[i].UpToList())
		}
	}
	for _, keys := range [][]model.Path{x.users(written), x.users(switches), written, switches} {
		if len(keys) > 0 {
			slices.SortFunc(keys, func(a, b model.Path) int { return cmp.Compare(a.String(), b.String()) })
			return slices.CompactFunc(keys, model.Path.Equal)
		}
	}
	return nil
}

func (x explainer) users(keys []model.Path) []model.Path {
	return slices.DeleteFunc(slices.Clone(keys), func(key model.Path) bool { return model.Equal(valueAt(x.before.User, key), valueAt(x.after.User, key)) })
}

func valueAt(tree model.Values, key model.Path) any {
	value, _ := model.Lookup(tree, key)
	return value
}

// changedAt returns what differs at or below a key. A list counts as one value.
func (x explainer) changedAt(key model.Path) (keys []model.Path) {
	const inner = "value"
	for _, p := range model.Differences(model.Values{inner: valueAt(x.before.Effective, key)}, model.Values{inner: valueAt(x.after.Effective, key)}) {
		keys = append(keys, key.Join(p[1:]...).UpToList())
	}
	return keys
}

// flips reports whether a condition on a key may come out otherwise. One on a map or list asks only whether that is empty.
func (x explainer) flips(key model.Path) bool {
	isUnset := func(value any) bool {
		t := model.TypeOf(value)
		return value == nil || value == false || value == "" || (t == model.TypeMap || t == model.TypeList) && model.IsLeaf(value)
	}
	old, now := valueAt(x.before.Effective, key), valueAt(x.after.Effective, key)
	return isUnset(old) != isUnset(now) || !isUnset(old) && model.IsLeaf(old) && !model.Equal(old, now)
}

// switchOf returns the changed value that brings an object, or takes it away. One of the two is nil.
func (x explainer) switchOf(old, now *object) []model.Path {
	o, side := now, x.after
	if now == nil {
		o, side = old, x.before
	}
	index, outline := slices.Index(side.Result.Manifests, o.manifest), fields.Guess(o.manifest.Text)
	var origins []render.Origin
	for _, field := range []model.Path{model.Keys("kind"), model.Keys("metadata", "name")} {
		line, _ := outline.Lines(o.root.Join(field...))
		origins = append(origins, side.Trace.Origin(render.Line{Manifest: index, Line: line}))
	}
	return x.causes(origins)
}
