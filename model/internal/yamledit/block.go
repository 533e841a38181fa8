package yamledit

import (
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// Block returns the lines of an entry's indented map, comments included, as a
// block string in its place would read them.
func (t *Tree) Block(e *Entry) (string, bool) {
	n := e.value
	if n.kind != yaml.MappingNode || !n.isBlockCollection() || e.key == nil || e.mark < 0 {
		return "", false
	}
	margin := indentation(t.src, n.entries[0].start)
	var b strings.Builder
	for line := range strings.Lines(t.src[nextLine(t.src, e.mark):lineEnd(t.src, n.end)]) {
		b.WriteString(strings.TrimPrefix(strings.TrimRight(line, "\r\n"), margin) + "\n")
	}
	return b.String(), true
}

// reblocked proposes to turn a map into the block string of its own lines, or
// back, by its "|" alone. That keeps the comments inside.
func (t *Tree) reblocked(c Change) (string, bool) {
	e := t.Find(c.Path)
	if c.Op != Set || e == nil || t.Borrowed(c.Path) {
		return "", false
	}
	switch value := c.Value.(type) {
	case string:
		if block, ok := t.Block(e); ok && block == value {
			return apply(t.src, []splice{insertAt(e.mark, " |")}), true
		}
	case map[string]any:
		if e.value.isBlockScalar() && e.mark >= 0 {
			return apply(t.src, []splice{cut(e.mark, headerEnd(t.src, e.value))}), true
		}
	}
	return "", false
}
