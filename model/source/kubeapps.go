package source

import "cmp"

// readKubeapps reads a HelmRelease of Kubeapps' helm-crd controller.
func readKubeapps(v view, object node) []*Release {
	r, spec := v.release(object), object.at("spec")
	r.Name = cmp.Or(spec.at("releaseName").text(), cmp.Or(r.Namespace, "default")+"-"+r.Name)
	r.Chart = repositoryChart(spec.at("repoUrl").text(), spec.at("chartName").text(), spec.at("version").text())
	r.layers = func(b *builder) {
		b.wantText(spec.at("values"), "")
		b.inline(spec.at("values"), true)
		b.aim()
	}
	return []*Release{r}
}
