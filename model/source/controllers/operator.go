package controllers

import (
	"cmp"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// HelmOperator is the Flux Helm Operator, which came before helm-controller.
const HelmOperator release.Tool = "helm-operator"

// OperatorDriver reads the Helm Operator's HelmReleases.
var OperatorDriver = release.Driver{
	Tool:  HelmOperator,
	Kinds: []release.Kind{{Group: "helm.fluxcd.io", Name: "HelmRelease", Role: release.IsRelease, Read: readOperator, Inputs: operatorInputs}},
	Helm:  func(*release.Release) model.HelmChoice { return helm.Retired(string(HelmOperator)) },
}

// operatorFields are those that are modelled, and then those that do not change what is rendered.
var operatorFields = release.Known("chart releaseName targetNamespace values valuesFrom valueFileSecrets",
	"helmVersion maxHistory timeout resetValues skipCRDs wait forceUpgrade rollback test disableOpenAPIValidation")

// readOperator reads a HelmRelease of the Flux Helm Operator.
func readOperator(v release.View, object manifest.Node) *release.Result {
	r, spec := v.NewRelease(object), object.At("spec")
	home, chart := r.Namespace, spec.At("chart")
	prefix := cmp.Or(home, "default")
	if target := spec.At("targetNamespace").Text(); target != "" && target != prefix {
		prefix, r.Namespace = prefix+"-"+target, target
	}
	r.Name = cmp.Or(spec.At("releaseName").Text(), prefix+"-"+r.Name)
	r.Chart = release.RepositoryChart(chart.At("repository").Text(), chart.At("name").Text(), chart.At("version").Text())
	if chart.At("path").IsSet() {
		r.Chart = v.GitChart(chart.At("path").Text())
		r.Chart.Git = release.GitRef{URL: chart.At("git").Text(), Revision: chart.At("ref").Text()}
	}
	r.Decl.Unmodelled = operatorFields.Others(spec)
	r.Decl.Layers = func(b *release.Builder) {
		for _, item := range spec.At("valueFileSecrets").Items() {
			b.AddReference(release.Reference{At: item, Kind: "Secret", Namespace: home, Name: item.At("name").Text(),
				Key: "values.yaml", Optional: false})
		}
		for _, item := range spec.At("valuesFrom").Items() {
			operatorSource(b, item, home, chart.At("path").Text())
		}
		values := spec.At("values")
		b.CheckIsObject(values, "", release.Refused, "")
		b.CheckNulls(values, "")
		if b.View.IsKustomized() {
			b.CheckBareWords(values)
		}
		b.AddInline(values, false)
		b.TargetLast()
	}
	return release.Only(r)
}

func operatorSource(b *release.Builder, item manifest.Node, home, chartPath string) {
	for kind, ref := range map[string]manifest.Node{"ConfigMap": item.At("configMapKeyRef"), "Secret": item.At("secretKeyRef")} {
		if ref.IsSet() {
			b.AddReference(release.Reference{At: ref, Kind: kind, Namespace: cmp.Or(ref.At("namespace").Text(), home), Name: ref.At("name").Text(),
				Key: cmp.Or(ref.At("key").Text(), "values.yaml"), Optional: ref.At("optional").IsTrue()})
			return
		}
	}
	if ref := item.At("externalSourceRef"); ref.IsSet() {
		b.AddFetched(ref.At("url"), release.Reference{Optional: ref.At("optional").IsTrue()}.Grade())
	} else if ref := item.At("chartFileRef"); ref.IsSet() {
		l, inside := b.InChart(chartPath, ref.At("path").Text())
		found := inside && b.AddFileAt(l)
		if !found && !ref.At("optional").IsTrue() {
			b.Report(ref, release.Fault{Grade: release.Refused, NeedsChart: true, Message: ref.At("path").Text() + " does not exist; paths start at the chart's folder"})
		}
	}
}

func operatorInputs(set *release.FileSet, object manifest.Node) {
	spec, dir := object.At("spec"), ""
	if name := spec.At("chart", "path").Text(); name != "" {
		dir = set.AddGitChart(object.File(), name)
	}
	for _, item := range spec.At("valueFileSecrets").Items() {
		set.AddData(item.At("name").Text())
	}
	for _, item := range spec.At("valuesFrom").Items() {
		set.AddData(cmp.Or(item.At("configMapKeyRef", "name").Text(), item.At("secretKeyRef", "name").Text()))
		if name := item.At("chartFileRef", "path").Text(); name != "" && dir != "" {
			set.AddValues(dir, name)
		}
	}
}
