package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
	"helm-tweak/render/shape"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/preview"
)

// A prospect is where a key that makes no line now would land.
type prospect struct {
	shape.Landing
	unmet    []shape.Setting
	manifest *render.Manifest // nil if the object is not rendered now
}

// prospectOf returns nil if the key is not known to land anywhere.
func prospectOf(s *screen, key model.Path) *prospect {
	values := s.Now().Effective()
	unmet, landing, known := s.keyIndex.At(values, key).Unmet(values)
	if !known {
		return nil
	}
	p := &prospect{Landing: landing, unmet: unmet}
	for _, section := range s.preview.Sections() {
		if m := section.Manifest; p.manifest == nil && m != nil && m.Template == landing.Template && m.Kind == landing.Kind {
			p.manifest = m
		}
	}
	return p
}

// spot returns the line of the nearest field around the place.
func (p *prospect) spot() preview.Spot {
	line, _ := fields.Parse(p.manifest.Text).Lines(p.Field)
	return preview.Spot{Manifest: p.manifest, Line: line}
}

func (p *prospect) String() string {
	return strings.TrimSpace(fmt.Sprint("would land in ", p.Kind, " ", p.Field))
}

// outline draws the way to the field in an object that is not rendered.
func (p *prospect) outline(s *screen, width int) []string {
	why := "Not rendered with these values."
	if len(p.unmet) > 0 {
		why = "Not rendered without " + mode.Spell(p.unmet)
	}
	lines := append(pane.Wrap(why, s.theme.Info, width-2, 2), s.theme.Dim.Apply("kind: "+display.Line(p.Kind)))
	for depth, step := range p.Field {
		text := display.Line(step.Key()) + ":"
		if step.IsIndex() {
			text = "-"
		}
		lines = append(lines, s.theme.Dim.Apply(strings.Repeat("  ", depth)+text))
	}
	lines[len(lines)-1] += s.theme.Accent.Apply("  ← here")
	return pane.Indented(lines)
}

// listReachers lists the keys that can change the resource at the preview's
// cursor, those of the cursor's field first.
func listReachers(s *screen, r *results, surveying bool) mode.Effect {
	spot := s.preview.Spot()
	if spot.Manifest == nil {
		return mode.Say("this is not a manifest; %s shows those again", s.keys.Key(keymap.Back))
	}
	var field model.Path
	if on := fields.Parse(spot.Manifest.Text).On(spot.Line); len(on) > 0 {
		field = on[0].Path
	}
	found, complete := reachersOf(s, r, spot, field)
	names := make([]string, len(found))
	for i, k := range found {
		names[i] = k.Key.String() + " " + k.Field.String()
	}
	finder := &mode.Finder{Title: "Keys that can change " + titleOf(spot.Manifest), Names: names, Empty: "No key reaches a field of that name."}
	finder.Row = func(i int) string {
		mark, k := "  ", found[i]
		if _, set := s.Now().Layers.Setter(k.Key); set {
			mark = s.theme.Added.Apply("● ")
		}
		return mark + display.Line(k.Key.String()) + "  " + s.theme.Dim.Apply(display.Line(cmp.Or(k.Field.String(), "switches it on or off")))
	}
	finder.Choose = func(i int) mode.Effect { return goToKey(s, found[i].Key) }
	var notice mode.Effect
	switch reached := len(field) == 0 || len(found) > 0 && found[0].Covers(field); {
	case surveying:
		notice, finder.Empty = mode.Say("still trying the chart's keys, so some are missing"), "None so far."
	case !complete:
		notice, finder.Empty = mode.Say("the chart has more keys than were tried, so some are missing"), "None among those tried."
	case !reached:
		notice = mode.Say("no key was found that can change %s", field)
	}
	return mode.All{finder.Open(0), notice}
}

// reachersOf has each key once, with the field at the cursor if it reaches that.
func reachersOf(s *screen, r *results, spot preview.Spot, field model.Path) (found []shape.Reacher, complete bool) {
	if s.keyIndex != nil {
		found, complete = s.keyIndex.Reachers()
	}
	found = slices.DeleteFunc(found, func(k shape.Reacher) bool {
		return k.Template != spot.Manifest.Template || k.Kind != spot.Manifest.Kind
	})
	origin, _ := r.origin(spot)
	for _, key := range origin.Keys { // also those that the user has named since the survey
		if !slices.ContainsFunc(origin.Switches, key.Equal) {
			found = append(found, shape.Reacher{Key: key, Landing: shape.Landing{Field: field}})
		}
	}
	rank := func(k shape.Reacher) int {
		if len(field) > 0 && k.Covers(field) {
			return -len(k.Field)
		}
		return 0
	}
	slices.SortFunc(found, func(a, b shape.Reacher) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(a.Key.String(), b.Key.String()), strings.Compare(a.Field.String(), b.Field.String()))
	})
	seen := map[string]bool{}
	return slices.DeleteFunc(found, func(k shape.Reacher) bool {
		was := seen[k.Key.String()]
		seen[k.Key.String()] = true
		return was
	}), complete
}
