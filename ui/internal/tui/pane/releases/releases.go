// Package releases is the pane that lists a repository's releases.
package releases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/field"
	"helm-tweak/ui/internal/tui/theme"
)

// An Entry is a release, or something that was skipped.
type Entry struct {
	Release *source.Release // nil for a skip
	// Checked says that Findings is complete. Skipped, if not empty, says why it never will be.
	Checked  bool
	Findings []check.Finding
	Skipped  string
	Unsaved  bool
	// Settings are its values, which are nil until they are read, and Match the one that the filter found it by.
	Settings []workspace.OwnValue
	Match    workspace.OwnValue

	// Newer says in full what newer versions its chart has, once that has been asked.
	Newer string

	cells [len(headings)]string
	words string // what the filter looks in
}

var headings = [...]string{"RELEASE", "ENVIRONMENT", "CHART", "VERSION", "LATEST", "NAMESPACE", "FILE"}

const latest = 4 // the column

// Place names the file and line that declare the entry.
func (e *Entry) Place() string { return e.cells[len(e.cells)-1] }

// A Pane is the entries, as far as a filter lets them through.
type Pane struct {
	// Entries has the releases by name and environment, and then the skips.
	Entries []*Entry
	Filter  *field.Line

	shown  []*Entry
	widths [len(headings)]int
	scroll pane.Scroll
}

// New returns an empty pane.
func New() *Pane { return &Pane{Filter: field.NewLine("")} }

// Set lists some releases and skips. A release that was listed before keeps its entry.
func (p *Pane) Set(releases []*source.Release, skips []source.Skip) {
	known := map[string]*Entry{}
	for _, e := range p.Entries {
		if e.Release != nil {
			known[e.Release.File+"\n"+e.Release.FullID] = e
		}
	}
	p.Entries = nil
	charts := map[source.ChartRef][2]string{}
	for _, r := range releases {
		e := cmp.Or(known[r.File+"\n"+r.FullID], &Entry{})
		if e.Release != r {
			name, isKnown := charts[r.Chart]
			if !isKnown { // a local one is read from its folder
				name[0], name[1] = r.ChartName()
				charts[r.Chart] = name
			}
			e.Release = r
			p.fill(e, []string{r.Name, r.Environment, name[0], name[1], e.cells[latest], r.Namespace, fmt.Sprint(r.File, ":", r.Line)})
		}
		p.Entries = append(p.Entries, e)
	}
	slices.SortStableFunc(p.Entries, func(a, b *Entry) int { return slices.Compare(a.cells[:2], b.cells[:2]) })
	for _, s := range skips {
		e := &Entry{Skipped: s.Reason}
		p.fill(e, []string{"", "", "", "", "", "", fmt.Sprint(s.File, ":", s.Line)})
		p.Entries = append(p.Entries, e)
	}
	p.Refilter()
}

// HasSettings reports whether every release's values have been read.
func (p *Pane) HasSettings() bool {
	return !slices.ContainsFunc(p.Entries, func(e *Entry) bool { return e.Release != nil && e.Settings == nil })
}

// Refilter is Narrow with the cursor staying on its release.
func (p *Pane) Refilter() {
	was := p.Selected()
	p.Narrow()
	if i := slices.Index(p.shown, was); i >= 0 {
		p.scroll.Jump(i, len(p.shown))
	}
}

// SetChart shows the chart that an entry's files now name.
func (p *Pane) SetChart(e *Entry, chart, version string) {
	cells := e.cells
	cells[2], cells[3] = chart, version
	p.fill(e, cells[:])
}

// SetLatest shows in brief and in full what newer versions an entry's chart has.
func (p *Pane) SetLatest(e *Entry, brief, full string) {
	cells := e.cells
	cells[latest], e.Newer = brief, full
	p.fill(e, cells[:])
}

func (p *Pane) fill(e *Entry, cells []string) {
	for i, text := range cells {
		e.cells[i] = display.Line(pane.Clip(text))
		if e.Release != nil && text != "" {
			p.widths[i] = max(p.widths[i], ansi.StringWidth(e.cells[i]), len(headings[i]))
		}
	}
	e.words = strings.Join(cells, " ")
}

// Narrow shows the entries that hold every word of the filter. Those that hold
// them in their names and environments come first, and last those that need one of their values for it.
func (p *Pane) Narrow() {
	query := p.Filter.Text()
	holds := func(text string) bool { return pane.HoldsWords(text, query) }
	var named, others, byValue []*Entry
	for _, e := range p.Entries {
		e.Match = workspace.OwnValue{}
		if holds(e.cells[0] + " " + e.cells[1]) {
			named = append(named, e)
		} else if holds(e.words) || e.Skipped != "" && holds(e.words+" skipped") {
			others = append(others, e)
		} else if i := slices.IndexFunc(e.Settings, func(s workspace.OwnValue) bool { return holds(e.cells[0] + " " + e.cells[1] + " " + s.Text) }); i >= 0 {
			e.Match, byValue = e.Settings[i], append(byValue, e)
		}
	}
	p.shown = slices.Concat(named, others, byValue)
	p.scroll.To(0, len(p.shown))
}

// Selected returns the entry at the cursor, or nil.
func (p *Pane) Selected() *Entry {
	if len(p.shown) == 0 {
		return nil
	}
	return p.shown[p.scroll.Cursor]
}

// Select puts the cursor on the release that has an id, if the filter shows it.
func (p *Pane) Select(id string) {
	if i := slices.IndexFunc(p.shown, func(e *Entry) bool { return e.Release != nil && e.Release.FullID == id }); i >= 0 {
		p.scroll.Jump(i, len(p.shown))
	}
}

// Do carries out a movement, and reports whether a was one.
func (p *Pane) Do(a keymap.Action) bool { return p.scroll.Move(a, len(p.shown)) }

// Tally says how many entries show, and how far the check has come.
func (p *Pane) Tally() string {
	var checked, skipped int
	for _, e := range p.Entries {
		if e.Skipped != "" {
			skipped++
		} else if e.Checked {
			checked++
		}
	}
	text := fmt.Sprintf("%d of %d · checked %d, skipped %d", len(p.shown), len(p.Entries), checked, skipped)
	if left := len(p.Entries) - checked - skipped; left > 0 {
		text += fmt.Sprintf(", %d to go", left)
	}
	return text
}

// gutter is the width of the pointer, the mark of unsaved edits and the findings.
const gutter = 14

// columns narrows the widest columns until those before the namespace fit. That
// and the file show if there is room.
func (p *Pane) columns(width int) (widths [len(headings)]int, withFile bool) {
	const essential, narrowest, widest = latest + 1, 8, 36
	widths, room := p.widths, 0
	for most := widest; most >= narrowest; most-- {
		total := gutter
		for i := range len(widths) - 1 {
			if i != latest { // its end has the hazards
				widths[i] = min(widths[i], most)
			}
			if i < essential && (i != latest || widths[i] > 0) {
				total += widths[i] + 2
			}
		}
		if room = width - total; room >= 0 {
			break
		}
	}
	if room < widths[essential] {
		widths[essential] = 0
	} else {
		room -= widths[essential] + 2
	}
	return widths, room >= narrowest
}

// View draws the filter, the headings and one screenful.
func (p *Pane) View(th *theme.Theme, width, height int) []string {
	widths, withFile := p.columns(width)
	file := func(cells [len(headings)]string) string {
		if !withFile {
			return ""
		}
		return cells[len(cells)-1]
	}
	row := func(cells [len(headings)]string) (text string) {
		for i, cell := range cells[:len(cells)-1] {
			if widths[i] > 0 {
				text += pane.Fit(cell, widths[i]) + "  "
			}
		}
		return text
	}
	lines := []string{
		" " + th.Dim.Apply("filter ") + p.Filter.View(th, width-9),
		th.Dim.Apply(pane.Fit("    FINDINGS", gutter) + row(headings) + file(headings)),
	}
	p.scroll.Resize(max(height-len(lines), 1), len(p.shown))
	for i := p.scroll.Top; i < min(p.scroll.Top+p.scroll.Height, len(p.shown)); i++ {
		e, pointer, mark, paint := p.shown[i], "  ", "  ", th.Plain
		if i == p.scroll.Cursor {
			pointer, paint = th.Accent.Apply("› "), th.Accent
		}
		if e.Unsaved {
			mark = th.Warning.Apply("● ")
		}
		text := paint.Apply(row(e.cells)) + th.Dim.Apply(file(e.cells))
		if e.Match.Text != "" {
			names := pane.Fit(e.cells[0], widths[0]+2) + pane.Fit(e.cells[1], widths[1]+2)
			text = paint.Apply(names) + th.String.Apply(pane.Shorten(display.Line(pane.Clip(e.Match.Text)), width-gutter-ansi.StringWidth(names)))
		} else if e.Release == nil {
			text = paint.Apply(e.Place()) + "  " + th.Dim.Apply(display.Line(pane.Clip(e.Skipped)))
		}
		lines = append(lines, pane.Fit(pointer+mark+e.status(th), gutter)+text)
	}
	if len(p.shown) == 0 {
		lines = append(lines, th.Dim.Apply("    No release has those words."))
	}
	return lines
}

func (e *Entry) status(th *theme.Theme) string {
	var parts []string
	for _, severity := range []check.Severity{check.Error, check.Warning} {
		n := 0
		for _, f := range e.Findings {
			if f.Severity == severity {
				n++
			}
		}
		if glyph, paint := pane.Severity(th, severity); n > 0 {
			parts = append(parts, paint.Apply(fmt.Sprint(glyph, " ", n)))
		}
	}
	switch {
	case len(parts) > 0:
		return strings.Join(parts, " ")
	case e.Skipped != "":
		return th.Dim.Apply("skipped")
	case e.Checked:
		return th.Added.Apply("✓")
	}
	return th.Dim.Apply("…")
}
