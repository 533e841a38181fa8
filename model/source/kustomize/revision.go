package kustomize

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/tree"
)

// An edit that leaves every name, label and target as it was leaves each object with the
// same patches, and its marks say which those are. So kustomize can be shown that
// object alone, however large its overlay.

// A Revision is a build after edits that leave it as many objects, of the same kinds.
type Revision struct {
	// Changed are the indexes of the objects that may have another text.
	Changed []int

	of    *Build
	was   map[string][]byte
	read  tree.ReadFunc
	whole func() *Build
	// isWhole says that the whole has been built.
	isWhole bool
}

// Revise returns the build as some files give it. was holds the earlier text of those that differ.
// It reports false if the build fails, or has other objects or inputs.
func (b *Build) Revise(was map[string][]byte, read tree.ReadFunc) (*Revision, bool) {
	if b.Summary.Failure != nil {
		return nil, false
	}
	r := &Revision{of: b, was: was, read: read, whole: sync.OnceValue(func() *Build { return Run(b.plan.view.Repo, b.plan.dir, b.plan.request, read) })}
	if r.findChanged() {
		return r, true
	}
	r.isWhole, r.Changed = true, nil
	whole := r.whole()
	for i, o := range whole.Objects {
		if i < len(b.Objects) && o.Text != b.Objects[i].Text {
			r.Changed = append(r.Changed, i)
		}
	}
	return r, r.isAlike(whole)
}

func (r *Revision) isAlike(whole *Build) bool {
	return whole.Summary.Failure == nil && slices.Equal(whole.reads, r.of.reads) &&
		slices.EqualFunc(whole.Objects, r.of.Objects, func(a, b *Object) bool { return a.Group == b.Group && a.Kind == b.Kind && a.Namespace == b.Namespace })
}

// Object returns the ith object, and the build that can parse it.
func (r *Revision) Object(i int) (*Build, *Object) {
	if !r.isWhole {
		if !r.isStale(r.of.Objects[i]) {
			return r.of, r.of.Objects[i]
		}
		if b, o := r.alone(i); o != nil {
			return b, o
		}
	}
	if whole := r.whole(); r.isWhole || r.isAlike(whole) {
		return whole, whole.Objects[i]
	}
	return r.of, r.of.Objects[i]
}

// isStale reports whether an object may point into the earlier text of a file.
func (r *Revision) isStale(o *Object) bool {
	for file := range r.was {
		if tree.IsKustomization(file) && r.of.Reads(file) || slices.ContainsFunc(o.marks, func(i int) bool { return r.of.plan.marks[i].source == file }) {
			return true
		}
	}
	return false
}

// findChanged builds alone each object that an edit reaches. It reports false where that is in doubt, or would not pay.
func (r *Revision) findChanged() bool {
	const smallBuild, mostChanged = 8, 4
	b := r.of
	if len(b.Summary.Used) <= smallBuild || b.Summary.CopiesFields || b.plan.isConfigured {
		return false
	}
	for _, file := range slices.Sorted(maps.Keys(r.was)) {
		if !b.Reads(file) {
			continue
		}
		sources, ok := r.editedIn(file)
		if !ok || slices.ContainsFunc(b.Summary.Generators, func(g manifest.GeneratedKey) bool { return g.File == file }) {
			return false
		}
		for _, source := range sources {
			reached := b.objectsBySource()[source]
			if r.Changed = append(r.Changed, reached...); len(reached) == 0 || len(reached) > mostChanged {
				return false
			}
		}
	}
	return !slices.ContainsFunc(r.Changed, func(i int) bool {
		_, o := r.alone(i)
		return o == nil
	})
}

type sourcesKey struct{}

func (b *Build) objectsBySource() map[string][]int {
	return tree.Cached(&b.cache, sourcesKey{}, func() map[string][]int {
		bySource := map[string][]int{}
		for i, o := range b.Objects {
			for _, m := range o.marks {
				source := b.plan.marks[m].source
				bySource[source] = slices.Compact(append(bySource[source], i))
			}
		}
		return bySource
	})
}

type earlierKey string

// editedIn returns the sources of the marks that a file's edits are in. It reports
// false if they could add or remove an object, or change which patches one gets.
func (r *Revision) editedIn(file string) (sources []string, ok bool) {
	repository := r.of.plan.view.Repo
	data, _ := r.read(file) // it has been read
	if !tree.IsKustomization(file) {
		return []string{file}, keepsHeads(r.was[file], data, repository.Tools.Followed)
	}
	before := tree.Cached(&r.of.cache, earlierKey(file), func() []*model.Document {
		docs, _ := model.ParseDocuments(file, r.was[file]) // it has been built
		return docs
	})
	now, err := repository.Parser.Objects(file, data)
	if err != nil || len(before) != 1 || len(now) != 1 {
		return nil, false
	}
	for _, key := range model.Differences(before[0].Values(), now[0].Values()) {
		old, _ := manifest.ValueAt(before[0].Values(), key).(string)
		at := now[0].Below(key)
		if len(key) != 3 || key[0].Key() != "patches" || at.Field() != "patch" || !keepsHeads([]byte(old), []byte(at.Text()), repository.Tools.Followed) {
			return nil, false
		}
		sources = append(sources, at.Key())
	}
	return sources, true
}

var bodyFields = []string{"spec", "data", "stringData"}

// keepsHeads reports whether two versions of a manifest or patch differ only in the bodies of objects of some kinds.
func keepsHeads(before, now []byte, kinds []string) bool {
	x, errBefore := model.ParseDocuments("", before)
	y, errNow := model.ParseDocuments("", now)
	if len(x)+len(y) == 0 {
		return onlyPatchesBodies(before) && onlyPatchesBodies(now)
	}
	const separator = "\n---" // a document that is no map is not among those
	return errBefore == nil && errNow == nil && strings.Count(string(before), separator) == strings.Count(string(now), separator) && slices.EqualFunc(x, y, func(a, b *model.Document) bool {
		kind, _ := a.Values()["kind"].(string)
		return !slices.ContainsFunc(model.Differences(a.Values(), b.Values()), func(key model.Path) bool {
			return !slices.Contains(kinds, kind) || !slices.Contains(bodyFields, key[0].Key())
		})
	})
}

// onlyPatchesBodies is false for anything but a JSON patch.
func onlyPatchesBodies(text []byte) bool {
	list, err := model.ParseList("", text)
	if err != nil {
		return false
	}
	ops := manifest.Node{Doc: list}.At(model.ListKey).Items()
	return len(ops) > 0 && !slices.ContainsFunc(ops, func(op manifest.Node) bool {
		field, _, _ := strings.Cut(strings.TrimPrefix(op.At("path").Text(), "/"), "/")
		return !slices.Contains(bodyFields, field) || op.At("from").IsSet()
	})
}

// A narrowing holds the folders and the sources of marks that one object comes from.
type narrowing map[string]bool

func (n narrowing) leavesOut(source string) bool { return n != nil && !n[source] }

// narrowed returns those of a kustomization's resources that the build is to have.
func (s planStep) narrowed(names []string) []string {
	if s.plan.request.only == nil {
		return names
	}
	s.plan.leftOut++
	return slices.DeleteFunc(names, func(name string) bool { return s.plan.request.only.leavesOut(s.plan.view.Tree.Beside(s.file, name)) })
}

type aloneKey int

// alone builds the ith object without the others. That is trusted only if it gives
// the very same object from the earlier files. Otherwise the object is nil.
func (r *Revision) alone(i int) (*Build, *Object) {
	of, old := r.of, r.of.Objects[i]
	if len(old.marks) == 0 || of.plan.marks[old.marks[0]].isPatch {
		return nil, nil
	}
	request, first := of.plan.request, of.plan.marks[old.marks[0]]
	request.only = narrowing{}
	for _, k := range first.chain {
		request.only[filepath.Dir(k.Doc.Name())] = true
	}
	for _, m := range old.marks {
		request.only[of.plan.marks[m].source] = true
	}
	build := func(read tree.ReadFunc) (*Build, *Object) {
		b := Run(of.plan.view.Repo, of.plan.dir, request, read)
		for _, o := range b.Objects {
			if o.Group == old.Group && o.Kind == old.Kind && o.Name == old.Name && o.Namespace == old.Namespace && maps.Equal(o.Labels, old.Labels) && maps.Equal(o.Annotations, old.Annotations) &&
				slices.EqualFunc(o.marks, old.marks, func(x, y int) bool { return b.plan.marks[x].source == of.plan.marks[y].source }) && len(b.plan.marks[o.marks[0]].chain) == len(first.chain) {
				return b, o
			}
		}
		return nil, nil
	}
	if !tree.Cached(&of.cache, aloneKey(i), func() bool {
		_, o := build(func(name string) ([]byte, error) {
			if data, differs := r.was[name]; differs {
				return data, nil
			}
			return r.read(name)
		})
		return o != nil && o.Text == old.Text
	}) {
		return nil, nil
	}
	return build(r.read)
}
