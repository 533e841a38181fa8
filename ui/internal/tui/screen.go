package tui

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/settings"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/preview"
	"helm-tweak/ui/internal/tui/pane/table"
	"helm-tweak/ui/internal/tui/pane/tree"
	"helm-tweak/ui/internal/tui/theme"
)

// A screen is what the user is looking at. It is the mode.Editor.
type screen struct {
	keys     keymap.Map
	theme    *theme.Theme
	ws       *workspace.Workspace
	keyIndex *shape.KeyIndex // nil at first

	editing    *core.Editing
	repository *core.Repository // nil for a chart with its values

	tree    *tree.Pane
	table   *table.Pane // in place of the tree, while environments are compared
	preview *preview.Pane
	mode    mode.Mode // the field or dialog that has the keyboard, if any
	notice  mode.Notice
	failure *render.Failure // why the newest values do not render

	width, height int
	inPreview     bool
	reading       bool // that pane shows text which no render affects
	zoomed        bool
	mouse         bool
	masked        bool
	redactor      func() *secret.Redactor // set while masked
}

func newScreen(ws *workspace.Workspace, prefs settings.Settings) *screen {
	return &screen{
		keys: prefs.Keys, theme: theme.New(prefs.Theme), mouse: prefs.Mouse, masked: prefs.HideSecrets,
		ws: ws, tree: tree.New(ws.Now()), preview: &preview.Pane{},
	}
}

func (s *screen) Keys() keymap.Map         { return s.keys }
func (s *screen) Theme() *theme.Theme      { return s.theme }
func (s *screen) Now() *workspace.Snapshot { return s.ws.Now() }
func (s *screen) Shapes() *shape.KeyIndex  { return s.keyIndex }
func (s *screen) Masked() bool             { return s.masked }

func (s *screen) HoldsSecret(key model.Path) bool {
	if !s.masked {
		return false
	}
	value, _ := model.Lookup(s.Now().Basis(), key)
	for rest, v := range model.Walk(value) {
		if model.IsLeaf(v) && v != "" && s.tree.Hides(key.Join(rest...)) {
			return true
		}
	}
	return model.IsLeaf(value) && s.tree.Hides(key)
}

// cursor returns the key at the cursor of the tree, or of the table in its place.
func (s *screen) cursor() model.Path {
	if s.table != nil {
		return s.table.Key()
	}
	return s.tree.Path()
}

// focusKey returns the key that the user is looking at or typing a value for.
func (s *screen) focusKey() model.Path {
	if typist, ok := s.mode.(mode.Typist); ok {
		key, _ := typist.Subject(s)
		return key
	}
	return s.cursor()
}

// subject returns the key that a field or search is about, or else the one at the cursor.
func (s *screen) subject() model.Path {
	if inset, ok := s.mode.(mode.Inset); ok {
		key, _ := inset.Subject(s)
		return key
	}
	return s.cursor()
}

func (s *screen) layout() layout {
	return arrange(s.width, s.height, s.inPreview, s.zoomed, s.table != nil)
}

// resize tells the panes how much room they have.
func (s *screen) resize() {
	l := s.layout()
	frame := pane.Frame{Open: l.stacked}
	if _, h := frame.Inner(l.tree.width, l.tree.height); h > 0 {
		s.tree.Resize(h, s.height < roomy)
	}
	if l.preview.height == 0 {
		l.preview = l.body // what it gets when it is shown
	}
	w, h := frame.Inner(l.preview.width, l.preview.height)
	s.preview.Resize(max(h-len(s.banner(w)), 1))
}

// banner says above the manifests why they are not those of the present values.
func (s *screen) banner(width int) []string {
	if s.failure == nil || s.reading {
		return nil
	}
	text := s.failure.Error()
	if s.masked { // Helm's words may quote a value
		text = fmt.Sprintf("the %s step fails; %s lists the findings", s.failure.Kind, s.keys.Key(keymap.Findings))
	}
	return pane.Indented(pane.Wrap("✖ "+strings.ReplaceAll(text, "\n", " "), s.theme.Error, width-2, max(s.height/12, 2)))
}

func (s *screen) treeLook(l layout) tree.Look {
	width, _ := pane.Frame{Open: l.stacked}.Inner(l.tree.width, l.tree.height)
	return tree.Look{Theme: s.theme, Width: width, Focused: !s.inPreview, FixKey: s.keys.Key(keymap.Fix)}
}

func (s *screen) toggleMouse() mode.Effect {
	s.mouse = !s.mouse
	if s.mouse {
		return mode.All{s.resumed(), mode.Say("the mouse is on; hold shift to select text")}
	}
	return mode.All{mode.Run{Cmd: tea.DisableMouse}, mode.Say("the mouse is off")}
}

// resumed restores what another program may have switched off.
func (s *screen) resumed() mode.Effect {
	if !s.mouse {
		return nil
	}
	return mode.Run{Cmd: tea.EnableMouseCellMotion}
}
