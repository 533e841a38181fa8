package pane

import "helm-tweak/keymap"

// A Scroll is a cursor in a list, and the part of the list on screen.
type Scroll struct {
	Cursor, Top int
	Height      int
}

// Move carries out a movement over n rows, and reports whether a was one.
func (s *Scroll) Move(a keymap.Action, n int) bool {
	half := max(s.Height/2, 1)
	switch a {
	case keymap.Up, keymap.PreviousChoice:
		s.To(s.Cursor-1, n)
	case keymap.Down, keymap.NextChoice:
		s.To(s.Cursor+1, n)
	case keymap.Top:
		s.To(0, n)
	case keymap.Bottom:
		s.To(n-1, n)
	case keymap.HalfUp:
		s.By(-half, n)
	case keymap.HalfDown:
		s.By(half, n)
	case keymap.PageUp:
		s.By(-s.Height, n)
	case keymap.PageDown:
		s.By(s.Height, n)
	default:
		return false
	}
	return true
}

// To moves the cursor and scrolls just enough to keep a margin around it.
func (s *Scroll) To(row, n int) {
	s.Cursor = max(min(row, n-1), 0)
	margin := min(2, max(s.Height-1, 0)/4)
	s.Top = min(max(s.Top, s.Cursor+margin-s.Height+1), s.Cursor-margin)
	s.Top = max(min(s.Top, n-s.Height, s.Cursor), 0)
}

// By moves the cursor and the view together.
func (s *Scroll) By(rows, n int) {
	s.Top += rows
	s.To(s.Cursor+rows, n)
}

// Jump moves the cursor, and if the row is off screen, shows it above the middle.
func (s *Scroll) Jump(row, n int) {
	if !s.Shows(row) {
		s.Top = row - s.Height/3
	}
	s.To(row, n)
}

// Shows reports whether a row is on screen.
func (s *Scroll) Shows(row int) bool { return row >= s.Top && row < s.Top+s.Height }

// Resize sets the height and keeps the cursor on screen.
func (s *Scroll) Resize(height, n int) {
	s.Height = height
	s.To(s.Cursor, n)
}
