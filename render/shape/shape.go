package shape

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
)

// A Shape is what is known of one key. It is immutable.
type Shape struct {
	Key model.Path
	// Value is the key's effective value, if Set.
	Value any
	Set   bool
	// Required says that the map around the key needs it.
	Required bool

	index   *KeyIndex
	initial any // the chart's default
	unset   int // how many of the last steps to it are not set
	schema  render.SchemaNode
	reads   render.ReadNode
	sites   *landingTree
	lands   []Landing // its own, and those that it has from a key above it
	notes   []note
}

// At returns the shape of a key, given the effective values. A nil index knows only those.
func (ix *KeyIndex) At(effective model.Values, key model.Path) Shape {
	s := Shape{Value: effective, Set: true, index: &KeyIndex{}}
	if ix != nil {
		s.index, s.initial, s.notes = ix, ix.chart.Defaults(), ix.notesAt(nil)
		s.schema, s.reads, s.sites = ix.chart.SchemaRoot(effective), ix.reach.Root(), ix.sites
	}
	for _, step := range key {
		s = s.Below(step)
	}
	return s
}

// Below returns the shape one step down.
func (s Shape) Below(step model.Step) Shape {
	next := Shape{Key: s.Key.Join(step), index: s.index, reads: s.reads.Below(step)}
	next.Value, next.Set = model.Lookup(s.Value, model.Path{step})
	if !next.Set {
		next.unset = s.unset + 1
	}
	next.initial, _ = model.Lookup(s.initial, model.Path{general(step)})
	next.schema = s.schema.Below(step, next.Value)
	next.Required = slices.Contains(s.required(), step.Key())
	named := !step.IsIndex() && (s.reads.Ranged() || s.schema.Named())

	s.index.mu.RLock()
	next.sites = s.sites.below(step)
	if next.sites != nil {
		next.lands = slices.Clip(next.sites.landings)
	}
	s.index.mu.RUnlock()
	for _, l := range s.lands {
		if !l.Whole {
			continue
		}
		// The chart may keep a key of its own, such as a switch, out of the field.
		inner := l.below(step)
		known := slices.ContainsFunc(next.lands, func(own Landing) bool { return own.Kind == l.Kind && own.Whole })
		if !known && (inner.fieldType.Known() || !l.fieldType.Closed()) {
			next.lands = append(next.lands, inner)
		}
	}
	for _, n := range s.notes {
		next.notes = append(next.notes, n.below(step, named)...)
	}
	next.notes = append(next.notes, s.index.notesAt(next.Key)...)
	return next
}

// Lands lists the places that the key can change, as far as they are known.
func (s Shape) Lands() []Landing { return s.lands }

// Probed reports whether Lands is final: the key or a map around it has been rendered with a marker.
func (s Shape) Probed() bool {
	s.index.mu.RLock()
	defer s.index.mu.RUnlock()
	return s.sites != nil && s.sites.probed || slices.ContainsFunc(s.lands, func(l Landing) bool { return l.Whole })
}

// NeedsNoProbe reports whether a probe would add little to what may be typed here:
// there has been one, or a schema has the key's fields or a plain type for it.
func (s Shape) NeedsNoProbe() bool {
	info := s.schema.Info()
	isPlain := len(info.Types) > 0 && !slices.Contains(info.Types, "object") && !slices.Contains(info.Types, "array")
	return s.Probed() || isPlain || s.schema.Closed() || s.schema.Named() || len(info.Keys) > 0 && !s.Set ||
		len(s.schema.Below(model.Index(0), nil).Info().Types) > 0 && !s.Set
}

// typed returns the landings whose type is the key's, one for each type.
func (s Shape) typed() []Landing {
	const enough = 4
	var typed []Landing
	for _, l := range s.lands {
		same := func(other Landing) bool {
			return other.Field.Last() == l.Field.Last() && len(other.Field) == len(l.Field)
		}
		if l.Whole && l.fieldType.Known() && len(typed) < enough && !slices.ContainsFunc(typed, same) {
			typed = append(typed, l)
		}
	}
	return typed
}

// closed reports whether a Kubernetes type fixes the key's fields.
func (s Shape) closed() bool {
	return slices.ContainsFunc(s.typed(), func(l Landing) bool { return l.fieldType.Closed() })
}

func (s Shape) required() []string {
	keys := s.schema.Required()
	for _, l := range s.typed() {
		keys = append(keys, l.fieldType.Required()...)
	}
	return keys
}

func jsonType(v any) string {
	if n, ok := v.(float64); ok && n == float64(int64(n)) {
		return "integer"
	}
	return jsonTypes[model.TypeOf(v)]
}

var jsonTypes = map[model.Type]string{
	model.TypeMap: "object", model.TypeList: "array", model.TypeString: "string", model.TypeBoolean: "boolean", model.TypeNumber: "number",
}

// Type names the key's type as JSON Schema does, or is empty if nothing tells.
func (s Shape) Type() string {
	info := s.schema.Info()
	declared := slices.DeleteFunc(info.Types, func(t string) bool { return t == "null" })
	landed := ""
	for _, l := range s.typed() {
		landed = cmp.Or(landed, l.fieldType.JSONType())
	}
	candidates := []string{jsonType(s.initial), landed, jsonType(s.Value)}
	if isBlank(s.initial) && (landed == "object" || landed == "array") { // charts write {} for an empty list
		candidates[0] = landed
	}
	for _, n := range s.notes {
		if landed == "string" && n.example && !isScalar(n.value()) { // the chart writes it out as a file's text
			candidates[1] = jsonType(n.value())
		}
	}
	if len(s.reads.Names()) > 0 || len(info.Keys) > 0 || s.schema.Named() {
		candidates = append(candidates, "object")
	}
	for _, n := range s.notes {
		candidates = append(candidates, jsonType(n.value()))
	}
	isCondition := func(sub render.Subchart) bool { return slices.ContainsFunc(sub.Conditions, s.Key.Equal) }
	if s.reads.Switch() || slices.ContainsFunc(s.index.subcharts, isCondition) {
		candidates = append(candidates, "boolean")
	}
	for _, t := range candidates {
		if t != "" && (len(declared) == 0 || slices.Contains(declared, t)) {
			return t
		}
	}
	return cmp.Or(declared...)
}

// Default returns the value that applies while the key is not set, if one is known.
func (s Shape) Default() (any, bool) {
	if defaults, _ := s.schema.Samples(); s.initial == nil && len(defaults) > 0 {
		return defaults[0], true
	}
	return s.initial, s.initial != nil
}

// Choices lists the values worth offering. A schema or the API makes the list
// complete; the templates and comments may leave some out.
func (s Shape) Choices() []any {
	choices := s.schema.Info().Enum
	for _, l := range s.typed() {
		if len(choices) == 0 {
			choices = l.fieldType.Choices()
		}
	}
	switch t := s.Type(); {
	case len(choices) > 0:
		return choices
	case t == "boolean":
		return []any{true, false}
	case t != "string" && t != "":
		return nil
	}
	initial, _ := s.initial.(string)
	texts := slices.Concat(listedIn(s.comment(), initial), s.reads.Constants(), wellKnownValues(s.lands))
	if len(texts) > 0 && initial != "" {
		texts = slices.Insert(texts, 0, initial)
	}
	for _, text := range distinct(texts) {
		choices = append(choices, text)
	}
	return choices
}

func distinct(texts []string) []string {
	seen := make(map[string]bool, len(texts))
	return slices.DeleteFunc(texts, func(text string) bool {
		was := seen[text]
		seen[text] = true
		return was
	})
}

// ChartFields lists the keys below this one that the chart itself declares or reads.
func (s Shape) ChartFields() []string {
	if t := model.TypeOf(cmp.Or(s.initial, s.Value)); t != model.TypeMap && !isBlank(s.Value) || t == model.TypeList {
		return nil
	}
	defaults, _ := s.initial.(model.Values)
	var names []string
	for _, n := range s.notes {
		if !n.example && !n.borrowed && len(defaults) > 0 {
			names = append(names, n.doc.Keys(n.at)...)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { _, ok := defaults[name]; return !ok })
	return distinct(slices.Concat(names, slices.Sorted(maps.Keys(defaults)), s.schema.Info().Keys, s.reads.Names(), s.provenNames()))
}

// provenNames are the loose names that have been seen to land.
func (s Shape) provenNames() []string {
	if s.sites == nil {
		return nil
	}
	s.index.mu.RLock()
	defer s.index.mu.RUnlock()
	return slices.DeleteFunc(s.reads.LooseNames(), func(name string) bool {
		site := s.sites.below(model.Key(name))
		return site == nil || len(site.landings) == 0
	})
}

// Fields lists the keys that may stand below this one, the required ones first.
func (s Shape) Fields() []string {
	names := s.ChartFields()
	for _, sub := range s.index.subcharts {
		for _, condition := range sub.Conditions {
			if condition.Parent().Equal(s.Key) {
				names = append(names, condition.Last().Key())
			}
		}
	}
	for _, l := range s.typed() {
		names = slices.Concat(names, l.fieldType.Fields(), l.fieldType.Resources())
	}
	if !s.closed() && !s.schema.Closed() {
		names = slices.Concat(names, s.exampleKeys(), wellKnownKeys(s.lands))
	}
	required := slices.DeleteFunc(s.required(), func(name string) bool { return !slices.Contains(names, name) })
	return distinct(append(required, names...))
}

// Record returns the shape that has the fields: an item's for a list, else this one.
func (s Shape) Record() Shape {
	if s.Type() == "array" {
		return s.Below(model.Index(0))
	}
	return s
}

// HasFixedFields reports whether the chart or the API names the keys below this one.
func (s Shape) HasFixedFields() bool {
	return s.closed() || len(s.reads.Names()) > 0 || len(s.schema.Info().Keys) > 0
}

// Named reports whether the key is a map of entries that the user names.
func (s Shape) Named() bool {
	open := slices.ContainsFunc(s.typed(), func(l Landing) bool { return l.fieldType.Below(model.Key(anyName)).Known() })
	return s.Type() == "object" && (open || s.schema.Named() || s.reads.Ranged() && len(s.reads.Names()) == 0)
}

// A Text is the documentation from one source.
type Text struct{ Source, Text string }

// Docs returns all that the chart and the API say of the key.
func (s Shape) Docs() []Text {
	texts := []Text{{"Comment", s.wholeComment()}, {"Schema", s.schema.Info().Description}}
	for _, l := range s.typed() {
		if s.isAbout(l) && !slices.ContainsFunc(texts, func(t Text) bool { return t.Text == l.fieldType.Doc }) {
			texts = append(texts, Text{l.Kind + " " + l.Field.String(), l.fieldType.Doc})
		}
	}
	return slices.DeleteFunc(texts, func(t Text) bool { return t.Text == "" })
}

// isAbout reports whether the API's text on a field describes the key. A field
// that carries any name or value says nothing of a key that merely lands in it,
// unless the key is that very field of an object that the user writes.
func (s Shape) isAbout(l Landing) bool {
	switch field := l.Field.Last(); field.Key() {
	case "value":
		return s.Key.Last() == field && s.Key.InList()
	case "name", "namespace", "key":
		return s.Key.Last() == field
	}
	return true
}

// Doc returns the best of those as one paragraph.
func (s Shape) Doc() string {
	text := Description(s.comment(), s.schema.Info().Description)
	for _, l := range s.typed() {
		if s.isAbout(l) {
			text = cmp.Or(text, l.fieldType.Doc)
		}
	}
	return strings.Join(strings.Fields(text), " ")
}

// Examples returns values for the key as YAML, from comments and the schema.
func (s Shape) Examples() []string {
	var texts []string
	for _, n := range s.notes {
		if v := n.value(); n.example && !isBlank(v) && s.fits(v) {
			texts = append(texts, model.Set(nil, v).Like(n.doc, n.at).YAML())
		}
	}
	_, examples := s.schema.Samples()
	for _, v := range examples {
		texts = append(texts, model.FormatYAML(v))
	}
	for i := range texts {
		texts[i] = strings.TrimSuffix(texts[i], "\n")
	}
	return distinct(texts)
}

// fits is false for an example that must be about some other key.
func (s Shape) fits(example any) bool {
	entries, _ := example.(model.Values)
	if len(entries) == 0 || !s.closed() {
		return true
	}
	return slices.ContainsFunc(s.Fields(), func(name string) bool { _, ok := entries[name]; return ok })
}

// Missing lists the required fields that the key's value lacks.
func (s Shape) Missing() []string {
	entries, _ := s.Value.(model.Values)
	return slices.DeleteFunc(distinct(s.required()), func(name string) bool { return entries[name] != nil })
}

// Blanks lists the fields that a new map is asked for: those that it requires,
// and the value of a list item that is a name and a value.
func (s Shape) Blanks() []string {
	names := s.Missing()
	entries, _ := s.Value.(model.Values)
	_, named := entries["name"]
	if s.Key.Last().IsIndex() && (slices.Equal(names, []string{"name"}) || named && len(entries) == 1 && len(names) == 0) && slices.Contains(s.Fields(), "value") {
		names = append(names, "value")
	}
	return names
}

// Unmet returns the switches and choices that keep the key from landing with
// the effective values, by the way that needs the fewest, and that landing.
// It reports false if no landing is known.
func (s Shape) Unmet(effective model.Values) ([]Setting, Landing, bool) {
	if len(s.lands) == 0 {
		return nil, Landing{}, false
	}
	best := slices.MinFunc(s.lands, func(a, b Landing) int {
		return cmp.Or(len(a.unmet(effective))-len(b.unmet(effective)), strings.Count(a.Template, "/")-strings.Count(b.Template, "/"))
	})
	return best.unmet(effective), best, true
}
