package yamledit

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// An anchorer restores the anchors, aliases and merge keys of values that were
// written out in full.
type anchorer struct {
	editor
	existing []comment
	uses     map[string]int      // how often each name is defined
	byStem   map[string][]anchor // by the name without the number that made it unique
	given    map[*Node]anchor    // by the source's node
	decoded  map[*Node]any
	splices  []splice
}

// An anchor is a name for a node of the document that is being changed.
type anchor struct {
	name string
	node *Node
}

var numbered = regexp.MustCompile(`-\d+$`)

// WithAnchors returns the text with the anchors, aliases and merge keys of a
// source, wherever the values are the same. A name that is taken gets a number.
// An alias stays spelt out unless its anchor stands above it, with its value.
func (t *Tree) WithAnchors(from Source) string {
	a := &anchorer{
		editor: editor{Tree: t, style: t.habits(false)}, existing: t.comments(),
		uses: map[string]int{}, byStem: map[string][]anchor{}, given: map[*Node]anchor{}, decoded: map[*Node]any{},
	}
	t.root.walk(func(n *Node) {
		if n.anchor == "" {
			return
		}
		a.uses[n.anchor]++
		for _, stem := range slices.Compact([]string{n.anchor, numbered.ReplaceAllString(n.anchor, "")}) {
			a.byStem[stem] = append(a.byStem[stem], anchor{n.anchor, n})
		}
	})
	a.enter(t.root, from.rooted())
	return apply(t.src, a.splices)
}

func (a *anchorer) enter(n *Node, from Source) {
	if len(from.Path) == 0 {
		a.merge(n, from.node())
	}
	for e, inner := range from.inside(n) {
		if e.merge || e.value.target != nil || e.value.bare || e.mark < 0 && e.key != nil {
			continue
		}
		source := inner.node()
		if source != nil && source.target != nil {
			a.alias(e, source.target)
			continue
		}
		if source != nil && source.anchor != "" && a.same(e.value, source) {
			a.name(e, source)
		}
		a.enter(e.value, inner)
	}
}

func (a *anchorer) same(x, y *Node) bool {
	for _, n := range []*Node{x, y} {
		if _, ok := a.decoded[n]; !ok {
			a.decoded[n] = n.decode()
		}
	}
	return reflect.DeepEqual(a.decoded[x], a.decoded[y])
}

// name gives an entry's value the anchor of its source, unless it has one.
func (a *anchorer) name(e *Entry, source *Node) {
	n := e.value
	if n.anchor != "" {
		a.given[source] = anchor{n.anchor, n}
		return
	}
	name := source.anchor
	for i := 2; a.uses[name] > 0; i++ {
		name = fmt.Sprint(source.anchor, "-", i)
	}
	a.uses[name], a.given[source] = 1, anchor{name, n}
	switch {
	case n.props > n.start, n.body < n.end && !n.isBlockCollection():
		a.splices = append(a.splices, insertAt(n.start, "&"+name+" "))
	case n.body < n.end && n.body < lineEnd(a.src, e.mark): // on the dash's line, it would pass to the first key
		a.splices = append(a.splices, insertAt(n.body, "&"+name+a.eol+spaces(column(a.src, n.body))))
	default:
		a.splices = append(a.splices, insertAt(e.mark, " &"+name))
	}
}

// aliasFor spells an alias, at an offset, of the anchor that stands for a
// source's node. An earlier edit may have brought it, under a numbered name.
func (a *anchorer) aliasFor(source *Node, at int) (string, bool) {
	found, ok := a.given[source]
	if !ok {
		for _, c := range a.byStem[source.anchor] {
			newer := len(c.name) > len(found.name) || len(c.name) == len(found.name) && c.name > found.name
			if newer && a.same(c.node, source) {
				found = c
			}
		}
	}
	return "*" + found.name, a.uses[found.name] == 1 && found.node.end <= at
}

func (a *anchorer) alias(e *Entry, source *Node) {
	if alias, ok := a.aliasFor(source, e.start); ok && a.same(e.value, source) && a.expendable(e, e.value.start) {
		a.splices = append(a.splices, a.write(e, alias, nil)...)
	}
}

// expendable reports whether the text of an entry, from an offset on, holds no
// comment and no anchor.
func (a *anchorer) expendable(e *Entry, from int) bool {
	plain := commentsFrom(a.existing, from) == commentsFrom(a.existing, max(from, e.end()))
	e.value.walk(func(n *Node) { plain = plain && n.anchor == "" })
	return plain
}

// merge puts the source's merge key in place of the keys that it supplies.
func (a *anchorer) merge(n, source *Node) {
	merge := source.mergeEntry()
	if merge == nil || n.merge != nil || !n.isBlockCollection() || len(n.entries) != len(n.byName) {
		return
	}
	names := map[string]bool{}
	for _, name := range merge.names() {
		if n.byName[name] == nil {
			return
		}
		names[name] = true
	}
	// It overrides the keys above it, so it must precede all that it names.
	i := slices.IndexFunc(n.entries, func(e *Entry) bool {
		return names[e.name] || source.byName[e.name] != nil && source.byName[e.name].start > merge.start
	})
	if i < 0 {
		return
	}
	first := n.entries[i]
	var aliases []string
	for _, from := range merge.mergeSources() {
		alias, ok := a.aliasFor(from, first.start)
		if !ok {
			return
		}
		aliases = append(aliases, alias)
	}
	text := "<<: " + aliases[0]
	if merge.value.kind == yaml.SequenceNode {
		text = "<<: [" + strings.Join(aliases, ", ") + "]"
	}
	supplied := func(e *Entry) bool {
		return names[e.name] && source.Own(keyStep(e.name)) == nil && a.same(e.value, source.Child(keyStep(e.name))) &&
			a.expendable(e, e.start) && commentsFrom(a.existing, e.end()) == commentsFrom(a.existing, lineEnd(a.src, e.end()))
	}
	if supplied(first) {
		a.splices = append(a.splices, splice{first.start, first.end(), text})
	} else {
		a.splices = append(a.splices, insertAt(first.start, text+a.eol+spaces(column(a.src, first.start))))
	}
	for _, e := range n.entries[i+1:] {
		if supplied(e) {
			above := lineEnd(a.src, previousLine(a.src, lineStart(a.src, e.start)))
			a.splices = append(a.splices, cut(above, lineEnd(a.src, e.end())))
		}
	}
}
