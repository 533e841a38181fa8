package kustomize

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// A HelmChart is an item of a kustomization's helmCharts.
type HelmChart struct {
	Item  manifest.Node
	chain []manifest.Node // the kustomizations that lead to it, outermost first
}

// HelmChartReleases returns the releases of the build's helmCharts. edits is the Spec that it was asked for with.
func (b *Build) HelmChartReleases(v release.View, edits manifest.Node) (releases []*release.Release) {
	for _, chart := range b.Summary.Charts {
		item, k := chart.Item, chart.chain[len(chart.chain)-1]
		v.File = k.Doc.Name()
		name := cmp.Or(item.At("releaseName").Text(), item.At("nameTemplate").Text(), "release-name")
		r := v.NewEntryRelease(item, Tool, name, item.At("namespace").Text())
		r.Decl.Unmodelled = helmChartFields.Others(item)
		if strings.Contains(name, "{{") {
			r.Name, r.Decl.Unmodelled = "release-name", append(r.Decl.Unmodelled, item.At("nameTemplate"))
		}
		for i, outer := range slices.Backward(chart.chain) {
			namespace := outer.At("namespace").Text()
			if i == 0 {
				namespace = cmp.Or(namespaceIn(edits), namespace)
			}
			r.Namespace, r.Decl.Via = cmp.Or(r.Namespace, namespace), slices.Insert(r.Decl.Via, 0, outer.Doc.Name())
			addPostRenderer(r, outer, outer.Doc.Name(), kustomizationFields)
			r.Decl.Unmodelled = append(r.Decl.Unmodelled, b.generatorsOverCharts(outer)...)
		}
		addPostRenderer(r, edits, chart.chain[0].Doc.Name(), editFields)
		r.ID = strings.TrimPrefix(r.Namespace+"/"+cmp.Or(item.At("releaseName").Text(), item.At("name").Text()), "/")
		r.Decl.Variant = item.Key()
		r.Chart = chartOf(v, item, cmp.Or(k.At("helmGlobals", "chartHome").Text(), "charts"))
		r.KubeVersion, r.APIVersions = item.At("kubeVersion").Text(), item.At("apiVersions").Texts()
		r.IncludeCRDs, r.SkipTests, r.NoHooks = item.At("includeCRDs").IsTrue(), item.At("skipTests").IsTrue(), item.At("skipHooks").IsTrue()
		r.Decl.Layers = func(b *release.Builder) { addHelmChartLayers(b, item) }
		releases = append(releases, r)
	}
	return releases
}

// generatorsOverCharts returns a kustomization's lists of generators in which one changes an object that may be a chart's.
func (b *Build) generatorsOverCharts(k manifest.Node) (lists []manifest.Node) {
	changes := func(generator manifest.Node) bool {
		return slices.Contains([]string{"merge", "replace"}, generator.At("behavior").Text())
	}
	for _, list := range []manifest.Node{k.At("configMapGenerator"), k.At("secretGenerator")} {
		if slices.ContainsFunc(list.Items(), func(item manifest.Node) bool {
			return changes(item) && !slices.ContainsFunc(b.Summary.Generators, func(g manifest.GeneratedKey) bool {
				maker := g.At.Parent().Parent()
				return g.Name == item.At("name").Text() && maker.Parent().Field() == list.Field() && !changes(maker)
			})
		}) {
			lists = append(lists, list)
		}
	}
	return lists
}

func chartOf(v release.View, item manifest.Node, home string) release.ChartRef {
	name, repo, version := item.At("name").Text(), item.At("repo").Text(), item.At("version").Text()
	if repo != "" && version != "" {
		home = path.Join(home, name+"-"+version)
	}
	if chart := v.ChartBeside(path.Join(home, name)); chart.Path != "" || repo == "" {
		if repo != "" && version != "" {
			chart.CopyOf.Name, chart.CopyOf.Repo, chart.CopyOf.Version = name, repo, version
		}
		return chart
	}
	if version == "" && item.At("devel").IsTrue() {
		version = release.AnyVersion
	}
	return release.RepositoryChart(repo, name, version)
}

// The fields of an item of helmCharts, of a kustomization around it, and of what Argo CD adds to that.
// The namespace reaches a chart's objects only through Helm.
var (
	helmChartFields = release.Known("name version repo releaseName nameTemplate namespace valuesFile additionalValuesFiles valuesInline valuesMerge",
		"includeCRDs skipHooks skipTests apiVersions kubeVersion devel debug")
	kustomizationFields = release.Known("apiVersion kind metadata resources bases namespace helmCharts helmGlobals",
		"patches patchesStrategicMerge patchesJson6902 images", "configMapGenerator secretGenerator generatorOptions generators validators sortOptions buildMetadata")
	editFields = release.Known("namespace patches version ignoreMissingComponents")
)

// addPostRenderer adds what a kustomization does to the chart's output. Its paths start beside a file.
func addPostRenderer(r *release.Release, k manifest.Node, file string, fields release.Fields) {
	v, others := r.Decl.View, fields.Others(k)
	var patches []types.Patch
	for _, field := range []string{"patchesStrategicMerge", "patches", "patchesJson6902"} {
		for _, item := range k.At(field).Items() {
			p := types.Patch{Path: item.Text()}
			if strings.ContainsAny(p.Path, "\n{") {
				p = types.Patch{Patch: item.Text()}
			} else if item.Values() != nil {
				_ = json.Unmarshal([]byte(model.FormatJSON(item.Value(), "")), &p) // the build reports a faulty one
			}
			if name := v.Tree.Beside(file, p.Path); p.Path != "" && !v.Tree.LeadsOut(name) {
				data, _ := v.Read(name) // and one that cannot be read
				p.Patch, _ = model.DecodeText(data)
			}
			if p.Options != nil { // it may rename, which a post-renderer's patch cannot
				others = append(others, item.At("options"))
			}
			if strings.TrimSpace(p.Patch) != "" {
				patches = append(patches, types.Patch{Patch: p.Patch, Target: p.Target})
			}
		}
	}
	step := model.Values{}
	if images := k.At("images"); images.IsSet() && !slices.ContainsFunc(others, func(n manifest.Node) bool { return n.Key() == images.Key() }) {
		step["images"] = images.Value()
	}
	if len(patches) > 0 {
		// A patch may be for an object that is not the chart's.
		text, _ := json.Marshal(map[string][]types.Patch{"patches": withTargets(patches)}) // it was read from JSON
		_ = json.Unmarshal(text, &step)
	}
	r.AddPostRenderer(step)
	r.Decl.Unmodelled = append(r.Decl.Unmodelled, others...)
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
