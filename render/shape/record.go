package shape

import (
	"bytes"
	"encoding/gob"
	"encoding/json"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/protocol"
)

// A record is a survey of a chart's defaults as the cache holds it. What
// landings have in common stands once, and they refer to it by its index.
type record struct {
	Unfinished bool
	Paths      []protocol.Path
	Objects    []recordedObject
	Settings   []recordedSetting
	Keys       []recordedKey
	// Definitions are the CRDs that templates rendered and that gave an object its type.
	Definitions []string
}

type recordedObject struct{ Template, APIVersion, Kind string }

type recordedSetting struct {
	Key   int
	Value string // as JSON, or empty for the default
}

type recordedKey struct {
	Key      int
	Landings []recordedLanding
}

type recordedLanding struct {
	Object, Field int
	Whole         bool
	Conditions    []int
}

// indexOf returns where an item stands in a table, adding it if it is new.
func indexOf[K comparable, V any](known map[K]int, table *[]V, id K, item func() V) int {
	i, found := known[id]
	if !found {
		i, known[id], *table = len(*table), len(*table), append(*table, item())
	}
	return i
}

// encode returns the record of an index that has surveyed its chart's defaults.
func (ix *KeyIndex) encode(unfinished bool) []byte {
	r := record{Unfinished: unfinished, Definitions: ix.types.renderedDefinitions()}
	paths, objects, settings := map[string]int{}, map[recordedObject]int{}, map[recordedSetting]int{}
	pathOf := func(p model.Path) int {
		return indexOf(paths, &r.Paths, p.String(), func() protocol.Path { return protocol.PathOf(p) })
	}
	ix.sites.walk(nil, func(key model.Path, t *landingTree) {
		if !t.probed {
			return
		}
		k := recordedKey{Key: pathOf(key)}
		for _, l := range t.landings {
			o := recordedObject{l.Template, l.apiVersion, l.Kind}
			landing := recordedLanding{Object: indexOf(objects, &r.Objects, o, func() recordedObject { return o }), Field: pathOf(l.Field), Whole: l.Whole}
			for _, c := range l.Conditions {
				s := recordedSetting{Key: pathOf(c.Key)}
				if initial, _ := model.Lookup(ix.chart.Defaults(), c.Key); !model.Equal(initial, c.Value) {
					value, _ := json.Marshal(c.Value) // it is made of defaults and of what a probe made up
					s.Value = string(value)
				}
				landing.Conditions = append(landing.Conditions, indexOf(settings, &r.Settings, s, func() recordedSetting { return s }))
			}
			k.Landings = append(k.Landings, landing)
		}
		r.Keys = append(r.Keys, k)
	})
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(r) // it has only plain types
	return data.Bytes()
}

// decode adopts a record. Only this very build can have sealed it, so its indexes are in range.
func (ix *KeyIndex) decode(data []byte, wait func()) (unfinished, ok bool) {
	var r record
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&r) != nil {
		return false, false
	}
	paths, settings := make([]model.Path, len(r.Paths)), make([]Setting, len(r.Settings))
	for i, p := range r.Paths {
		paths[i] = p.Model()
	}
	for i, s := range r.Settings {
		if settings[i].Key = paths[s.Key]; s.Value == "" {
			settings[i].Value, _ = model.Lookup(ix.chart.Defaults(), paths[s.Key])
		} else if json.Unmarshal([]byte(s.Value), &settings[i].Value) != nil {
			return false, false
		}
	}
	var definitions []*render.Manifest
	for _, text := range r.Definitions {
		definitions = append(definitions, &render.Manifest{Kind: definitionKind, Text: text})
	}
	for _, k := range r.Keys {
		wait()
		landings := make([]Landing, len(k.Landings))
		for i, from := range k.Landings {
			o := r.Objects[from.Object]
			l := Landing{Template: o.Template, Kind: o.Kind, apiVersion: o.APIVersion, Field: paths[from.Field], Whole: from.Whole, Conditions: make([]Setting, len(from.Conditions))}
			for j, c := range from.Conditions {
				l.Conditions[j] = settings[c]
			}
			l.fieldType = ix.types.of(o.APIVersion, o.Kind, definitions).At(l.Field)
			landings[i] = l
		}
		ix.adopt(paths[k.Key], landings)
	}
	return r.Unfinished, true
}
