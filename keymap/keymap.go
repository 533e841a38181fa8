// Package keymap is the editor's one table of keys. Dispatch, the footer, the
// help screen, rebinding and docs/keys.md all read it.
package keymap

import "slices"

// An Action is something that a key does. Its name is the one used in settings.
type Action string

// A Scope says where a key is listened for.
type Scope string

// The scopes. Keys of Anywhere and Moving also work in Tree and Preview.
// Those of Compared come before those of Tree while environments are compared.
const (
	Anywhere  Scope = "Anywhere"
	Moving    Scope = "Moving"
	Tree      Scope = "Values"
	Preview   Scope = "Preview"
	Compared  Scope = "Comparison"
	Upgrading Scope = "Upgrade"
	Field     Scope = "Text fields"
	Dialog    Scope = "Export dialog"
)

// A Binding is one row of the table. Keys are named as Bubble Tea names them,
// except that the space bar is "space".
type Binding struct {
	Action Action
	Scope  Scope
	Keys   []string
	Label  string // for the footer
	Help   string
}

// A Map is a table of bindings. The zero value has none; start from Default.
type Map struct{ bindings []Binding }

// Default returns the built-in table.
func Default() Map { return Map{defaults} }

// Bindings returns the table's rows, grouped by scope.
func (m Map) Bindings() []Binding { return slices.Clone(m.bindings) }

// Binding returns an action's row.
func (m Map) Binding(a Action) Binding {
	if i := slices.IndexFunc(m.bindings, func(b Binding) bool { return b.Action == a }); i >= 0 {
		return m.bindings[i]
	}
	return Binding{}
}

// Key returns the first key of an action, for hints. It is empty if there is none.
func (m Map) Key(a Action) string {
	if keys := m.Binding(a).Keys; len(keys) > 0 {
		return keys[0]
	}
	return ""
}

// Lookup returns what a key does in the first of the scopes that knows it, or "".
func (m Map) Lookup(key string, scopes ...Scope) Action {
	if key == " " {
		key = "space"
	}
	for _, scope := range scopes {
		for _, b := range m.bindings {
			if b.Scope == scope && slices.Contains(b.Keys, key) {
				return b.Action
			}
		}
	}
	return ""
}
