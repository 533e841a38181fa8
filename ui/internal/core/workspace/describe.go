package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/shape"
)

// Comment returns what the charts' values files say about a key.
func (s *Snapshot) Comment(p model.Path) string {
	for doc, rest := range s.Chart.Documents(p) {
		if text := doc.Comment(rest); text != "" {
			return text
		}
	}
	return ""
}

// Doc returns the chart's comment on a key, or else its schema's description.
func (s *Snapshot) Doc(p model.Path) string {
	return shape.Description(s.Comment(p), strings.Join(strings.Fields(s.Chart.Schema(p).Description), " "))
}

// Remark returns the user's comments on a key, from the strongest layer that
// has some, and that layer. Without any it returns the strongest that spells the
// key, and nil if there is none.
func (s *Snapshot) Remark(p model.Path) (remark model.Remark, in *model.Document) {
	for _, l := range slices.Backward(s.Layers) {
		if l.Document == nil || l.Entry != nil || !l.Sets(p) {
			continue
		}
		if remark = l.Document.Remark(p); remark != (model.Remark{}) {
			return remark, l.Document
		}
		in = cmp.Or(in, l.Document)
		if p.InList() { // the items of a weaker list are others
			break
		}
	}
	return remark, in
}

// Beneath returns the YAML that a layer's value for a key lies over, and the names of its sources.
func (s *Snapshot) Beneath(layer int, p model.Path) (text string, from []string) {
	weaker, err := s.Without(func(l model.Layer) bool {
		return slices.IndexFunc(s.Layers, func(other model.Layer) bool { return other.ID() == l.ID() }) >= layer
	})
	if err != nil {
		return "", nil
	}
	for _, setting := range weaker.Settings(p) {
		from = append(from, setting.Layer)
	}
	if _, set := weaker.Layers.Setter(p); !set {
		var texts []string
		for doc, rest := range s.Chart.Documents(p) {
			if own := doc.OwnText(rest); own != "" {
				texts = append(texts, own)
			}
		}
		if len(texts) == 1 { // with the chart's comments
			return texts[0], from
		}
	}
	if len(from) == 0 {
		return "", nil
	}
	return weaker.YAML(p), from
}

// YAML returns the value that an edit of p starts from, as a document in the
// order of its source.
func (s *Snapshot) YAML(p model.Path) string {
	v, _ := model.Lookup(s.Basis(), p)
	return s.Stack().InSourceOrder(model.Set(p, v), p).YAML()
}

// A Setting is the value that one layer gives a key.
type Setting struct {
	Layer string `json:"layer"`
	Part  string `json:"part,omitempty"`
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
	Value any    `json:"value"`

	isDefault bool
}

// Settings returns each layer's value for a key, strongest first.
func (s *Snapshot) Settings(p model.Path) []Setting {
	settings := []Setting{}
	for _, l := range slices.Backward(s.Layers) {
		if l.IsDefaults() || !l.Sets(p) && !l.Removes(p) {
			continue
		}
		setting := Setting{Layer: l.Name, Part: l.Part}
		setting.Value, _ = model.Lookup(l.Values(), p)
		if l.Removes(p) {
			setting.Part = "removed"
		}
		if l.Entry != nil {
			setting.File, setting.Line = l.Entry.Document.Name(), l.Entry.Position().Line
		} else if l.Document != nil {
			at, _ := l.Document.Locate(p)
			setting.File, setting.Line = l.Document.Name(), at.Line
		}
		settings = append(settings, setting)
	}
	if v, ok := model.Lookup(s.Defaults(), p); ok {
		setting := Setting{Layer: "default", Value: v, isDefault: true}
		for doc, rest := range s.Chart.Documents(p) {
			if at, ok := doc.Locate(rest); ok {
				setting.File, setting.Line = doc.Name(), at.Line
				break
			}
		}
		settings = append(settings, setting)
	}
	return settings
}

// Place names the layer and, in a file of the user's, the line.
func (s Setting) Place() string {
	if s.isDefault || s.Line == 0 {
		return s.Layer
	}
	return model.Layer{Name: fmt.Sprintf("%s:%d", s.Layer, s.Line), Part: s.Part}.String()
}

// WhyUnused says why a value makes no line of the manifests.
func WhyUnused(use render.Use) string {
	switch {
	case len(use.Switch) > 0:
		return fmt.Sprintf("not read while %s is off", use.Switch)
	case use.Read:
		return "read, but no line is traced to it"
	}
	return "nothing reads it now"
}

// An OwnValue is one of a release's own values. Its text is "key: value", with a secret hidden.
type OwnValue struct {
	Key  model.Path
	Text string
}
