package tree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/model"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/theme"
)

// A Look is how to draw the pane.
type Look struct {
	Theme   *theme.Theme
	Width   int
	Focused bool
	FixKey  string
	Input   *Input // the field being typed in, if any
}

// gutter is the width of the mark and the pointer before each row.
const gutter = 4

// View draws one screenful.
func (p *Pane) View(look Look) []string {
	if len(p.rows) == 0 && look.Input == nil {
		if p.onlyOwn {
			return []string{look.Theme.Dim.Apply(" You have set nothing yet.")}
		}
		return []string{look.Theme.Dim.Apply(" The chart has no values.")}
	}
	top, cursor := p.scroll.Top, p.scroll.Cursor
	var lines []string
	for i := top; i < cursor; i++ {
		lines = append(lines, p.draw(p.rows[i], look, false))
	}
	// What belongs to the cursor pushes the rows above off the screen if need be.
	block := p.cursorBlock(look)
	block = block[:min(len(block), p.scroll.Height)]
	lines = append(lines, block...)
	over := max(len(lines)-p.scroll.Height, 0)
	lines = lines[over:]
	if look.Input != nil && len(lines) > len(block) {
		p.pinParents(lines, top+over, look)
	}
	if p.isBeside(look.Input) {
		cursor = lastUnder(p.rows, cursor)
	}
	for i := cursor + 1; i < len(p.rows) && len(lines) < p.scroll.Height; i++ {
		lines = append(lines, p.draw(p.rows[i], look, false))
	}
	return lines
}

// Click moves the cursor to the row drawn on line y, and reports whether it was
// there already.
func (p *Pane) Click(y int, look Look) bool {
	extra := len(p.cursorBlock(look)) - 1
	row := p.scroll.Top + y + max(p.scroll.Cursor-p.scroll.Top+1+extra-p.scroll.Height, 0)
	if row > p.scroll.Cursor {
		row = max(row-extra, p.scroll.Cursor)
	}
	again := row == p.scroll.Cursor
	p.scroll.Cursor = max(min(row, len(p.rows)-1), 0)
	return again
}

// cursorBlock draws the row at the cursor or the field, with its comment and its finding's message.
func (p *Pane) cursorBlock(look Look) []string {
	switch {
	case look.Input != nil:
		return p.drawInput(look)
	case len(p.rows) == 0:
		return []string{""}
	}
	r := p.rows[p.scroll.Cursor]
	lines := []string{p.draw(r, look, true)}
	if remark := p.remarkOn(r); remark.Above != "" || ansi.StringWidth(lines[0]) > look.Width {
		r.isBare = true
		lines = append([]string{p.draw(r, look, true)}, commentBelow(remark, len(r.path), look)...)
	}
	return append(lines, explain(p.findingOn(r), len(r.path), look, true)...)
}

func explain(f *check.Finding, depth int, look Look, canFix bool) []string {
	if f == nil {
		return nil
	}
	_, paint := pane.Severity(look.Theme, f.Severity)
	margin := strings.Repeat(" ", min(gutter+2*depth, look.Width/4))
	lines := pane.Wrap(f.Message, paint, look.Width-len(margin), 3)
	if canFix && len(f.Fixes) > 0 {
		offer := look.Theme.Accent.Apply(look.FixKey) + ": " + display.Line(f.Fixes[0].Title)
		if joined := lines[len(lines)-1] + " · " + offer; ansi.StringWidth(margin+joined) <= look.Width {
			lines[len(lines)-1] = joined
		} else {
			lines = append(lines, offer)
		}
	}
	for i := range lines {
		lines[i] = margin + lines[i]
	}
	return lines
}

func indentOf(depth, width int) string { return strings.Repeat(" ", max(min(2*(depth-1), width/2), 0)) }

func keyText(s model.Step) string {
	if text := s.String(); text != "" && text == strings.TrimSpace(text) {
		return display.Line(pane.Clip(text))
	}
	return display.Line(fmt.Sprintf("%q", s.Key()))
}

func (p *Pane) draw(r row, look Look, atCursor bool) string {
	th := look.Theme
	own, finding := p.isOwn(r.path), p.findingOn(r)
	mark, pointer, fold := " ", "   ", "  "
	switch {
	case finding != nil:
		glyph, paint := pane.Severity(th, finding.Severity)
		mark = paint.Apply(glyph)
	case own && !r.open:
		mark = th.Added.Apply("●")
	}
	keyPaint := th.Plain
	if own {
		keyPaint = th.Strong
	} else if r.unset {
		keyPaint = th.Dim
	}
	if atCursor {
		pointer = th.Accent.Apply(" › ")
		if look.Focused {
			keyPaint = th.Selected
		}
	}
	if r.open {
		fold = th.Dim.Apply("▾ ")
	} else if r.folds(&p.unset) {
		fold = th.Dim.Apply("▸ ")
	}
	line := mark + pointer + indentOf(len(r.path), look.Width)
	if r.folded != nil {
		return line + th.Dim.Apply("▸ ") + keyPaint.Apply(display.Count(len(r.folded), "unset key")) + "  " + th.Dim.Apply(display.Line(pane.Clip(strings.Join(r.folded, ", "))))
	}
	line += fold + keyPaint.Apply(keyText(r.path.Last()))
	if !r.open {
		line += "  " + p.summary(r, th)
	}
	if finding != nil && !atCursor && model.IsLeaf(r.value) {
		_, paint := pane.Severity(th, finding.Severity)
		line += "  " + paint.Apply(display.Line(pane.Clip(finding.Message)))
	}
	if remark := p.remarkOn(r); remark != (model.Remark{}) && !r.isBare {
		line += "  " + th.Dim.Apply(display.Line(pane.Clip("# "+cmp.Or(remark.Beside, strings.ReplaceAll(remark.Above, "\n", " ")))))
	}
	if layer := setBy(p.snapshot.Layers, r); layer != "" && ansi.StringWidth(line+layer)+3 <= look.Width {
		return pane.Spread(line, th.Dim.Apply(layer+" "), look.Width)
	}
	return line
}

// setBy names the layers that a row's value comes from, if there is a choice.
func setBy(layers model.Layers, r row) string {
	if len(layers) < 2 || r.open || r.unset {
		return ""
	}
	var names []string
	for _, l := range slices.Backward(layers) {
		if l.Removes(r.path) {
			names = append(names, "removed in "+display.Line(pane.ShortName(l.Name)))
			break
		}
		if !l.Sets(r.path) || l.IsDefaults() {
			continue
		}
		names = append(names, pane.LayerName(l))
		if _, merges := r.value.(model.Values); !merges || r.path.InList() {
			break
		}
	}
	return strings.Join(slices.Compact(names), ", ")
}

func (p *Pane) summary(r row, th *theme.Theme) string {
	if r.unset {
		return th.Dim.Apply(display.Line(strings.TrimSuffix("unset · "+p.unset.keyIndex.At(p.shown, r.path).Summary(), " · ")))
	}
	if r.value == nil && p.isOwn(r.path) {
		if def, _ := model.Lookup(p.snapshot.Defaults(), r.path); def != nil {
			return th.Keyword.Apply("null") + th.Dim.Apply("  default removed")
		}
	}
	// A number is shown as written: 1.10 and 0755 are what the user will look for.
	if i, ok := p.snapshot.Layers.Setter(r.path); ok && model.IsLeaf(r.value) && !p.hides(r.path, r.value) && p.snapshot.Layers[i].Document != nil {
		spelt, ok := p.snapshot.Layers[i].Document.Scalar(r.path)
		if t, read := model.TypeOf(r.value), model.FormatInline(r.value); ok && spelt.Plain && spelt.Text != read && (t == model.TypeNumber || t == model.TypeBoolean) {
			return th.Number.Apply(display.Line(spelt.Text)) + th.Dim.Apply("  = "+read)
		}
	}
	return p.Summary(r.path, r.value, th)
}

func (p *Pane) hides(path model.Path, v any) bool {
	return p.Hides != nil && model.IsLeaf(v) && v != "" && v != nil && p.Hides(path)
}

// Summary draws a value in a few cells.
func (p *Pane) Summary(path model.Path, v any, th *theme.Theme) string {
	if model.IsEncrypted(v) {
		return th.Dim.Apply("encrypted")
	}
	if p.hides(path, v) {
		return th.Dim.Apply("••••••")
	}
	switch node := v.(type) {
	case model.Values:
		if len(node) == 0 {
			return th.Dim.Apply("{}")
		}
		// The key that people know a map by.
		for _, k := range []string{"name", "enabled", "host", "key", "alert"} {
			if child, ok := node[k]; ok && model.IsLeaf(child) && child != "" && (k == "enabled" || path.Last().IsIndex()) && !p.hides(path.Child(k), child) && !model.IsEncrypted(child) {
				return th.Dim.Apply("{" + k + ": " + inline(child) + map[bool]string{true: ", …}", false: "}"}[len(node) > 1])
			}
		}
		return th.Dim.Apply("{" + display.Count(len(node), "key") + "}")
	case []any:
		short := len(node) <= 3 && !slices.ContainsFunc(node, func(item any) bool { return !model.IsLeaf(item) || model.IsEncrypted(item) })
		if len(node) == 0 || short && p.Hides == nil {
			return th.Dim.Apply(inline(node))
		}
		return th.Dim.Apply("[" + display.Count(len(node), "item") + "]")
	case string:
		if text := strings.TrimSpace(node); strings.Contains(node, "\n") && text != "" {
			first, _, _ := strings.Cut(text, "\n")
			return th.Dim.Apply("| "+display.Count(strings.Count(text, "\n")+1, "line")+": ") + th.String.Apply(display.Line(pane.Clip(first)))
		}
		return th.String.Apply(inline(pane.Clip(node)))
	case nil, bool:
		return th.Keyword.Apply(inline(v))
	}
	return th.Number.Apply(inline(v))
}

func inline(v any) string { return display.Line(pane.Clip(model.FormatInline(v))) }
