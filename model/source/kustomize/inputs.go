package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

// AddInputs adds what kustomize takes in for a folder, and what the objects there name.
func AddInputs(s *release.FileSet, dir string, flux manifest.Node) {
	if !s.FirstVisit("build", dir, model.FormatJSON(flux.Value(), "")) {
		return
	}
	var p *buildPlan
	for _, file := range tree.FilesAskedBy(s.View.Read, func(read tree.ReadFunc) { p = newPlan(s.View.Repo, dir, Request{Spec: flux}, read) }) {
		s.AddManifest(file)
		if tree.IsKustomization(file) { // for what is missing, and what only kustomize reads
			data, _ := s.View.Read(file)
			s.AddNamedInText(filepath.Dir(file), string(data))
		}
	}
	for _, chart := range p.summary.Charts {
		AddHelmChartInputs(s, chart)
	}
}

// AddHelmChartInputs adds the chart and the values files that an item of helmCharts names.
func AddHelmChartInputs(s *release.FileSet, chart HelmChart) {
	k := chart.chain[len(chart.chain)-1]
	v := s.View.Repo.View(s.View.Read, k.Doc.Name())
	if found := chartOf(v, chart.Item, cmp.Or(k.At("helmGlobals", "chartHome").Text(), "charts")); found.Path != "" {
		s.AddChart(found.Path)
	}
	s.AddNamedInText(filepath.Dir(v.File), manifest.YAMLOf(chart.Item))
}

// addWhatAnyObjectTakes adds the files that may go into an object which is not
// known: those of the patches that have a selector, and those of generators.
func (s planStep) addWhatAnyObjectTakes(set *release.FileSet) {
	for _, k := range s.chain {
		for _, patch := range slices.Concat(k.At("patches").Items(), k.At("patchesJson6902").Items()) {
			if patch.At("target").IsSet() && patch.At("path").IsSet() {
				set.Add(s.plan.view.Tree.Beside(k.Doc.Name(), patch.At("path").Text()))
			}
		}
	}
	for _, g := range s.plan.summary.Generators {
		if g.File != "" && g.At.Doc.Name() == s.file {
			set.Add(g.File)
		}
	}
}
