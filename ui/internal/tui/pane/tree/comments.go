package tree

import (
	"strings"

	"helm-tweak/model"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/theme"
)

// remark returns the user's comments on a key. Those on a hidden secret may hold an older one.
func (p *Pane) remark(path model.Path, value any) (remark model.Remark) {
	if p.isOwn(path) && !p.hides(path, value) {
		remark, _ = p.snapshot.Remark(path)
	}
	return remark
}

// remarkOn leaves to an open item's first key the comment on the line that they share.
func (p *Pane) remarkOn(r row) model.Remark {
	remark := p.remark(r.path, r.value)
	if r.open && r.path.Last().IsIndex() {
		remark.Beside = ""
	}
	return remark
}

// Comment draws a key's comments in at most two lines.
func Comment(remark model.Remark, th *theme.Theme, width int) []string {
	text := strings.Join(strings.Fields(remark.Above+" "+remark.Beside), " ")
	if text == "" {
		return nil
	}
	return pane.Wrap("# "+text, th.Dim, width, 2)
}

func commentBelow(remark model.Remark, depth int, look Look) []string {
	margin := strings.Repeat(" ", min(gutter+2*depth, look.Width/4))
	lines := Comment(remark, look.Theme, look.Width-len(margin))
	for i := range lines {
		lines[i] = margin + lines[i]
	}
	return lines
}
