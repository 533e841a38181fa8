package ui

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/pane/field"
	"helm-tweak/ui/internal/pane/tree"
	"helm-tweak/ui/internal/workspace"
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
// key; the workspace sees nothing until it is confirmed.
type valueField struct {
	*editor
	place
	line    *field.Line // one of these two holds the text, unless $EDITOR does
	area    *field.Area
	outside string
	reading reading

	initial     string
	isNew       bool
	wantsString bool
	settled     bool // wantsString is final
	probing     bool
	problem     error
}

// A place is where a value goes.
type place struct {
	path model.Path
	// item is the list item to insert, which path is or lies in; nil for a key that is set.
	item model.Path
}

// newValueField returns a field for the value at path that is not yet on screen.
func (e *editor) newValueField(path model.Path) *valueField {
	s := e.ws.Now()
	f := &valueField{editor: e, place: place{path: path}}
	f.wantsString, f.settled = s.WantsString(path)
	value, exists := model.Lookup(s.Shown(), path)
	text, isString := value.(string)
	switch {
	case !exists:
		f.isNew = true
	case !model.IsLeaf(value):
		f.initial, f.reading = s.YAML(path), asYAML
	case isString && !field.FitsLine(text):
		f.initial, f.reading = text, asString
	default:
		f.initial = f.spell(value)
	}
	f.outside = f.initial
	return f
}

// spell returns text that the field reads as v.
func (f *valueField) spell(v any) string {
	if text, ok := v.(string); ok && model.SetTyped(f.path, text, f.wantsString).Value == v {
		return text
	}
	if i, ok := f.ws.Now().Layers.Setter(f.path); ok && f.ws.Now().Layers[i].Document != nil {
		if spelt, _ := f.ws.Now().Layers[i].Document.Scalar(f.path); spelt.Plain && model.Equal(model.SetTyped(f.path, spelt.Text, false).Value, v) {
			return spelt.Text
		}
	}
	if v == nil && f.wantsString {
		return ""
	}
	return model.FormatInline(v)
}

func (e *editor) editValue(path model.Path) {
	f := e.newValueField(path)
	f.open(f.initial)
}

// typeSnippet opens a field for YAML to merge in at path.
func (e *editor) typeSnippet(path model.Path, text string) {
	f := &valueField{editor: e, place: place{path: path}, reading: asSnippet, settled: true}
	f.open(text)
}

// open puts text in the smallest widget that holds it unchanged.
func (f *valueField) open(text string) {
	f.line, f.area, f.outside = nil, nil, text
	switch {
	case field.FitsLine(text) && f.reading != asSnippet:
		var choices []string
		for _, v := range f.ws.Now().ValueChoices(f.path) {
			choices = append(choices, f.spell(v))
		}
		f.line = field.NewLine(text, choices...)
		f.line.Hidden = f.holdsSecret(f.path)
	case f.reading != asSnippet && text == f.initial && f.holdsSecret(f.path):
		f.say("this holds a secret, which the field would show; %s shows secrets again", f.keys.Key(keymap.Mask))
		return
	case field.FitsArea(text):
		f.area = field.NewArea(text)
	default:
		f.openExternal()
		return
	}
	f.mode, f.inPreview = f, false
	if text != f.initial {
		f.typed()
	}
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

func (f *valueField) edits() ([]model.Edit, error) {
	if f.reading == asSnippet {
		return f.ws.Now().Paste(f.path, f.text())
	}
	edit, err := f.read(f.reading)
	switch {
	case err != nil:
		return nil, err
	case f.item == nil:
		return f.ws.Now().Become(edit), nil
	}
	return []model.Edit{model.Insert(f.item, nil), edit}, nil
}

// unsure reports whether the text's value depends on a probe of the chart.
func (f *valueField) unsure() bool {
	return !f.settled && f.reading == asTyped && model.TypeOf(model.SetTyped(f.path, f.text(), false).Value) != model.TypeString
}

// typed sends the text to the preview.
func (f *valueField) typed() {
	if f.unsure() && !f.probing {
		f.probing = true
		live, s, path := f.live, f.ws.Now(), f.path
		f.background(func() outcome {
			var wants bool
			live.Do(func(ctx context.Context, engine *workspace.Engine) { wants = engine.WantsString(ctx, s, path) })
			return func() {
				if f.wantsString, f.settled = wants, true; f.mode == f {
					f.typed()
				}
			}
		})
	}
	var edits []model.Edit
	if edits, f.problem = f.edits(); f.problem == nil && !f.untouched() {
		f.submit(edits...)
	} else if f.problem == nil {
		f.submit()
	}
}

// untouched reports whether confirming must write nothing.
func (f *valueField) untouched() bool {
	if f.isNew || f.text() != f.initial {
		return false
	}
	old, _ := model.Lookup(f.ws.Now().Shown(), f.path)
	edit, _ := f.read(f.reading)
	return f.reading == asTyped || f.reading == asSnippet || model.Equal(edit.Value, old)
}

func (f *valueField) key(msg tea.KeyMsg) {
	a := f.fieldAction(msg)
	saving := !msg.Paste && msg.Type != tea.KeyRunes && f.keys.Lookup(msg.String(), keymap.Anywhere) == keymap.Save
	switch {
	case a == keymap.Cancel:
		f.mode = nil
		f.submit()
	case a == keymap.Confirm && f.line != nil, a == keymap.Finish && f.area != nil, saving:
		if f.unsure() && f.probing {
			f.hold(msg, func() bool { return f.settled })
		} else if f.confirm() && saving {
			f.save(nil)
		}
	case a == keymap.CycleType && f.reading != asSnippet:
		f.cycleType()
	case a == keymap.Expand && f.line != nil:
		f.line, f.area = nil, field.NewArea(f.line.Text())
		f.typed()
	case a == keymap.Expand:
		f.openExternal()
	case a == keymap.Complete && f.canNest():
		f.askKey(f.place)
	case msg.Paste:
		f.insert(pasted(msg))
	case f.line != nil && f.line.Key(a, msg), f.area != nil && f.area.Key(a, msg):
		f.typed()
	}
}

// canNest reports whether the new key may become a map instead of getting a value.
func (f *valueField) canNest() bool {
	return f.isNew && f.line != nil && f.line.Text() == "" && !f.line.Offers()
}

func pasted(msg tea.KeyMsg) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(msg.Runes))
}

// insert takes in pasted text, moving to a larger widget if it needs one.
func (f *valueField) insert(text string) {
	if one := strings.TrimSuffix(text, "\n"); f.line != nil && field.FitsLine(one) {
		f.line.Key("", tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(one)})
	} else if f.area != nil && field.FitsArea(f.text()+text) {
		f.area.Key("", tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
	} else if field.FitsArea(f.text() + text) {
		f.open(f.text() + text)
	} else {
		// No widget could show it without changing it, so it goes in as it is.
		f.line, f.area, f.outside = nil, nil, f.text()+text
		f.confirmOutside()
		return
	}
	f.typed()
}

// cycleType moves to the next reading that gives the text another value.
func (f *valueField) cycleType() {
	now, _ := f.read(f.reading)
	for step := reading(1); step < asSnippet; step++ {
		next := (f.reading + step) % asSnippet
		if edit, err := f.read(next); err == nil && !model.Equal(edit.Value, now.Value) {
			f.reading = next
			f.typed()
			return
		}
	}
	f.say("this text can only be a %s", model.TypeOf(now.Value))
}

// confirm commits the text and reports whether the field could close.
func (f *valueField) confirm() bool {
	if f.untouched() {
		f.mode = nil
		f.submit()
		return true
	}
	edits, err := f.edits()
	if err != nil {
		f.complain("%v", err)
		return false
	}
	key := f.path
	if f.reading == asSnippet && len(edits) > 0 {
		key = edits[0].Path
	}
	if !f.commit(key, edits...) {
		if f.notice.bad {
			return false
		}
		f.submit()
	}
	if f.mode = nil; !model.IsLeaf(f.tree.Value()) {
		f.tree.Unfold()
	}
	return true
}

// label names the type that the text has now.
func (f *valueField) label() string {
	if f.problem != nil {
		return "not YAML"
	}
	edit, _ := f.read(f.reading)
	t := model.TypeOf(edit.Value)
	if read := model.FormatInline(edit.Value); (t == model.TypeNumber || t == model.TypeBoolean) && read != strings.TrimSpace(f.text()) {
		return fmt.Sprintf("%s %s", t, read)
	}
	return string(t)
}

func (f *valueField) input() *tree.Input {
	return &tree.Input{Path: f.path, Draw: func(width int) (string, []string) {
		label := "  " + f.label()
		if ansi.StringWidth(f.text()+label) >= width && width < 30 {
			label = ""
		}
		return f.line.View(f.theme, width-len(label)) + f.theme.Dim.Apply(label), f.line.Suggestions(f.theme, 6)
	}}
}

func (f *valueField) hints() []hint {
	if f.area != nil {
		return []hint{{keymap.Finish, ""}, {keymap.Cancel, ""}, {keymap.CycleType, ""}, {keymap.Expand, "$EDITOR"}, {keymap.Clear, ""}}
	}
	hints := []hint{{keymap.Confirm, ""}, {keymap.Cancel, ""}}
	if f.canNest() {
		hints = append(hints, hint{keymap.Complete, "key inside"})
	} else if f.line.Offers() {
		hints = append(hints, hint{keymap.Complete, "choose"})
	}
	return append(hints, hint{keymap.CycleType, ""}, hint{keymap.Clear, ""}, hint{keymap.Expand, ""})
}

// title names what an area edits.
func (f *valueField) title() string {
	if f.reading == asSnippet {
		return "Paste YAML or JSON at " + cmp.Or(f.path.String(), "the top")
	}
	return f.path.String()
}
