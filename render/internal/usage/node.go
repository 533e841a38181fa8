package usage

import (
	"encoding/binary"
	"maps"
	"reflect"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
)

// A Node is what the templates do with one key, in any branch.
type Node struct {
	analysis *Analysis // nil below the top
	keys     []*key
	// loose are those that a walk by an unknown path may come upon. It could end at any
	// key at all, so they say nothing of this one.
	loose []*key
	spelt *key // the one of those that no wildcard leads to, if any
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
		if c := k.children[wildcard]; c != nil && c.walked {
			next.loose = append(next.loose, c)
		} else if c != nil {
			next.keys = append(next.keys, c)
		}
	}
	for _, k := range n.loose {
		if c := k.children[name]; c != nil && !step.IsIndex() {
			next.loose = append(next.loose, c)
		}
		if c := k.children[wildcard]; c != nil {
			next.loose = append(next.loose, c)
		}
	}
	isWhole := func(k *key) bool { return k.whole }
	next.Copied = next.Copied || slices.ContainsFunc(next.keys, isWhole) || slices.ContainsFunc(next.loose, isWhole)
	return next
}

func (k *key) find(p model.Path) *key {
	for i := 0; k != nil && i < len(p); i++ {
		k = k.children[p[i].Key()]
	}
	return k
}

// Read reports whether a template can read the key or something below it.
func (n Node) Read() bool { return n.Copied || len(n.keys)+len(n.loose) > 0 }

// Spelt reports whether templates name each step to the key, and do not only come upon it in a loop.
func (n Node) Spelt() bool { return n.spelt != nil }

// AppendID appends what is equal for two nodes only if templates do the same at and below them.
func (n Node) AppendID(id []byte) []byte {
	for _, k := range n.keys {
		id = binary.AppendUvarint(id, uint64(reflect.ValueOf(k).Pointer()))
	}
	return id
}

// builtIns are read from whatever tpl or a helper is given as its dot, which
// the analysis cannot always tell from a map of values.
var builtIns = []string{"Values", "Release", "Chart", "Capabilities", "Files", "Template", "Subcharts", "AsMap"}

// Names returns the keys that templates read below the node, sorted.
func (n Node) Names() []string { return namesBelow(n.keys) }

// LooseNames returns the keys that templates read from wherever a walk by an
// unknown path has led, sorted. Only a render can tell whether that is here.
func (n Node) LooseNames() []string { return namesBelow(n.loose) }

func namesBelow(keys []*key) (names []string) {
	for _, k := range keys {
		for name, c := range k.children {
			if name != wildcard && name != "" && len(c.routes) > 0 && c.written.size() == 0 && !slices.Contains(builtIns, name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Ranged reports whether templates read entries or items that they do not name.
func (n Node) Ranged() bool {
	return slices.ContainsFunc(n.keys, func(k *key) bool { c := k.children[wildcard]; return c != nil && !c.walked })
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
