package workspace

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
)

// parsedDefaults remembers the charts' values files, which are parsed only when
// someone looks at their keys. It is keyed by name and holds one version of each.
var parsedDefaults sync.Map

type parsedFile struct {
	first *byte // identifies the version: charts share their files' bytes
	doc   *model.Document
}

func parsed(f render.ValuesFile) *model.Document {
	if len(f.Data) == 0 {
		return nil
	}
	if known, ok := parsedDefaults.Load(f.Name); ok && known.(parsedFile).first == &f.Data[0] {
		return known.(parsedFile).doc
	}
	doc, _ := model.ParseDocument(f.Name, f.Data) // nil past our limits: then there is no order or comment
	parsedDefaults.Store(f.Name, parsedFile{&f.Data[0], doc})
	return doc
}

// chartFiles yields the values.yaml files that can speak of p, parents first,
// each with p as that file would spell it.
func (s *Snapshot) chartFiles(p model.Path) iter.Seq2[*model.Document, model.Path] {
	return func(yield func(*model.Document, model.Path) bool) {
		if s.Chart == nil {
			return
		}
		for _, f := range s.Chart.ValuesFiles() {
			if !p.HasPrefix(f.Prefix) {
				continue
			}
			if doc := parsed(f); doc != nil && !yield(doc, p[len(f.Prefix):]) {
				return
			}
		}
	}
}

// Keys returns the keys of m, the map at p, in the chart's order, then the
// user's, then sorted.
func (s *Snapshot) Keys(p model.Path, m model.Values) []string {
	keys := make([]string, 0, len(m))
	seen := make(map[string]bool, len(m))
	add := func(names []string) {
		for _, name := range names {
			if _, ok := m[name]; ok && !seen[name] {
				keys, seen[name] = append(keys, name), true
			}
		}
	}
	// The chart's items say nothing about a list that the user replaced.
	if _, replaced := s.Layers.Setter(p.UpToList()); !replaced || p.UpToList().Equal(p) {
		for doc, rest := range s.chartFiles(p) {
			if add(doc.Keys(rest)); len(keys) == len(m) {
				return keys
			}
		}
	}
	for _, l := range s.Layers {
		if l.Document != nil {
			add(l.Document.Keys(p))
		}
	}
	add(slices.Sorted(maps.Keys(m)))
	return keys
}

// Comment returns what the charts' values files say about a key.
func (s *Snapshot) Comment(p model.Path) string {
	for doc, rest := range s.chartFiles(p) {
		if text := doc.Comment(rest); text != "" {
			return text
		}
	}
	return ""
}

// Doc returns the chart's comment on a key, or else its schema's description.
func (s *Snapshot) Doc(p model.Path) string {
	if text := s.Comment(p); text != "" {
		return text
	}
	return s.Schema(p).Description
}

// Schema returns what the chart's schema says about a key.
func (s *Snapshot) Schema(p model.Path) render.SchemaInfo {
	if s.Chart == nil {
		return render.SchemaInfo{}
	}
	return s.Chart.Schema(p)
}

// A Setting is the value that one layer gives a key.
type Setting struct {
	Layer string `json:"layer"`
	Part  string `json:"part,omitempty"`
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
	Value any    `json:"value"`
}

// DefaultLayer is the Layer of the Setting that comes from the chart.
const DefaultLayer = "default"

// Settings returns each layer's value for a key, strongest first.
func (s *Snapshot) Settings(p model.Path) []Setting {
	settings := []Setting{}
	for _, l := range slices.Backward(s.Layers) {
		if l.Defaults || !l.Sets(p) {
			continue
		}
		setting := Setting{Layer: l.Name, Part: l.Part}
		setting.Value, _ = model.Lookup(l.Values(), p)
		if l.Entry != nil {
			setting.File, setting.Line = l.Entry.Document.Name(), l.Entry.Position().Line
		} else if l.Document != nil {
			at, _ := l.Document.Locate(p)
			setting.File, setting.Line = l.Document.Name(), at.Line
		}
		settings = append(settings, setting)
	}
	if v, ok := model.Lookup(s.Defaults(), p); ok {
		setting := Setting{Layer: DefaultLayer, Value: v}
		for doc, rest := range s.chartFiles(p) {
			if at, ok := doc.Locate(rest); ok {
				setting.File, setting.Line = doc.Name(), at.Line
				break
			}
		}
		settings = append(settings, setting)
	}
	return settings
}

// Overrides returns the values that count as the user's: the layers merged,
// and what has been changed in the chart's own values.yaml since it was saved.
func (s *Snapshot) Overrides() model.Values {
	own := s.User
	if len(s.Layers) > 0 && s.Layers[0].Defaults {
		now := s.Layers[0].Values()
		for _, p := range model.Differences(s.saved[0].Values(), now) {
			if v, ok := model.Lookup(now, p.UpToList()); ok {
				own = model.With(own, p.UpToList(), v)
			}
		}
	}
	return own
}

// Place names the layer and, in a file of the user's, the line.
func (s Setting) Place() string {
	if s.Layer == DefaultLayer || s.Line == 0 {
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
		return "read, but makes no line now"
	}
	return "nothing reads it now"
}
