package kustomize

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"helm-tweak/model/source/tree"
)

// Setting kustomize up for a folder costs more than what most overlays do: list
// some files, and merge patches into them. For those, its merge is called directly.

// onlyMerges reports whether a kustomization has nothing but resources and patches.
func onlyMerges(k types.Kustomization) bool {
	isSound := k.APIVersion == types.KustomizationVersion && len(k.Resources) > 0
	k.Patches = nil
	return isSound && onlyLists(k)
}

// merged returns what kustomize would build. It returns nil for any other sort of
// overlay, and for any fault, which is for the library to word.
func (b *Build) merged(show tree.ReadFunc) resmap.ResMap {
	top := b.plan.kustomizations[b.plan.dir]
	if b.plan.ownSchema || !onlyMerges(top.Kustomization) {
		return nil
	}
	var k types.Kustomization // a shard's lists fewer
	if text, err := show(top.file); err != nil || json.Unmarshal(text, &k) != nil {
		return nil
	}
	all := resmap.New()
	for _, name := range k.Resources {
		text, err := show(b.plan.view.Tree.Name(filepath.Join(b.plan.dir, name)))
		objects := objectsIn(string(text))
		// Among other kinds, kustomize follows references.
		if err != nil || objects == nil || slices.ContainsFunc(objects, func(r *resource.Resource) bool {
			return !slices.Contains(b.plan.view.Repo.Tools.Followed, r.GetKind()) || all.Append(r) != nil
		}) {
			return nil
		}
	}
	for _, p := range k.Patches {
		if !mergeInto(all, p) {
			return nil
		}
		all.DropEmpties()
	}
	if slices.ContainsFunc(all.Resources(), func(r *resource.Resource) bool {
		_, isLocal := r.GetAnnotations()[konfig.IgnoredByKustomizeAnnotation]
		_, err := r.GetValidatedMetadata()
		return isLocal || err != nil
	}) {
		return nil
	}
	if all.RemoveBuildAnnotations(); all.RemoveOriginAnnotations() != nil || all.RemoveTransformerAnnotations() != nil {
		return nil
	}
	return all
}

// mergeInto follows kustomize's PatchTransformer.
func mergeInto(all resmap.ResMap, p types.Patch) bool {
	patches := objectsIn(strings.TrimSpace(p.Patch))
	if patches == nil || p.Options != nil || p.Path != "" {
		return false
	}
	if p.Target != nil {
		selected, err := all.Select(*p.Target)
		return err == nil && len(patches) == 1 && all.ApplySmPatch(resource.MakeIdSet(selected), patches[0]) == nil
	}
	return !slices.ContainsFunc(patches, func(patch *resource.Resource) bool {
		target, err := all.GetById(patch.OrgId())
		return err != nil || target.ApplySmPatch(patch) != nil
	})
}

// objectsIn returns nil unless a text has objects, and no fault.
func objectsIn(text string) []*resource.Resource {
	// The library copies each object twice over, in case it has anchors.
	if !strings.ContainsAny(text, "&\r") && !strings.Contains(text, "<<") && !strings.Contains(text, "\n---") {
		n, err := kyaml.Parse(text)
		if err != nil || n.YNode().Kind != kyaml.MappingNode {
			return nil
		}
		hasEmptyItem, _ := n.HasNilEntryInList()
		if meta, err := n.GetValidatedMetadata(); err == nil && !hasEmptyItem && !strings.HasSuffix(meta.Kind, "List") {
			return []*resource.Resource{{RNode: *n}}
		}
	}
	objects, err := provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes([]byte(text))
	if err != nil || len(objects) == 0 {
		return nil
	}
	return objects
}
