package controllers

import (
	"path"
	"path/filepath"
	"slices"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

const fleetGroup = "fleet.cattle.io"

// gitReposOf returns the specs of the GitRepos that deploy the view's bundle.
func gitReposOf(v release.View) (specs []manifest.Node) {
	bundle := v.Tree.FromRoot(filepath.Dir(v.File))
	holdsBundle := func(glob string) bool {
		for dir := bundle; ; dir = path.Dir(dir) {
			if matches, _ := path.Match(path.Clean("./"+glob), dir); matches || dir == path.Dir(dir) { // a faulty glob matches nothing
				return matches
			}
		}
	}
	for _, file := range v.Repo.Index.FilesWith("GitRepo", fleetGroup) {
		for _, object := range v.ObjectsIn(file) {
			spec := object.At("spec")
			paths := spec.At("paths").Texts()
			for _, item := range spec.At("bundles").Items() {
				paths = append(paths, item.At("base").Text())
			}
			if object.Is(fleetGroup, "GitRepo") && !v.Repo.IsForeign(spec.At("repo").Text(), "") && (len(paths) == 0 || slices.ContainsFunc(paths, holdsBundle)) {
				specs = append(specs, spec)
			}
		}
	}
	return specs
}

// targetNamespaceOf returns the namespace that all of some GitRepos give their bundles, if they agree on one.
func targetNamespaceOf(specs []manifest.Node) (namespace string) {
	for i, spec := range specs {
		own := spec.At("targetNamespace").Text()
		if i > 0 && own != namespace {
			return ""
		}
		namespace = own
	}
	return namespace
}

// addGitRepos notes what they do to a release beyond that. It is read from the working tree whatever they pin.
func addGitRepos(r *release.Release, specs []manifest.Node) {
	for _, spec := range specs {
		r.Decl.Placement = append(r.Decl.Placement, fieldsOf(spec, "repo", "branch", "targets")...)
		r.Decl.Unmodelled = append(r.Decl.Unmodelled, fieldsOf(spec, "revision")...)
		if targetNamespaceOf(specs) == "" {
			r.Decl.Unmodelled = append(r.Decl.Unmodelled, fieldsOf(spec, "targetNamespace")...)
		}
	}
}

// fieldsOf returns those of some fields that are set.
func fieldsOf(n manifest.Node, names ...string) (fields []manifest.Node) {
	for _, name := range names {
		if n.At(name).IsSet() {
			fields = append(fields, n.At(name))
		}
	}
	return fields
}
