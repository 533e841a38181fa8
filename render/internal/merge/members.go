package merge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
)

// A Member is a chart at its place in a tree of charts. A subchart with
// several aliases is several members.
type Member struct {
	Chart      *chart.Chart
	Prefix     model.Path // where its values stand
	Folder     string     // the start of its templates' names
	Conditions []model.Path
	Tags       []string
}

// Members lists a loaded chart and all of its subcharts, parents first.
func Members(c *chart.Chart) []Member {
	return appendMembers(nil, Member{Chart: c, Folder: c.Name()})
}

func appendMembers(members []Member, m Member) []Member {
	members = append(members, m)
	child := func(c *chart.Chart, name string) Member {
		return Member{Chart: c, Prefix: m.Prefix.Child(name), Folder: path.Join(m.Folder, "charts", name)}
	}
	declared := m.Chart.Metadata.Dependencies
	present := m.Chart.Dependencies()
	for _, d := range declared {
		i := slices.IndexFunc(present, func(c *chart.Chart) bool { return satisfies(c, d) })
		if i < 0 {
			continue
		}
		name := d.Name
		if d.Alias != "" {
			name = d.Alias
		}
		members = appendMembers(members, withSwitches(child(present[i], name), d))
	}
	for _, c := range present {
		if slices.ContainsFunc(declared, func(d *chart.Dependency) bool { return satisfies(c, d) }) {
			continue
		}
		// Helm switches charts by name or alias, even one whose version is not the declared one.
		sub := child(c, c.Name())
		if i := slices.IndexFunc(declared, func(d *chart.Dependency) bool { return cmp.Or(d.Alias, d.Name) == c.Name() }); i >= 0 {
			sub = withSwitches(sub, declared[i])
		}
		members = appendMembers(members, sub)
	}
	return members
}

func satisfies(c *chart.Chart, d *chart.Dependency) bool {
	return c.Name() == d.Name && chartutil.IsCompatibleRange(d.Version, c.Metadata.Version)
}

func withSwitches(m Member, d *chart.Dependency) Member {
	m.Tags = d.Tags
	for condition := range strings.SplitSeq(strings.TrimSpace(d.Condition), ",") {
		if condition != "" {
			m.Conditions = append(m.Conditions, m.Prefix.Parent().Join(model.Keys(strings.Split(condition, ".")...)...))
		}
	}
	return m
}

// IsLibrary reports whether the chart only lends helpers to others.
func IsLibrary(c *chart.Chart) bool { return strings.EqualFold(c.Metadata.Type, "library") }

// Copy returns a chart that Helm may process without changing c. Files and
// values are shared: Helm replaces those rather than writing to them.
func Copy(c *chart.Chart) *chart.Chart {
	copied, metadata := *c, *c.Metadata
	copied.Metadata = &metadata
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, d := range metadata.Dependencies {
		dependency := *d
		metadata.Dependencies[i] = &dependency
	}
	children := make([]*chart.Chart, len(c.Dependencies()))
	for i, d := range c.Dependencies() {
		children[i] = Copy(d)
	}
	copied.SetDependencies(children...)
	return &copied
}

// AllEnabled returns a copy of the chart in which no subchart can be switched off.
func AllEnabled(c *chart.Chart) *chart.Chart {
	c = Copy(c)
	var strip func(*chart.Chart)
	strip = func(c *chart.Chart) {
		for _, d := range c.Metadata.Dependencies {
			d.Condition, d.Tags = "", nil
		}
		for _, d := range c.Dependencies() {
			strip(d)
		}
	}
	strip(c)
	return c
}

// Aliases returns the paths that can supply the value at p, strongest first:
// p alone, or for a subchart's global, the same key in each chart above it.
func Aliases(members []Member, p model.Path) []model.Path {
	for _, m := range members[1:] {
		if n := len(m.Prefix); len(p) > n && p[n] == model.Key(chartutil.GlobalKey) && p.HasPrefix(m.Prefix) {
			aliases := make([]model.Path, n+1)
			for i := range aliases {
				aliases[i] = p[:i].Join(p[n:]...)
			}
			return aliases
		}
	}
	return []model.Path{p}
}
