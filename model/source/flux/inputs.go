package flux

import (
	"path"
	"path/filepath"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/kustomize"
)

func addFluxKustomization(s *release.FileSet, object manifest.Node) {
	spec, file := object.At("spec"), object.File()
	ref, name := spec.At("sourceRef"), path.Clean("./"+spec.At("path").Text())
	source, _ := s.View.Repo.View(s.View.Read, file).Find(sourceGroup, ref.Kind(), ref.At("namespace").Text(), ref.At("name").Text())
	if !filepath.IsLocal(name) || ref.Kind() == "GitRepository" && s.View.Repo.IsForeign(source.At("spec", "url").Text(), "") {
		return
	}
	// The top of a source that is not known to be this repository is most likely another's.
	if dir := s.View.Tree.Name(release.JoinUnknown(s.TopFor(file, name), name)); name != "." && s.View.Tree.IsFolder(dir) && !s.View.Tree.LeadsOut(dir) {
		kustomize.AddInputs(s, dir, spec)
	}
}

func addHelmRelease(s *release.FileSet, object manifest.Node) {
	if chart, file := object.At("spec", "chart", "spec"), object.File(); chart.At("chart").IsSet() && chart.At("sourceRef").Kind() != "HelmRepository" {
		s.AddGitChart(file, chart.At("chart").Text())
		for _, name := range append(chart.At("valuesFiles").Texts(), chart.At("valuesFile").Text()) {
			if name != "" {
				s.AddValues(s.TopFor(file, name), name)
			}
		}
	}
	for _, item := range object.At("spec", "valuesFrom").Items() {
		s.AddData(item.At("name").Text())
	}
}

func addResourceSet(s *release.FileSet, object manifest.Node) {
	for _, item := range object.At("spec", "resources").Items() {
		s.AddNamedBy(item)
	}
	s.AddNamedInText("", object.At("spec", "resourcesTemplate").Text())
}
