package usage

import (
	"cmp"
	"maps"
	"slices"

	"helm-tweak/model"
)

// A Site is an action in a template.
type Site struct {
	File   string
	Offset int
}

// sites records where keys are read. A nil one records nothing.
type sites struct {
	at Site
	// reads says of each site whether it reads all that lies below the key.
	reads map[*key]map[Site]bool
}

func (s *sites) enter(at Site) (leave func()) {
	outer := s.at
	s.at = at
	return func() { s.at = outer }
}

func (s *sites) note(k *key, whole bool) {
	if s == nil || s.at.File == "" { // a text that tpl runs is in no template
		return
	}
	if s.reads[k] == nil {
		s.reads[k] = map[Site]bool{}
	}
	s.reads[k][s.at] = s.reads[k][s.at] || whole
}

// Sites returns the actions that name a path, or read a map or list around it as a whole, in any branch.
func (t *Templates) Sites(scripts []string, p model.Path) []Site {
	a := &Analysis{t.members, new(key)}
	w := newWalker(t, a.root, scripts)
	w.sites = &sites{reads: map[*key]map[Site]bool{}}
	if !t.broken {
		w.all() // what it has found before its limit holds all the same
	}
	found := map[Site]bool{}
	for _, p := range a.copies(p) {
		node := Node{keys: []*key{a.root}}
		for i, step := range p {
			node = node.Below(step)
			for _, k := range node.keys {
				for site, whole := range w.sites.reads[k] {
					if whole || i == len(p)-1 {
						found[site] = true
					}
				}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b Site) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Offset-b.Offset) })
}
