package source

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
)

// Readers returns every release whose values, chart, options or existence may
// depend on a file, which need not exist. It may return some that do not.
func (c *Catalog) Readers(file string) (readers []*Release) {
	file, real := c.repository.tidy(file), c.repository.real(file)
	for i, sets := range c.inputs() {
		if slices.ContainsFunc(sets, func(s *fileSet) bool { return s.has(file, real) }) {
			readers = append(readers, c.Releases[i])
		}
	}
	return readers
}

// SkipsReading returns the skips that may read a file. A file in Unreadable
// counts as a broken skip that reads whatever its text mentions.
func (c *Catalog) SkipsReading(file string) (skips []Skip) {
	r := c.repository
	file, real := r.tidy(file), r.real(file)
	for i, set := range c.skipInputs() {
		if set.has(file, real) {
			skips = append(skips, c.Skipped[i])
		}
	}
	for _, name := range sortedKeys(c.Unreadable) {
		data, _ := r.read(name) // what cannot be read mentions nothing
		text, _ := model.DecodeText(data)
		if r.real(name) == real || holdsAny(text, []string{filepath.Base(file), filepath.Base(real)}) {
			skip := Skip{File: name, Line: 1, Reason: "it cannot be read", Broken: true}
			if syntax, ok := errors.AsType[*model.SyntaxError](c.Unreadable[name]); ok {
				skip.Line = max(syntax.Line, 1)
			}
			skips = append(skips, skip)
		}
	}
	return skips
}

func (c *Catalog) findSkipInputs(inputs map[Skip][]func(*fileSet)) []*fileSet {
	sets := make([]*fileSet, len(c.Skipped))
	for i, skip := range c.Skipped {
		sets[i] = newFileSet(c.repository)
		sets[i].add(skip.File)
		for _, add := range inputs[skip] {
			add(sets[i])
		}
	}
	return sets
}

// findInputs gives each release a set of its own, that of its cluster, and those of its parents.
func (c *Catalog) findInputs() [][]*fileSet {
	own := make([]*fileSet, len(c.Releases))
	inParallel(len(own), func(i int) {
		own[i] = newFileSet(c.repository)
		c.Releases[i].addOwnInputs(own[i])
	})
	sets, clusters := map[*Release][]*fileSet{}, map[*cluster]*fileSet{}
	for i, r := range c.Releases {
		sets[r] = own[i : i+1 : i+1]
		if r.inCluster {
			if clusters[r.view.scope] == nil {
				clusters[r.view.scope] = newFileSet(c.repository)
				r.addClustersInputs(clusters[r.view.scope])
			}
			sets[r] = append(sets[r], clusters[r.view.scope])
		}
	}
	inputs := make([][]*fileSet, len(own))
	for i, r := range c.Releases {
		for ; r != nil; r = r.parent {
			inputs[i] = append(inputs[i], sets[r]...)
		}
	}
	return inputs
}

// evaluatedFrom lists the files that evaluating the release again asks for.
func (r *Release) evaluatedFrom() []string {
	return filesAskedBy(r.view.read, func(read ReadFunc) { _, _ = r.again(read) })
}

func (r *Release) addOwnInputs(set *fileSet) {
	b := r.outline()
	files := slices.Concat(r.Files(), b.asked, b.named)
	if !r.inCluster {
		files = append(files, r.evaluatedFrom()...)
	}
	for _, file := range files {
		if set.add(file); strings.ContainsAny(file, "*?[") {
			set.addValues(set.root, set.fromRoot(file))
		}
	}
	if r.Chart.Path != "" {
		set.addChart(r.Chart.Path)
	}
	if r.inputs != nil {
		r.inputs(set)
	}
}

// addClustersInputs adds the files that any release of the cluster may depend on.
// That leaves out those which hold only releases or their values, since each
// release knows its own.
func (r *Release) addClustersInputs(set *fileSet) {
	c := r.view.scope
	for _, file := range r.evaluatedFrom() {
		mayBeVariable, isData := c.dataFiles[file]
		isOwned := isData && !mayBeVariable
		if !isData && c.used[file] {
			objects := r.view.objectsIn(file)
			isOwned = len(objects) > 0 && !slices.ContainsFunc(objects, func(o node) bool {
				_, isRelease := kindOf(o)
				return !isRelease
			})
		}
		if c.copies || !isOwned {
			set.add(file)
		}
	}
}

func (r *Release) addAllInputs(set *fileSet) {
	for ; r != nil; r = r.parent {
		if r.addOwnInputs(set); r.inCluster {
			r.addClustersInputs(set)
		}
	}
}
