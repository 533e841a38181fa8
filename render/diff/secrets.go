package diff

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/secret"
)

// A side is one version of an object, with its secrets hidden.
type side struct {
	shown  model.Values
	hidden []hidden
}

// A hidden is a scalar, or one line of it, that holds a secret.
type hidden struct {
	field model.Path
	line  int
	// look is all that a reader can tell it by: its place and its masked text.
	look, real string
}

func hide(redactor *secret.Redactor, object model.Values) side {
	if object == nil {
		return side{}
	}
	s := side{shown: redactor.Object(object)}
	for field, value := range model.Walk(s.shown) {
		shown, _ := value.(string)
		if !strings.Contains(shown, secret.Mask) {
			continue
		}
		exact, _ := model.Lookup(object, field)
		text, isText := exact.(string)
		shownLines, realLines := strings.Split(shown, "\n"), strings.Split(text, "\n")
		place, whole := placeOf(object, field), model.FormatInline(exact)
		for i, line := range shownLines {
			if !strings.Contains(line, secret.Mask) {
				continue
			}
			h := hidden{field, i, place + line, whole}
			if isText && len(realLines) == len(shownLines) {
				h.real = realLines[i]
			}
			s.hidden = append(s.hidden, h)
		}
	}
	return s
}

// placeOf spells a field with the names of list items, whose indexes shift.
func placeOf(object model.Values, field model.Path) string {
	var b strings.Builder
	for i, step := range field {
		name, _ := model.Lookup(object, field[:i+1].Child("name"))
		if text, ok := name.(string); ok && step.IsIndex() {
			b.WriteString(text)
		}
		b.WriteString(step.Key() + "\x00")
	}
	return b.String()
}

func (s side) realsByLook() map[string][]string {
	reals := map[string][]string{}
	for _, h := range s.hidden {
		reals[h.look] = append(reals[h.look], h.real)
	}
	return reals
}

// against returns the side with a label on each secret that looks as one on the
// other side does, yet differs. Without it, the change would not show.
func (s side) against(other side, label string) model.Values {
	shown, ours, theirs, seen := s.shown, s.realsByLook(), other.realsByLook(), map[string]int{}
	for _, h := range s.hidden {
		like := theirs[h.look]
		if len(like) == len(ours[h.look]) {
			like = like[seen[h.look]:][:1]
		}
		seen[h.look]++
		if len(like) > 0 && !slices.Contains(like, h.real) {
			text, _ := model.Lookup(shown, h.field)
			lines := strings.Split(text.(string), "\n")
			lines[h.line] += " (" + label + ")"
			shown = model.With(shown, h.field, strings.Join(lines, "\n"))
		}
	}
	return shown
}
