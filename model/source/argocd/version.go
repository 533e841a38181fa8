package argocd

import (
	"cmp"
	"path"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source/internal/installed"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

func helmOf(r *release.Release) model.HelmChoice {
	choice, _ := installations.Nearest(r, helm.ArgoCD.Current())
	choice.Apply = helm.ArgoCDClientSide
	if options := r.Decl.Object.At("spec", "syncPolicy", "syncOptions").Texts(); slices.Contains(options, "ServerSideApply=true") && !slices.Contains(options, "Replace=true") {
		choice.Apply = helm.ArgoCDServerSide
	}
	return choice
}

var installations = &installed.Finder{
	Pins: []installed.Pin{
		installed.NewPin("argoproj/argocd", `:`, helm.ArgoCD),
		installed.NewPin("argoproj/argo-cd", `(?:/|/refs/tags/|\S*\?ref=)`, helm.ArgoCD),
	},
	Words:      []string{"argo-cd"},
	Controller: helm.ArgoCDChart,
	VersionsIn: chartVersions,
}

// chartVersions returns those of Argo CD's own chart that an object asks for. Each tool names a chart beside its version.
func chartVersions(object manifest.Node) (versions []string) {
	uses := slices.Concat(sourcesOf(object), object.At("dependencies").Items(), object.At("helmCharts").Items(),
		object.At("releases").Items(), []manifest.Node{object.At("spec"), object.At("spec", "chart", "spec")})
	for _, use := range uses {
		version := use.At("version").Text() + use.At("targetRevision").Text() + use.At("ref", "tag").Text()
		if name := cmp.Or(use.At("chart").Text(), use.At("url").Text(), use.At("name").Text()); path.Base(name) == "argo-cd" && version != "" && !use.At("path").IsSet() {
			versions = append(versions, version)
		}
	}
	return versions
}
