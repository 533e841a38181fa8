package argocd

import (
	"cmp"
	"slices"

	"helm-tweak/model/helm"
	"helm-tweak/model/source/internal/release"
)

func upgradeOf(r *release.Release) helm.Upgrade {
	app := r.Decl.Object
	policy := app.At("spec", "syncPolicy")
	automated := policy.At("automated")
	sync := &helm.Sync{
		Name: app.Name(), Namespace: cmp.Or(app.Namespace(), "argocd"), Options: policy.At("syncOptions").Texts(),
		Prunes: automated.At("prune").IsTrue() && automated.At("enabled").Value() != false,
	}
	for _, entry := range app.At("spec", "ignoreDifferences").Items() {
		sync.Ignored = append(sync.Ignored, helm.IgnoredDifference{
			Group: entry.At("group").Text(), Kind: entry.Kind(), Name: entry.At("name").Text(), Namespace: entry.At("namespace").Text(),
			JSONPointers: entry.At("jsonPointers").Texts(), Other: entry.At("jqPathExpressions").IsSet() || entry.At("managedFieldsManagers").IsSet(),
		})
	}
	return helm.Upgrade{
		Install: true, Values: helm.ResetValues, ForceConflicts: true, Reconciles: true, Manager: "argocd-controller", Sync: sync,
		CreateNamespace: slices.Contains(sync.Options, "CreateNamespace=true"),
		TakeOwnership:   true,
	}
}
