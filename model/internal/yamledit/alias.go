package yamledit

import (
	"slices"
	"strings"

	yaml "go.yaml.in/yaml/v3"
	helmyaml "sigs.k8s.io/yaml"
)

// own returns the rewrite that n needs before step can be edited there alone,
// or nil. n is the value of slot and reads as value. removes says that the key
// is about to vanish, so nothing else may be left to supply it.
func (ed *editor) own(n *Node, slot *Entry, value any, step Step, removes bool) []splice {
	switch {
	case n.bare:
		return []splice{insertAt(n.body, "{"), insertAt(n.end, "}")}
	case n.target != nil && n.target.kind == yaml.MappingNode && !removes:
		return ed.aliasToMerge(slot)
	case n.target != nil:
		return ed.replace(slot, value, n.target)
	case n.kind != yaml.MappingNode:
		return nil
	}
	winner := n.byName[step.Key]
	for _, e := range n.entries {
		switch {
		case e.merge:
			if removes && slices.Contains(e.names(), step.Key) {
				return ed.expandMerge(e, slot, value)
			}
		case e.name != step.Key:
		case e != winner && (removes || winner.owner != n):
			return ed.remove(e, slot) // Helm never reads this one
		case e == winner && e.mark < 0 && n.flow:
			return []splice{insertAt(e.key.end, ": ")}
		case e == winner && e.mark < 0:
			return []splice{insertAt(lineEnd(ed.src, e.key.end), ed.eol+spaces(column(ed.src, e.start))+":")}
		}
	}
	return nil
}

// aliasToMerge turns "*a" into a map of "<<: *a", which can take keys of its own.
func (ed *editor) aliasToMerge(slot *Entry) []splice {
	n := slot.value
	merge := "<<: " + ed.src[n.body:n.end]
	switch {
	case n.inFlow:
		return []splice{{n.body, n.end, "{" + merge + "}"}}
	case slot.key == nil || startsLine(ed.src, n.body):
		return []splice{{n.body, n.end, merge}}
	}
	return ed.write(slot, "", []string{spaces(column(ed.src, slot.start)+ed.indent) + merge})
}

// expandMerge replaces a "<<" entry with the keys that it supplies.
func (ed *editor) expandMerge(merge, slot *Entry, value any) []splice {
	n := merge.owner
	var lines []string
	names := merge.names()
	for i, name := range names {
		source := n.byName[name]
		if source.owner == n || slices.Contains(names[:i], name) {
			continue
		}
		v := descend(value, keyStep(name))
		if n.flow {
			lines = append(lines, ed.key(name, true)+ed.colon+ed.flow(v, source.Value(), ""))
		} else {
			lines = append(lines, ed.pair(name, v, source.Value(), column(ed.src, merge.start))...)
		}
	}
	switch {
	case len(lines) == 0:
		return ed.remove(merge, slot)
	case n.flow:
		return []splice{{merge.start, merge.end(), strings.Join(lines, ed.comma)}}
	}
	return []splice{
		{merge.start, merge.end(), strings.TrimLeft(lines[0], " ")},
		insertAt(lineEnd(ed.src, merge.end()), ed.below(lines[1:])),
	}
}

// keepAnchors adds what the splices need so that no alias loses its anchor:
// the first alias left behind becomes the anchored value.
func (ed *editor) keepAnchors(splices []splice) []splice {
	if !ed.root.linked {
		return splices
	}
	edits := splices
	removed := func(n *Node) bool {
		return slices.ContainsFunc(edits, func(s splice) bool {
			moved := n.anchor != "" && slices.ContainsFunc(edits, func(o splice) bool { return defines(o.text, n.anchor) })
			return s.from <= n.start && n.start < s.to && !moved
		})
	}
	heirs := map[*Node]bool{}
	ed.root.walk(func(n *Node) {
		if n.target == nil || heirs[n.target] || !removed(n.target) || removed(n) {
			return
		}
		heirs[n.target] = true
		splices = append(splices, splice{n.body, n.end, "&" + n.target.anchor + " " + ed.flow(n.target.decode(), n.target, "")})
	})
	return splices
}

// defines reports whether text seems to hold an anchor of that name.
func defines(text, name string) bool {
	for _, rest := range strings.Split(text, "&"+name)[1:] {
		if endsToken(rest, 0) || strings.ContainsAny(rest[:1], ",]}") {
			return true
		}
	}
	return false
}

// decode returns what Helm reads from a node, wherever it stands.
func (n *Node) decode() any {
	n = n.resolved()
	switch n.kind {
	case yaml.MappingNode:
		m := make(map[string]any, len(n.byName))
		for name, e := range n.byName {
			m[name] = e.value.decode()
		}
		return m
	case yaml.SequenceNode:
		list := make([]any, len(n.entries))
		for i, e := range n.entries {
			list[i] = e.value.decode()
		}
		return list
	}
	var pair map[string]any
	if text, plain := n.Plain(); plain && helmyaml.Unmarshal([]byte("k: "+text), &pair) == nil {
		return pair["k"]
	}
	return n.value
}
