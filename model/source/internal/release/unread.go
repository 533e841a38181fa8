package release

import (
	"path/filepath"
	"slices"
)

// UnseenReaders returns the releases with a values template that only their
// tool can evaluate, and that may take in a file which is none of their layers.
func (c *Catalog) UnseenReaders(file string) (readers []*Release) {
	file, resolved := c.repository.Tree.Name(file), c.repository.Tree.RealPath(file)
	for _, r := range c.Releases {
		if !r.outline().NeedsProgram || slices.Contains(r.Files(), file) {
			continue
		}
		set := newFileSet(c.repository)
		r.addOwnInputs(set)
		for templates := r.outline().lookups.named; len(templates) > 0; templates = templates[1:] {
			if name := templates[0]; filepath.Ext(name) == ".gotmpl" && set.FirstVisit("template", name) && !set.View.Tree.LeadsOut(name) {
				data, _ := set.View.Read(name) // a missing one names nothing
				templates = slices.Concat(templates, set.AddNamedInText(filepath.Dir(name), string(data)))
			}
		}
		if set.has(file, resolved) && !r.InChart(file) {
			readers = append(readers, r)
		}
	}
	return readers
}
