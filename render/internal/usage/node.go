package usage

import (
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
)

// A Node is what the templates do with one key, in any branch.
type Node struct {
	analysis *Analysis // nil below the top
	keys     []*key
	spelt    *key // the one of those that no wildcard leads to, if any
	// Copied says that the key, or one above it, can be read as a whole.
	Copied bool
}

// Root returns the node of all the values.
func (a *Analysis) Root() Node {
	return Node{analysis: a, keys: []*key{a.root}, spelt: a.root, Copied: a.root.whole}
}

// Below returns the node one step down.
func (n Node) Below(step model.Step) Node {
	next, name := Node{Copied: n.Copied}, step.Key()
	if n.spelt != nil && !step.IsIndex() {
		next.spelt = n.spelt.children[name]
	}
	if n.analysis != nil && name == chartutil.GlobalKey { // each subchart reads its own copy
		for _, m := range n.analysis.members[1:] {
			if k := n.analysis.root.find(m.Prefix.Child(name)); k != nil {
				next.keys = append(next.keys, k)
			}
		}
	}
	for _, k := range n.keys {
		if c := k.children[name]; c != nil && !step.IsIndex() {
			next.keys = append(next.keys, c)
		}
		if c := k.children[wildcard]; c != nil {
			next.keys = append(next.keys, c)
		}
	}
	next.Copied = next.Copied || slices.ContainsFunc(next.keys, func(k *key) bool { return k.whole })
	return next
}

func (k *key) find(p model.Path) *key {
	for i := 0; k != nil && i < len(p); i++ {
		k = k.children[p[i].Key()]
	}
	return k
}

// Read reports whether a template can read the key or something below it.
func (n Node) Read() bool { return n.Copied || len(n.keys) > 0 }

// Spelt reports whether templates name each step to the key, and do not only come upon it in a loop.
func (n Node) Spelt() bool { return n.spelt != nil }

// builtIns are read from whatever tpl or a helper is given as its dot, which
// the analysis cannot always tell from a map of values.
var builtIns = []string{"Values", "Release", "Chart", "Capabilities", "Files", "Template", "Subcharts", "AsMap"}

// Names returns the keys that templates read below the node, sorted.
func (n Node) Names() []string {
	names := map[string]bool{}
	for _, k := range n.keys {
		for name, c := range k.children {
			if name != wildcard && name != "" && len(c.routes) > 0 && c.written.size() == 0 && !slices.Contains(builtIns, name) {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Ranged reports whether templates read entries or items that they do not name.
func (n Node) Ranged() bool {
	return slices.ContainsFunc(n.keys, func(k *key) bool { return k.children[wildcard] != nil })
}

// Switch reports whether templates test the key and do nothing else with it.
func (n Node) Switch() bool {
	return n.Tested() && !slices.ContainsFunc(n.keys, func(k *key) bool { return k.whole || len(k.children) > 0 })
}

// Tested reports whether a template tests the key's truth.
func (n Node) Tested() bool {
	return slices.ContainsFunc(n.keys, func(k *key) bool { return k.tested })
}

// Constants returns the texts that templates compare the key with.
func (n Node) Constants() []string {
	var texts []string
	for _, k := range n.keys {
		texts = extend(texts, k.constants, same)
	}
	return texts
}

// compare notes the fixed texts that a call of eq, ne or has holds a key against.
func (w *walker) compare(args []value) {
	all := union(args...)
	for _, o := range all.objects {
		for _, name := range slices.Sorted(maps.Keys(o.entries)) {
			all.texts = extend(all.texts, o.entries[name].texts, same)
		}
	}
	fixed := slices.DeleteFunc(slices.Clone(all.texts), func(text string) bool { return text == "" || strings.Contains(text, wildcard) })
	for _, k := range all.keys {
		k.constants = extend(k.constants, fixed, same)
	}
}
