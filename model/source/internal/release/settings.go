package release

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"helm-tweak/model/settings"
	"helm-tweak/model/source/tree"
)

type settingsKey string

// settingsAt returns the settings of a folder and of those above it, nearest first.
// A faulty file is left out: whoever opens a release beneath it reports that.
func (r *Repository) settingsAt(dir string) []*settings.File {
	dir = r.Tree.Absolute(dir)
	return tree.Cached(r.Cache, settingsKey(dir), func() (files []*settings.File) {
		name := r.Tree.Name(filepath.Join(dir, settings.Name))
		if r.Tree.Exists(name) {
			data, _ := r.Tree.Read(name) // then it sets nothing
			if f, err := settings.Parse(name, data); err == nil {
				files = append(files, f)
			}
		}
		if above := filepath.Dir(dir); above != dir {
			files = append(files, r.settingsAt(above)...)
		}
		return files
	})
}

// Excludes reports whether the settings keep a file out of the catalog.
func (r *Repository) Excludes(file string) bool {
	return slices.ContainsFunc(r.settingsAt(filepath.Dir(file)), func(f *settings.File) bool {
		rel, _ := filepath.Rel(r.Tree.Absolute(filepath.Dir(f.Name)), r.Tree.Absolute(file))
		return rel != settings.Name && f.Excludes(filepath.ToSlash(rel))
	})
}

// ExcludesRelease reports whether the settings exclude a file that declares a release, or leads to it.
func (r *Repository) ExcludesRelease(release *Release) bool {
	for ; release != nil; release = release.Decl.Parent {
		if r.Excludes(release.File) || slices.ContainsFunc(release.Decl.Via, r.Excludes) {
			return true
		}
	}
	return false
}

// dropExcluded takes out what excluded files declare.
func (d *Discovery) dropExcluded() {
	excludes := d.View.Repo.Excludes
	d.Found.Releases = slices.DeleteFunc(d.Found.Releases, d.View.Repo.ExcludesRelease)
	d.Found.Skips = slices.DeleteFunc(d.Found.Skips, func(s Skip) bool { return excludes(s.File) })
	maps.DeleteFunc(d.Unreadable, func(file string, _ error) bool { return excludes(file) })
}

// environmentSettings returns what the nearest settings say of the release's environment, and their file.
func (r *Release) environmentSettings() (e settings.Environment, file string) {
	if r.Environment == "" {
		return e, ""
	}
	for _, f := range r.Decl.View.Repo.settingsAt(filepath.Dir(r.File)) {
		if i := slices.IndexFunc(f.Environments, func(e settings.Environment) bool { return e.Name == r.Environment }); i >= 0 {
			return f.Environments[i], f.Name
		}
	}
	return e, ""
}

// Context returns the kubeconfig's context that the settings give the release's environment, or "".
func (r *Release) Context() string {
	e, _ := r.environmentSettings()
	return e.Context
}

// takeEnvironment completes the release's own options with those of its environment.
func (r *Release) takeEnvironment() {
	e, _ := r.environmentSettings()
	r.KubeVersion = cmp.Or(r.KubeVersion, e.KubeVersion)
	for _, version := range e.APIVersions {
		if !slices.Contains(r.APIVersions, version) {
			r.APIVersions = append(slices.Clip(r.APIVersions), version)
		}
	}
}

// environmentOrder returns the environments that the settings list, in the order
// of promotion. The catalog may have others, and need not have these.
func (c *Catalog) environmentOrder() (names []string) {
	folders := []string{c.repository.Root()}
	for _, r := range c.Releases {
		folders = append(folders, filepath.Dir(r.File))
	}
	for _, dir := range folders {
		for _, f := range c.repository.settingsAt(dir) {
			for _, e := range f.Environments {
				if !slices.Contains(names, e.Name) {
					names = append(names, e.Name)
				}
			}
		}
	}
	return names
}

// An UnusedEnvironment is an entry of the settings that applies to no release.
type UnusedEnvironment struct {
	Name string
	Place
}

// UnusedEnvironments returns the entries of environments that no release beneath their file is in.
func (c *Catalog) UnusedEnvironments() (unused []UnusedEnvironment) {
	r := c.repository
	for _, file := range r.Tree.FilesCalled(settings.Name) {
		for _, top := range r.View(r.Tree.Read, "").ObjectsIn(file) {
			for _, entry := range top.At("environments").Items() {
				name := cmp.Or(entry.At("name").Text(), entry.Text())
				isIn := func(each *Release) bool { return each.Environment == name && r.Holds(filepath.Dir(file), each.File) }
				if name != "" && !r.Excludes(file) && !slices.ContainsFunc(c.Releases, isIn) {
					unused = append(unused, UnusedEnvironment{name, Place{file, entry.Line()}})
				}
			}
		}
	}
	return unused
}
