package source

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"helm-tweak/model"
)

// An inflation is an item of a kustomization's helmCharts.
type inflation struct {
	item  node
	chain []node // the kustomizations that lead to it, outermost first
}

// inflate adds the releases of a build's helmCharts.
func (c *cluster) inflate(b *build) {
	for _, chart := range b.charts {
		item, k := chart.item, chart.chain[len(chart.chain)-1]
		v := c.view
		v.file = k.doc.Name()
		r := v.declared(item, Kustomize, cmp.Or(item.at("releaseName").text(), "release-name"), item.at("namespace").text())
		for _, outer := range chart.chain {
			r.Namespace, r.via = cmp.Or(r.Namespace, outer.at("namespace").text()), append(r.via, outer.doc.Name())
		}
		r.ID = strings.TrimPrefix(r.Namespace+"/"+cmp.Or(item.at("releaseName").text(), item.at("name").text()), "/")
		r.variant = item.key()
		r.Chart = v.inflatedChart(item, cmp.Or(k.at("helmGlobals", "chartHome").text(), "charts"))
		r.KubeVersion, r.APIVersions = item.at("kubeVersion").text(), item.at("apiVersions").texts()
		r.IncludeCRDs, r.SkipTests = item.at("includeCRDs").isTrue(), item.at("skipTests").isTrue()
		r.layers = func(b *builder) { inflated(b, item) }
		c.releases = append(c.releases, r)
	}
}

// declared starts a Release for an entry of a tool's own file.
func (v view) declared(entry node, tool Tool, name, namespace string) *Release {
	return &Release{
		File: v.file, Line: entry.line(), Kind: string(tool), Tool: tool, ID: strings.TrimPrefix(namespace+"/"+name, "/"),
		Name: name, Namespace: namespace, object: entry, view: v,
	}
}

func (v view) inflatedChart(item node, home string) Chart {
	name, repo, version := item.at("name").text(), item.at("repo").text(), item.at("version").text()
	if repo != "" && version != "" {
		home = path.Join(home, name+"-"+version)
	}
	if chart := v.chartBeside(path.Join(home, name)); chart.Path != "" || repo == "" {
		return chart
	}
	return repositoryChart(repo, name, version)
}

// chartBeside finds a chart by its path from the manifest's folder.
func (v view) chartBeside(name string) Chart {
	switch dir := v.beside(v.file, name); {
	case v.leaves(dir):
		return Chart{Unknown: "its chart " + name + " lies outside the repository"}
	case v.exists(filepath.Join(dir, "Chart.yaml")), strings.HasSuffix(name, ".tgz") && v.exists(dir):
		return Chart{Path: dir}
	}
	return Chart{Unknown: "there is no chart at " + name}
}

// fileBeside adds the values file that a node names from the manifest's folder.
func (b *builder) fileBeside(at node, name string, optional bool) {
	switch file := b.beside(b.view.file, name); {
	case strings.Contains(name, "://"):
		b.fetched(at, Unchecked)
	case b.leaves(file):
		b.standIn(at, "File "+name, "lies outside the repository", Unchecked)
	case b.file(file, ""):
	case optional:
		b.absent(file)
	default:
		b.fault(at, Fault{Grade: Refused, Message: name + " does not exist; paths start at the folder of " + filepath.Base(b.view.file)})
	}
}

func inflated(b *builder, item node) {
	file, inline, mode := item.at("valuesFile"), item.at("valuesInline"), item.at("valuesMerge").text()
	addFile := func() {
		if file.isSet() && (mode != "replace" || len(inline.values()) == 0) {
			b.fileBeside(file, file.text(), false)
		}
	}
	if mode != "merge" {
		addFile()
	}
	b.inline(inline, false)
	for key, v := range model.Walk(inline.value()) {
		// A null takes the file's value away, and under merge the chart's own file wins.
		old, isDefault := model.Lookup(b.chart.Defaults, key)
		if !key.InList() && (v == nil && mode != "replace" || mode == "merge" && !file.isSet() && isDefault && model.TypeOf(old) != model.TypeMap) {
			b.compute(model.Delete(key), inline.below(key), nil)
		}
	}
	if mode == "merge" {
		addFile()
	}
	for _, more := range item.at("additionalValuesFiles").items() {
		b.fileBeside(more, more.text(), false)
	}
	b.aimAtLastWritten()
}

// aimAtLastWritten makes the strongest layer that is written somewhere the
// target, or else the last that could be.
func (b *builder) aimAtLastWritten() {
	b.aim()
	for _, written := range []bool{false, true} {
		for i, l := range b.Layers {
			if l.Writable() && (!written || b.places[i].isSet() && b.exists(l.Document.Name())) {
				b.Target = i
			}
		}
	}
}
