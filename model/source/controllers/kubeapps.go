package controllers

import (
	"cmp"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// Kubeapps is the helm-crd controller of Kubeapps.
const Kubeapps release.Tool = "kubeapps"

// KubeappsDriver reads its HelmReleases.
var KubeappsDriver = release.Driver{
	Tool:  Kubeapps,
	Kinds: []release.Kind{{Group: "helm.bitnami.com", Name: "HelmRelease", Role: release.IsRelease, Read: readKubeapps}},
	Helm:  func(*release.Release) model.HelmChoice { return helm.Retired(string(Kubeapps)) },
}

// readKubeapps reads a HelmRelease of Kubeapps' helm-crd controller.
func readKubeapps(v release.View, object manifest.Node) *release.Result {
	r, spec := v.NewRelease(object), object.At("spec")
	r.Name = cmp.Or(spec.At("releaseName").Text(), cmp.Or(r.Namespace, "default")+"-"+r.Name)
	r.Chart = release.RepositoryChart(spec.At("repoUrl").Text(), spec.At("chartName").Text(), spec.At("version").Text())
	r.Decl.Unmodelled = release.Known("repoUrl chartName version releaseName values", "auth").Others(spec)
	r.Decl.Layers = func(b *release.Builder) {
		b.CheckIsText(spec.At("values"), "")
		b.AddInline(spec.At("values"), true)
		b.TargetLast()
	}
	return release.Only(r)
}
