package workspace

import (
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
)

// A Part is the values that a release has in one place of a file.
type Part struct {
	model.Layer
	// Index is that of the layer, or -1 for a values.yaml that only the chart carries.
	Index int
}

// PartsIn returns the layers that are written in a file, strongest first.
func (s *Snapshot) PartsIn(file string) (parts []Part) {
	for i, l := range slices.Backward(s.Layers) {
		if l.File() == file && !l.IsStandIn() {
			parts = append(parts, Part{l, i})
		}
	}
	if len(parts) == 0 && s.Declared != nil && isDefaultsFile(file, s.Declared.Chart.Path) {
		if doc, err := s.Files.Document(file); err == nil {
			parts = append(parts, Part{model.Layer{Name: file, Kind: model.ChartDefaults, Document: doc}, -1})
		}
	}
	return parts
}

// KeyAt returns the key that a part spells at a position, and its text. That of a flag or a patch is the field that holds it.
func (p Part) KeyAt(at model.Position) (model.Path, model.Extent, bool) {
	if p.Entry == nil {
		return p.Document.KeyAt(at)
	}
	entry := p.Entry.Path
	if entry.Parent().Last().IsIndex() && p.Flag.Edit == nil { // the name and the value of a parameter
		entry = entry.Parent()
	}
	field, extent, found := p.Entry.Document.KeyAt(at)
	if !found || len(entry) == 0 || !field.HasPrefix(entry) {
		return nil, extent, false
	}
	if edit := p.Flag.Edit; edit != nil {
		key := edit.Path.Join(field[len(entry):]...)
		return key, extent, p.Sets(key) || key.Equal(edit.Path)
	}
	for key, v := range model.Walk(p.Values()) {
		if model.IsLeaf(v) && p.Sets(key) {
			return key, extent, true
		}
	}
	return nil, extent, false
}

// TakesVariable reports whether a variable or an expression goes into what a part spells for a key.
func (p Part) TakesVariable(key model.Path) bool {
	return p.Document.IsComputed(key) || hasExpression(valueOf(p.Values(), key))
}

// Loaded returns the chart as it was loaded, which edits of its defaults leave the same.
func (s *Snapshot) Loaded() *render.Chart { return s.recipe.chart.Chart }

// Follows reports whether the snapshot takes in unsaved edits to a file of its chart by itself.
func (s *Snapshot) Follows(file string) bool {
	return s.defaults != nil && s.defaults.Name() == file || slices.ContainsFunc(s.Layers, func(l model.Layer) bool { return l.File() == file })
}

// Under returns what lies beneath a part's value for a key, strongest first.
func (s *Snapshot) Under(p Part, key model.Path) []Setting {
	return s.settingsIn(s.Layers[:max(p.Index, 0)], key, p.IsDefaults())
}

// Sources is Settings, with no place twice: if the chart's values.yaml is a layer, the default is a dependency's.
func (s *Snapshot) Sources(key model.Path) []Setting { return s.settingsIn(s.Layers, key, false) }

func (s *Snapshot) settingsIn(layers model.Layers, key model.Path, inDefaults bool) []Setting {
	weaker := *s
	weaker.Layers = layers
	settings := weaker.Settings(key)
	isOwn := func(l model.Layer) bool {
		return !l.IsDefaults() && l.Document != nil && (l.IsWrapper() || s.defaults != nil && l.File() == s.defaults.Name())
	}
	if !inDefaults && !slices.ContainsFunc(s.Layers, isOwn) {
		return settings
	}
	settings = slices.DeleteFunc(settings, Setting.IsDefault)
	for doc, rest := range s.Chart.Documents(key) {
		if at, found := doc.Locate(rest); found && len(rest) < len(key) {
			return append(settings, Setting{Layer: "default", File: doc.Name(), Line: at.Line, Value: valueOf(doc.Values(), rest), isDefault: true})
		}
	}
	return settings
}

// IsDefault reports whether the setting is the chart's. Its File is then named as in the chart's Files.
func (s Setting) IsDefault() bool { return s.isDefault }

// Overrider returns the layer that keeps a part's value for a key from reaching the chart as it is.
func (s *Snapshot) Overrider(p Part, key model.Path) (Setting, bool) {
	i, hidden := s.Layers.Hider(p.Index, key)
	own := valueOf(p.Values(), key)
	if !hidden || model.TypeOf(own) == model.TypeMap && model.TypeOf(valueOf(s.Layers[i].Values(), key)) == model.TypeMap {
		return Setting{}, false
	}
	l := s.Layers[i]
	// To fill in a variable is no override.
	isFilled := l.Kind == model.Computed && hasExpression(own)
	isFilled = isFilled || p.Document.IsComputed(key) && model.Equal(own, valueOf(s.Layers[i].Values(), key))
	if isFilled || l.Feeds || l.IsDefaults() || l.IsStandIn() {
		return Setting{}, false
	}
	setting := Setting{Layer: l.Name, File: l.File()}
	if l.Entry != nil {
		setting.Line = l.Entry.Position().Line
	} else if l.Document != nil {
		setting.Line = model.Entry{Document: l.Document, Path: key}.Position().Line
	}
	return setting, true
}

// Repeated returns the setting that a part's value for a key only repeats.
func (s *Snapshot) Repeated(p Part, key model.Path) (Setting, bool) {
	under := s.Under(p, key)
	if len(under) == 0 || p.Document.IsShared(key) || p.Document.IsComputed(key) {
		return Setting{}, false
	}
	// What a layer that cannot be read here holds, the value may be there to hide.
	weaker := Release{Layers: s.Layers[:max(p.Index, 0)]}
	beneath := under[0].Value
	i, has := weaker.Layers.Setter(key)
	if _, hidden := weaker.Layers.Hider(-1, key); !hidden {
		has = true // it is the default
	} else if has && weaker.Layers[i].Flag != nil { // which may set only a part of a list
		merged, _ := weaker.Layers.Merge() // part of a merge that succeeded
		beneath = valueOf(merged, key)
	}
	return under[0], has && weaker.Knows(key) && model.Equal(beneath, valueOf(p.Values(), key))
}
