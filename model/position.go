package model

import (
	"slices"
	"strings"
	"unicode/utf8"

	"helm-tweak/model/internal/yamledit"
)

// A Position is a place in a file. Both count from 1, columns in characters.
type Position struct{ Line, Column int }

func lineStarts(text string) []int {
	starts := []int{0}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			starts = append(starts, i+1)
		}
	}
	return starts
}

func (d *Document) position(offset int) Position {
	d, offset = d.inFile(offset)
	starts := d.lines()
	line, _ := slices.BinarySearch(starts, offset+1)
	return Position{Line: line, Column: 1 + utf8.RuneCountInString(d.text[starts[line-1]:offset])}
}

// Line returns line n of the file without its line break, or "".
func (d *Document) Line(n int) string {
	for d.part != nil {
		d = d.part.outer
	}
	starts := d.lines()
	if n < 1 || n > len(starts) {
		return ""
	}
	line := d.text[starts[n-1]:]
	if end := strings.IndexAny(line, "\r\n"); end >= 0 {
		return line[:end]
	}
	return line
}

func (d *Document) entry(p Path) (*yamledit.Tree, *yamledit.Entry) {
	d, p = d.spelt(p)
	tree, err := d.tree()
	if err != nil {
		return nil, nil
	}
	return tree, tree.Find(p.raw())
}

func (d *Document) node(p Path) *yamledit.Node {
	d, p = d.spelt(p)
	tree, err := d.tree()
	if err != nil {
		return nil
	}
	return tree.Node(p.raw())
}

// Locate returns where the key or list item at p is written. For a value that
// comes through an alias, that is inside the anchor.
func (d *Document) Locate(p Path) (Position, bool) {
	d, p = d.spelt(p)
	if d.isHosted() {
		return d.locateInHost(p)
	}
	_, e := d.entry(p)
	if e == nil {
		return Position{}, false
	}
	return d.position(e.Start()), true
}

// IsShared reports whether the value at p is, or lies in, an anchor that aliases
// use. That holds at the anchor and at each alias or merge key alike. For a key
// that is not set, it answers for the nearest value around it.
func (d *Document) IsShared(p Path) bool {
	d, p = d.spelt(p)
	if tree, err := d.tree(); err == nil && tree.Shared(p.raw()) {
		return true
	}
	return d.part != nil && d.part.kind != partSpan && !d.isHosted() && d.part.outer.IsShared(d.part.at)
}

// A Scalar is a value as the file spells it.
type Scalar struct {
	Text  string // with its quotes, if any
	Plain bool   // no quotes, tag or block header, so YAML chose its type
}

// Scalar returns the spelling of the scalar at p.
func (d *Document) Scalar(p Path) (Scalar, bool) {
	tree, e := d.entry(p)
	if e == nil {
		return Scalar{}, false
	}
	text, ok := tree.Spelling(e.Value())
	_, plain := e.Value().Plain()
	return Scalar{Text: text, Plain: plain}, ok
}

// Text returns the value at p as YAML that stands alone. A map keeps its own
// lines and comments, unless it needs an anchor from outside them.
func (d *Document) Text(p Path) string {
	value, _ := Lookup(d.values, p)
	if tree, e := d.entry(p); e != nil {
		text, _ := tree.Block(e)
		if read, err := readYAML(text); err == nil && text != "" && Equal(read, value) {
			return text
		}
	}
	return Set(nil, value).Like(d, p).YAML()
}

// Keys returns the keys of the map at p in the order written.
func (d *Document) Keys(p Path) []string {
	if d.sections == nil || p.InList() {
		return d.node(p).Keys()
	}
	var keys []string
	for _, s := range d.sections {
		keys = append(keys, slices.DeleteFunc(s.Keys(p), func(key string) bool {
			_, kept := Lookup(d.values, p.Child(key))
			return !kept || slices.Contains(keys, key)
		})...)
	}
	return keys
}

// A Duplicate is a key written twice in one map. Helm reads only the second.
type Duplicate struct {
	Path          Path
	First, Second Position
	// Merged is set if Second is a "<<" that brings in the key with another value.
	Merged bool
}

// Duplicates lists the repeated keys in the order of their second occurrence.
func (d *Document) Duplicates() []Duplicate {
	var found []Duplicate
	if d.sections != nil {
		for _, s := range d.sections {
			found = append(found, s.Duplicates()...)
		}
		return found
	}
	d, root := d.spelt(nil)
	tree, err := d.tree()
	if err != nil {
		return nil
	}
	for _, dup := range tree.Duplicates() {
		p := make(Path, len(dup.Path))
		for i, s := range dup.Path {
			p[i] = Step{key: s.Key, index: s.Index + 1}
		}
		if len(p) > len(root) && p.HasPrefix(root) {
			found = append(found, Duplicate{p[len(root):], d.position(dup.First), d.position(dup.Second), dup.Merged})
		}
	}
	return found
}
