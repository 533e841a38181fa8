package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/shape"
)

// A form is a way to write an old value for the new chart. The zero form leaves it as it is.
type form struct {
	words   string // as in "as a list"
	convert func(value any) (any, bool)
	// bind, if set, returns the form for other values of the keys that it joins.
	bind func(model.Values) form
}

// A destination is a new key that takes all or some of an old value.
type destination struct {
	key model.Path
	// seed is the chart's own list, for a key inside its first item.
	seed any
	// enables is set for a switch that the value only needs in order to land.
	enables *shape.Setting
	form
}

// into returns the values with one at the destination.
func (d destination) into(values model.Values, value any) model.Values {
	if !d.key.InList() {
		return merged(values, d.key, value)
	}
	if !has(values, d.key.UpToList()) {
		values = model.With(values, d.key.UpToList(), d.seed)
	}
	return model.With(values, d.key, value)
}

// merged returns the values with one at a key, where a map is merged into another.
func merged(values model.Values, key model.Path, value any) model.Values {
	return model.Merge(values, model.With(nil, key, value))
}

// A placement is the keys that take the place of one.
type placement []destination

func asIs(key model.Path) placement { return placement{{key: key}} }

func (p placement) isMove() bool { return len(p) == 1 && p[0].convert == nil }

// settings returns what the placement makes of a value, and whether every destination can take it.
func (p placement) settings(value any) (settings []shape.Setting, whole bool) {
	for _, d := range p {
		v, ok := value, true
		if d.convert != nil {
			v, ok = d.convert(withoutNulls(value))
		}
		if ok {
			settings = append(settings, shape.Setting{Key: d.key, Value: v})
		}
	}
	return settings, len(settings) == len(p)
}

// onto returns the values with the parts of a value, and whether there are any.
func (p placement) onto(values model.Values, value any) (_ model.Values, some bool) {
	for _, d := range p {
		if settings, fits := (placement{d}).settings(value); fits {
			values, some = d.into(values, settings[0].Value), true
		}
	}
	return values, some
}

// with adds the switches that a value needs in order to land.
func (p placement) with(switches []shape.Setting) placement {
	for _, s := range switches {
		p = append(slices.Clip(p), destination{key: s.Key, enables: &s, form: form{convert: func(v any) (any, bool) { return s.Value, !isBlank(v) }}})
	}
	return p
}

func (p placement) boundTo(values model.Values) placement {
	p = slices.Clone(p)
	for i, d := range p {
		if d.bind != nil {
			p[i].form = d.bind(values)
		}
	}
	return p
}

// isRefusedBy reports whether a schema's violation is about what the placement has put in some values.
func (p placement) isRefusedBy(v render.Violation, values model.Values) bool {
	return slices.ContainsFunc(p, func(d destination) bool {
		return v.Key.HasPrefix(d.key) || len(v.Key) > 0 && d.key.HasPrefix(v.Key) && has(values, v.Key)
	})
}

// isAround reports whether a key is in a map that the placement writes in.
func (p placement) isAround(key model.Path) bool {
	return slices.ContainsFunc(p, func(d destination) bool { return key.HasPrefix(d.key.Parent()) })
}

func (p placement) out(values model.Values) model.Values {
	for _, d := range p {
		values = without(values, d.key)
	}
	return values
}

// constant is the form that writes one value for another, and fits no other.
func constant(from, to any) form {
	return form{convert: func(v any) (any, bool) { return to, model.Equal(v, from) }}
}

// formsFor lists the forms that could make a value fit a key, the likeliest first.
func formsFor(value any, target shape.Shape) []form {
	wanted := strings.Replace(target.Type(), "integer", "number", 1)
	var forms []form
	add := func(from model.Type, to string, more ...form) {
		if model.TypeOf(value) == from && (wanted == to || wanted == "") {
			forms = append(forms, more...)
		}
	}
	same, fields := form{}, target.Record().Fields()
	// A switch takes any value for true, and a text takes a map as it is printed. Neither is what the chart means.
	initial, _ := target.Default()
	isMisfit := wanted == "boolean" && value != nil && model.TypeOf(value) != model.TypeBoolean || !model.IsLeaf(value) && !isBlank(initial) && model.IsLeaf(initial)
	if model.IsLeaf(value) && wanted != "object" && wanted != "array" && !isMisfit || value == nil || wanted == "" {
		forms = append(forms, same)
	} else {
		for t, name := range typeNames {
			add(t, name, same)
		}
	}
	if model.TypeOf(value) == model.TypeBoolean && wanted != "boolean" {
		if choices := choicesFor(value, target); len(choices) > 0 {
			return choices
		}
	}
	add(model.TypeBoolean, "boolean", negated)
	add(model.TypeString, "object", parsed)
	add(model.TypeString, "array", parsed, splitAtCommas)
	add(model.TypeString, "number", parsedScalar)
	add(model.TypeString, "boolean", parsedScalar)
	add(model.TypeNumber, "string", printed)
	if wanted == "array" { // facts do not tell a list of one from its item
		forms = append(forms, listed, asOnlyItem)
	}
	add(model.TypeList, "string", onlyItem, joined, printed)
	add(model.TypeList, "number", onlyItem)
	add(model.TypeList, "object", mapByName("value"), mapByName(""), mapOfAssignments)
	add(model.TypeMap, "array", listByName("value"), listByName(""), listOfAssignments)
	add(model.TypeMap, "string", printed)
	for _, name := range fields[:min(len(fields), 6)] {
		add(model.TypeList, "array", itemsUnder(name))
	}
	add(model.TypeList, "array", itemsFrom, renamedFields(value, fields))
	if first, _ := model.Lookup(value, model.Path{model.Index(0)}); len(fields) == 0 && model.TypeOf(first) == model.TypeMap {
		add(model.TypeList, "array", fieldOfEach(first.(model.Values)))
	}
	if model.TypeOf(value) != model.TypeBoolean && len(forms) == 0 && !isMisfit {
		forms = append(forms, same) // the type is often a guess
	}
	return filter(forms, func(f form) bool {
		_, ok := placement{{form: f}}.settings(value)
		return ok
	})
}

const asChoice = "as a choice"

// choicesFor lists the ways to make a switch one of a key's choices. Its other position becomes the default, or else another choice.
func choicesFor(value any, target shape.Shape) (forms []form) {
	const most = 5
	choices := filter(target.Choices(), func(choice any) bool { return model.TypeOf(choice) == model.TypeString })
	for _, choice := range choices[:min(len(choices), most)] {
		for _, other := range filter(choices, func(other any) bool { return other != choice }) {
			forms = append(forms, formOf(asChoice, func(b bool) (any, bool) { return map[bool]any{true: choice, false: other}[b == value], true }))
			break
		}
	}
	return forms
}

var typeNames = map[model.Type]string{
	model.TypeMap: "object", model.TypeList: "array", model.TypeString: "string", model.TypeBoolean: "boolean", model.TypeNumber: "number",
}

// formOf makes a form for values of one type.
func formOf[T any](words string, convert func(T) (any, bool)) form {
	return form{words: words, convert: func(v any) (any, bool) {
		if typed, ok := v.(T); ok {
			return convert(typed)
		}
		return nil, false
	}}
}

// eachItem makes a form that converts every item of a list that has some.
func eachItem(words string, convert func(item any) (any, bool)) form {
	return formOf(words, func(list []any) (any, bool) {
		items := make([]any, len(list))
		for i, item := range list {
			var ok bool
			if items[i], ok = convert(item); !ok {
				return nil, false
			}
		}
		return items, len(items) > 0
	})
}

var (
	negated = formOf("with the opposite meaning", func(b bool) (any, bool) { return !b, true })
	parsed  = formOf("as structure", structureIn)
	listed  = form{words: "as a list", convert: func(v any) (any, bool) { return []any{v}, model.IsLeaf(v) && !isBlank(v) && v != true }}
	printed = form{words: "as text", convert: func(v any) (any, bool) {
		if model.IsLeaf(v) {
			return model.FormatInline(v), model.TypeOf(v) == model.TypeNumber
		}
		return model.FormatYAML(v), true
	}}
	asOnlyItem   = formOf("as a list of one", func(entries model.Values) (any, bool) { return []any{entries}, len(entries) > 0 })
	parsedScalar = formOf("without quotes", func(text string) (any, bool) {
		v := typed(text)
		return v, v != text
	})
	splitAtCommas = formOf("as a list", func(text string) (any, bool) {
		var items []any
		for part := range strings.SplitSeq(text, ",") {
			items = append(items, strings.TrimSpace(part))
		}
		return items, len(items) > 1
	})
	onlyItem = formOf("as a single value", func(list []any) (any, bool) {
		if len(list) != 1 {
			return nil, false
		}
		return list[0], model.IsLeaf(list[0])
	})
	joined = formOf("joined by commas", func(list []any) (any, bool) {
		var parts []string
		for _, item := range list {
			parts = append(parts, fmt.Sprint(item))
		}
		return strings.Join(parts, ","), len(list) > 1 && !slices.ContainsFunc(list, func(v any) bool { return !model.IsLeaf(v) })
	})
	itemsFrom = eachItem("as a list of plain values", func(item any) (any, bool) {
		entries, _ := item.(model.Values)
		if len(entries) != 1 {
			return nil, false
		}
		return entries[sortedKeys(entries)[0]], true
	})
	mapOfAssignments = formOf("as a map", func(list []any) (any, bool) {
		entries := model.Values{}
		for _, item := range list {
			text, _ := item.(string)
			if name, value, ok := strings.Cut(strings.TrimLeft(text, "-"), "="); ok {
				entries[name] = value
			}
		}
		return entries, len(entries) == len(list) && len(list) > 0
	})
	listOfAssignments = formOf("as a list", func(entries model.Values) (any, bool) {
		var items []any
		for _, name := range sortedKeys(entries) {
			if model.IsLeaf(entries[name]) {
				items = append(items, fmt.Sprint(name, "=", entries[name]))
			}
		}
		return items, len(items) == len(entries)
	})
)

// typed returns the number or boolean that a text spells, or else the text.
func typed(text string) any {
	if n, err := strconv.ParseFloat(text, 64); err == nil && model.FormatInline(n) == text {
		return n
	}
	if text == "true" || text == "false" {
		return text == "true"
	}
	return text
}

func itemsUnder(name string) form {
	return eachItem("with each item under "+name, func(item any) (any, bool) { return model.Values{name: item}, model.IsLeaf(item) })
}

// fieldOfEach keeps of each item the one field that is a text, in a list whose items have more.
func fieldOfEach(first model.Values) form {
	texts := filter(sortedKeys(first), func(name string) bool { return model.TypeOf(first[name]) == model.TypeString })
	return eachItem("as a list of each item's "+cmp.Or(texts...), func(item any) (any, bool) {
		text, found := model.Lookup(item, model.Keys(cmp.Or(texts...)))
		return text, found && len(texts) == 1 && len(first) > 1
	})
}

// renamedFields gives the one field of a list's items that the chart no longer
// reads the name of the first that it reads and they lack.
func renamedFields(value any, fields []string) form {
	first, _ := model.Lookup(value, model.Path{model.Index(0)})
	entries, _ := first.(model.Values)
	gone := filter(sortedKeys(entries), func(name string) bool { return !slices.Contains(fields, name) })
	to := cmp.Or(filter(fields, func(name string) bool { return entries[name] == nil })...)
	return eachItem(fmt.Sprintf("with %s as %s in each item", cmp.Or(gone...), to), func(item any) (any, bool) {
		entries, _ := item.(model.Values)
		if len(gone) != 1 || to == "" {
			return nil, false
		}
		renamed, err := model.Rename(model.Keys(gone[0]), to).Apply(entries)
		return renamed, err == nil
	})
}

// mapByName turns items into entries under their names: each item's one other
// field if that is named, or else the rest of the item.
func mapByName(field string) form {
	return formOf("as a map", func(list []any) (any, bool) {
		entries := model.Values{}
		for _, item := range list {
			fields, _ := item.(model.Values)
			name, _ := fields["name"].(string)
			rest := model.Without(fields, model.Keys("name"))
			switch v, has := rest[field]; {
			case name == "":
			case field == "":
				entries[name] = rest
			case has && len(rest) == 1:
				entries[name] = v
			}
		}
		return entries, len(entries) == len(list) && len(list) > 0
	})
}

// listByName is the reverse of mapByName.
func listByName(field string) form {
	return formOf("as a list", func(entries model.Values) (any, bool) {
		var items []any
		for _, name := range sortedKeys(entries) {
			if fields, isMap := entries[name].(model.Values); isMap {
				items = append(items, model.Merge(fields, model.Values{"name": name}))
			} else if field != "" {
				items = append(items, model.Values{"name": name, field: asText(entries[name])})
			}
		}
		return items, len(items) == len(entries) && len(items) > 0
	})
}

// splits lists the ways to cut an address, such as an image's name, into a form for each part.
func splits(value any) [][]form {
	cutters := []func(string) []string{
		func(text string) []string { // registry, repository and tag
			registry, rest, _ := strings.Cut(text, "/")
			return append([]string{registry}, cutAtColon(rest)...)
		},
		cutAtColon,
		func(text string) []string { return strings.SplitN(text, "/", 2) },
	}
	text, _ := value.(string)
	var analogies [][]form
	for _, cut := range cutters {
		parts := cut(text)
		if len(parts) < 2 || slices.Contains(parts, "") || strings.ContainsAny(text, " \n") {
			continue
		}
		var forms []form
		for i := range parts {
			forms = append(forms, formOf("in parts", func(text string) (any, bool) {
				if cuts := cut(text); len(cuts) == len(parts) {
					return cuts[i], true
				}
				return nil, false
			}))
		}
		analogies = append(analogies, forms)
	}
	return analogies
}

func cutAtColon(text string) []string {
	if i := strings.LastIndexAny(text, ":/"); i >= 0 && text[i] == ':' {
		return []string{text[:i], text[i+1:]}
	}
	return []string{text}
}

// asText quotes a number or a boolean, as the value of a variable must be.
func asText(v any) any {
	if t := model.TypeOf(v); t == model.TypeNumber || t == model.TypeBoolean {
		return model.FormatInline(v)
	}
	return v
}

// withoutNulls returns a map without the entries that a layer has taken away. In another form they would be values.
func withoutNulls(v any) any {
	entries, isMap := v.(model.Values)
	if !isMap {
		return v
	}
	rest := model.Values{}
	for name, entry := range entries {
		if entry != nil {
			rest[name] = withoutNulls(entry)
		}
	}
	return rest
}
