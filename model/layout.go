package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"helm-tweak/model/internal/yamledit"
)

// A Layout is the order of keys, and the comments, in which to write a value.
// The zero Layout sorts keys and has no comments.
type Layout struct{ outline *yamledit.Node }

// Comments are those of one key or list item. Each is one line, from its "#"
// on; in Above, an empty one stands for a blank line.
type Comments struct{ Above, Beside, Below []string }

// NewLayout lays values out as the layers that they come from do. Keys stand in
// the order of their first mention. A layer of Defaults lends no comments, and
// orders only the keys that no other layer has.
func NewLayout(values Values, from Layers) Layout {
	var own, defaults []mention
	for _, l := range from {
		m := mention{value: l.Values(), flag: l.Flag}
		if l.IsDefaults() {
			m.order = l.Document.node(nil)
			defaults = append(defaults, m)
			continue
		}
		if l.Document != nil {
			m.order = commentedNode(l.Document, nil)
			m.commented = m.order
		}
		own = append(own, m)
	}
	return Layout{outline(nil, values, append(own, defaults...))}
}

// A mention is what one layer has at a path.
type mention struct {
	value            any
	flag             *Flag
	order, commented *yamledit.Node
}

func (m mention) keys(p Path) []string {
	if m.flag == nil {
		return m.order.Keys()
	}
	values, _ := m.value.(Values)
	keys, arg := slices.Sorted(maps.Keys(values)), ","+m.flag.Arg
	slices.SortStableFunc(keys, func(a, b string) int {
		return cmp.Compare(strings.Index(arg, ","+p.Child(a).FlagName()), strings.Index(arg, ","+p.Child(b).FlagName()))
	})
	return keys
}

func outline(p Path, v any, mentions []mention) *yamledit.Node {
	n := yamledit.Outline(yamledit.Comments{})
	if len(p) > 0 {
		n = yamledit.Outline(commentsOn(v, mentions))
	}
	var steps []Step
	switch v := v.(type) {
	case Values:
		left := maps.Clone(v)
		for _, m := range mentions {
			for _, k := range m.keys(p) {
				if _, ok := left[k]; ok {
					steps = append(steps, Key(k))
					delete(left, k)
				}
			}
		}
	case []any:
		for i := range v {
			steps = append(steps, Index(i))
		}
		// A file's list replaces those of the files before it.
		for i, m := range slices.Backward(mentions) {
			if m.commented != nil {
				mentions = mentions[i:]
				break
			}
		}
	}
	for _, s := range steps {
		var below []mention
		for _, m := range mentions {
			if value, ok := Lookup(m.value, Path{s}); ok {
				below = append(below, mention{value, m.flag, m.order.Child(s.raw()), m.commented.Own(s.raw())})
			}
		}
		value, _ := Lookup(v, Path{s})
		n.Append(s.raw(), outline(p.Join(s), value, below))
	}
	return n
}

// commentsOn gathers the layers' comments on a key. One that stands beside a
// value which has been overridden is about that value, and is left out.
func commentsOn(v any, mentions []mention) yamledit.Comments {
	var all yamledit.Comments
	add := func(to *[]string, lines []string) {
		if slices.ContainsFunc(lines, func(line string) bool { return !slices.Contains(*to, line) }) {
			*to = append(*to, lines...)
		}
	}
	for _, m := range mentions {
		c := m.commented.Comments()
		add(&all.Above, c.Above)
		add(&all.Below, c.Below)
		if len(c.Beside) > 0 && (TypeOf(v) == TypeMap || Equal(v, m.value)) {
			add(&all.Beside, c.Beside)
		}
	}
	return all
}

// At returns the layout of the part of the value at p.
func (l Layout) At(p Path) Layout {
	for _, s := range p {
		l.outline = l.outline.Child(s.raw())
	}
	return l
}

// Under returns the layout of a tree that holds the value at p, whose indexes are zero.
func (l Layout) Under(p Path) Layout {
	for _, s := range slices.Backward(p) {
		outer := yamledit.Outline(yamledit.Comments{})
		outer.Append(s.raw(), cmp.Or(l.outline, yamledit.Outline(yamledit.Comments{})))
		l.outline = outer
	}
	return l
}

// Rewritten returns the layout with its keys and comments passed through functions.
func (l Layout) Rewritten(key, comment func(string) string) Layout {
	return Layout{l.outline.Rewritten(key, comment)}
}

// Keys returns the keys of a map in order. Those that the layout lacks come last, sorted.
func (l Layout) Keys(m Values) []string { return yamledit.OrderedKeys(m, l.outline) }

// Comments returns those of the key or item that the layout is of.
func (l Layout) Comments() Comments {
	c := l.outline.Comments()
	below := make([]string, len(c.Below))
	for i, line := range c.Below {
		below[i] = strings.TrimLeft(line, " ")
	}
	return Comments{slices.Clone(c.Above), slices.Clone(c.Beside), below}
}

// YAML is FormatYAML in this layout.
func (l Layout) YAML(v any) string {
	text := yamledit.Format(v, l.outline)
	if !l.outline.HasComments() {
		return text
	}
	return withSource(text, v, yamledit.Source{Nodes: []*yamledit.Node{l.outline}})
}

// JSON is FormatJSON in this layout's order.
func (l Layout) JSON(v any, indent string) string { return yamledit.FormatJSON(v, l.outline, indent) }
