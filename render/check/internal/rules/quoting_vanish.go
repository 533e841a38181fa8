package rules

import (
	"fmt"
	"path"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/spelling"
	"helm-tweak/render/secret"
)

// marks say what YAML takes a bare scalar for that begins with one of them.
var marks = map[byte]string{'#': "a comment", '&': "an anchor", '!': "a tag"}

// beforeScalar matches a line up to where its bare value begins.
var beforeScalar = spelling.Pattern(`^\s*(- +)*(-|[\w./-]+:) +$`)

// vanishingValues finds a string that a template writes without quotes, and whose first character makes YAML drop it.
func vanishingValues(p *Pass) {
	for key, text := range p.changedTexts() {
		// With a space or a second ! it is meant as a comment or a tag.
		if marks[text[0]] == "" || len(text) == 1 || strings.ContainsAny(text[1:2], " !") || strings.Contains(text, "\n") || p.warned(key) {
			continue
		}
		trace := p.Trace()
		if trace == nil {
			return
		}
		f := warning(key, fmt.Sprintf("the chart writes this value without quotes, so YAML takes its start for %s and it is lost", marks[text[0]]), literalQuotes(key, text))
		for _, l := range trace.Use(key).Lines {
			if o, field, lost := lostAt(p.Base, l, text); lost {
				f.Targets, f.Secret = append(f.Targets, p.Base.Target(o, field)), f.Secret || secret.IsData(o.Kind, field)
			}
		}
		if f.Targets != nil {
			p.report(f)
		}
	}
}

// lostAt returns the field whose line ends in a text as its bare value.
// Inside a file of YAML only a comment counts, since its reader may well know anchors and tags.
func lostAt(o *probe.Observation, l render.Line, text string) (probe.Rendered, model.Path, bool) {
	before, ends := strings.CutSuffix(probe.LineOf(o.Result.Manifests[l.Manifest].Text, l.Line), text)
	if !ends || !beforeScalar().MatchString(before) {
		return probe.Rendered{}, nil, false
	}
	for _, object := range o.Objects {
		if object.Index != l.Manifest {
			continue
		}
		for field, value := range model.Walk(object.Tree) {
			if first, last := object.Lines(field); !model.IsLeaf(value) || l.Line < first || l.Line > last {
				continue
			}
			kept, _ := value.(string)
			isYAML := fileLanguages[path.Ext(field.Last().Key())] == languageYAML
			return object, field, !strings.Contains(kept, text) || isYAML && text[0] == '#'
		}
	}
	return probe.Rendered{}, nil, false
}
