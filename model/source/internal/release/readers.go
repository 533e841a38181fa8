package release

import (
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/parallel"
	"helm-tweak/model/source/tree"
)

// Readers returns every release whose values, chart, options or existence may
// depend on a file, which need not exist. It may return some that do not.
func (c *Catalog) Readers(file string) (readers []*Release) {
	file, resolved := c.repository.Tree.Name(file), c.repository.Tree.RealPath(file)
	for i, sets := range c.inputs() {
		if slices.ContainsFunc(sets, func(s *FileSet) bool { return s.has(file, resolved) }) {
			readers = append(readers, c.Releases[i])
		}
	}
	return readers
}

// SkipsReading returns the skips that may read a file. A file in Unreadable
// counts as a broken skip that reads whatever its text mentions.
func (c *Catalog) SkipsReading(file string) (skips []Skip) {
	r := c.repository
	file, resolved := r.Tree.Name(file), r.Tree.RealPath(file)
	for i, set := range c.skipInputs() {
		if set.has(file, resolved) {
			skips = append(skips, c.Skipped[i])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Unreadable)) {
		data, _ := r.Tree.Read(name) // what cannot be read mentions nothing
		text, _ := model.DecodeText(data)
		if r.Tree.RealPath(name) == resolved || manifest.ContainsAny(text, []string{filepath.Base(file), filepath.Base(resolved)}) {
			skip := Skip{File: name, Line: 1, Reason: "it cannot be read", Broken: true}
			if syntax, ok := errors.AsType[*model.SyntaxError](c.Unreadable[name]); ok {
				skip.Line = max(syntax.Line, 1)
			}
			skips = append(skips, skip)
		}
	}
	return skips
}

func (c *Catalog) findSkipInputs(inputs map[Skip][]func(*FileSet)) []*FileSet {
	sets := make([]*FileSet, len(c.Skipped))
	for i, skip := range c.Skipped {
		sets[i] = newFileSet(c.repository)
		sets[i].Add(skip.File)
		for _, add := range inputs[skip] {
			add(sets[i])
		}
	}
	return sets
}

// findInputs gives each release a set of its own, that of its scope, and those of its parents.
func (c *Catalog) findInputs() [][]*FileSet {
	own := make([]*FileSet, len(c.Releases))
	parallel.For(len(own), func(i int) {
		own[i] = newFileSet(c.repository)
		c.Releases[i].addOwnInputs(own[i])
	})
	sets, scopes := map[*Release][]*FileSet{}, map[Scope]*FileSet{}
	for i, r := range c.Releases {
		sets[r] = own[i : i+1 : i+1]
		if r.Decl.WholeScope {
			if scopes[r.Decl.View.Scope] == nil {
				scopes[r.Decl.View.Scope] = newFileSet(c.repository)
				r.addScopesInputs(scopes[r.Decl.View.Scope])
			}
			sets[r] = append(sets[r], scopes[r.Decl.View.Scope])
		}
	}
	inputs := make([][]*FileSet, len(own))
	for i, r := range c.Releases {
		for ; r != nil; r = r.Decl.Parent {
			inputs[i] = append(inputs[i], sets[r]...)
		}
	}
	return inputs
}

// evaluatedFrom lists the files that evaluating the release again asks for.
func (r *Release) evaluatedFrom() []string {
	return tree.FilesAskedBy(r.Decl.View.Read, func(read tree.ReadFunc) { _, _ = r.Decl.Reevaluate(read) })
}

func (r *Release) addOwnInputs(set *FileSet) {
	b := r.outline()
	files := slices.Concat(r.Files(), b.lookups.asked, b.lookups.named)
	if !r.Decl.WholeScope {
		files = append(files, r.evaluatedFrom()...)
	}
	for _, at := range r.Decl.Unmodelled {
		files = append(append(files, at.File()), r.filesNamedBy(at)...)
	}
	if _, file := r.environmentSettings(); file != "" {
		files = append(files, file)
	}
	for _, file := range files {
		if set.Add(file); tree.IsGlob(file) {
			set.AddValues(set.View.Tree.Root, set.View.Tree.FromRoot(file))
		}
	}
	if r.Chart.Path != "" {
		set.AddChart(r.Chart.Path)
	}
	if r.Decl.Inputs != nil {
		r.Decl.Inputs(set)
	}
}

// addScopesInputs adds the files that any release of the scope may depend on.
func (r *Release) addScopesInputs(set *FileSet) {
	for _, file := range r.evaluatedFrom() {
		if r.Decl.View.Scope.ReachesAll(file) {
			set.Add(file)
		}
	}
}

// AddAllInputs adds all that the release depends on, through its scope and its parents too.
func (r *Release) AddAllInputs(set *FileSet) {
	for ; r != nil; r = r.Decl.Parent {
		if r.addOwnInputs(set); r.Decl.WholeScope {
			r.addScopesInputs(set)
		}
	}
}

// MayDiffer reports whether two versions of a release could have other values,
// given the files that differ between them, named as the repository names them.
func MayDiffer(a, b *Release, changed map[string]bool) bool {
	isChanged := func(name string) bool { return changed[name] }
	reads := func(r *Release) (reads bool) {
		if !r.Decl.WholeScope { // there the objects tell, and the files are all of the cluster's
			_, _ = r.Decl.Reevaluate(func(name string) ([]byte, error) { // only what it asks for matters
				reads = reads || changed[name]
				return r.Decl.View.Read(name)
			})
		}
		return reads || slices.ContainsFunc(r.Files(), isChanged) || slices.ContainsFunc(r.outline().lookups.asked, isChanged)
	}
	return reads(a) || reads(b) || !sameObjects(a, b)
}

// sameObjects reports whether two versions of a release are declared by the same objects, in the same files.
func sameObjects(a, b *Release) bool {
	return slices.Equal(a.Files(), b.Files()) && a.Chart == b.Chart && slices.Equal(a.ValuesGit, b.ValuesGit) && reflect.DeepEqual(a.PostRender, b.PostRender) &&
		len(UnmodelledChanges(a, b)) == 0 && model.Equal(a.Decl.Object.Value(), b.Decl.Object.Value()) && model.Equal(a.outline().lookups.found, b.outline().lookups.found)
}
