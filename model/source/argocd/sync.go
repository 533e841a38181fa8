package argocd

import (
	"cmp"
	"slices"
	"strings"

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
	// An ApplicationSet adds the finalizer itself.
	sync.Orphans = app.Origin == nil && !slices.ContainsFunc(app.At("metadata", "finalizers").Texts(), func(name string) bool {
		return strings.HasPrefix(name, "resources-finalizer.argocd.argoproj.io")
	})
	cluster, _ := destinationOf(app)
	if cluster == inCluster {
		cluster = ""
	}
	return helm.Upgrade{
		Cluster: cluster,
		Install: true, Values: helm.ResetValues, ForceConflicts: true, Reconciles: true, Manager: "argocd-controller", Sync: sync,
		CreateNamespace: slices.Contains(sync.Options, "CreateNamespace=true"),
		TakeOwnership:   true,
	}
}
