package merge

import (
	"maps"

	"helm.sh/helm/v3/pkg/chart"

	"helm-tweak/model"
)

// A selection is a set of subtrees of the values.
type selection struct {
	whole    bool
	children map[string]*selection
}

func (s *selection) add(p model.Path) {
	for _, step := range p {
		if s.whole {
			return
		}
		if s.children[step.Key()] == nil {
			if s.children == nil {
				s.children = map[string]*selection{}
			}
			s.children[step.Key()] = new(selection)
		}
		s = s.children[step.Key()]
	}
	*s = selection{whole: true}
}

func (s *selection) below(key string) *selection {
	if s.whole {
		return s
	}
	return s.children[key]
}

func (s *selection) touches(p model.Path) bool {
	for _, step := range p {
		s = s.below(step.Key())
		if s == nil {
			return false
		}
	}
	return true
}

func (s *selection) leaves(paths []model.Path, at model.Path) []model.Path {
	if s.whole {
		return append(paths, at)
	}
	for key, c := range s.children {
		paths = c.leaves(paths, at.Child(key))
	}
	return paths
}

// widen takes a subtree whole where a layer has a null or scalar in place of
// its map, since that decides the fate of all the map's keys at once.
func (s *selection) widen(layer model.Values) {
	for key, c := range s.children {
		v, present := layer[key]
		if m, ok := v.(model.Values); ok {
			c.widen(m)
		} else if present {
			*c = selection{whole: true}
		}
	}
}

func (s *selection) widenForChart(c *chart.Chart) {
	s.widen(c.Values)
	for _, d := range c.Dependencies() {
		if inner := s.children[d.Name()]; inner != nil {
			inner.widenForChart(d)
		}
	}
}

// of returns the selected part of a layer.
func (s *selection) of(layer model.Values) model.Values {
	if s.whole {
		return layer
	}
	part := model.Values{}
	for key, c := range s.children {
		v, present := layer[key]
		if m, ok := v.(model.Values); ok {
			part[key] = c.of(m)
		} else if present {
			part[key] = v
		}
	}
	return part
}

func (s *selection) ofChart(c *chart.Chart) *chart.Chart {
	part := &chart.Chart{Metadata: c.Metadata, Values: s.of(c.Values)}
	for _, d := range c.Dependencies() {
		if inner := s.below(d.Name()); inner != nil {
			part.AddDependency(inner.ofChart(d))
		}
	}
	return part
}

// graft returns the tree with its selected subtrees taken from part.
func (s *selection) graft(tree, part model.Values) model.Values {
	result := make(model.Values, len(tree))
	maps.Copy(result, tree)
	for key, c := range s.children {
		v, present := part[key]
		switch m, ok := v.(model.Values); {
		case !present:
			delete(result, key)
		case ok && !c.whole:
			old, _ := tree[key].(model.Values)
			result[key] = c.graft(old, m)
		default:
			result[key] = v
		}
	}
	return result
}
