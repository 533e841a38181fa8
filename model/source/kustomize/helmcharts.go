package kustomize

import (
	"cmp"
	"path"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// A HelmChart is an item of a kustomization's helmCharts.
type HelmChart struct {
	Item  manifest.Node
	chain []manifest.Node // the kustomizations that lead to it, outermost first
}

// HelmChartReleases returns the releases of the build's helmCharts.
func (b *Build) HelmChartReleases(v release.View) (releases []*release.Release) {
	for _, chart := range b.Summary.Charts {
		item, k := chart.Item, chart.chain[len(chart.chain)-1]
		v.File = k.Doc.Name()
		r := v.NewEntryRelease(item, Tool, cmp.Or(item.At("releaseName").Text(), "release-name"), item.At("namespace").Text())
		for _, outer := range chart.chain {
			r.Namespace, r.Decl.Via = cmp.Or(r.Namespace, outer.At("namespace").Text()), append(r.Decl.Via, outer.Doc.Name())
		}
		r.ID = strings.TrimPrefix(r.Namespace+"/"+cmp.Or(item.At("releaseName").Text(), item.At("name").Text()), "/")
		r.Decl.Variant = item.Key()
		r.Chart = chartOf(v, item, cmp.Or(k.At("helmGlobals", "chartHome").Text(), "charts"))
		r.KubeVersion, r.APIVersions = item.At("kubeVersion").Text(), item.At("apiVersions").Texts()
		r.IncludeCRDs, r.SkipTests = item.At("includeCRDs").IsTrue(), item.At("skipTests").IsTrue()
		r.Decl.Layers = func(b *release.Builder) { addHelmChartLayers(b, item) }
		releases = append(releases, r)
	}
	return releases
}

func chartOf(v release.View, item manifest.Node, home string) release.ChartRef {
	name, repo, version := item.At("name").Text(), item.At("repo").Text(), item.At("version").Text()
	if repo != "" && version != "" {
		home = path.Join(home, name+"-"+version)
	}
	if chart := v.ChartBeside(path.Join(home, name)); chart.Path != "" || repo == "" {
		return chart
	}
	return release.RepositoryChart(repo, name, version)
}

func addHelmChartLayers(b *release.Builder, item manifest.Node) {
	file, inline, mode := item.At("valuesFile"), item.At("valuesInline"), item.At("valuesMerge").Text()
	addFile := func() {
		if file.IsSet() && (mode != "replace" || len(inline.Values()) == 0) {
			b.AddFileBeside(file, file.Text(), false)
		}
	}
	if mode != "merge" {
		addFile()
	}
	b.AddInline(inline, false)
	for key, v := range model.Walk(inline.Value()) {
		// A null takes the file's value away, and under merge the chart's own file wins.
		old, isDefault := model.Lookup(b.Chart.Defaults, key)
		if !key.InList() && (v == nil && mode != "replace" || mode == "merge" && !file.IsSet() && isDefault && model.TypeOf(old) != model.TypeMap) {
			b.AddComputed(model.Delete(key), inline.Below(key), nil)
		}
	}
	if mode == "merge" {
		addFile()
	}
	for _, more := range item.At("additionalValuesFiles").Items() {
		b.AddFileBeside(more, more.Text(), false)
	}
	b.TargetLastWritten()
}
