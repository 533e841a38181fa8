// Package preview is the pane that shows the rendered manifests, or a diff of them.
package preview

import (
	"slices"
	"sort"
	"strings"

	"helm-tweak/keymap"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/diff"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/tui/pane"
)

// A Section is one resource: a heading row and its lines.
type Section struct {
	Title    string
	Note     string           // beside the title, such as the template's name
	Manifest *render.Manifest // nil in a diff
	Lines    []string         // of a diff; a manifest brings its own
	Plain    bool             // the lines are text, and no diff
	IsFile   bool             // the manifest is a values file, whose secrets are hidden already
	First    int              // the number of its first line
	Changes  diff.Marks

	start   int      // the row of its heading
	decoded *decoded // if Lines are a Secret's, with its data decoded
}

// A Spot is one line of a manifest, counted from 1.
type Spot struct {
	Manifest *render.Manifest
	Line     int
}

// A Pane keeps plain lines and styles only those on screen.
type Pane struct {
	sections []Section
	rows     int
	scroll   pane.Scroll
	left     int // columns scrolled off to the left
	query    string

	lines    map[*render.Manifest][]string
	lexed    map[string][]token
	fed      map[Spot]bool // true for a line that the value feeds, false for one it switches on
	findings map[Spot]*check.Finding

	secrets map[*render.Manifest]*decoded
	hide    Hider
}

// A Hider returns a line without its secrets.
type Hider func(m *render.Manifest, lines []string, n int) string

// SetHide hides secrets, or with nil shows them, and a Secret's data decoded.
func (p *Pane) SetHide(hide Hider) {
	was := p.hide
	if p.hide = hide; (was == nil) != (hide == nil) {
		p.SetSections(slices.Clone(p.sections))
	}
}

// SetSections shows other content, at the same place in the same resource.
func (p *Pane) SetSections(sections []Section) {
	defer p.Return(p.Place())
	known, secrets := p.lines, p.secrets
	p.secrets = map[*render.Manifest]*decoded{}
	p.lines, p.rows = make(map[*render.Manifest][]string, len(sections)), 0
	for i := range sections {
		s := &sections[i]
		if s.Manifest != nil {
			if s.Lines = known[s.Manifest]; s.Lines == nil {
				s.Lines = strings.Split(s.Manifest.Text, "\n")
			}
			p.lines[s.Manifest], s.decoded = s.Lines, nil
			if p.hide == nil && secret.IsManifest(s.Manifest) {
				p.decode(s, secrets[s.Manifest])
			}
		}
		s.start, p.rows = p.rows, p.rows+1+len(s.Lines)
	}
	p.sections = sections
}

// A Place is where the cursor is, in terms that outlast a change of content.
type Place struct {
	title, note string
	line        int // in the section
	row, top    int // in the pane, for when the section is gone
}

// Place returns where the cursor is.
func (p *Pane) Place() Place {
	place := Place{row: p.scroll.Cursor, top: p.scroll.Top}
	if s, line := p.at(place.row); s != nil {
		place.title, place.note, place.line = s.Title, s.Note, line
	}
	return place
}

// Return moves the cursor back to a place, at the same height on the screen.
func (p *Pane) Return(to Place) {
	row := to.row
	if i := slices.IndexFunc(p.sections, func(s Section) bool { return s.Title == to.title && s.Note == to.note }); i >= 0 {
		row = p.sections[i].start + min(to.line, len(p.sections[i].Lines))
	}
	p.scroll.Top = to.top + row - to.row
	p.scroll.To(row, p.rows)
}

// Sections returns what is shown.
func (p *Pane) Sections() []Section { return p.sections }

// at returns the section of a row, and the row's line in it; 0 is the heading.
func (p *Pane) at(row int) (*Section, int) {
	i := p.sectionIndex(row)
	if i < 0 {
		return nil, 0
	}
	return &p.sections[i], row - p.sections[i].start
}

func (p *Pane) sectionIndex(row int) int {
	return sort.Search(len(p.sections), func(i int) bool { return p.sections[i].start > row }) - 1
}

// Section returns the index of the section at the cursor, or -1.
func (p *Pane) Section() int { return p.sectionIndex(p.scroll.Cursor) }

// Marked returns the index of the section of a marked line on screen, preferring the cursor's, or else Section.
func (p *Pane) Marked() int {
	found := -1
	for row := p.scroll.Top; row < min(p.scroll.Top+p.scroll.Height, p.rows); row++ {
		s, n := p.at(row)
		if _, marked := p.fed[s.spot(n)]; marked && (found < 0 || p.sectionIndex(row) == p.Section()) {
			found = p.sectionIndex(row)
		}
	}
	if found < 0 {
		return p.Section()
	}
	return found
}

// Spot returns the line at the cursor. Its manifest is nil if there is none.
func (p *Pane) Spot() Spot {
	if s, line := p.at(p.scroll.Cursor); s != nil {
		return s.spot(line)
	}
	return Spot{}
}

// Line returns the text of the line at the cursor, with secrets hidden as on
// the screen. It is empty on a heading.
func (p *Pane) Line() string {
	if s, n := p.at(p.scroll.Cursor); s != nil && n > 0 {
		return p.text(s, n)
	}
	return ""
}

func (p *Pane) row(s Spot) int {
	i := slices.IndexFunc(p.sections, func(section Section) bool { return section.Manifest == s.Manifest })
	if i < 0 || s.Manifest == nil {
		return -1
	}
	return p.sections[i].start + min(max(p.sections[i].rowOf(s.Line), 0), len(p.sections[i].Lines))
}

// Show moves the cursor to one of the spots and returns its index: one on
// screen if there is any, else one in the same resource, else the first.
func (p *Pane) Show(spots ...Spot) int {
	best, bestRank := -1, 0
	here := p.Spot()
	for i, s := range spots {
		rank := 1
		switch {
		case s == here:
			rank = 4
		case s.Manifest == here.Manifest && p.scroll.Shows(p.scroll.Cursor-here.Line+s.Line):
			rank = 3
		case s.Manifest == here.Manifest:
			rank = 2
		}
		if rank > bestRank && p.lines[s.Manifest] != nil {
			best, bestRank = i, rank
		}
	}
	if best >= 0 {
		p.scroll.Jump(p.row(spots[best]), p.rows)
	}
	return best
}

// ShowSection puts a section's heading at the top.
func (p *Pane) ShowSection(i int) {
	if i >= 0 && i < len(p.sections) {
		p.scroll.Top = p.sections[i].start
		p.scroll.Cursor = p.scroll.Top
		p.scroll.Top = max(min(p.scroll.Top, p.rows-p.scroll.Height), 0)
	}
}

// MarkUses marks the lines that a value feeds and the blocks that it switches on.
func (p *Pane) MarkUses(fed, switched []Spot) {
	p.fed = make(map[Spot]bool, len(fed)+len(switched))
	for _, s := range switched {
		p.fed[s] = false
	}
	for _, s := range fed {
		p.fed[s] = true
	}
}

// SetFindings flags the lines that the findings point at.
func (p *Pane) SetFindings(findings []check.Finding) {
	p.findings = map[Spot]*check.Finding{}
	for i, f := range findings {
		for _, s := range Targets(f) {
			if old := p.findings[s]; old == nil || f.Severity.Above(old.Severity) {
				p.findings[s] = &findings[i]
			}
		}
	}
}

// Targets returns the lines that a finding points at.
func Targets(f check.Finding) []Spot {
	var spots []Spot
	for _, t := range f.Targets {
		if t.Manifest != nil {
			spots = append(spots, Spot{t.Manifest, max(t.Line, 1)})
		}
	}
	return spots
}

// Finding returns the finding on the line at the cursor, or nil.
func (p *Pane) Finding() *check.Finding { return p.findings[p.Spot()] }

// Resize sets the number of rows on screen.
func (p *Pane) Resize(height int) {
	if height != p.scroll.Height {
		p.scroll.Resize(height, p.rows)
	}
}

// Wheel scrolls by some rows.
func (p *Pane) Wheel(rows int) { p.scroll.By(rows, p.rows) }

// Click moves the cursor to line y of the pane, and reports whether it was there already.
func (p *Pane) Click(y int) bool {
	was := p.scroll.Cursor
	p.scroll.Cursor = max(min(p.scroll.Top+y, p.rows-1), 0)
	return was == p.scroll.Cursor
}

// Do carries out a movement, and reports whether a was one.
func (p *Pane) Do(a keymap.Action) bool {
	const columns = 8
	switch a {
	case keymap.Left:
		p.left = max(p.left-columns, 0)
	case keymap.Right:
		p.left += columns
	case keymap.NextSibling:
		p.ShowSection(p.Section() + 1)
	case keymap.PreviousSibling:
		p.ShowSection(p.sectionIndex(p.scroll.Cursor - 1))
	default:
		return p.scroll.Move(a, p.rows)
	}
	return true
}

// Search highlights a query and moves to its next match, looking forward from
// the cursor (step 0), after it (1) or before it (-1). It returns that match's
// place among all, from 1.
func (p *Pane) Search(query string, step int) (nth, total int) {
	p.query = query
	if query == "" {
		return 0, 0
	}
	var rows []int
	for _, s := range p.sections {
		for i := range s.Lines {
			if pane.Index(p.text(&s, i+1), query) >= 0 {
				rows = append(rows, s.start+1+i)
			}
		}
	}
	if len(rows) == 0 {
		return 0, 0
	}
	i, _ := slices.BinarySearch(rows, p.scroll.Cursor+max(step, 0))
	i = (i + min(step, 0) + len(rows)) % len(rows)
	p.scroll.Jump(rows[i], p.rows)
	return i + 1, len(rows)
}

// text returns line n of a section as it may be shown.
func (p *Pane) text(s *Section, n int) string {
	if p.hide != nil && !s.IsFile {
		return p.hide(s.Manifest, s.Lines, n)
	}
	return s.Lines[n-1]
}

// FindingIn returns the gravest finding in a manifest, or nil.
func (p *Pane) FindingIn(m *render.Manifest) (worst *check.Finding) {
	for s, f := range p.findings {
		if s.Manifest == m && (worst == nil || f.Severity.Above(worst.Severity)) {
			worst = f
		}
	}
	return worst
}
