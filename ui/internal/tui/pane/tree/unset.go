package tree

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/shape"
)

// unset knows the keys that the chart declares or reads and nothing sets.
type unset struct {
	keyIndex *shape.KeyIndex
	values   model.Values
	below    map[string][]string // by the path of their map
}

// names returns those below a key that has a value, which may be nil.
func (u *unset) names(path model.Path, value any) []string {
	entries, isMap := value.(model.Values)
	if u.keyIndex == nil || !isMap && value != nil {
		return nil
	}
	names, known := u.below[path.String()]
	if !known {
		s := u.keyIndex.At(u.values, path)
		offered := s.ChartFields()
		if len(entries) > 0 {
			offered = append(s.Missing(), offered...)
		}
		for _, name := range offered {
			if _, set := entries[name]; !set && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		u.below[path.String()] = names
	}
	return names
}

// has reports whether a path is a row: a key with a value, or an unset one.
func (u *unset) has(path model.Path) bool {
	if _, set := model.Lookup(u.values, path); set {
		return true
	}
	parent, _ := model.Lookup(u.values, path.Parent())
	return u.has(path.Parent()) && slices.Contains(u.names(path.Parent(), parent), path.Last().Key())
}

// About is what a search knows of keys besides their paths and values.
type About struct {
	entries []shape.Entry
	byKey   map[string]int
}

// NewAbout prepares the entries for searching, which takes a while.
func NewAbout(entries []shape.Entry) *About {
	a := &About{entries, make(map[string]int, len(entries))}
	for i, e := range entries {
		a.entries[i].Text, a.byKey[e.Key.String()] = strings.ToLower(e.Text), i
	}
	return a
}

func (a *About) has(key model.Path) bool {
	_, ok := a.byKey[key.String()]
	return ok
}

// unsetKeys lists the unset keys that a row is, or stands for.
func (r row) unsetKeys() (keys []model.Path) {
	if len(r.folded) == 0 && r.unset {
		return []model.Path{r.path}
	}
	for _, name := range r.folded {
		keys = append(keys, r.path.Parent().Child(name))
	}
	return keys
}

// Folded reports whether the row at the cursor stands for several unset keys.
func (p *Pane) Folded() bool { return len(p.rows) > 0 && len(p.rows[p.scroll.Cursor].folded) > 0 }

// Reveal gives each of those keys a row.
func (p *Pane) Reveal() {
	for _, key := range p.rows[p.scroll.Cursor].unsetKeys() {
		p.revealed[key.String()] = true
	}
	p.rebuild()
}
