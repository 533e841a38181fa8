package shape

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm-tweak/model"
)

// A node is one object of a JSON Schema.
type node struct {
	Schema      string           `json:"$schema,omitempty"`
	Ref         string           `json:"$ref,omitempty"`
	Description string           `json:"description,omitempty"`
	Default     any              `json:"default,omitempty"`
	Examples    []any            `json:"examples,omitempty"`
	Enum        []any            `json:"enum,omitempty"`
	Required    []string         `json:"required,omitempty"`
	Properties  map[string]*node `json:"properties,omitempty"`
	Patterns    map[string]*node `json:"patternProperties,omitempty"`
	Others      *others          `json:"additionalProperties,omitempty"`
	Items       *node            `json:"items,omitempty"`
	If          *node            `json:"if,omitempty"`
	Then        *node            `json:"then,omitempty"`
	AllOf       []*node          `json:"allOf,omitempty"`
	Definitions map[string]*node `json:"definitions,omitempty"`
}

// others is the schema of the keys that are not listed. Without one there may be none.
type others struct{ schema *node }

func (o others) MarshalJSON() ([]byte, error) {
	if o.schema == nil {
		return []byte("false"), nil
	}
	return json.Marshal(o.schema)
}

// JSONSchema returns the shapes as a JSON Schema (draft 7) for a values file
// that lies directly over the defaults. It should follow a Survey.
//
// It describes much and refuses little: only a key that the chart's own schema
// forbids, or that a Kubernetes type lacks while the file lets it land there.
// Types and choices are offered and not enforced, since templates convert them.
func (ix *KeyIndex) JSONSchema() ([]byte, error) {
	w := &schemaWriter{defaults: ix.chart.Defaults(), definitions: map[string]*node{}, refusals: map[string]*node{}, written: map[string]*node{}, special: ix.specialKeys()}
	root := *w.describe(ix.At(w.defaults, nil), 0)
	for _, id := range slices.Sorted(maps.Keys(w.refusals)) {
		root.AllOf = append(root.AllOf, w.refusals[id])
	}
	root.Schema, root.Definitions = "http://json-schema.org/draft-07/schema#", w.definitions
	return json.MarshalIndent(root, "", " ")
}

type schemaWriter struct {
	defaults    model.Values
	definitions map[string]*node // types that would be written out again and again
	refusals    map[string]*node // by their condition
	written     map[string]*node // by all that decides them
	special     map[string]bool
}

// specialKeys returns the keys, as text, at or below which a comment or a subchart names one.
func (ix *KeyIndex) specialKeys() map[string]bool {
	special := map[string]bool{}
	add := func(name string) {
		for i := range name {
			if name[i] == '.' || name[i] == '[' {
				special[name[:i]] = true
			}
		}
		special[name] = true
	}
	for _, s := range ix.sources {
		prefix := strings.TrimPrefix(s.prefix.String()+".", ".")
		for _, name := range s.doc.NamedInComments() {
			add(prefix + name)
		}
	}
	for _, sub := range ix.subcharts {
		for _, key := range append([]model.Path{sub.Prefix}, sub.Conditions...) {
			add(key.String())
		}
	}
	return special
}

// once writes a node, unless it has for a key of the same shape. A chart has an
// affinity for each of its pods, and what a helper reads of any map it reads of all of them.
func (w *schemaWriter) once(kind byte, s Shape, depth int, write func() *node) *node {
	if s.Set || s.initial != nil || s.sites != nil || len(s.notes) > 0 || !s.schema.IsEmpty() || w.special[s.Key.String()] {
		return write()
	}
	id := fmt.Appendf(nil, "%c %d %t %s ", kind, depth, s.Key.InList(), s.Key.Last())
	for _, l := range s.lands {
		id = fmt.Appendf(id, "%s %s %s %t ", l.apiVersion, l.Kind, l.Field, l.Whole)
	}
	id = s.reads.AppendID(id)
	n, known := w.written[string(id)]
	if !known {
		n = write()
		w.written[string(id)] = n
	}
	return n
}

// unsetLevels is how far the schema follows keys below those that have a default.
const unsetLevels = 10

func (w *schemaWriter) describe(s Shape, unset int) *node {
	return w.once('d', s, unset, func() *node { return w.describeAnew(s, unset) })
}

func (w *schemaWriter) describeAnew(s Shape, unset int) *node {
	n := &node{Description: s.Doc(), Examples: s.Choices()}
	if value, ok := s.Default(); ok && isScalar(value) {
		n.Default = value
	}
	if !s.Set {
		unset++
	}
	if unset > unsetLevels {
		return n
	}
	for _, name := range s.Fields() {
		n.Properties = put(n.Properties, name, w.describe(s.Below(model.Key(name)), unset))
	}
	if s.Named() {
		n.Others = &others{w.describe(s.Below(model.Key(anyName)), unset)}
	} else if s.schema.Closed() {
		n.Others = &others{}
	}
	if s.Type() == "array" {
		n.Items = w.describe(s.Below(model.Index(0)), unset)
	}
	w.refuse(s)
	if s.Set {
		return n
	}
	return w.shared(n)
}

func put(nodes map[string]*node, name string, n *node) map[string]*node {
	if nodes == nil {
		nodes = map[string]*node{}
	}
	nodes[name] = n
	return nodes
}

// shared returns a reference in place of a node that has any size.
func (w *schemaWriter) shared(n *node) *node {
	const worthIt = 200
	data, _ := json.Marshal(n) // it holds only what YAML and JSON gave
	if len(data) < worthIt {
		return n
	}
	name := fmt.Sprintf("%.6x", sha256.Sum256(data))
	w.definitions[name] = n
	return &node{Ref: "#/definitions/" + name}
}

// refuse forbids unknown fields at a key that lands whole, under the conditions
// that make it land.
func (w *schemaWriter) refuse(s Shape) {
	if s.sites == nil || s.Key.InList() {
		return // whether an item lands may hang on its own fields
	}
	s.index.mu.RLock()
	own := s.sites.landings
	s.index.mu.RUnlock()
	own = slices.DeleteFunc(slices.Clone(own), func(l Landing) bool { return !l.Whole || !l.fieldType.Known() })
	if len(own) == 0 {
		return
	}
	l := slices.MinFunc(own, func(a, b Landing) int {
		return cmp.Or(len(a.unmet(w.defaults))-len(b.unmet(w.defaults)), len(a.Conditions)-len(b.Conditions))
	})
	strict := w.strict(s, 0)
	if strict == nil {
		return
	}
	condition := &node{}
	for _, c := range slices.Concat(l.Conditions, ownSwitches(s)) {
		initial, _ := model.Lookup(w.defaults, c.Key)
		condition.at(c.Key.UpToList(), !model.Equal(initial, c.Value)).Enum = w.allowed(c)
	}
	id, _ := json.Marshal(condition)
	if w.refusals[string(id)] == nil {
		w.refusals[string(id)] = &node{If: condition, Then: &node{}}
	}
	place := w.refusals[string(id)].Then.at(s.Key, false)
	place.AllOf = append(place.AllOf, strict)
}

// allowed returns the values under which a condition holds as it did.
func (w *schemaWriter) allowed(c Setting) []any {
	if c.Key.InList() {
		list, _ := model.Lookup(w.defaults, c.Key.UpToList())
		return []any{list}
	}
	return []any{c.Value}
}

// ownSwitches returns the switches inside a map that decide whether it lands.
func ownSwitches(s Shape) []Setting {
	var switches []Setting
	for _, name := range s.reads.Names() {
		if inner := s.Below(model.Key(name)); inner.reads.Tested() && inner.Type() == "boolean" && len(inner.typed()) == 0 {
			switches = append(switches, Setting{inner.Key, true})
		}
	}
	return switches
}

// at returns the node of a key below n, making it if need be.
func (n *node) at(key model.Path, required bool) *node {
	for _, step := range key {
		if n.Properties[step.Key()] == nil {
			n.Properties = put(n.Properties, step.Key(), &node{})
		}
		if required && !slices.Contains(n.Required, step.Key()) {
			n.Required = append(n.Required, step.Key())
		}
		n = n.Properties[step.Key()]
	}
	return n
}

// strict returns the schema that refuses the fields which a key's type lacks,
// or nil if it has no such limit.
func (w *schemaWriter) strict(s Shape, depth int) *node {
	if depth > unsetLevels || len(s.typed()) == 0 {
		return nil
	}
	return w.once('s', s, depth, func() *node { return w.strictAnew(s, depth) })
}

func (w *schemaWriter) strictAnew(s Shape, depth int) *node {
	if s.Type() == "array" {
		items := w.strict(s.Below(model.Index(0)), depth+1)
		if items == nil {
			return nil
		}
		return &node{Items: items}
	}
	if !s.closed() {
		return nil
	}
	// A key may be a template, which tpl fills in.
	n := &node{Others: &others{}, Patterns: map[string]*node{`\{\{`: {}}}
	for _, name := range s.Fields() {
		n.Properties = put(n.Properties, name, cmp.Or(w.strict(s.Below(model.Key(name)), depth+1), &node{}))
	}
	return w.shared(n)
}
