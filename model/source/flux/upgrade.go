package flux

import (
	"cmp"

	"helm-tweak/model/helm"
	"helm-tweak/model/source/internal/release"
)

// upgradeOf follows helm-controller's internal/action.
func upgradeOf(r *release.Release) helm.Upgrade {
	spec := r.Decl.Object.At("spec")
	install, upgrade := spec.At("install"), spec.At("upgrade")
	crds := upgrade.At("crds").Text()
	u := helm.Upgrade{
		Install: true, Values: helm.ResetValues, ForceConflicts: true, Reconciles: true, Manager: "helm-controller",
		CreateNamespace:  install.At("createNamespace").IsTrue() && spec.At("targetNamespace").IsSet(),
		TakeOwnership:    !upgrade.At("disableTakeOwnership").IsTrue(),
		Replace:          upgrade.At("force").IsTrue(),
		StorageNamespace: cmp.Or(spec.At("storageNamespace").Text(), r.Decl.Object.Namespace()),
		SkipCRDs:         install.At("crds").Text() == "Skip" || install.At("skipCRDs").IsTrue(),
		UpgradeCRDs:      crds == "Create" || crds == "CreateReplace",
	}
	u.ReinstallsOtherChart = upgrade.At("chartNameChangeStrategy").Text() != "InPlaceUpdate"
	if remote := spec.At("kubeConfig"); remote.IsSet() {
		u.Cluster = "that of the kubeconfig " + cmp.Or(remote.At("secretRef", "name").Text(), remote.At("configMapRef", "name").Text())
	}
	if upgrade.At("preserveValues").IsTrue() {
		u.Values = helm.ReuseValues
	}
	if method := upgrade.At("serverSideApply").Text(); method == "enabled" || method == "disabled" {
		u.ServerSide = new(method == "enabled")
	}
	return u
}
