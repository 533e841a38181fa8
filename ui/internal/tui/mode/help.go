package mode

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/dialog"
)

// This file has the edits that the chart itself suggests.

// InsertExample gives a key the values of an example from the chart's comments or schema.
func InsertExample(e Editor, key model.Path) Effect {
	return learned(key, func() Effect {
		examples := place{}.shape(e, key).Examples()
		insert := func(i int) Effect {
			return All{paste(e, key, examples[i], "inserted the example at"), Select{key}, Act{keymap.UnfoldAll}}
		}
		switch len(examples) {
		case 0:
			return Say("the chart has no example for %s", key)
		case 1:
			return insert(0)
		}
		row := func(i int) string { return display.Line(pane.Clip(strings.Join(strings.Fields(examples[i]), " "))) }
		return Open{&Picker{Title: "Examples", List: dialog.List{Len: len(examples), Row: row}, Choose: insert}}
	})
}

// Switches returns the settings that would let a key land, if they are all
// such as can be offered.
func Switches(e Editor, key model.Path) []shape.Setting {
	values := e.Now().Effective()
	unmet, _, _ := e.Shapes().At(values, key).Unmet(values)
	if slices.ContainsFunc(unmet, func(s shape.Setting) bool { return !s.IsSwitch() }) {
		return nil
	}
	return unmet
}

// Spell writes settings as "a.enabled: true, mode: cluster".
func Spell(settings []shape.Setting) string {
	texts := make([]string, len(settings))
	for i, s := range settings {
		texts[i] = fmt.Sprintf("%s: %s", s.Key, model.FormatInline(s.Value))
	}
	return strings.Join(texts, ", ")
}

// SwitchOn turns on the feature that a key belongs to.
func SwitchOn(e Editor, key model.Path) Effect {
	return holding(Learn{Key: key, Landing: true, Then: func() Effect {
		switches := Switches(e, key)
		if len(switches) == 0 {
			return Say("no switch is known to be in the way of %s", key)
		}
		edits := make([]model.Edit, len(switches))
		for i, s := range switches {
			edits[i] = model.Set(s.Key, s.Value)
		}
		c, err := change(e, key, edits...)
		if err != nil {
			return refusal(e, err)
		}
		c.Done = "set " + Spell(switches)
		return c
	}})
}
