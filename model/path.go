// Package model holds Helm values as users write them: paths, documents that
// are edited in place, and the layers that Helm merges.
package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Step is one map key or one list index. Steps are comparable.
type Step struct {
	key   string
	index int // one more than the list index; zero for a key
}

// Key returns the step to a map's entry. The name is literal.
func Key(name string) Step { return Step{key: name} }

// Index returns the step to a list's item.
func Index(i int) Step { return Step{index: i + 1} }

// IsIndex reports whether the step enters a list.
func (s Step) IsIndex() bool { return s.index > 0 }

// Key returns the map key, or "" for an index.
func (s Step) Key() string { return s.key }

// Index returns the list index, or -1 for a key.
func (s Step) Index() int { return s.index - 1 }

// String returns the bare key, or the index in brackets.
func (s Step) String() string {
	if s.IsIndex() {
		return "[" + strconv.Itoa(s.Index()) + "]"
	}
	return s.key
}

// MarshalJSON writes a key as a string and an index as a number.
func (s Step) MarshalJSON() ([]byte, error) {
	if s.IsIndex() {
		return json.Marshal(s.Index())
	}
	return json.Marshal(s.key)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *Step) UnmarshalJSON(data []byte) error {
	var index int
	if json.Unmarshal(data, &index) == nil && index >= 0 {
		*s = Index(index)
		return nil
	}
	*s = Step{}
	if err := json.Unmarshal(data, &s.key); err != nil {
		return fmt.Errorf("a path step is a key or an index, not %s", data)
	}
	return nil
}

// A Path leads from the root of a tree to one value. The empty path is the root.
type Path []Step

// Keys returns the path made of literal map keys.
func Keys(names ...string) Path {
	p := make(Path, len(names))
	for i, name := range names {
		p[i] = Key(name)
	}
	return p
}

// Join returns a new path that continues p with the steps.
func (p Path) Join(steps ...Step) Path { return slices.Concat(p, steps) }

// Child returns the path of the entry called name in the map at p.
func (p Path) Child(name string) Path { return p.Join(Key(name)) }

// Item returns the path of item i in the list at p.
func (p Path) Item(i int) Path { return p.Join(Index(i)) }

// Parent returns p without its last step. The root is its own parent.
func (p Path) Parent() Path { return slices.Clip(p[:max(len(p)-1, 0)]) }

// Last returns the last step, or the empty key for the root.
func (p Path) Last() Step {
	if len(p) == 0 {
		return Step{}
	}
	return p[len(p)-1]
}

// Equal reports whether both paths have the same steps.
func (p Path) Equal(other Path) bool { return slices.Equal(p, other) }

// HasPrefix reports whether p is prefix or lies below it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && p[:len(prefix)].Equal(prefix)
}

// Overlaps reports whether one of the paths is or contains the other.
func (p Path) Overlaps(other Path) bool { return p.HasPrefix(other) || other.HasPrefix(p) }

// UpToList returns the path of the outermost list that p enters, or p itself
// if it enters none. Helm replaces lists whole, so that is the unit of override.
func (p Path) UpToList() Path {
	if i := slices.IndexFunc(p, Step.IsIndex); i >= 0 {
		return slices.Clip(p[:i])
	}
	return p
}

// InList reports whether p is a list item or lies inside one.
func (p Path) InList() bool { return slices.ContainsFunc(p, Step.IsIndex) }

// String spells the path so that it reads back as itself, as in
// podAnnotations["prometheus.io/port"]. Distinct paths have distinct strings.
func (p Path) String() string {
	var b strings.Builder
	for i, s := range p {
		switch {
		case s.IsIndex():
			b.WriteString(s.String())
		case s.key == "" || strings.ContainsFunc(s.key, needsBrackets):
			b.WriteString("[" + strconv.Quote(s.key) + "]")
		default:
			if i > 0 {
				b.WriteByte('.')
			}
			b.WriteString(s.key)
		}
	}
	return b.String()
}

func needsBrackets(r rune) bool {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
		return false
	}
	return strings.ContainsRune(` ."'[]\`, r) || !unicode.IsPrint(r) || r == unicode.ReplacementChar
}

var flagEscapes = strings.NewReplacer(`\`, `\\`, `.`, `\.`, `,`, `\,`, `=`, `\=`, `[`, `\[`)

// FlagName spells the path as the key of a --set flag.
func (p Path) FlagName() string {
	var b strings.Builder
	for i, s := range p {
		if s.IsIndex() {
			b.WriteString(s.String())
			continue
		}
		if i > 0 {
			b.WriteByte('.')
		}
		b.WriteString(flagEscapes.Replace(s.key))
	}
	return b.String()
}
