package mode

import (
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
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
	writes      string       // names the file, for the label
	next        []tree.Blank // that are asked for after it
	own         *ownText     // set while a map or list is edited as the user spelt it
	isNew       bool
	mayHoldKeys bool
	hasDash     bool // the user has typed the dash of a new item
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
		f.own, f.initial = newOwnText(s, path)
		f.reading = asYAML
	case value == nil, value == "", model.TypeOf(value) == model.TypeMap, model.TypeOf(value) == model.TypeList: // nothing to keep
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
	case field.FitsLine(text) && f.reading != asSnippet && f.own == nil:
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
		s := f.shape(e, f.path)
		f.mayHoldKeys = f.initial == "" && (!s.TakesScalar() || s.Onward() != "" || len(s.Fields()) > 0)
		for _, v := range s.Choices() {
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
		edit := model.SetTyped(f.path, text, f.wantsString)
		// On one line, a colon that has not led to a key is text.
		if f.line != nil && model.TypeOf(edit.Value) == model.TypeMap && !strings.HasPrefix(strings.TrimSpace(text), "{") {
			edit = model.Set(f.path, text)
		}
		return edit, nil
	}
	return model.SetYAML(f.path, text)
}

// change returns what confirming does, which is nothing for an untouched value.
func (f *valueField) change(s *workspace.Snapshot) (c workspace.Change, err error) {
	switch {
	case f.untouched(s):
		return c, nil
	case f.own != nil:
		return f.own.change(s, f.path, f.text())
	case f.reading == asSnippet:
		c.Edits, err = s.Stack().Paste(f.path, f.text())
		return c, err
	}
	edit, err := f.read(f.reading)
	switch {
	case err != nil:
	case f.item != nil:
		c.Edits = []model.Edit{model.Insert(f.item, nil), edit}
	case f.isNew: // as in a file, a map lies over the keys that are there
		c.Edits = s.Stack().Merging(edit)
	default:
		c.Edits = s.Stack().Become(edit)
	}
	return c, err
}

func (f *valueField) untouched(s *workspace.Snapshot) bool {
	if f.isNew || f.text() != f.initial {
		return false
	}
	old, _ := model.Lookup(s.Basis(), f.path)
	edit, _ := f.read(f.reading)
	return f.reading == asTyped || f.reading == asSnippet || f.own != nil || model.Equal(edit.Value, old)
}

// unsure reports whether the text's value depends on a probe of the chart.
func (f *valueField) unsure() bool {
	return !f.settled && f.reading == asTyped && model.TypeOf(model.SetTyped(f.path, f.text(), false).Value) != model.TypeString
}

func (f *valueField) Pending(e Editor) (c workspace.Change) {
	if f.text() != f.initial {
		c, _ = f.change(e.Now()) // text that does not parse is no change yet
	}
	return c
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
	var c workspace.Change
	c, f.problem = f.change(s)
	if f.problem == nil {
		effects = append(effects, Preview{c})
	}
	return effects
}

func (f *valueField) Key(e Editor, msg tea.KeyMsg) Effect {
	a := FieldAction(e, msg)
	saving := isSave(e, msg)
	switch {
	case a == keymap.Cancel && f.area != nil && f.text() != f.initial:
		return insist("Discard what you typed?", "", Just(Open{f}),
			Choice{"d", "discard it", Just(Preview{})}, Choice{"e", "go on editing", Just(Open{f})})
	case a == keymap.Cancel:
		return All{Close{}, Preview{}}
	case a == keymap.Expand && f.line != nil && f.line.Hidden:
		return Say("that would show the secret; %s shows secrets again", e.Keys().Key(keymap.Mask))
	case a == keymap.Confirm && f.line != nil, a == keymap.Finish && f.area != nil, saving:
		return f.finish(e, msg, saving)
	case msg.Type == tea.KeyBackspace && f.line != nil && f.text() == "":
		return f.goBack()
	case f.own != nil && f.own.scroll(e, msg):
		return nil
	case a == keymap.CycleType && f.reading != asSnippet && f.own == nil:
		return f.cycleType(e)
	case a == keymap.Expand && f.line != nil:
		f.line, f.area = nil, field.NewArea(f.line.Text())
		return f.Retype(e)
	case a == keymap.Expand:
		return f.external(e)
	case a == keymap.Complete && f.canNest():
		return f.goInside(e)
	case msg.Paste:
		return f.insert(e, Pasted(msg))
	}
	changed := f.line != nil && f.line.Key(a, msg) || f.area != nil && f.area.Key(a, msg)
	if !changed {
		return nil
	}
	return f.typed(e)
}

// insert takes in pasted text, moving to a larger widget if it needs one.
func (f *valueField) insert(e Editor, text string) Effect {
	switch one := strings.TrimSuffix(text, "\n"); {
	case f.line != nil && field.FitsLine(one):
		f.line.Key("", tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(one)})
	case f.area != nil && field.FitsArea(f.text()+text):
		f.area.Key("", tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
	case field.FitsArea(f.text()+text) && (f.line == nil || !f.line.Hidden):
		return f.open(e, f.text()+text)
	default: // no widget could show it without changing it, so it goes in as it is
		f.line, f.area, f.outside = nil, nil, f.text()+text
		return f.confirmOutside(e)
	}
	return f.typed(e)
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
	if f.isNew && !f.isBlank && f.text() == "" {
		if andSave {
			return All{Close{}, Preview{}, Act{keymap.Save}}
		}
		return Say(`type a value; "" is an empty text, and null is null`)
	}
	if andSave {
		f.floor = len(f.path) // no more is asked for
	}
	done, err := f.confirm(e)
	switch {
	case err != nil:
		return refusal(e, err)
	case andSave:
		return All{done, Act{keymap.Save}}
	}
	return done
}

// confirm returns what commits the text and closes the field.
func (f *valueField) confirm(e Editor) (Effect, error) {
	if f.isBlank && f.text() == "" {
		f.skipped = append(slices.Clip(f.skipped), f.path)
		return All{Close{}, Preview{}, onward(e, f.place)}, nil
	}
	typed, err := f.change(e.Now())
	if err != nil {
		return nil, err
	}
	if typed.IsZero() {
		return All{Close{}, Preview{}}, nil
	}
	key := f.path
	if f.reading == asSnippet {
		key = typed.Edits[0].Path
	}
	c, err := change(e, key, typed.Edits...)
	if typed.Document != nil {
		c, err = rewrite(e, key, typed.Document)
	}
	if !f.isNew {
		return All{Close{}, c, Unfold{}}, err
	}
	filled := f.place
	filled.item = nil
	return All{Close{}, c, Unfold{}, Then(func() Effect { return onward(e, filled) })}, err
}
