package probe

import (
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
)

// A Match is a string of the render in which a word occurs.
type Match struct {
	Rendered
	Text
}

// Matches returns the strings that hold the word on its own.
func (o *Observation) Matches(word string) []Match {
	return o.Texts(func(text string) bool { return CountWord(text, word) > 0 })
}

// Texts returns the strings that pass a test.
func (o *Observation) Texts(test func(string) bool) (found []Match) {
	for _, object := range o.Objects {
		for _, t := range object.part.texts {
			if test(t.Value) {
				found = append(found, Match{object, t})
			}
		}
	}
	return found
}

// Counterparts returns what stands in another observation where the match stood.
func (match Match) Counterparts(other *Observation) (values []string) {
	for _, object := range other.Objects {
		if object.Manifest.Template != match.Manifest.Template || object.Kind != match.Kind || object.part == match.part {
			continue
		}
		texts := object.part.texts
		if i := slices.IndexFunc(texts, func(t Text) bool { return t.Field.Equal(match.Field) }); i >= 0 {
			values = append(values, texts[i].Value)
		}
	}
	return values
}

// Target places a field of an object, with its line if the observation has its manifest.
func (o *Observation) Target(r Rendered, field model.Path) finding.Target {
	t := finding.Target{Kind: r.Kind, Name: r.Name, Field: field.String(), Template: r.Manifest.Template}
	if slices.Contains(o.Result.Manifests, r.Manifest) {
		t.Manifest = r.Manifest
		t.Line, _ = r.Lines(field)
	}
	return t
}
