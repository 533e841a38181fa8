// Package yamledit changes YAML and JSON text by splicing byte ranges, so that
// whatever an edit does not name stays exactly as it was written.
//
// The YAML library supplies the structure and this package adds where each
// node starts and ends. It only proposes new text: the caller reads every
// proposal back with Helm's parser before accepting it.
package yamledit

import (
	"regexp"

	yaml "go.yaml.in/yaml/v3"
	helmyaml "sigs.k8s.io/yaml"
)

// A Step is a map key, or a list index when Index is not negative.
type Step struct {
	Key   string
	Index int
}

// A Node is one YAML node and its place in the text.
type Node struct {
	kind   yaml.Kind
	style  yaml.Style
	value  string // of a scalar, decoded
	anchor string
	target *Node // of an alias
	shared bool  // is, or lies in, the target of an alias
	linked bool  // has or holds an anchor or alias

	start int // of the anchor or tag, if any
	props int // end of the anchor and tag; start if there are none
	body  int // start of the content
	end   int

	flow    bool // written in brackets
	inFlow  bool // inside brackets
	bare    bool // a one-pair map without braces, as in [a: b]
	entries []*Entry
	byName  map[string]*Entry // what Helm reads: merges applied, last one wins
	merge   *Entry            // the last "<<"

	comments *Comments // only from ParseCommented and Outline
}

// An Entry is one pair of a map or one item of a list.
type Entry struct {
	owner *Node
	name  string // the key as Helm reads it
	merge bool
	key   *Node // nil in a list
	value *Node
	start int // of the key, the "?" or the "-"
	mark  int // just past the ":" or "-"; -1 if there is none
	comma int // of the "," that follows in brackets; -1 if there is none
}

// Start returns the offset of the entry's key or dash.
func (e *Entry) Start() int { return e.start }

// End returns the offset after the entry's value, as it is written.
func (e *Entry) End() int { return e.end() }

// Value returns the node that holds the entry's value, past any alias.
func (e *Entry) Value() *Node { return e.value.resolved() }

func (e *Entry) end() int {
	if e.key == nil {
		return e.value.end
	}
	return max(e.value.end, e.key.end)
}

func (n *Node) resolved() *Node {
	if n != nil && n.target != nil {
		return n.target
	}
	return n
}

func (n *Node) isBlockScalar() bool { return n.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func (n *Node) isQuoted() bool { return n.style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 }

func (n *Node) isBlockCollection() bool { return len(n.entries) > 0 && !n.flow }

// Plain returns the text of a scalar written without quotes, tag or block header.
func (n *Node) Plain() (string, bool) {
	if n == nil {
		return "", false
	}
	return n.value, n.kind == yaml.ScalarNode && n.style == 0
}

// entry returns what a step leads to, through aliases and merge keys.
func (n *Node) entry(s Step) *Entry {
	n = n.resolved()
	switch {
	case n == nil:
		return nil
	case s.Index < 0:
		return n.byName[s.Key]
	case n.kind == yaml.SequenceNode && s.Index < len(n.entries):
		return n.entries[s.Index]
	}
	return nil
}

// Child returns the node that a step leads to, or nil. A nil node has no children.
func (n *Node) Child(s Step) *Node {
	if e := n.entry(s); e != nil {
		return e.Value()
	}
	return nil
}

// Keys returns a map's keys in the order written.
func (n *Node) Keys() []string {
	n = n.resolved()
	if n == nil || n.kind != yaml.MappingNode {
		return nil
	}
	keys := make([]string, 0, len(n.byName))
	seen := make(map[string]bool, len(n.byName))
	for _, e := range n.entries {
		for _, name := range e.names() {
			overridden := e.merge && n.byName[name].owner == e.owner
			if !seen[name] && !overridden {
				seen[name] = true
				keys = append(keys, name)
			}
		}
	}
	return keys
}

// names returns the keys that an entry gives its map.
func (e *Entry) names() []string {
	if !e.merge {
		return []string{e.name}
	}
	var names []string
	for _, source := range e.mergeSources() {
		names = append(names, source.Keys()...)
	}
	return names
}

// mergeSources returns the maps that a "<<" entry merges, strongest first.
func (e *Entry) mergeSources() []*Node {
	if e.value.kind != yaml.SequenceNode {
		return []*Node{e.Value()}
	}
	sources := make([]*Node, len(e.value.entries))
	for i, item := range e.value.entries {
		sources[i] = item.Value()
	}
	return sources
}

// index fills byName. In Helm's parser a merge overrides the keys above it.
func (n *Node) index() {
	n.byName = make(map[string]*Entry, len(n.entries))
	for _, e := range n.entries {
		if !e.merge {
			n.byName[e.name] = e
			continue
		}
		n.merge = e
		sources := e.mergeSources()
		for i := len(sources) - 1; i >= 0; i-- {
			for name, merged := range sources[i].byName {
				n.byName[name] = merged
			}
		}
	}
}

// walk visits n and every node written inside it, in text order.
func (n *Node) walk(visit func(*Node)) {
	visit(n)
	for _, e := range n.entries {
		if e.key != nil {
			e.key.walk(visit)
		}
		e.value.walk(visit)
	}
}

var mayNotBeString = regexp.MustCompile(`^([-+.0-9]|(?i:y|n|yes|no|on|off|true|false)$)`)

// keyName returns the key that Helm makes of a node: on is "true", 0755 is "493".
func keyName(key *Node) string {
	text, plain := key.resolved().Plain()
	if !plain || !mayNotBeString.MatchString(text) {
		return text
	}
	var pair map[string]int
	if helmyaml.Unmarshal([]byte(text+": 0"), &pair) == nil {
		for name := range pair {
			return name
		}
	}
	return text
}
