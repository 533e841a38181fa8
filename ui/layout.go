package ui

import (
	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/ui/internal/pane"
)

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

// arrange puts the panes side by side where each gets a readable width, and
// otherwise above each other.
func arrange(width, height int, inPreview, zoomed bool) layout {
	const sideBySide, roomy, cramped = 110, 32, 16
	l := layout{detail: 2, stacked: width < sideBySide}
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

func (e *editor) layout() layout { return arrange(e.width, e.height, e.inPreview, e.zoomed) }

// resize tells the panes how much room they have, so that View changes nothing.
func (e *editor) resize() {
	l := e.layout()
	frame := pane.Frame{Open: l.stacked}
	if w, h := frame.Inner(l.tree.width, l.tree.height); h > 0 {
		e.tree.Resize(h)
		if f, ok := e.mode.(*valueField); ok && f.area != nil {
			f.area.Resize(w-1, h)
		}
	}
	if l.preview.height == 0 {
		l.preview = l.body // what it gets when it is shown
	}
	w, h := frame.Inner(l.preview.width, l.preview.height)
	e.preview.Resize(max(h-len(e.banner(w)), 1))
}

func (e *editor) toggleMouse() {
	if e.mouse = !e.mouse; e.mouse {
		e.run(tea.EnableMouseCellMotion)
		e.say("the mouse is on; hold shift to select text")
	} else {
		e.run(tea.DisableMouse)
		e.say("the mouse is off")
	}
}

// point handles the mouse. The wheel scrolls what is beneath it; a click moves
// the cursor, and a second click opens.
func (e *editor) point(msg tea.MouseMsg) {
	const wheelRows = 3
	rows := map[tea.MouseButton]int{tea.MouseButtonWheelUp: -wheelRows, tea.MouseButtonWheelDown: wheelRows}[msg.Button]
	click := msg.Button == tea.MouseButtonLeft && msg.Action == tea.MouseActionPress && e.mode == nil
	l, was := e.layout(), e.tree.Path()
	_, overWindow := e.mode.(window)
	switch {
	case overWindow && rows < 0:
		e.mode.key(tea.KeyMsg{Type: tea.KeyUp})
	case overWindow && rows > 0:
		e.mode.key(tea.KeyMsg{Type: tea.KeyDown})
	case l.preview.has(msg.X, msg.Y) && rows != 0:
		e.preview.Wheel(rows)
	case l.tree.has(msg.X, msg.Y) && rows != 0 && e.mode == nil:
		e.tree.Wheel(rows)
	case l.preview.has(msg.X, msg.Y-1) && click:
		w, _ := pane.Frame{Open: l.stacked}.Inner(l.preview.width, l.preview.height)
		e.inPreview, e.notice = true, notice{}
		e.preview.Click(msg.Y - 1 - l.preview.y - len(e.banner(w)))
	case l.tree.has(msg.X, msg.Y-1) && click:
		again := e.tree.Click(msg.Y-1-l.tree.y, e.treeLook(l)) && !e.inPreview
		if e.inPreview, e.notice = false, (notice{}); again {
			e.actInTree(keymap.Open)
		}
	}
	if !e.tree.Path().Equal(was) {
		e.follow(true)
	}
}
