package preview

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"helm-tweak/render"
	"helm-tweak/render/fields"
)

// decoded is a Secret's text with its data in plain. One line of base64 may become many rows.
type decoded struct {
	rows []row
	// saved holds the rows as they were without unsaved changes, and is nil if that was never seen.
	saved map[string]bool
	// fresh is the first row that differs from the Secret's last text, from 1.
	fresh int
}

type row struct {
	text string
	line int // of the manifest
	// opens says that the row has the key of a decoded value, and inside that it is a further line of one.
	opens, inside bool
}

// decode gives a section its rows. known are those of an earlier call, or nil.
func (p *Pane) decode(s *Section, known *decoded) {
	d := known
	if d == nil {
		d = &decoded{rows: decodeRows(s.Manifest, s.Lines)}
		if i := slices.IndexFunc(p.sections, func(was Section) bool { return was.Title == s.Title && was.decoded != nil }); i >= 0 {
			was := p.sections[i].decoded
			for d.saved = was.saved; d.fresh < min(len(d.rows), len(was.rows)) && d.rows[d.fresh] == was.rows[d.fresh]; {
				d.fresh++
			}
			d.fresh++
		}
	}
	s.Lines = make([]string, len(d.rows))
	for i, r := range d.rows {
		s.Lines[i] = r.text
	}
	if len(s.Changes) == 0 {
		d.saved = make(map[string]bool, len(d.rows))
		for _, text := range s.Lines {
			d.saved[text] = true
		}
	}
	s.decoded, p.secrets[s.Manifest] = d, d
}

func decodeRows(m *render.Manifest, lines []string) (rows []row) {
	outline := fields.Parse(m.Text)
	for i, line := range lines {
		n := i + 1
		key, text, ok := plainData(m, outline, n)
		indent := line[:indentOf(line)]
		switch {
		case !ok:
			rows = append(rows, row{text: line, line: n})
		case !strings.Contains(text, "\n"):
			rows = append(rows, row{text: indent + key + ": " + text, line: n, opens: true})
		default:
			rows = append(rows, row{text: indent + key + ": |", line: n, opens: true})
			for part := range strings.Lines(text) {
				rows = append(rows, row{text: indent + "  " + strings.TrimRight(part, "\r\n"), line: n, inside: true})
			}
		}
	}
	return rows
}

// plainData returns the entry of a Secret's data that has line n to itself, if that is text.
func plainData(m *render.Manifest, outline *fields.Outline, n int) (key, text string, ok bool) {
	on := outline.On(n)
	if len(on) != 1 || len(on[0].Path) != 2 || on[0].Path[0].Key() != "data" || m.Generated(n) {
		return "", "", false
	}
	key = on[0].Path.Last().Key()
	first, last := on[0].Lines()
	data, err := base64.StdEncoding.DecodeString(on[0].Text)
	inFlow := !strings.HasPrefix(strings.TrimLeft(outline.Line(n), ` "'`), key)
	return key, string(data), first == last && !inFlow && err == nil && len(data) > 0 && utf8.Valid(data)
}

// spot returns the manifest's line that row n of the section shows.
func (s *Section) spot(n int) Spot {
	if s.decoded != nil && n > 0 {
		n = s.decoded.rows[n-1].line
	}
	return Spot{s.Manifest, n}
}

// rowOf returns the row that shows a manifest's line: of several, the one that changed last.
func (s *Section) rowOf(line int) int {
	d := s.decoded
	switch {
	case d == nil:
		return line
	case d.fresh > 0 && d.fresh <= len(d.rows) && d.rows[d.fresh-1].line == line:
		return d.fresh
	}
	return slices.IndexFunc(d.rows, func(r row) bool { return r.line == line }) + 1
}
