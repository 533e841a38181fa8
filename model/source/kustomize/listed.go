package kustomize

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

type listedKey struct{}

// Listed returns the files that the repository's kustomizations name, as resources
// or patches, and the kustomizations of the folders that they name.
func Listed(v release.View) map[string]bool {
	return tree.Cached(v.Repo.Cache, listedKey{}, func() map[string]bool {
		listed := map[string]bool{}
		for _, file := range v.Tree.FilesCalled(tree.KustomizationNames...) {
			for _, k := range v.ObjectsIn(file) {
				for key, value := range model.Walk(k.Value()) {
					if name, _ := value.(string); name != "" && slices.Contains(listingFields, key[0].Key()) && !strings.Contains(name, "\n") {
						target := v.Tree.Beside(file, name)
						if v.Tree.IsFolder(target) {
							target, _ = v.Tree.KustomizationIn(target)
						}
						listed[target] = true
					}
				}
			}
		}
		return listed
	})
}

var listingFields = []string{"resources", "bases", "components", "patches", "patchesStrategicMerge"}
