package mode

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render"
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
// such as can be offered. off is the switch that the trace finds in the key's
// way, or nil. The screen names that one, so it is always among them.
func Switches(e Editor, key, off model.Path) []shape.Setting {
	values := e.Now().Effective()
	unmet, _, _ := e.Shapes().At(values, key).Unmet(values)
	offered := !slices.ContainsFunc(unmet, func(s shape.Setting) bool { return !s.IsSwitch() })
	if offered && (len(off) == 0 || slices.ContainsFunc(unmet, func(s shape.Setting) bool { return s.Key.Equal(off) })) {
		return unmet
	}
	if len(off) == 0 {
		return nil
	}
	if flipped, ok := e.Shapes().At(values, off).Flipped(); ok {
		return []shape.Setting{flipped}
	}
	return nil
}

// switchOf returns the switch that keeps a key from being read or, for a map that
// makes no line, the one inside it that keeps its other keys from that.
func switchOf(trace *render.Trace, values model.Values, key model.Path) model.Path {
	if trace == nil {
		return nil
	}
	use := trace.Use(key)
	if len(use.Switch) > 0 || len(use.Lines)+len(use.Blocks) > 0 {
		return use.Switch
	}
	value, _ := model.Lookup(values, key)
	entries, _ := value.(model.Values)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if off := trace.Use(key.Child(name)).Switch; off.HasPrefix(key) {
			return off
		}
	}
	return nil
}

// Spell writes settings as "a.enabled: true, mode: cluster".
func Spell(settings []shape.Setting) string {
	texts := make([]string, len(settings))
	for i, s := range settings {
		texts[i] = fmt.Sprintf("%s: %s", s.Key, model.FormatInline(s.Value))
	}
	return strings.Join(texts, ", ")
}

// SwitchOn turns on the feature that a key belongs to. The trace is that of the
// present values, or nil.
func SwitchOn(e Editor, key model.Path, trace *render.Trace) Effect {
	return holding(Learn{Key: key, Landing: true, Then: func() Effect {
		off := switchOf(trace, e.Now().Effective(), key)
		switches := Switches(e, key, off)
		if len(switches) == 0 && len(off) > 0 {
			return All{Select{off}, Say("%s decides whether %s is read; change its value", off, key)}
		}
		// A feature may make lines while it is off, and then no trace finds its switch in the way.
		if own := key.Child("enabled"); len(switches) == 0 && (place{}).shape(e, own).Value == false {
			switches = []shape.Setting{{Key: own, Value: true}}
		}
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
