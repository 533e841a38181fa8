package tree

import (
	"regexp"
	"strings"

	"helm-tweak/model"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/theme"
)

// commentedOut matches lines of YAML that are switched off, and say nothing of the key below them.
var commentedOut = regexp.MustCompile(`(?m)^\s*[\w."/-]+:\s*\n\s*(-|\s+\S)`)

// remark returns the user's comments on a key, apart from a copy of the chart's. Those on a hidden secret may hold an older one.
func (p *Pane) remark(path model.Path, value any) model.Remark {
	if !p.isOwn(path) || p.hides(path, value) {
		return model.Remark{}
	}
	remark, doc := p.snapshot.Remark(path)
	if remark.Above == "" {
		return remark
	}
	if charts := p.snapshot.Comment(path); charts != "" && doc.Comment(path) == charts || commentedOut.MatchString(remark.Above) {
		remark.Above = ""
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
	text := strings.Trim(strings.Join(strings.Fields(remark.Above+" · "+remark.Beside), " "), " ·")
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
