package tui

// A box is a part of the screen. One of no height is hidden.
type box struct{ x, y, width, height int }

func (b box) has(x, y int) bool {
	return x >= b.x && x < b.x+b.width && y >= b.y && y < b.y+b.height
}

// A layout is where everything goes.
type layout struct {
	body, tree, preview box
	detail              int  // lines
	stacked             bool // the panes are above each other, in open frames
}

// Below this size nothing useful fits.
const minWidth, minHeight = 30, 8

// From this height on there is room for more than the essentials.
const roomy = 32

// arrange puts the panes side by side where each gets a readable width, and
// otherwise, or if the upper one is wide, above each other.
func arrange(width, height int, inPreview, zoomed, wide bool) layout {
	const sideBySide, cramped = 110, 16
	l := layout{detail: 2, stacked: wide || width < sideBySide}
	if height >= roomy {
		l.detail = 3
	}
	l.body = box{0, 1, width, height - 2 - l.detail}
	l.tree, l.preview = l.body, l.body
	switch {
	case (zoomed || l.stacked && height < cramped) && inPreview:
		l.tree.height = 0
	case zoomed || l.stacked && height < cramped:
		l.preview.height = 0
	case l.stacked:
		l.tree.height = (l.body.height + 2) / 2
		l.preview.y, l.preview.height = 1+l.tree.height, l.body.height-l.tree.height
	default:
		l.tree.width = min(width*45/100, 100)
		l.preview.x, l.preview.width = l.tree.width, width-l.tree.width
	}
	return l
}
