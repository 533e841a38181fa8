// Package table is the pane that has a row for each key in which environments
// differ, and a column for each environment.
package table

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
)

// Base is the column before the environments'.
const Base = -1

// A Pane owns its cursor. Only cells on screen are drawn.
type Pane struct {
	// Column is the member of the group that the cursor is on, or Base.
	Column int
	// Rendered knows which values went into a Secret when the table was opened.
	Rendered workspace.Redactors

	group  workspace.Group
	rows   []workspace.Row
	pinned []model.Path
	base   model.Values
	// hasVersion says that the first row is the chart's version, and baseVersion is that of the base.
	hasVersion  bool
	baseVersion string
	// hasBase says that the first column is a file, and not only the chart's defaults.
	hasBase bool
	hidden  func() workspace.Redactors
	scroll  pane.Scroll
	left    int // the first column on screen, from Base
	keys    int // the width of the widest
}

// SetGroup shows other values, with the cursor on the same key. Its row stays,
// even if the environments now agree on it.
func (p *Pane) SetGroup(g workspace.Group) {
	key := p.Key()
	p.group, p.rows, p.base, p.hasBase, p.hidden = g, g.Rows(), g.BaseValues(), g.Base() != nil, sync.OnceValue(g.Redactors)
	version, base := g.VersionRow()
	p.baseVersion = base
	if p.hasVersion = p.hasVersion || slices.ContainsFunc(version.Cells, func(c workspace.Cell) bool { return c.Own || c.Value != version.Cells[0].Value }); p.hasVersion {
		p.rows = slices.Insert(p.rows, 0, version)
	}
	for _, row := range p.rows {
		p.keys = max(p.keys, ansi.StringWidth(keyText(row.Key)))
		if slices.ContainsFunc(row.Cells, func(c workspace.Cell) bool { return model.TypeOf(c.Value) == model.TypeList }) {
			const forItems = 24
			p.keys = max(p.keys, forItems)
		}
	}
	for _, pinned := range p.pinned {
		p.add(pinned)
	}
	p.scroll.To(p.scroll.Cursor, len(p.rows))
	p.Select(key)
}

// Group returns what is shown.
func (p *Pane) Group() workspace.Group { return p.group }

// add returns the row of a key, or the first one around or below it. If there is
// none, a key with a value of its own gets one.
func (p *Pane) add(key model.Path) int {
	if i := slices.IndexFunc(p.rows, func(r workspace.Row) bool { return r.Key != nil && r.Key.Overlaps(key) }); i >= 0 {
		return i
	}
	row := p.group.Row(key)
	if slices.ContainsFunc(row.Cells, func(c workspace.Cell) bool { m, _ := c.Value.(model.Values); return len(m) > 0 }) {
		return -1
	}
	i, _ := slices.BinarySearchFunc(p.rows, key, func(r workspace.Row, key model.Path) int {
		return slices.CompareFunc(r.Key, key, func(a, b model.Step) int { return strings.Compare(a.Key(), b.Key()) })
	})
	p.rows, p.keys = slices.Insert(p.rows, i, row), max(p.keys, ansi.StringWidth(keyText(key)))
	return i
}

// Select puts the cursor on a key, which keeps a row from then on.
func (p *Pane) Select(key model.Path) {
	if key = key.UpToList(); len(key) == 0 {
		return
	}
	if i := p.add(key); i >= 0 {
		p.scroll.Jump(i, len(p.rows))
		if !slices.ContainsFunc(p.pinned, p.Key().Equal) {
			p.pinned = append(p.pinned, p.Key())
		}
	}
}

// Key returns the key at the cursor, or the root if there are no rows.
func (p *Pane) Key() model.Path {
	if len(p.rows) == 0 {
		return nil
	}
	return p.rows[p.scroll.Cursor].Key
}

// AtVersion reports whether the cursor is on the row of the chart's version, which has no key.
func (p *Pane) AtVersion() bool { return p.hasVersion && p.scroll.Cursor == 0 }

// Do carries out a movement among the rows.
func (p *Pane) Do(a keymap.Action) { p.scroll.Move(a, len(p.rows)) }

// Wheel scrolls by some rows.
func (p *Pane) Wheel(rows int) { p.scroll.By(rows, len(p.rows)) }

// Click moves the cursor to the row on line y, and returns the column at x.
func (p *Pane) Click(x, y, width int) (column int) {
	p.scroll.Cursor = max(min(p.scroll.Top+y-1, len(p.rows)-1), 0)
	keys, cell, _ := p.widths(width)
	if x < gutter+keys {
		return p.Column
	}
	return min(Base+p.left+(x-gutter-keys)/cell, len(p.group)-1)
}

// Tally says how many keys differ, and how many could move to the base.
func (p *Pane) Tally() string {
	var differ, repeated int
	for _, row := range p.rows {
		if row.Key == nil {
			continue
		} else if row.Repeated {
			repeated++
		} else if slices.ContainsFunc(row.Cells, func(c workspace.Cell) bool {
			return c.Set != row.Cells[0].Set || !model.Equal(c.Value, row.Cells[0].Value)
		}) {
			differ++
		}
	}
	text := "differ in " + display.Count(differ, "key")
	if repeated > 0 {
		text += fmt.Sprintf(" · = %d repeated", repeated)
	}
	return text
}

func keyText(key model.Path) string {
	if key == nil {
		return "(chart version)"
	}
	return display.Line(pane.Clip(key.String()))
}
