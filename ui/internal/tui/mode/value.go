package mode

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/field"
	"helm-tweak/ui/internal/tui/pane/tree"
)

// A reading is how a field's text becomes a value.
type reading int

const (
	asTyped   reading = iota // YAML, unless the destination needs a string
	asString                 // verbatim
	asYAML                   // YAML, whatever the destination needs
	asSnippet                // YAML to merge in
)

// A valueField is the mode in which a value is typed. The preview follows each
// key; the files see nothing until it is confirmed.
type valueField struct {
	place
	line    *field.Line // one of these two holds the text, unless $EDITOR does
	area    *field.Area
	outside string
	reading reading

	initial     string
	writes      string   // names the file, for the label
	next        []string // the required fields that are asked for after it
	isNew       bool
	wantsString bool
	settled     bool // wantsString is final
	probing     bool
	problem     error
}

// newValueField returns a field for the value at path that is not yet on screen.
func newValueField(e Editor, path model.Path) *valueField {
	s := e.Now()
	f := &valueField{place: place{path: path, floor: len(path)}}
	f.wantsString, f.settled = engine.GuessString(s, path)
	value, exists := model.Lookup(s.Basis(), path)
	text, isString := value.(string)
	switch {
	case !exists, model.IsEncrypted(value):
		f.isNew = true
	case !model.IsLeaf(value):
		f.initial, f.reading = s.YAML(path), asYAML
	case isString && !field.FitsLine(text):
		f.initial, f.reading = text, asString
	default:
		f.initial = f.spell(s, value)
	}
	f.outside = f.initial
	return f
}

// spell returns text that the field reads as v.
func (f *valueField) spell(s *workspace.Snapshot, v any) string {
	if text, ok := v.(string); ok && model.SetTyped(f.path, text, f.wantsString).Value == v {
		return text
	}
	for _, l := range slices.Backward(s.Layers) {
		if l.Document == nil || !l.Sets(f.path) {
			continue
		}
		if spelt, _ := l.Document.Scalar(f.path); spelt.Plain && model.Equal(model.SetTyped(f.path, spelt.Text, false).Value, v) {
			return spelt.Text
		}
	}
	if v == nil && f.wantsString {
		return ""
	}
	return model.FormatInline(v)
}

// EditValue opens a field with the value at path.
func EditValue(e Editor, path model.Path) Effect {
	if _, exists := model.Lookup(e.Now().Basis(), path); !exists {
		return Create(e, path)
	}
	f := newValueField(e, path)
	return f.open(e, f.initial)
}

// TypeSnippet opens a field for YAML to merge in at path.
func TypeSnippet(e Editor, path model.Path) Effect {
	return (&valueField{place: place{path: path}, reading: asSnippet, settled: true}).open(e, "")
}

// open puts text in the smallest widget that holds it unchanged.
func (f *valueField) open(e Editor, text string) Effect {
	s := e.Now()
	if refused := sealed(s, f.path); refused != nil && f.reading != asSnippet {
		return All{Close{}, refused}
	}
	f.line, f.area, f.outside, f.writes = nil, nil, text, writes(s, f.path)
	var learn Effect
	switch {
	case field.FitsLine(text) && f.reading != asSnippet:
		f.line = field.NewLine(text)
		learn = f.offer(e)
		f.line.Hidden = e.HoldsSecret(f.path)
	case f.reading != asSnippet && text == f.initial && e.HoldsSecret(f.path):
		return Say("this holds a secret, which the field would show; %s shows secrets again", e.Keys().Key(keymap.Mask))
	case field.FitsArea(text):
		f.area = field.NewArea(text)
	default:
		return f.offerExternal(e)
	}
	if text == f.initial {
		return All{Open{f}, learn}
	}
	return All{Open{f}, learn, f.Retype(e)}
}

// offer lists the value's choices, and again once its shape is complete.
func (f *valueField) offer(e Editor) Effect {
	line := f.line
	list := func() Effect {
		var choices []string
		for _, v := range f.shape(e, f.path).Choices() {
			choices = append(choices, f.spell(e.Now(), v))
		}
		if line.Text() == f.initial {
			line.Cycle(choices)
		} else if !line.Choosing() {
			line.Suggest("", choices, nil)
		}
		return nil
	}
	return All{Then(list), Learn{Key: f.path, Then: list}}
}

func (f *valueField) text() string {
	switch {
	case f.line != nil:
		return f.line.Text()
	case f.area != nil:
		return f.area.Text()
	}
	return f.outside
}

// read returns the edit that gives the path the text's value.
func (f *valueField) read(r reading) (model.Edit, error) {
	text := f.text()
	switch {
	case r == asString, r == asTyped && f.line == nil && f.wantsString:
		return model.Set(f.path, text), nil
	case r == asTyped:
		return model.SetTyped(f.path, text, f.wantsString), nil
	}
	return model.SetYAML(f.path, text)
}

// edits returns what confirming does, which is nothing for an untouched value.
func (f *valueField) edits(s *workspace.Snapshot) ([]model.Edit, error) {
	if f.untouched(s) {
		return nil, nil
	}
	if f.reading == asSnippet {
		return s.Stack().Paste(f.path, f.text())
	}
	edit, err := f.read(f.reading)
	switch {
	case err != nil:
		return nil, err
	case f.item == nil:
		return s.Stack().Become(edit), nil
	}
	return []model.Edit{model.Insert(f.item, nil), edit}, nil
}

func (f *valueField) untouched(s *workspace.Snapshot) bool {
	if f.isNew || f.text() != f.initial {
		return false
	}
	old, _ := model.Lookup(s.Basis(), f.path)
	edit, _ := f.read(f.reading)
	return f.reading == asTyped || f.reading == asSnippet || model.Equal(edit.Value, old)
}

// unsure reports whether the text's value depends on a probe of the chart.
func (f *valueField) unsure() bool {
	return !f.settled && f.reading == asTyped && model.TypeOf(model.SetTyped(f.path, f.text(), false).Value) != model.TypeString
}

func (f *valueField) Pending(e Editor) []model.Edit {
	if f.text() == f.initial {
		return nil
	}
	edits, _ := f.edits(e.Now()) // text that does not parse is no edit yet
	return edits
}

func (f *valueField) Retype(e Editor) Effect {
	s, path := e.Now(), f.path
	var effects All
	if f.unsure() && !f.probing {
		f.probing = true
		effects = append(effects, Ask(func(ctx context.Context, with *engine.Engine) Then {
			wants := with.WantsString(ctx, s, path)
			return func() Effect {
				f.wantsString, f.settled = wants, true
				return While{f, f.Retype(e)}
			}
		}))
	}
	var edits []model.Edit
	edits, f.problem = f.edits(s)
	if f.problem == nil {
		effects = append(effects, Preview{edits})
	}
	return effects
}

func (f *valueField) Key(e Editor, msg tea.KeyMsg) Effect {
	a := FieldAction(e, msg)
	saving := !msg.Paste && msg.Type != tea.KeyRunes && e.Keys().Lookup(msg.String(), keymap.Anywhere) == keymap.Save
	switch {
	case a == keymap.Cancel:
		return All{Close{}, Preview{}}
	case a == keymap.Confirm && f.line != nil, a == keymap.Finish && f.area != nil, saving:
		return f.finish(e, msg, saving)
	case a == keymap.CycleType && f.reading != asSnippet:
		return f.cycleType(e)
	case a == keymap.Expand && f.line != nil:
		f.line, f.area = nil, field.NewArea(f.line.Text())
		return f.Retype(e)
	case a == keymap.Expand:
		return f.external(e)
	case a == keymap.Complete && f.canNest():
		return askKey(e, f.place)
	case msg.Paste:
		return f.insert(e, Pasted(msg))
	}
	changed := f.line != nil && f.line.Key(a, msg) || f.area != nil && f.area.Key(a, msg)
	if !changed {
		return nil
	}
	return f.Retype(e)
}

// canNest reports whether the new key may become a map instead of getting a value.
func (f *valueField) canNest() bool {
	return f.isNew && f.line != nil && f.line.Text() == "" && !f.line.Offers()
}

// insert takes in pasted text, moving to a larger widget if it needs one.
func (f *valueField) insert(e Editor, text string) Effect {
	switch one := strings.TrimSuffix(text, "\n"); {
	case f.line != nil && field.FitsLine(one):
		f.line.Key("", tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(one)})
	case f.area != nil && field.FitsArea(f.text()+text):
		f.area.Key("", tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
	case field.FitsArea(f.text() + text):
		return f.open(e, f.text()+text)
	default: // no widget could show it without changing it, so it goes in as it is
		f.line, f.area, f.outside = nil, nil, f.text()+text
		return f.confirmOutside(e)
	}
	return f.Retype(e)
}

// cycleType moves to the next reading that gives the text another value.
func (f *valueField) cycleType(e Editor) Effect {
	now, _ := f.read(f.reading)
	for step := reading(1); step < asSnippet; step++ {
		next := (f.reading + step) % asSnippet
		if edit, err := f.read(next); err == nil && !model.Equal(edit.Value, now.Value) {
			f.reading = next
			return f.Retype(e)
		}
	}
	return Say("this text can only be a %s", model.TypeOf(now.Value))
}

func (f *valueField) finish(e Editor, msg tea.KeyMsg, andSave bool) Effect {
	if f.unsure() && f.probing {
		return Hold{Key: msg, Ready: func() bool { return f.settled }}
	}
	done, err := f.confirm(e)
	switch {
	case err != nil:
		return refusal(e, err)
	case andSave:
		f.floor = len(f.path) // no more is asked for
		return All{done, Act{keymap.Save}}
	}
	return done
}

// confirm returns what commits the text and closes the field.
func (f *valueField) confirm(e Editor) (Effect, error) {
	edits, err := f.edits(e.Now())
	if err != nil {
		return nil, err
	}
	if len(edits) == 0 {
		return All{Close{}, Preview{}}, nil
	}
	key := f.path
	if f.reading == asSnippet {
		key = edits[0].Path
	}
	c, err := change(e, key, edits...)
	if !f.isNew {
		return All{Close{}, c, Unfold{}}, err
	}
	return All{Close{}, c, Unfold{}, Then(func() Effect { return onward(e, f.place) })}, err
}

// label names the type that the text has now, and the file that gets it.
func (f *valueField) label() string {
	if f.problem != nil {
		return "not YAML"
	}
	edit, _ := f.read(f.reading)
	t := model.TypeOf(edit.Value)
	if read := model.FormatInline(edit.Value); (t == model.TypeNumber || t == model.TypeBoolean) && read != strings.TrimSpace(f.text()) {
		return fmt.Sprintf("%s %s%s", t, read, f.writes)
	}
	return string(t) + f.writes
}

func (f *valueField) Inset(e Editor, width, height int) TreeView {
	if f.area == nil {
		return TreeView{Input: &tree.Input{Path: f.path, Draw: func(width int) (string, []string) {
			line, below := drawLine(e, f.line, f.label(), width)
			if len(f.next) > 0 {
				below = append(below, e.Theme().Dim.Apply(display.Line("then "+strings.Join(f.next, ", "))))
			}
			return line, below
		}, Suggest: func(width int) []string { return f.line.Suggestions(e.Theme(), width, suggestions) }}}
	}
	title := f.path.String()
	if f.reading == asSnippet {
		title = "Paste YAML or JSON at " + cmp.Or(title, "the top")
	}
	f.area.Resize(width-2, height)
	return TreeView{Title: title, Note: f.label(), Lines: pane.Indented(f.area.View())}
}

// suggestions is how many a field shows at once.
const suggestions = 7

// drawLine draws a field with its label beside it, or below it where room is short.
func drawLine(e Editor, line *field.Line, label string, width int) (string, []string) {
	const narrowest = 20
	th := e.Theme()
	room := width - ansi.StringWidth(label) - 2
	if room < narrowest && ansi.StringWidth(line.Text()) >= room {
		return line.View(th, width), []string{th.Dim.Apply(label)}
	}
	return line.View(th, room) + th.Dim.Apply("  "+label), nil
}

func (f *valueField) Subject(e Editor) (model.Path, string) {
	if f.problem != nil {
		return f.path, f.problem.Error()
	}
	s := e.Now()
	if hider := s.Hider(f.path); hider != "" && f.reading == asTyped {
		return f.path, fmt.Sprintf("this goes to %s, but %s is stronger and hides it", s.Layers[s.Target], hider)
	}
	if ids := s.Reach(s.Target); s.Chosen && len(ids) > 0 {
		return f.path, "this reaches " + display.Some(ids) + " too"
	}
	return f.path, ""
}

func (f *valueField) Hints() []Hint {
	if f.area != nil {
		return []Hint{{keymap.Finish, ""}, {keymap.Cancel, ""}, {keymap.CycleType, ""}, {keymap.Expand, "$EDITOR"}, {keymap.Clear, ""}}
	}
	hints := []Hint{{keymap.Confirm, ""}, {keymap.Cancel, ""}}
	if f.canNest() {
		hints = append(hints, Hint{keymap.Complete, "key inside"})
	} else if f.line.Offers() {
		hints = append(hints, Hint{keymap.Complete, "choose"})
	}
	return append(hints, Hint{keymap.CycleType, ""}, Hint{keymap.Clear, ""}, Hint{keymap.Expand, ""})
}
