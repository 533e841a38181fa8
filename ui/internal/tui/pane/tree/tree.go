// Package tree is the pane that shows the effective values.
package tree

import (
	"slices"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/tui/pane"
)

// A Pane owns its cursor and folds, which it remembers by path. Only unfolded
// keys become rows, and only rows on screen are drawn.
type Pane struct {
	snapshot *workspace.Snapshot
	shown    model.Values
	own      model.Values
	rows     []row
	scroll   pane.Scroll
	open     map[string]bool
	onlyOwn  bool
	// On a small screen a map's unset keys share one row, apart from those that were asked for.
	compact  bool
	revealed map[string]bool
	findings []anchored
	unset    unset
	about    *About
	index    *index // for search, built on demand

	// Hides, if set, reports whether the value at a path must not be shown.
	Hides func(model.Path) bool
}

type row struct {
	path   model.Path
	value  any
	open   bool
	unset  bool // the chart knows the key, and nothing sets it
	isBare bool // its comment is drawn elsewhere
	// folded names the unset keys that the row stands for. Its path is that of the first.
	folded []string
}

// An anchored finding has the row that stands for its key, which may not exist.
type anchored struct {
	at model.Path
	*check.Finding
}

// New returns a pane with the user's keys unfolded, and everything if that fits
// on about a screen.
func New(s *workspace.Snapshot) *Pane {
	p := &Pane{open: map[string]bool{}, revealed: map[string]bool{}}
	const screenful = 60
	n := 0
	for range model.Walk(s.Shown()) {
		n++
		if n > screenful {
			break
		}
	}
	if n <= screenful {
		p.unfold(nil, s.Shown())
	}
	for _, sub := range s.Chart.Subcharts() {
		if sub.Library { // its values are defaults for the keys of the chart that uses it
			delete(p.open, sub.Prefix.String())
		}
	}
	p.snapshot, p.shown, p.own = s, s.Shown(), s.Overrides()
	p.unset.values = p.shown
	p.ShowOwn()
	return p
}

// ShowOwn unfolds the maps that hold the user's keys.
func (p *Pane) ShowOwn() {
	for path := range model.Walk(p.own) {
		if path.UpToList().Equal(path) {
			p.open[path.Parent().String()] = true
		}
	}
	p.rebuild()
}

// SetSnapshot shows other values, with the cursor on the same key or near it.
func (p *Pane) SetSnapshot(s *workspace.Snapshot) {
	p.snapshot, p.shown, p.own, p.index = s, s.Shown(), s.Overrides(), nil
	p.SetShapes(p.unset.keyIndex, p.about)
}

// SetShapes adds the keys that nothing sets, and what a search may find them by.
func (p *Pane) SetShapes(keyIndex *shape.KeyIndex, about *About) {
	atStart := p.unset.keyIndex == nil && keyIndex != nil && len(p.rows) == 1
	p.unset, p.about = unset{keyIndex, p.shown, map[string][]string{}}, about
	p.rebuild()
	if atStart { // the only row may have been a library's, which is now the last
		p.scroll.To(0, len(p.rows))
	}
}

func (p *Pane) rebuild() {
	var was model.Path
	if p.scroll.Cursor < len(p.rows) {
		was = p.rows[p.scroll.Cursor].path
	}
	p.rows, p.index = nil, nil
	p.addRows(nil, p.shown)
	if i := slices.IndexFunc(p.rows, func(r row) bool { return r.path.Equal(was) || slices.ContainsFunc(r.unsetKeys(), was.Equal) }); i >= 0 {
		p.scroll.Top += i - p.scroll.Cursor
		p.scroll.To(i, len(p.rows))
		return
	}
	// The key is gone. Its place now holds a neighbour, or a stranger.
	p.scroll.To(p.scroll.Cursor, len(p.rows))
	for ; len(was) > 1 && !p.Path().HasPrefix(was.Parent()); was = was.Parent() {
		if p.find(was.Parent()) >= 0 {
			p.scroll.To(lastUnder(p.rows, p.find(was.Parent())), len(p.rows))
			return
		}
	}
}

// steps returns the ways into a value, in display order.
func steps(s *workspace.Snapshot, path model.Path, v any) []model.Step {
	switch node := v.(type) {
	case model.Values:
		if len(node) > 0 {
			return model.Keys(s.Stack().Keys(path, node)...)
		}
	case []any:
		items := make([]model.Step, len(node))
		for i := range node {
			items[i] = model.Index(i)
		}
		return items
	}
	return nil
}

func (p *Pane) addRows(parent model.Path, v any) {
	add := func(steps []model.Step) {
		for _, step := range steps {
			r := row{path: parent.Join(step)}
			if p.onlyOwn && !p.isOwn(r.path) {
				continue
			}
			var isSet bool
			r.value, isSet = model.Lookup(v, model.Path{step})
			r.unset, r.open = !isSet, p.open[r.path.String()] && r.folds(&p.unset)
			p.rows = append(p.rows, r)
			if r.open {
				p.addRows(r.path, r.value)
			}
		}
	}
	set, unset := steps(p.snapshot, parent, v), p.unset.names(parent, v)
	var libraries []model.Step // their values are defaults for the keys of the chart that uses them
	if len(parent) == 0 {
		for _, sub := range p.snapshot.Chart.Subcharts() {
			if i := slices.Index(set, sub.Prefix.Last()); i >= 0 && sub.Library && len(sub.Prefix) == 1 {
				libraries, set = append(libraries, set[i]), slices.Delete(set, i, i+1)
			}
		}
	}
	add(set)
	const fewest = 3
	folded := slices.DeleteFunc(slices.Clone(unset), func(name string) bool { return p.revealed[parent.Child(name).String()] })
	if !p.compact || p.onlyOwn || len(set) == 0 || len(folded) < fewest {
		folded = nil
	}
	add(model.Keys(slices.DeleteFunc(slices.Clone(unset), func(name string) bool { return slices.Contains(folded, name) })...))
	if folded != nil {
		p.rows = append(p.rows, row{path: parent.Child(folded[0]), unset: true, folded: folded})
	}
	add(libraries)
}

// folds reports whether there are rows below a row.
func (r row) folds(u *unset) bool { return !model.IsLeaf(r.value) || len(u.names(r.path, r.value)) > 0 }

func (p *Pane) isOwn(path model.Path) bool {
	_, ok := model.Lookup(p.own, path)
	return ok
}

func (p *Pane) find(path model.Path) int {
	return slices.IndexFunc(p.rows, func(r row) bool { return r.path.Equal(path) && r.folded == nil })
}

// lastUnder returns the last row at or below row i.
func lastUnder(rows []row, i int) int {
	last := i
	for last+1 < len(rows) && len(rows[last+1].path) > len(rows[i].path) {
		last++
	}
	return last
}

// Path returns the key at the cursor, or the root if there are no rows. On folded unset keys it is their map.
func (p *Pane) Path() model.Path {
	if p.scroll.Cursor >= len(p.rows) {
		return nil
	}
	if p.Folded() {
		return p.rows[p.scroll.Cursor].path.Parent()
	}
	return p.rows[p.scroll.Cursor].path
}

// Value returns the value at the cursor.
func (p *Pane) Value() any {
	v, _ := model.Lookup(p.shown, p.Path())
	return v
}

// nearest returns the longest beginning of path that has a row.
func (u *unset) nearest(path model.Path) model.Path {
	for !u.has(path) {
		path = path.Parent()
	}
	return path
}

// Select puts the cursor on a key, or on its nearest parent, unfolding the way.
func (p *Pane) Select(path model.Path) {
	path = p.unset.nearest(path)
	if len(path) == 0 {
		return
	}
	if p.find(path) < 0 {
		for n := 1; n < len(path); n++ {
			p.open[path[:n].String()] = true
		}
		for key := path; len(key) > 0; key = key.Parent() {
			if _, set := model.Lookup(p.shown, key); !set {
				p.revealed[key.String()] = true
			}
		}
		p.onlyOwn = p.onlyOwn && p.isOwn(path)
		p.rebuild()
	}
	p.scroll.Jump(p.find(path), len(p.rows))
}

// Unfold opens the key at the cursor by one level.
func (p *Pane) Unfold() {
	if !model.IsLeaf(p.Value()) {
		p.open[p.Path().String()] = true
		p.rebuild()
	}
}

func (p *Pane) unfold(at model.Path, v any) {
	p.open[at.String()] = true
	for rest, child := range model.Walk(v) {
		if !model.IsLeaf(child) {
			p.open[at.Join(rest...).String()] = true
		}
	}
}

// Filtered reports whether only the user's keys are shown.
func (p *Pane) Filtered() bool { return p.onlyOwn }

// Resize sets the number of rows on screen, and whether the screen is a small one.
func (p *Pane) Resize(height int, compact bool) {
	if compact != p.compact {
		p.compact = compact
		if !p.Folded() && len(p.rows) > 0 && p.rows[p.scroll.Cursor].unset {
			p.revealed[p.Path().String()] = true
		}
		p.rebuild()
	}
	p.scroll.Resize(height, len(p.rows))
}

// Wheel scrolls by some rows.
func (p *Pane) Wheel(rows int) { p.scroll.By(rows, len(p.rows)) }

// Do carries out a movement, fold or filter, and reports whether a was one.
func (p *Pane) Do(a keymap.Action) bool {
	moved := p.scroll.Move(a, len(p.rows))
	if moved {
		return true
	}
	var here row
	if len(p.rows) > 0 {
		here = p.rows[p.scroll.Cursor]
	}
	if p.Folded() && slices.Contains([]keymap.Action{keymap.Right, keymap.Open, keymap.Toggle, keymap.UnfoldAll}, a) {
		p.Reveal()
		return true
	}
	switch a {
	case keymap.Left:
		if !here.open {
			p.Select(here.path.Parent())
			return true
		}
		delete(p.open, here.path.String())
	case keymap.Right:
		if here.open {
			return p.Do(keymap.Down)
		}
		p.open[here.path.String()] = here.folds(&p.unset)
	case keymap.Open, keymap.Toggle:
		p.open[here.path.String()] = !here.open
	case keymap.NextSibling:
		p.sibling(1)
	case keymap.PreviousSibling:
		p.sibling(-1)
	case keymap.UnfoldAll:
		p.unfold(here.path, here.value)
	case keymap.FoldAll:
		p.Select(here.path[:min(1, len(here.path))])
		clear(p.open)
		clear(p.revealed)
	case keymap.Changed:
		p.onlyOwn = !p.onlyOwn
		if p.onlyOwn {
			p.unfold(nil, p.own)
		}
	default:
		return false
	}
	p.rebuild()
	return true
}

func (p *Pane) sibling(direction int) {
	for i := p.scroll.Cursor + direction; i >= 0 && i < len(p.rows); i += direction {
		if len(p.rows[i].path) <= len(p.rows[p.scroll.Cursor].path) {
			p.scroll.To(i, len(p.rows))
			return
		}
	}
}

// SetFindings flags the rows of the findings' keys.
func (p *Pane) SetFindings(findings []check.Finding) {
	p.findings = nil
	for i := range findings {
		if at := p.unset.nearest(findings[i].Key); len(at) > 0 {
			p.findings = append(p.findings, anchored{at, &findings[i]})
		}
	}
}

// Finding returns the gravest finding on the row at the cursor, or inside it if
// it is folded.
func (p *Pane) Finding() *check.Finding {
	if len(p.rows) == 0 {
		return nil
	}
	return p.findingOn(p.rows[p.scroll.Cursor])
}

func (p *Pane) findingOn(r row) *check.Finding {
	var worst *check.Finding
	for _, f := range p.findings {
		on := f.at.Equal(r.path) || !r.open && f.at.HasPrefix(r.path) || r.folded != nil && slices.ContainsFunc(r.unsetKeys(), f.at.HasPrefix)
		if on && (worst == nil || f.Severity.Above(worst.Severity)) {
			worst = f.Finding
		}
	}
	return worst
}
