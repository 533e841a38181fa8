// Package controllers reads the tools that take one file each: k3s, Fleet, the Flux
// Helm Operator and Kubeapps.
package controllers

import (
	"cmp"
	"encoding/base64"
	"maps"
	"math"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// K3s is the Helm controller of k3s and RKE2.
const K3s release.Tool = "k3s"

// K3sDriver reads its HelmCharts.
var K3sDriver = release.Driver{
	Tool:        K3s,
	Kinds:       []release.Kind{{Group: k3sGroup, Name: "HelmChart", Role: release.IsRelease, Read: readK3s, Inputs: k3sInputs}},
	RefersTo:    []string{"HelmChartConfig"},
	FindLast:    skipLoneConfigs,
	Helm:        k3sHelm,
	PassesFiles: true,
}

const k3sGroup = "helm.cattle.io"

// k3sFields are those that are modelled, and then those that do not change what is rendered.
var k3sFields = release.Known("chart chartContent repo version targetNamespace set values valuesContent valuesSecrets jobImage plainHTTP",
	"createNamespace repoCA repoCAConfigMap helmVersion bootstrap takeOwnership serverSide forceConflicts backOffLimit timeout failurePolicy",
	"authSecret authPassCredentials insecureSkipTLSVerify dockerRegistrySecret podSecurityContext securityContext driver")

// skipLoneConfigs skips the HelmChartConfigs of the charts that k3s itself brings.
func skipLoneConfigs(d *release.Discovery) {
	for _, file := range d.View.Repo.Index.FilesWith("HelmChartConfig", k3sGroup) {
		for _, config := range d.View.ObjectsIn(file) {
			if config.Is(k3sGroup, "HelmChartConfig") && !slices.ContainsFunc(d.Found.Releases, func(r *release.Release) bool { return r.Tool == K3s && r.Name == config.Name() }) {
				skip := release.SkipAt(config.At("kind"), "the HelmChart %s is not in this repository, so its chart and its other values are not known", config.Name())
				d.Found.Skips = append(d.Found.Skips, skip.Reading(func(set *release.FileSet) { k3sInputs(set, config) }))
			}
		}
	}
}

// readK3s reads a HelmChart of the k3s Helm controller.
func readK3s(v release.View, object manifest.Node) *release.Result {
	r, spec := v.NewRelease(object), object.At("spec")
	home := r.Namespace
	r.Namespace, r.Chart = cmp.Or(spec.At("targetNamespace").Text(), home), k3sChart(spec)
	r.Chart.PlainHTTP, r.Decl.Unmodelled = spec.At("plainHTTP").IsTrue(), k3sFields.Others(spec)
	r.Decl.Version = spec.At("version")
	r.Decl.Layers = func(b *release.Builder) {
		b.Values.Target = k3sValues(b, spec, home, true)
		if config, ok := b.View.Find(k3sGroup, "HelmChartConfig", home, object.Name()); ok {
			k3sValues(b, config.At("spec"), home, false)
		}
		set := spec.At("set")
		names, _ := set.Value().(model.Values)
		for _, kind := range []model.FlagKind{model.FlagSet, model.FlagString} {
			for _, name := range slices.Sorted(maps.Keys(names)) {
				if k3sFlag(set.At(name)).Kind == kind {
					k3sSet(b, set.At(name).Literal())
				}
			}
		}
	}
	return release.Only(r)
}

func k3sChart(spec manifest.Node) release.ChartRef {
	name := spec.At("chart").Text()
	switch archive, err := base64.StdEncoding.DecodeString(spec.At("chartContent").Text()); {
	case err != nil:
		return release.ChartRef{Unknown: "its chartContent is not base64"}
	case len(archive) > 0:
		return release.ChartRef{Archive: string(archive)}
	case strings.Contains(name, "%{KUBERNETES_API}%"):
		return release.ChartRef{Unknown: "its chart is served by the cluster"}
	case strings.Contains(name, "://"):
		return release.ChartRef{Name: name, Version: spec.At("version").Text()}
	}
	return release.RepositoryChart(spec.At("repo").Text(), name, spec.At("version").Text())
}

// k3sValues adds the layers of a HelmChart or HelmChartConfig, and returns the
// strongest inline one. With always, there is one even if the spec has none.
func k3sValues(b *release.Builder, spec manifest.Node, home string, always bool) (inline int) {
	text, object := spec.At("valuesContent"), spec.At("values")
	b.CheckIsText(text, object.Field())
	b.CheckIsObject(object, text.Field(), release.Refused, "")
	if text.IsSet() || always && !object.IsSet() {
		b.AddInline(text, true)
	}
	if object.IsSet() {
		b.CheckNulls(object, text.Field())
		if b.View.IsKustomized() {
			b.CheckBareWords(object)
		}
		b.AddInline(object, false)
	}
	inline = b.LastDocument()
	for _, item := range spec.At("valuesSecrets").Items() {
		for _, key := range item.At("keys").Texts() {
			b.AddReference(release.Reference{At: item, Kind: "Secret", Namespace: home, Name: item.At("name").Text(),
				Key: key, Optional: item.At("ignoreUpdates").IsTrue()})
		}
	}
	return inline
}

func k3sFlag(n manifest.Node) *model.Flag {
	text, isText := n.Value().(string)
	if !isText {
		return &model.Flag{Kind: model.FlagSet, Arg: n.Field() + "=" + release.EscapeCommas(model.FormatInline(n.Value()))}
	}
	if slices.Contains([]string{"true", "false", "null"}, strings.ToLower(text)) {
		return &model.Flag{Kind: model.FlagSet, Arg: n.Field() + "=" + text}
	}
	return &model.Flag{Kind: model.FlagString, Arg: n.Field() + "=" + release.EscapeCommas(text)}
}

func isInt32(v any) bool {
	f, isNumber := v.(float64)
	return isNumber && f == math.Trunc(f) && f >= math.MinInt32 && f <= math.MaxInt32
}

func k3sSet(b *release.Builder, n manifest.Node) {
	b.CheckQuotedName(n, n.Field(), func(meant string) model.Edit { return model.Rename(n.Path, meant) })
	if t := model.TypeOf(n.Value()); t != model.TypeString && t != model.TypeNull && !isInt32(n.Value()) {
		f := release.Fault{Grade: release.Refused, Message: "a value under set must be a string or a 32-bit integer"}
		f.Key, _ = release.KeyOf(n.Field())
		switch t {
		case model.TypeBoolean:
			f.Fixes = []release.Fix{release.NewFix("Quote it", true, model.Set(n.Path, model.FormatInline(n.Value())))}
		case model.TypeNumber:
			f.Fixes = []release.Fix{release.NewFix("Quote it", false, model.Set(n.Path, n.Text()))}
		}
		b.Report(n, f)
		if !model.IsLeaf(n.Value()) {
			return
		}
	}
	b.AddSetEntry(release.SetEntry{
		Name: n.Field(), Part: "set", Item: n, Value: n, Movable: true,
		Flag: func(doc *model.Document) *model.Flag { return k3sFlag(n.In(doc)) },
		Spell: func(text string, v any) [][]model.Edit {
			if isInt32(v) {
				return [][]model.Edit{{model.Set(n.Path, v)}}
			}
			return [][]model.Edit{{model.Set(n.Path, text)}}
		},
	})
}

func k3sHelm(r *release.Release) model.HelmChoice {
	choice := helm.KlipperHelm.Current()
	if _, tag, _ := strings.Cut(r.Decl.Object.At("spec", "jobImage").Text(), "klipper-helm:"); tag != "" {
		tag, _, _ = strings.Cut(tag, "@")
		shown, _ := helm.KlipperHelm.At(tag)
		choice = shown.Over(choice)
	}
	return choice
}

func k3sInputs(set *release.FileSet, object manifest.Node) {
	for _, item := range object.At("spec", "valuesSecrets").Items() {
		set.AddData(item.At("name").Text())
	}
	for _, file := range set.View.Repo.Index.FilesOf("HelmChartConfig", object.Name()) {
		set.Add(file)
	}
}
