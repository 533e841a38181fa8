package render

import (
	"iter"

	"helm-tweak/model"
)

// Defaults returns the values of the chart and its subcharts alone. They must
// not be changed. A render reports defaults that do not merge.
func (c *Chart) Defaults() model.Values { return c.defaultValues() }

// WithNullDefaults adds to effective values the defaults that are null, where
// Helm's merge has left them out. They are still the chart's keys.
func (c *Chart) WithNullDefaults(effective model.Values) model.Values {
	for _, p := range c.nullDefaults() {
		parent, _ := model.Lookup(effective, p.Parent())
		if siblings, isMap := parent.(model.Values); isMap {
			if _, present := siblings[p.Last().Key()]; !present {
				effective = model.With(effective, p, nil)
			}
		}
	}
	return effective
}

func (c *Chart) findNullDefaults() (keys []model.Path) {
	if !c.sdk().DropsNullDefaults() {
		return nil
	}
	for _, m := range c.members() {
		for _, p := range nulls(m.Chart.Values) {
			keys = append(keys, m.Prefix.Join(p...))
		}
	}
	return keys
}

// Documents yields the values.yaml files that can speak of p, parents first,
// each with p as that file would spell it. Each is parsed when first asked for.
func (c *Chart) Documents(p model.Path) iter.Seq2[*model.Document, model.Path] {
	return func(yield func(*model.Document, model.Path) bool) {
		for _, f := range c.ValuesFiles() {
			if !p.HasPrefix(f.Prefix) {
				continue
			}
			if doc := c.document(f); doc != nil && !yield(doc, p[len(f.Prefix):]) {
				return
			}
		}
	}
}

// A parsedFile is the last version of a values.yaml that was parsed.
type parsedFile struct {
	first *byte // identifies the version: charts share their files' bytes
	doc   *model.Document
}

func (s *source) document(f ValuesFile) *model.Document {
	if len(f.Data) == 0 {
		return nil
	}
	if known, ok := s.documents.Load(f.Name); ok && known.(parsedFile).first == &f.Data[0] {
		return known.(parsedFile).doc
	}
	doc, _ := model.ParseDocument(f.Name, f.Data) // nil past our limits: then there is no order or comment
	if doc != nil {
		doc, _ = doc.WithHelm(s.version)
	}
	s.documents.Store(f.Name, parsedFile{&f.Data[0], doc})
	return doc
}
