package source

import (
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
)

// MovedSources returns a skip for each source of manifests in a file that has another
// address or revision than before. Manifests are read from the working tree whatever
// their source pins, so the releases do not show what that brings.
func MovedSources(before, now *Repository, file string) (skips []Skip) {
	if _, indexed := now.Index.Texts()[file]; !indexed {
		return nil
	}
	old := before.View(before.Tree.Read, "").ObjectsIn(file)
	for _, object := range now.View(now.Tree.Read, "").ObjectsIn(file) {
		i := slices.IndexFunc(old, func(other manifest.Node) bool { return other.ID() == object.ID() })
		if i >= 0 && !model.Equal(pinsOf(old[i]), pinsOf(object)) && suppliesManifests(now, file, object) {
			skips = append(skips, Skip{File: file, Line: object.At("kind").Line(), Reason: fmt.Sprintf(
				"%s %s supplies manifests from another address or revision than before, and only the working tree's are read", object.Kind(), object.Name())})
		}
	}
	return skips
}

func isFluxSource(object manifest.Node) bool {
	const group = "source.toolkit.fluxcd.io"
	return object.Is(group, "GitRepository") || object.Is(group, "OCIRepository")
}

func pinsOf(object manifest.Node) (pins []any) {
	spec := object.At("spec")
	switch {
	case isFluxSource(object):
		return []any{spec.At("url").Value(), spec.At("ref").Value()}
	case object.Is("argoproj.io", "Application"):
		for _, source := range append(spec.At("sources").Items(), spec.At("source")) {
			if source.At("path").IsSet() {
				pins = append(pins, source.At("repoURL").Value(), source.At("targetRevision").Value())
			}
		}
	}
	return pins
}

// suppliesManifests is false for a source of charts, of which its releases tell.
func suppliesManifests(r *Repository, file string, source manifest.Node) bool {
	if !isFluxSource(source) {
		return !slices.ContainsFunc(r.Catalog().Releases, func(own *Release) bool {
			return own.Decl.Object.Name() == source.Name() && slices.Contains(own.Manifests(), file)
		})
	}
	for name := range r.Index.Texts() {
		if slices.ContainsFunc(r.View(r.Tree.Read, "").ObjectsIn(name), func(k manifest.Node) bool {
			ref := k.At("spec", "sourceRef")
			return k.Is("kustomize.toolkit.fluxcd.io", "Kustomization") && ref.Kind() == source.Kind() && ref.At("name").Text() == source.Name()
		}) {
			return true
		}
	}
	return false
}
