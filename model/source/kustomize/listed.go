package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

// Listed is the files that the repository's kustomizations name.
type Listed struct {
	By map[string]Named // each kustomization

	resources, patches map[string]bool
}

// Named is the files that one kustomization names. A folder counts as its kustomization.
type Named struct{ Resources, Patches []string }

// Has reports whether a file is named at all.
func (l Listed) Has(file string) bool { return l.resources[file] || l.patches[file] }

// IsPatch reports whether a file is named only as a patch, and so holds no objects.
func (l Listed) IsPatch(file string) bool { return l.patches[file] && !l.resources[file] }

// ListedIn returns what all the kustomizations name.
func ListedIn(v release.View) Listed {
	all := Listed{map[string]Named{}, map[string]bool{}, map[string]bool{}}
	for _, file := range v.Tree.FilesCalled(tree.KustomizationNames...) {
		resources, patches := namedBy(v, file)
		all.By[file] = Named{resources, patches}
		for _, name := range resources {
			all.resources[name] = true
		}
		for _, name := range patches {
			all.patches[name] = true
		}
	}
	return all
}

func namedBy(v release.View, file string) (resources, patches []string) {
	for _, k := range v.ObjectsIn(file) {
		for _, name := range slices.Concat(k.At("resources").Texts(), k.At("bases").Texts(), k.At("components").Texts()) {
			target := v.Tree.Beside(file, name)
			if v.Tree.IsFolder(target) {
				target, _ = v.Tree.KustomizationIn(target)
			}
			resources = append(resources, target)
		}
		for _, item := range slices.Concat(k.At("patches").Items(), k.At("patchesStrategicMerge").Items()) {
			if name := cmp.Or(item.At("path").Text(), item.Text()); name != "" && !strings.Contains(name, "\n") {
				patches = append(patches, v.Tree.Beside(file, name))
			}
		}
	}
	return resources, patches
}
