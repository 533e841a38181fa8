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
	// rename, if set, takes the key. Otherwise it is a new one, and its value follows.
	rename func(to model.Path) Effect
	// literal says that a colon is part of the key.
	literal bool

	level    shape.Reading // the likeliest
	readings []model.Path  // of the text, the likeliest first
	reading  int
	learning int // probes under way, which may change the level
	learned  map[string]bool
}

func (f *keyField) open(e Editor, text string) Effect {
	f.line, f.learned = field.NewLine(text), map[string]bool{}
	return All{Open{f}, f.read(e)}
}

// typed returns the text as a key and its value. A suggestion and a new name are a key as they stand.
func (f *keyField) typed() entry {
	if f.rename != nil || f.literal || f.line.Choosing() {
		return entry{key: f.line.Text()}
	}
	return readEntry(f.line.Text())
}

// read works out what the text means, and asks for what is not known of that place.
func (f *keyField) read(e Editor) Effect {
	text := f.typed().key
	parent := f.parent.path
	here, top := f.parent.shape(e, parent), f.parent.shape(e, nil).Read(text)
	f.level = here.Read(text)
	f.readings, f.reading = []model.Path{f.level.Key()}, 0
	if words := strings.Split(text, "."); len(words) > 1 {
		f.readings = append(f.readings, parent.Child(text))
		if !slices.Contains(words, "") {
			f.readings = append(f.readings, parent.Join(model.Keys(words...)...))
		}
	}
	// A path from the top is meant where it leads here and on to a key that the chart
	// has, or where the chart has that key and leaves no room here for names of the user's own.
	begins := slices.ContainsFunc(top.Parent.Fields(), func(name string) bool { return strings.HasPrefix(name, top.Rest) })
	isKnown := slices.Contains(top.Parent.Fields(), top.Rest) || top.Rest == ""
	switch {
	case len(top.Parent.Key) == 0 || len(f.level.Parent.Key) > len(parent) || slices.Contains(here.Fields(), text):
	case top.Parent.Key.HasPrefix(parent) && (begins || isKnown || len(top.Parent.Key) > len(parent) || len(parent) > 1), isKnown && here.HasFixedFields():
		f.level, f.readings = top, slices.Insert(f.readings, 0, top.Key())
	default:
		f.readings = append(f.readings, top.Key())
	}
	if f.typed().quoted {
		f.level, f.readings = shape.Reading{Parent: here, Rest: text}, []model.Path{parent.Child(text), parent.Child(strings.TrimSuffix(strings.TrimSuffix(f.line.Text(), " "), ":"))}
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
		if f.line.Choosing() || f.reading > 0 {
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
	text := f.typed().key
	if text != f.line.Text() { // the key is finished
		absent, present = nil, nil
	}
	f.line.Suggest(strings.TrimSuffix(text, f.level.Rest), append(absent, present...), func(name string) (string, string) {
		s := level.Below(model.Key(name))
		return s.Summary(), s.Doc()
	})
}

func (f *keyField) Key(e Editor, msg tea.KeyMsg) Effect {
	a := FieldAction(e, msg)
	switch {
	case a == keymap.Cancel:
		return All{Close{}, Preview{}}
	case isSave(e, msg) && f.line.Text() == "":
		return All{Close{}, Preview{}, Act{keymap.Save}}
	case f.learning > 0 && (a == keymap.Confirm || a == keymap.Complete || a == keymap.CycleType):
		return Hold{Key: msg, Ready: func() bool { return f.learning == 0 }}
	case a == keymap.Confirm:
		return f.confirm(e)
	case a == keymap.CycleType && f.rename == nil && strings.HasSuffix(f.line.Text(), ":"):
		f.literal = !f.literal
		return f.read(e)
	case a == keymap.CycleType:
		f.reading = (f.reading + 1) % len(f.readings)
		return nil
	case a == keymap.Complete:
		return f.complete(e, msg)
	case msg.Type == tea.KeyBackspace && f.line.Text() == "":
		return f.parent.goBack()
	case msg.Paste && !field.FitsLine(Pasted(msg)):
		return Paste(e, f.parent.path, Pasted(msg))
	}
	was := f.typed().key
	chosen := f.key()
	switch changed := f.line.Key(a, msg); {
	case !changed:
		return nil
	case f.line.Choosing():
		f.takeChoice()
		return nil
	}
	if item, isItem := strings.CutPrefix(f.line.Text(), "- "); isItem && f.rename == nil && len(f.parent.path) > 0 {
		at, s := f.parent, f.parent.shape(e, f.parent.path)
		at.back = func() Effect { return All{Preview{}, f.parent.show(), f.open(e, "")} }
		if at.path.Last().IsIndex() && !s.Set || at.path.Equal(at.item) { // the item has begun already
			return All{at.back, Type{item}}
		} else if model.IsLeaf(s.Value) && (s.Type() != "object" || !s.HasFixedFields()) {
			return valueAt(e, at.nextItem(s), item)
		}
	}
	reread := f.read(e)
	typed := f.typed()
	if typed.key == was { // a colon changes nothing about how the key is read
		f.reading = max(slices.IndexFunc(f.readings, chosen.Equal), 0)
	}
	if !typed.ended || typed.key == "" {
		return reread
	}
	return All{reread, Hold{Ready: func() bool { return f.learning == 0 }, Then: func() Effect { return valueAt(e, f.next(e, f.key()), typed.value) }}}
}

// key returns the key that the text is read as.
func (f *keyField) key() model.Path { return f.readings[f.reading] }

// next returns the place of a key, from which Backspace leads back here.
func (f *keyField) next(e Editor, key model.Path) place {
	at := f.parent.at(key)
	text := f.typed().key
	at.back = func() Effect { return All{Preview{}, f.parent.show(), f.open(e, text)} }
	return at
}

func (f *keyField) confirm(e Editor) Effect {
	switch key := f.key(); {
	case f.rename != nil:
		return f.rename(key)
	case !key.Equal(f.parent.path):
		return enter(e, f.next(e, key))
	case len(key) > 0 && model.IsLeaf(f.parent.shape(e, key).Value): // it is to be typed whole
		return askValue(e, f.parent)
	}
	return Say("type a key first")
}

// takeChoice reads the text as the suggestion that it has become, and leaves the list as it is.
func (f *keyField) takeChoice() {
	f.level.Rest = f.line.Choice()
	f.readings, f.reading = []model.Path{f.level.Key()}, 0
}

// complete takes a suggestion or the user's own name, and goes on: to the value
// of a key that takes a scalar, and inside any other.
func (f *keyField) complete(e Editor, msg tea.KeyMsg) Effect {
	// Where the user names the keys, a suggestion must begin with the text, or else contain it and take a scalar.
	starts, contains := f.line.Completes()
	fits := starts || contains && f.level.Parent.Below(model.Key(f.level.Rest)).Onward() == ""
	isOwnName := f.level.Rest != "" && (!f.line.Offers() || !fits && (f.level.Parent.Named() || !f.level.Parent.HasFixedFields()))
	if f.rename != nil || !isOwnName && !f.line.Choosing() {
		f.line.Key(keymap.Complete, msg)
	}
	if f.line.Choosing() {
		f.takeChoice()
	}
	if f.rename != nil || !isOwnName && !f.line.Choosing() {
		return nil
	}
	key := f.key()
	return learned(key, func() Effect {
		at := f.next(e, key)
		switch s := at.shape(e, key); {
		case s.TakesScalar() && model.IsLeaf(s.Value), s.Type() == "" && !isOwnName:
			return askValue(e, at)
		case s.Type() == "":
			return All{at.show(), askKey(e, at)}
		}
		return enter(e, at)
	})
}

// outcome says what confirming does.
func (f *keyField) outcome(e Editor) string {
	if f.rename != nil || f.key().Equal(f.parent.path) {
		return ""
	}
	if leadsInside(f.parent.shape(e, f.key())) {
		return "go inside"
	}
	return "its value"
}

// label says how the text is read, and what comes next.
func (f *keyField) label(e Editor) string {
	text := f.typed().key
	var reading string
	switch key, parent := f.key(), f.parent.path; {
	case f.level.Rest == "" && f.level.Parent.Named():
		reading = "a name of your own"
	case text == "" && f.rename == nil:
		reading = "key: value"
	case len(f.readings) == 1:
		reading = "key"
	case !key.HasPrefix(parent):
		reading = "path from the top"
	case key.Last().Key() == text:
		reading = "one key"
	default:
		reading = fmt.Sprint("path of ", display.Count(len(key)-len(parent), "step"))
	}
	if next := f.outcome(e); next != "" {
		return fmt.Sprintf("%s · %s: %s", reading, e.Keys().Key(keymap.Confirm), next)
	}
	return reading
}

func (f *keyField) Inset(e Editor, _, _ int) TreeView {
	return TreeView{Input: &tree.Input{Path: f.parent.path, NewKey: true, Draw: func(width int) (string, []string) {
		return drawLine(e, f.line, f.label(e), width)
	}, Suggest: func(width, height int) []string { return f.line.Suggestions(e.Theme(), width, height) }}}
}

func (f *keyField) Subject(Editor) (model.Path, string) { return f.key(), "" }

func (f *keyField) Hints() []Hint {
	hints := []Hint{{keymap.Confirm, ""}, {keymap.Cancel, ""}, {keymap.Complete, ""}}
	if len(f.readings) > 1 {
		hints = append(hints, Hint{keymap.CycleType, "key or path"})
	} else if f.rename == nil && strings.HasSuffix(f.line.Text(), ":") {
		hints = append(hints, Hint{keymap.CycleType, "colon in the key"})
	}
	return append(hints, Hint{keymap.NextChoice, ""}, Hint{keymap.Clear, ""})
}
