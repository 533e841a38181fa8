package flux

import (
	"maps"
	"slices"
	"strings"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/kustomize"
	"helm-tweak/model/source/tree"
)

// A revision is an evaluation after edits that change only HelmReleases and the data
// that they refer to. The same folders are then built with the same variables, so
// only the builds that read an edited file need be looked at. It is a release.Scope.
type revision struct {
	*evaluation
	revised map[*appliedBuild]*kustomize.Revision
	// renamed holds the generated objects whose hash has changed, by kind and new name.
	renamed map[[2]string][]appliedObject
}

// revise is a release's Shortcut. It returns nil if the evaluation itself is at hand, or none is near enough.
func revise(key string, r *release.Release, read tree.ReadFunc) *release.Release {
	var evaluations []*evaluation
	var earlier []map[string][]byte
	for e, was := range evaluationsOf(r.Decl.View.Repo).Recent(key, read) {
		if len(was) == 0 {
			return nil
		}
		evaluations, earlier = append(evaluations, e), append(earlier, was)
	}
	for i, e := range evaluations {
		if m, known := e.sources[keyOf(r)]; known {
			if v := e.revision(earlier[i], read); v != nil {
				return v.releaseOf(m, r, read)
			}
		}
	}
	return nil
}

// noteStructure takes an object that need not be set.
func (e *evaluation) noteStructure(object manifest.Node) {
	if object.Origin != nil {
		for _, p := range object.Origin.Parts {
			e.structure[p.File] = true
		}
	} else if object.Doc != nil {
		e.structure[object.Doc.Name()] = true
	}
}

// revision returns nil unless the edits are of that sort. was holds the earlier text of the edited files.
func (e *evaluation) revision(was map[string][]byte, read tree.ReadFunc) *revision {
	v := &revision{e, map[*appliedBuild]*kustomize.Revision{}, map[[2]string][]appliedObject{}}
	edited := slices.Collect(maps.Keys(was))
	if slices.ContainsFunc(edited, func(file string) bool {
		_, isData := e.dataFiles[file]
		return e.structure[file] || !e.used[file] && !isData
	}) {
		return nil
	}
	for _, b := range e.builds {
		if !slices.ContainsFunc(edited, b.Reads) {
			continue
		}
		revised, ok := b.Revise(was, read)
		if !ok {
			return nil
		}
		v.revised[b] = revised
		for _, i := range revised.Changed {
			in, o := revised.Object(i)
			if !e.mayBecome(b.Objects[i], o) {
				return nil
			}
			if key := [2]string{o.Kind, o.Name}; o.Name != b.Objects[i].Name {
				v.renamed[key] = append(v.renamed[key], built(in, o, b.spec, b.by, b.vars))
			}
		}
	}
	return v
}

// mayBecome reports whether a change to an object leaves the rest of the cluster as it was.
func (e *evaluation) mayBecome(old, now *kustomize.Object) bool {
	switch {
	case old.Text == now.Text:
		return true
	case strings.Contains(old.Name+old.Namespace+now.Name, "${"), isExempt(old) != isExempt(now), !slices.Equal(variablesIn(old.Text), variablesIn(now.Text)):
		return false
	case old.Group == "v1" && (old.Kind == "ConfigMap" || old.Kind == "Secret"):
		return !e.suppliers[old.Name] && !e.suppliers[now.Name] && (old.Name == now.Name || e.byName[[2]string{now.Kind, now.Name}] == nil)
	}
	return old.Group == helmGroup && old.Kind == "HelmRelease" && old.Name == now.Name
}

// now returns an object as it is after the edits, or false if it no longer has its name.
func (v *revision) now(m appliedObject) (appliedObject, bool) {
	revised := v.revised[m.from]
	if revised == nil {
		return m, true
	}
	b, o := revised.Object(m.index)
	m.object = built(b, o, m.from.spec, m.by, m.from.vars).object
	return m, o.Name == m.from.Objects[m.index].Name
}

// Find implements release.Scope.
func (v *revision) Find(group, kind, namespace, name string) (manifest.Node, bool) {
	key := [2]string{kind, name}
	named := slices.Clone(v.renamed[key])
	for _, m := range v.byName[key] {
		if m, ok := v.now(m); ok {
			named = append(named, m)
		}
	}
	return findAmong(named, group, namespace)
}

// releaseOf returns nil if an object no longer declares the release.
func (v *revision) releaseOf(m appliedObject, old *release.Release, read tree.ReadFunc) *release.Release {
	m, _ = v.now(m) // a HelmRelease keeps its name
	object, err := m.object()
	if err != nil {
		return nil
	}
	view := v.view
	view.Read, view.Scope = read, v
	for _, r := range view.Evaluate(object).Releases {
		if keyOf(r) == keyOf(old) {
			r = v.placed(r, m, object)
			r.Decl.WholeScope = true
			return r
		}
	}
	return nil
}
