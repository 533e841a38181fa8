package source

import (
	"cmp"
	"encoding/base64"
	"maps"
	"math"
	"slices"
	"strings"

	"helm-tweak/model"
)

const k3sGroup = "helm.cattle.io"

// readK3s reads a HelmChart of the k3s Helm controller.
func readK3s(v view, object node) []*Release {
	r, spec := v.release(object), object.at("spec")
	home := r.Namespace
	r.Namespace, r.Chart = cmp.Or(spec.at("targetNamespace").text(), home), k3sChart(spec)
	r.layers = func(b *builder) {
		b.Target = k3sValues(b, spec, home, true)
		if config, ok := b.find(k3sGroup, "HelmChartConfig", home, object.name()); ok {
			k3sValues(b, config.at("spec"), home, false)
		}
		set := spec.at("set")
		names, _ := set.value().(model.Values)
		for _, kind := range []model.FlagKind{model.FlagSet, model.FlagString} {
			for _, name := range slices.Sorted(maps.Keys(names)) {
				if k3sFlag(set.at(name)).Kind == kind {
					k3sSet(b, set.at(name).literal())
				}
			}
		}
	}
	return []*Release{r}
}

func k3sChart(spec node) Chart {
	name := spec.at("chart").text()
	switch archive, err := base64.StdEncoding.DecodeString(spec.at("chartContent").text()); {
	case err != nil:
		return Chart{Unknown: "its chartContent is not base64"}
	case len(archive) > 0:
		return Chart{Archive: string(archive)}
	case strings.Contains(name, "%{KUBERNETES_API}%"):
		return Chart{Unknown: "its chart is served by the cluster"}
	case strings.Contains(name, "://"):
		return Chart{Name: name, Version: spec.at("version").text()}
	}
	return repositoryChart(spec.at("repo").text(), name, spec.at("version").text())
}

// k3sValues adds the layers of a HelmChart or HelmChartConfig, and returns the
// strongest inline one. With always, there is one even if the spec has none.
func k3sValues(b *builder, spec node, home string, always bool) (inline int) {
	text, object := spec.at("valuesContent"), spec.at("values")
	b.wantText(text, object.field())
	b.wantObject(object, text.field(), Refused, "")
	if text.isSet() || always && !object.isSet() {
		b.inline(text, true)
	}
	if object.isSet() {
		b.nulls(object, text.field())
		if b.kustomized() {
			b.bareWords(object)
		}
		b.inline(object, false)
	}
	inline = b.lastDocument()
	for _, item := range spec.at("valuesSecrets").items() {
		for _, key := range item.at("keys").texts() {
			b.referenced(reference{item, "Secret", home, item.at("name").text(), key, item.at("ignoreUpdates").isTrue()})
		}
	}
	return inline
}

func k3sFlag(n node) *model.Flag {
	text, isText := n.value().(string)
	if !isText {
		return &model.Flag{Kind: model.FlagSet, Arg: n.field() + "=" + escapeCommas(model.FormatInline(n.value()))}
	}
	if slices.Contains([]string{"true", "false", "null"}, strings.ToLower(text)) {
		return &model.Flag{Kind: model.FlagSet, Arg: n.field() + "=" + text}
	}
	return &model.Flag{Kind: model.FlagString, Arg: n.field() + "=" + escapeCommas(text)}
}

func isInt32(v any) bool {
	f, isNumber := v.(float64)
	return isNumber && f == math.Trunc(f) && f >= math.MinInt32 && f <= math.MaxInt32
}

func k3sSet(b *builder, n node) {
	b.quotedName(n, n.field(), func(meant string) model.Edit { return model.Rename(n.path, meant) })
	if t := model.TypeOf(n.value()); t != model.TypeString && t != model.TypeNull && !isInt32(n.value()) {
		f := Fault{Grade: Refused, Message: "a value under set must be a string or a 32-bit integer"}
		f.Key, _ = keyOf(n.field())
		switch t {
		case model.TypeBoolean:
			f.Fixes = []Fix{fix("Quote it", true, model.Set(n.path, model.FormatInline(n.value())))}
		case model.TypeNumber:
			f.Fixes = []Fix{fix("Quote it", false, model.Set(n.path, n.text()))}
		}
		b.fault(n, f)
		if !model.IsLeaf(n.value()) {
			return
		}
	}
	b.addEntry(entry{
		name: n.field(), part: "set", item: n, value: n, movable: true,
		flag: func(doc *model.Document) *model.Flag { return k3sFlag(n.in(doc)) },
		spell: func(text string, v any) [][]model.Edit {
			if isInt32(v) {
				return [][]model.Edit{{model.Set(n.path, v)}}
			}
			return [][]model.Edit{{model.Set(n.path, text)}}
		},
	})
}
