package workspace

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/ui/internal/core/files"
)

// A Group is one release in each of its environments, on one state of the
// files. Its methods change nothing: they return the group on other files,
// which a workspace takes as one step of undo.
type Group []*Snapshot

// On returns the release as other files give it, with no layer chosen.
func (s *Snapshot) On(f *files.State) (*Snapshot, error) {
	if s.Files == f && !s.Chosen && s.recipe.avoided == nil {
		return s, nil
	}
	r := s.recipe
	r.chosen, r.avoided = model.LayerID{}, nil
	return r.derive(f)
}

// Subject tells a release from the others that are open on the same files.
func (r *Release) Subject() string {
	if r.Declared == nil {
		return r.Home
	}
	return r.Declared.File + "\n" + r.Declared.FullID
}

// Choosing returns the release with every edit going to layer i.
func (s *Snapshot) Choosing(i int) (*Snapshot, error) {
	r := s.recipe
	r.chosen = s.Layers[i].ID()
	return r.derive(s.Files)
}

// Environment names the release's environment, or is empty.
func (r *Release) Environment() string {
	if r.Declared == nil {
		return ""
	}
	return r.Declared.Environment
}

// On returns the group as other files give it.
func (g Group) On(f *files.State) (Group, error) {
	next := make(Group, len(g))
	for i, s := range g {
		var err error
		next[i], err = s.On(f)
		if err != nil {
			return nil, err
		}
	}
	return next, nil
}

// Files returns the state that the group is derived from.
func (g Group) Files() *files.State { return g[0].Files }

// Environments lists the members' environments.
func (g Group) Environments() []string {
	names := make([]string, len(g))
	for i, s := range g {
		names[i] = s.Environment()
	}
	return names
}

// Index returns the member that is in an environment.
func (g Group) Index(environment string) (int, error) {
	i := slices.Index(g.Environments(), environment)
	if i < 0 {
		return 0, fmt.Errorf("%s has no environment %s; it has %s", g[0].Options.ReleaseName, environment, strings.Join(g.Environments(), ", "))
	}
	return i, nil
}

// A Row is one key in every member.
type Row struct {
	Key   model.Path
	Cells []Cell
	// Repeated says that the members agree, and each spells the value itself.
	Repeated bool
}

// A Cell is a key's effective value in one member.
type Cell struct {
	Value any
	Set   bool // it has the key
	Own   bool // in a layer that no other member has
}

// Rows returns the keys whose effective values differ or are repeated. A list is one value.
func (g Group) Rows() []Row {
	trees := make([]any, len(g))
	for i, s := range g {
		trees[i] = s.Effective()
	}
	rows := g.rows(nil, trees, slices.Repeat([]bool{true}, len(g)))
	if !slices.ContainsFunc(g, func(s *Snapshot) bool { return s.Version() != g[0].Version() }) {
		return rows
	}
	// Two versions of a chart differ in many defaults, which would bury what people have set.
	return slices.DeleteFunc(rows, func(row Row) bool {
		return !slices.ContainsFunc(g, func(s *Snapshot) bool { _, set := s.Layers.Setter(row.Key); return set })
	})
}

func (g Group) rows(at model.Path, trees []any, set []bool) (rows []Row) {
	var union model.Values
	descend, same := true, true
	for i, tree := range trees {
		m, isMap := tree.(model.Values)
		descend, same = descend && (isMap || !set[i]), same && set[i] == set[0] && model.Equal(tree, trees[0])
		union = model.Merge(union, m)
	}
	if same && len(at) > 0 && slices.ContainsFunc(g, func(s *Snapshot) bool { _, own := model.Lookup(s.User, at); return !own }) {
		return nil
	}
	if !descend || len(union) == 0 {
		if row := g.Row(at); len(at) > 0 && (!same || row.Repeated) {
			return []Row{row}
		}
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(union)) {
		children, has := make([]any, len(g)), make([]bool, len(g))
		for i, tree := range trees {
			children[i], has[i] = model.Lookup(tree, model.Keys(key))
		}
		rows = append(rows, g.rows(at.Child(key), children, has)...)
	}
	return rows
}

// Row returns the row of any key.
func (g Group) Row(key model.Path) Row {
	row := Row{Key: key, Repeated: true}
	for _, s := range g {
		cell := Cell{Own: g.owns(s, key)}
		cell.Value, cell.Set = model.Lookup(s.Effective(), key)
		row.Cells = append(row.Cells, cell)
		row.Repeated = row.Repeated && cell.Own && cell.Set && model.Equal(cell.Value, row.Cells[0].Value)
	}
	return row
}

// RenamedAs returns a member under another's name and namespace, so that their
// manifests differ only by what their values and charts do.
func (s *Snapshot) RenamedAs(other *Snapshot) *Snapshot {
	like := *s
	like.Options.ReleaseName, like.Options.Namespace = other.Options.ReleaseName, other.Options.Namespace
	if own, theirs := s.Options.Kustomize, other.Options.Kustomize; own != nil && theirs != nil {
		renamed := *own
		renamed.Labels = maps.Clone(own.Labels)
		for _, label := range source.OriginLabels {
			if value, has := theirs.Labels[label]; has {
				renamed.Labels[label] = value
			}
		}
		like.Options.Kustomize = &renamed
	}
	return &like
}

func (g Group) owns(s *Snapshot, key model.Path) bool {
	i, set := s.Layers.Setter(key)
	return set && (s.Layers[i].Document == nil || !slices.ContainsFunc(g, func(other *Snapshot) bool { return slices.Contains(s.Reach(i), other.Declared.FullID) }))
}

func (g Group) holdsAll(ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool {
		return !slices.ContainsFunc(g, func(s *Snapshot) bool { return s.Declared.FullID == id })
	})
}

func (g Group) write(doc *model.Document) (Group, error) {
	f, err := g.Files().With([]*model.Document{doc}, nil)
	if err != nil {
		return nil, err
	}
	next := slices.Clone(g)
	for i := 0; i < len(next) && err == nil; i++ {
		if next[i] = g[i].carriedTo(f); g[i].isMadeOf(doc.Name()) {
			next[i], err = g[i].On(f)
		}
	}
	for i := 0; i < len(next) && err == nil; i++ {
		if less := pruned(g[i], next[i]); less != f {
			return g.On(less)
		}
	}
	return next, err
}

// carriedTo returns a snapshot on other files, none of whose changes it is made of.
func (s *Snapshot) carriedTo(f *files.State) *Snapshot {
	next := *s
	next.Files = f
	return &next
}

func (r *Release) isMadeOf(file string) bool {
	return r.Declared.Declares(file) || r.defaults != nil && r.defaults.Name() == file || slices.ContainsFunc(r.Layers, func(l model.Layer) bool { return l.File() == file })
}
