package source

import (
	"cmp"
	"path"
	"strings"
)

// readOperator reads a HelmRelease of the Flux Helm Operator.
func readOperator(v view, object node) []*Release {
	r, spec := v.release(object), object.at("spec")
	home, chart := r.Namespace, spec.at("chart")
	prefix := cmp.Or(home, "default")
	if target := spec.at("targetNamespace").text(); target != "" && target != prefix {
		prefix, r.Namespace = prefix+"-"+target, target
	}
	r.Name = cmp.Or(spec.at("releaseName").text(), prefix+"-"+r.Name)
	r.Chart = repositoryChart(chart.at("repository").text(), chart.at("name").text(), chart.at("version").text())
	if chart.at("path").isSet() {
		r.Chart = v.gitChart(chart.at("path").text())
	}
	r.layers = func(b *builder) {
		for _, item := range spec.at("valueFileSecrets").items() {
			b.referenced(reference{item, "Secret", home, item.at("name").text(), "values.yaml", false})
		}
		for _, item := range spec.at("valuesFrom").items() {
			operatorSource(b, item, home, chart.at("path").text())
		}
		values := spec.at("values")
		b.wantObject(values, "", Refused, "")
		b.nulls(values, "")
		if b.kustomized() {
			b.bareWords(values)
		}
		b.inline(values, false)
		b.aim()
	}
	return []*Release{r}
}

func operatorSource(b *builder, item node, home, chartPath string) {
	for kind, ref := range map[string]node{"ConfigMap": item.at("configMapKeyRef"), "Secret": item.at("secretKeyRef")} {
		if ref.isSet() {
			b.referenced(reference{ref, kind, cmp.Or(ref.at("namespace").text(), home), ref.at("name").text(),
				cmp.Or(ref.at("key").text(), "values.yaml"), ref.at("optional").isTrue()})
			return
		}
	}
	if ref := item.at("externalSourceRef"); ref.isSet() {
		b.fetched(ref.at("url"), reference{optional: ref.at("optional").isTrue()}.grade())
	} else if ref := item.at("chartFileRef"); ref.isSet() {
		l, inside := b.inChart(chartPath, ref.at("path").text())
		found := inside && b.fileAt(l)
		if !found && !ref.at("optional").isTrue() {
			b.fault(ref, Fault{Grade: Refused, NeedsChart: true, Message: ref.at("path").text() + " does not exist; paths start at the chart's folder"})
		}
	}
}

// fetched adds a stand-in for values at a URL, of which only the file's name is
// shown: the rest may hold credentials.
func (b *builder) fetched(url node, grade Grade) {
	address, _, _ := strings.Cut(url.text(), "?")
	b.standIn(url, "File "+path.Base(address), "is fetched by the controller", grade)
}
