package probe

import "maps"

// A Memo holds what the last check and the present one have used, and so
// stays as small as the release however long the editor is open.
type Memo[V any] struct{ recent, older map[string]V }

// Get returns a value, and keeps it for the next check.
func (m *Memo[V]) Get(key string) (V, bool) {
	if value, ok := m.recent[key]; ok {
		return value, true
	}
	value, ok := m.older[key]
	if ok {
		m.put(key, value)
	}
	return value, ok
}

// Put keeps a value, unless the trials have stopped and so may have got it wrong.
func (m *Memo[V]) Put(trials *Trials, key string, value V) {
	if !trials.Stopped() {
		m.put(key, value)
	}
}

func (m *Memo[V]) put(key string, value V) {
	if m.recent == nil {
		m.recent = map[string]V{}
	}
	m.recent[key] = value
}

// Once returns the value that is kept, or computes and keeps it.
func (m *Memo[V]) Once(trials *Trials, key string, compute func() V) V {
	value, ok := m.Get(key)
	if !ok {
		value = compute()
		m.Put(trials, key, value)
	}
	return value
}

// Keep forgets the values whose keys are not wanted.
func (m *Memo[V]) Keep(isWanted func(key string) bool) {
	for _, values := range []map[string]V{m.recent, m.older} {
		maps.DeleteFunc(values, func(key string, _ V) bool { return !isWanted(key) })
	}
}

// EndCheck ends a check, and forgets what it did not use.
func (m *Memo[V]) EndCheck() { m.older, m.recent = m.recent, nil }
