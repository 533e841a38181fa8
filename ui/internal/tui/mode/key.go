package mode

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane/field"
	"helm-tweak/ui/internal/tui/pane/tree"
)

// A keyField is the mode in which a key is typed, or a path to one. It lists
// what may stand at the level that the text has come to.
type keyField struct {
	parent place
	line   *field.Line
	accept func(key model.Path) Effect

	level    shape.Reading // the likeliest
	readings []model.Path  // of the text, the likeliest first
	reading  int
	learning int // probes under way, which may change the level
	learned  map[string]bool
}

func newKeyField(e Editor, in place, text string, accept func(model.Path) Effect) Effect {
	f := &keyField{parent: in, line: field.NewLine(text), accept: accept, learned: map[string]bool{}}
	return All{Open{f}, f.read(e)}
}

// read works out what the text means, and asks for what is not known of that place.
func (f *keyField) read(e Editor) Effect {
	text, parent := f.line.Text(), f.parent.path
	here, top := f.parent.shape(e, parent), f.parent.shape(e, nil).Read(text)
	f.level = here.Read(text)
	f.readings, f.reading = []model.Path{f.level.Key()}, 0
	if words := strings.Split(text, "."); len(words) > 1 {
		f.readings = append(f.readings, parent.Child(text))
		if !slices.Contains(words, "") {
			f.readings = append(f.readings, parent.Join(model.Keys(words...)...))
		}
	}
	// A path from the top is meant where it leads here, or where the chart has
	// that key and leaves no room here for names of the user's own.
	isKnown := slices.Contains(top.Parent.Fields(), top.Rest) || top.Rest == ""
	switch {
	case len(top.Parent.Key) == 0 || len(f.level.Parent.Key) > len(parent) || slices.Contains(here.Fields(), text):
	case top.Parent.Key.HasPrefix(parent), isKnown && here.HasFixedFields():
		f.level, f.readings = top, slices.Insert(f.readings, 0, top.Key())
	default:
		f.readings = append(f.readings, top.Key())
	}
	f.readings = distinctPaths(f.readings)
	f.suggest()

	at := f.level.Parent.Key
	if f.learned[at.String()] {
		return nil
	}
	f.learned[at.String()] = true
	f.learning++
	return Learn{Key: at, Then: func() Effect {
		f.learning--
		if f.line.Choosing() {
			return nil
		}
		return f.read(e)
	}}
}

func distinctPaths(paths []model.Path) []model.Path {
	var distinct []model.Path
	for _, p := range paths {
		if !slices.ContainsFunc(distinct, p.Equal) {
			distinct = append(distinct, p)
		}
	}
	return distinct
}

// suggest offers the fields of the level, those that have a value last.
func (f *keyField) suggest() {
	level := f.level.Parent
	entries, _ := level.Value.(model.Values)
	var absent, present []string
	for _, name := range level.Fields() {
		if _, set := entries[name]; set {
			present = append(present, name)
		} else {
			absent = append(absent, name)
		}
	}
	f.line.Suggest(strings.TrimSuffix(f.line.Text(), f.level.Rest), append(absent, present...), func(name string) (string, string) {
		s := level.Below(model.Key(name))
		return s.Summary(), s.Doc()
	})
}

func (f *keyField) Key(e Editor, msg tea.KeyMsg) Effect {
	a := FieldAction(e, msg)
	switch {
	case a == keymap.Cancel:
		return All{Close{}, Preview{}}
	case f.learning > 0 && (a == keymap.Confirm || a == keymap.Complete || a == keymap.CycleType):
		return Hold{Key: msg, Ready: func() bool { return f.learning == 0 }}
	case a == keymap.Confirm:
		return f.accept(f.readings[f.reading])
	case a == keymap.CycleType:
		f.reading = (f.reading + 1) % len(f.readings)
		return nil
	case a == keymap.Complete:
		return f.complete(e, msg)
	case msg.Paste && !field.FitsLine(Pasted(msg)):
		return Paste(e, f.parent.path, Pasted(msg))
	}
	changed := f.line.Key(a, msg)
	switch {
	case !changed:
		return nil
	case f.line.Choosing():
		f.takeChoice()
		return nil
	}
	return f.read(e)
}

// takeChoice reads the text as the suggestion that it has become, and leaves the list as it is.
func (f *keyField) takeChoice() {
	f.level.Rest = f.line.Choice()
	f.readings, f.reading = []model.Path{f.level.Key()}, 0
}

// complete takes a suggestion and, if that holds keys, goes on inside it.
func (f *keyField) complete(e Editor, msg tea.KeyMsg) Effect {
	onward := func() string { return f.level.Parent.Below(model.Key(f.level.Rest)).Onward() }
	isOwnName := f.level.Rest != "" && f.level.Parent.Named() && !f.line.Completes() && onward() != ""
	if !isOwnName && (!f.line.Choosing() || onward() == "") {
		f.line.Key(keymap.Complete, msg)
	}
	if f.line.Choosing() {
		f.takeChoice()
	} else if !isOwnName {
		return nil
	}
	key, text := f.level.Key(), f.line.Text()
	return learned(key, func() Effect {
		more := f.parent.shape(e, key).Onward()
		if more == "" {
			return nil
		}
		f.line.SetText(text + more)
		return f.read(e)
	})
}

// label says how the text is read.
func (f *keyField) label() string {
	switch key, parent := f.readings[f.reading], f.parent.path; {
	case f.level.Rest == "" && f.level.Parent.Named():
		return "a name of your own"
	case len(f.readings) == 1:
		return "key"
	case !key.HasPrefix(parent):
		return "path from the top"
	case key.Last().Key() == f.line.Text():
		return "one key"
	default:
		return fmt.Sprint("path of ", display.Count(len(key)-len(parent), "step"))
	}
}

func (f *keyField) Inset(e Editor, _, _ int) TreeView {
	return TreeView{Input: &tree.Input{Path: f.parent.path, NewKey: true, Draw: func(width int) (string, []string) {
		return drawLine(e, f.line, f.label(), width)
	}, Suggest: func(width int) []string { return f.line.Suggestions(e.Theme(), width, suggestions) }}}
}

func (f *keyField) Subject(Editor) (model.Path, string) { return f.readings[f.reading], "" }

func (f *keyField) Hints() []Hint {
	hints := []Hint{{keymap.Confirm, ""}, {keymap.Cancel, ""}, {keymap.Complete, ""}}
	if len(f.readings) > 1 {
		hints = append(hints, Hint{keymap.CycleType, "key or path"})
	}
	return append(hints, Hint{keymap.NextChoice, ""}, Hint{keymap.Clear, ""})
}
