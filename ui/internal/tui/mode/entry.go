package mode

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
)

// This file has the one rule by which typed text becomes keys, items and values.

// quotedKey matches a key in YAML's quotes, with what follows it.
var quotedKey = regexp.MustCompile(`^("(?:[^"\\]|\\.)*"|'(?:[^']|'')*')(:?$|: )`)

// openQuote matches one whose quote is yet to be closed.
var openQuote = regexp.MustCompile(`^("(?:[^"\\]|\\.)*|'(?:[^']|'')*)$`)

// An entry is typed text, split where its key ends.
type entry struct {
	key, value string
	// ended says that ": " has followed the key, and quoted that the key was in quotes.
	ended, quoted bool
}

// readEntry ends a key at the first ": " outside quotes, or at a colon that ends the text.
func readEntry(text string) (e entry) {
	if m := quotedKey.FindStringSubmatch(text); m != nil {
		if edit, err := model.SetYAML(nil, m[1]); err == nil {
			return entry{fmt.Sprint(edit.Value), text[len(m[0]):], m[2] == ": ", true}
		}
	}
	if openQuote.MatchString(text) {
		return entry{key: text}
	}
	if e.key, e.value, e.ended = strings.Cut(text, ": "); !e.ended {
		e.key = strings.TrimSuffix(text, ":")
	}
	return e
}

// typed follows a change to the text. Text that begins with a key and a colon is
// for that key, where the field is a blank beside it or can hold keys. A dash begins a list likewise.
func (f *valueField) typed(e Editor) Effect {
	if f.line == nil || f.reading != asTyped || f.initial != "" {
		return f.Retype(e)
	}
	at, s := f.place, f.shape(e, f.path)
	isOpen := s.Type() == "" && !f.wantsString && model.IsLeaf(s.Value)
	beginsItem := f.isNew && (f.path.Last().IsIndex() || f.isBlank && f.path.Parent().Last().IsIndex())
	switch item, isItem := strings.CutPrefix(f.text(), "- "); {
	case isItem && beginsItem && !f.hasDash: // it is the item's own
		f.hasDash = true
		f.line.SetText(item)
	case isItem && (isOpen || s.Type() == "array"):
		at.back = func() Effect { return All{Preview{}, f.show(), f.open(e, "")} }
		return valueAt(e, at.nextItem(s), item)
	}
	typed := readEntry(f.text())
	at.back = func() Effect { return All{Preview{}, f.show(), f.open(e, typed.key)} }
	isName := typed.quoted || typed.key != "" && !strings.ContainsAny(typed.key[:1], `{["'-`)
	switch {
	case !typed.ended || !isName:
	case f.isBlank && slices.Contains(f.shape(e, f.path.Parent()).Fields(), typed.key):
		return valueAt(e, at.at(f.path.Parent().Child(typed.key)), typed.value)
	case s.HoldsOnlyKeys() && s.Type() == "array":
		at = at.nextItem(s)
		return valueAt(e, at.at(at.path.Child(typed.key)), typed.value)
	case s.HoldsOnlyKeys(), isOpen && !f.afterColon && (typed.quoted || !strings.Contains(typed.key, " ")):
		return valueAt(e, at.at(f.path.Child(typed.key)), typed.value)
	}
	return f.Retype(e)
}

// goInside makes a map or a list of the key, in place of giving it a value.
func (f *valueField) goInside(e Editor) Effect {
	at := f.place
	at.back = func() Effect { return All{f.show(), f.open(e, "")} }
	if s := f.shape(e, f.path); s.HoldsOnlyKeys() || s.Type() == "array" {
		return All{Preview{}, enter(e, at)}
	}
	return All{Preview{}, askKey(e, at)}
}

// canNest reports whether the key may become a map instead of getting a value.
func (f *valueField) canNest() bool {
	return f.mayHoldKeys && f.line != nil && f.line.Text() == "" && !f.line.Offers()
}
