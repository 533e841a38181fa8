package usage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm-tweak/model"
)

// wildcard stands for any key or index, and within a text for any run of characters.
const wildcard = "\x00"

// Past these, texts are no longer worth telling apart.
const (
	maxTexts      = 32
	maxTextLength = 160
)

// A key is a path in the values that some template can reach.
type key struct {
	children  map[string]*key
	whole     bool     // all below it can be read
	walked    bool     // it is a wildcard on a walk down the values by a path that is not known
	tested    bool     // its truth can be
	routes    []*route // a few of the ways to a read
	constants []string // the texts that it is compared with
	written   value    // what templates may have stored here, or merged into it
}

type route struct {
	Branch
	outer *route
}

func (k *key) child(name string) *key {
	if k.children[name] == nil {
		if k.children == nil {
			k.children = map[string]*key{}
		}
		k.children[name] = new(key)
	}
	return k.children[name]
}

func (k *key) at(p model.Path) *key {
	for _, step := range p {
		k = k.child(step.Key())
	}
	return k
}

func (k *key) reachedBy(r *route) {
	const kept = 8
	if len(k.routes) < kept && !slices.Contains(k.routes, r) {
		k.routes = append(k.routes, r)
	}
}

// An object is a dict or list that a template made, or a chart's dot.
type object struct {
	entries map[string]value // a list's items are under their index, or else wildcard
	merged  value
	serial  int
	dot     bool
}

// A value is everything that an expression might be. The zero value is nil.
// Its slices are never changed in place.
type value struct {
	keys    []*key
	objects []*object
	texts   []string   // strings, or patterns with wildcards
	lists   [][]string // lists of known strings, in order
}

var unknown = value{texts: []string{wildcard}}

func (v value) size() int { return len(v.keys) + len(v.objects) + len(v.texts) + len(v.lists) }

func extend[T any](a, b []T, equal func(x, y T) bool) []T {
	if len(a) == 0 {
		return b
	}
	for _, item := range b {
		if !slices.ContainsFunc(a, func(old T) bool { return equal(old, item) }) {
			a = append(slices.Clip(a), item)
		}
	}
	return a
}

func same[T comparable](x, y T) bool { return x == y }

func union(values ...value) value {
	var u value
	for _, v := range values {
		u.keys, u.objects = extend(u.keys, v.keys, same), extend(u.objects, v.objects, same)
		u.texts, u.lists = extend(u.texts, v.texts, same), extend(u.lists, v.lists, slices.Equal)
	}
	if len(u.texts) > maxTexts {
		u.texts = unknown.texts
	}
	return u
}

// printed returns what the value might look like as text.
func (v value) printed() []string {
	if len(v.texts) == 0 || len(v.texts) < v.size() {
		return extend(v.texts, unknown.texts, same)
	}
	return v.texts
}

// names returns the keys that the value might select.
func (v value) names() []string {
	names := v.printed()
	if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, wildcard) }) {
		return unknown.texts
	}
	return names
}

// concat returns every text of a followed by every text of b.
func concat(a, b []string) []string {
	if len(a)*len(b) > maxTexts {
		return unknown.texts
	}
	var texts []string
	for _, x := range a {
		for _, y := range b {
			if len(x)+len(y) > maxTextLength {
				return unknown.texts
			}
			if text := strings.ReplaceAll(x+y, wildcard+wildcard, wildcard); !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

func matches(pattern, name string) bool {
	parts := strings.Split(pattern, wildcard)
	rest, ok := strings.CutPrefix(name, parts[0])
	if len(parts) == 1 || !ok {
		return name == pattern
	}
	for _, part := range parts[1 : len(parts)-1] {
		_, rest, ok = strings.Cut(rest, part)
		if !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}

// describe writes a text that is equal for values that behave alike.
func (v value) describe(b *strings.Builder, depth int) {
	for _, k := range v.keys {
		fmt.Fprintf(b, "%p", k)
	}
	for _, text := range v.texts {
		b.WriteString(text + "\x01")
	}
	for _, list := range v.lists {
		b.WriteString("[" + strings.Join(list, "\x01") + "]")
	}
	for _, o := range v.objects {
		if o.dot || depth == 0 {
			fmt.Fprintf(b, "%p", o)
			continue
		}
		b.WriteByte('{')
		for _, name := range slices.Sorted(maps.Keys(o.entries)) {
			b.WriteString(name + "\x02")
			o.entries[name].describe(b, depth-1)
		}
		b.WriteByte('|')
		o.merged.describe(b, depth-1)
		b.WriteByte('}')
	}
}

// expand adds what has been written over or merged into the value.
func expand(v value) value {
	for i, j := 0, 0; i < len(v.keys) || j < len(v.objects); {
		var more value
		if i < len(v.keys) {
			more, i = v.keys[i].written, i+1
		} else {
			more, j = v.objects[j].merged, j+1
		}
		if more.size() > 0 {
			v = union(v, more)
		}
	}
	return v
}

// entry reads the entries of a map, or with wildcard any entry or item.
func (w *walker) entry(of value, names ...string) value {
	of = expand(of)
	w.steps += of.size()
	var result value
	for _, name := range names {
		for _, k := range of.keys {
			name := name
			if name != "" && strings.Trim(name, "0123456789") == "" {
				name = wildcard // the items of a list in the values are not told apart
			}
			c := k.child(name)
			c.reachedBy(w.route)
			w.sites.note(c, false)
			result = union(result, value{keys: []*key{c}})
			if other := k.children[wildcard]; other != nil {
				result = union(result, other.written)
			}
			if name == wildcard {
				for _, other := range k.children {
					result = union(result, other.written)
				}
			}
		}
		for _, o := range of.objects {
			result = union(result, o.entries[name], o.entries[wildcard])
			if name == wildcard {
				for _, inner := range o.entries {
					result = union(result, inner)
				}
			}
		}
	}
	for _, list := range of.lists {
		result = union(result, value{texts: list})
	}
	if len(of.texts) > 0 {
		result = union(result, unknown)
	}
	return result
}

// consume notes that all of the value can be read. With dots false, a chart's
// dot is spared.
func (w *walker) consume(v value, dots bool) {
	if len(v.keys)+len(v.objects) == 0 {
		return
	}
	seen := map[any]bool{}
	var visit func(value)
	var visitWritten func(*key)
	visitWritten = func(k *key) {
		if !seen[k] {
			seen[k] = true
			visit(k.written)
			for _, c := range k.children {
				visitWritten(c)
			}
		}
	}
	visit = func(v value) {
		w.steps += v.size()
		for _, k := range v.keys {
			k.whole = true
			k.reachedBy(w.route)
			w.sites.note(k, true)
			if w.version > 0 {
				visitWritten(k)
			}
		}
		for _, o := range v.objects {
			if !seen[o] && (dots || !o.dot) {
				seen[o] = true
				visit(o.merged)
				for _, inner := range o.entries {
					visit(inner)
				}
			}
		}
	}
	visit(v)
}

func (w *walker) test(v value) {
	for _, k := range expand(v).keys {
		k.tested = true
	}
}

func (w *walker) newObject(entries map[string]value) value {
	w.serial++
	return value{objects: []*object{{entries: entries, serial: w.serial}}}
}

// store notes a write to an entry or, with no names, a merge into the map.
func (w *walker) store(into value, names []string, v value) {
	grown := func(old value, shared bool, serial int) value {
		now := union(old, v)
		if now.size() != old.size() {
			w.growth++
			w.oldestWritten = min(w.oldestWritten, serial)
			if shared {
				w.version++
			}
		}
		return now
	}
	if len(into.texts) > 0 {
		w.consume(v, true) // into a map that is not followed
	}
	for _, k := range into.keys {
		if names == nil {
			k.written = grown(k.written, true, 0)
		}
		for _, name := range names {
			k.child(name).written = grown(k.child(name).written, true, 0)
		}
	}
	for _, o := range into.objects {
		if names == nil {
			o.merged = grown(o.merged, o.dot, o.serial)
		}
		for _, name := range names {
			o.entries[name] = grown(o.entries[name], o.dot, o.serial)
		}
	}
}
