package kustomize

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/yaml"
)

// modernize says with other fields what a kustomization says with those about
// which the library prints a warning. Its patches must be inline.
//
//nolint:staticcheck // those are deprecated
func modernize(k *types.Kustomization) {
	var merges []types.Patch
	for _, text := range k.PatchesStrategicMerge {
		if strings.TrimSpace(string(text)) != "" {
			merges = append(merges, types.Patch{Patch: string(text)})
		}
	}
	k.Patches = append(merges, k.Patches...)
	if len(k.CommonLabels) > 0 {
		k.Labels = append(k.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true})
	}
	// These apply after the names and labels have changed, and patches before.
	if k.Namespace+k.NamePrefix+k.NameSuffix == "" && len(k.Labels)+len(k.CommonAnnotations) == 0 {
		k.Patches = append(k.Patches, k.PatchesJson6902...)
	} else {
		for i, p := range k.PatchesJson6902 {
			config, _ := yaml.Marshal(p) // it was read from JSON
			k.Transformers = slices.Insert(k.Transformers, i, fmt.Sprintf("apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: json-%d}\n%s", i, config))
		}
	}
	k.PatchesStrategicMerge, k.PatchesJson6902, k.CommonLabels = nil, nil, nil
}

// withTargets gives each merge patch the target that its own head names. Without
// one it fails if its object is missing, and with one it does nothing.
func withTargets(patches []types.Patch) (targeted []types.Patch) {
	for _, p := range patches {
		objects, err := kio.FromBytes([]byte(p.Patch))
		if p.Target != nil || err != nil {
			targeted = append(targeted, p)
			continue
		}
		for _, o := range objects {
			id := resid.ResId{Gvk: resid.GvkFromNode(o), Name: regexp.QuoteMeta(o.GetName()), Namespace: o.GetNamespace()}
			text, _ := o.String() // it was read from YAML
			targeted = append(targeted, types.Patch{Patch: text, Target: &types.Selector{ResId: id}, Options: p.Options})
		}
	}
	return targeted
}
