package trial

import (
	"context"
	"encoding/base64"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/fields"
)

// A Landing is a scalar of the output that holds a marker, in its text or in its key.
type Landing struct {
	Manifest *render.Manifest
	At       render.Line // where the field begins
	Field    model.Path
	Marker   string
	// Whole says that the scalar is the marker and nothing else.
	Whole bool
	// Text is the scalar's text, decoded if that is how a Secret holds the marker.
	Text string
}

// Landings renders values that hold a marker, and returns where it lands. A
// failed render gives the landings in what did render. The error is the renderer's.
func Landings(ctx context.Context, r *render.Renderer, user model.Values, marker string) ([]Landing, error) {
	result, err := r.Render(ctx, user)
	if err != nil {
		return nil, err
	}
	return Find(result, marker), nil
}

// Find returns where a marker stands in a result, as it is or in upper case,
// which a chart may make of it for the name of a variable.
func Find(result *render.Result, marker string) []Landing {
	upper := strings.ToUpper(marker)
	markers := func(text string) []string {
		if strings.Contains(text, marker) || strings.Contains(text, upper) {
			return []string{marker}
		}
		return nil
	}
	return Search{Markers: markers, Skip: func(m *render.Manifest) bool { return m.Kind != "Secret" && markers(m.Text) == nil }}.In(result)
}

// A Search looks for several markers at once, so that one render can try many keys.
type Search struct {
	// Markers returns the markers in a text.
	Markers func(text string) []string
	// Skip passes over a manifest that is known to hold none.
	Skip func(*render.Manifest) bool
	// Outline, if set, parses a manifest for a caller that keeps outlines.
	Outline func(*render.Manifest) *fields.Outline
}

// In returns the landings in a result, in the order of its text.
func (s Search) In(result *render.Result) (found []Landing) {
	if s.Outline == nil {
		s.Outline = func(m *render.Manifest) *fields.Outline { return fields.Parse(m.Text) }
	}
	for i, m := range result.Manifests {
		if s.Skip(m) {
			continue
		}
		for scalar := range s.Outline(m).All() {
			text := scalar.Text
			markers := s.Markers(text + " " + scalar.Path.Last().Key())
			if len(markers) == 0 && m.Kind == "Secret" {
				if data, err := base64.StdEncoding.DecodeString(text); err == nil {
					text = string(data)
					markers = s.Markers(text)
				}
			}
			previous := ""
			for _, marker := range markers {
				if marker != previous {
					line, _ := scalar.Lines()
					found = append(found, Landing{m, render.Line{Manifest: i, Line: line}, scalar.Path, marker, marker == scalar.Text, text})
				}
				previous = marker
			}
		}
	}
	return found
}
