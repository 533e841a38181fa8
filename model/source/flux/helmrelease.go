package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

// OriginLabels are those in which Flux puts a HelmRelease's name and namespace.
var OriginLabels = [2]string{helmGroup + "/name", helmGroup + "/namespace"}

// A helmRelease is a HelmRelease of helm-controller.
type helmRelease struct {
	release *release.Release
	home    string        // the object's namespace, where its references are
	chart   manifest.Node // the spec of its HelmChart
}

func readHelmRelease(v release.View, object manifest.Node) *release.Result {
	f := &helmRelease{release: v.NewRelease(object)}
	f.home, f.release.Decl.Layers = f.release.Namespace, f.build
	f.release.Decl.AppName = object.Original().Name() // before a prefix or a namespace is put to it
	if target := f.field("targetNamespace").Text(); target != "" {
		f.release.Name, f.release.Namespace = target+"-"+f.release.Name, target
	}
	f.release.Name = cmp.Or(f.field("releaseName").Text(), f.release.Name)
	const longest = 53
	if len(f.release.Name) > longest {
		sum := sha256.Sum256([]byte(f.release.Name))
		f.release.Name = fmt.Sprintf("%s-%x", f.release.Name[:40], sum[:6])
	}
	f.release.Decl.Unmodelled = helmReleaseFields.Others(f.field())
	f.release.Decl.Placement = slices.DeleteFunc([]manifest.Node{f.field("storageNamespace"), f.field("kubeConfig")}, func(n manifest.Node) bool { return !n.IsSet() })
	f.release.Chart = f.findChart(v)
	f.release.NoHooks = f.field("install", "disableHooks").IsTrue() && f.field("upgrade", "disableHooks").IsTrue()
	f.release.SkipSchemaValidation = f.field("install", "disableSchemaValidation").IsTrue()

	f.release.PostRender = &release.PostRender{
		Labels: f.field("commonMetadata", "labels").TextMap(), Annotations: f.field("commonMetadata", "annotations").TextMap(),
		SkipHooks: skipsHooks(f.release),
	}
	f.release.PostRender.Labels[OriginLabels[0]], f.release.PostRender.Labels[OriginLabels[1]] = object.Name(), cmp.Or(f.home, "default")
	for _, item := range f.field("postRenderers").Items() {
		if k, ok := item.At("kustomize").Value().(model.Values); ok {
			f.release.PostRender.Kustomizations = append(f.release.PostRender.Kustomizations, k)
		}
	}
	return release.Only(f.release)
}

func (f *helmRelease) field(keys ...string) manifest.Node {
	return f.release.Decl.Object.At("spec").At(keys...)
}

// chartField is field for the spec of the release's HelmChart.
func (f *helmRelease) chartField(name string) manifest.Node {
	if f.chart.Doc != nil {
		return f.chart.At(name)
	}
	return f.field("chart", "spec", name)
}

func (f *helmRelease) findChart(v release.View) release.ChartRef {
	follow := func(ref manifest.Node, namespace string) (manifest.Node, release.ChartRef) {
		kind, name := ref.At("kind").Text(), ref.At("name").Text()
		object, ok := v.Find(sourceGroup, kind, cmp.Or(ref.At("namespace").Text(), namespace), name)
		if !ok {
			return manifest.Node{}, release.ChartRef{Unknown: fmt.Sprintf("its chart comes from %s %s, which is not in this repository", kind, name)}
		}
		fields := sourceFields
		if kind == "HelmChart" {
			fields = helmChartFields
		}
		f.release.Decl.Unmodelled = append(f.release.Decl.Unmodelled, fields.Others(object.At("spec"))...)
		return object.At("spec"), release.ChartRef{}
	}
	namespace := f.home
	if ref := f.field("chartRef"); ref.IsSet() {
		spec, unknown := follow(ref, namespace)
		switch kind := ref.At("kind").Text(); {
		case kind == "ExternalArtifact":
			return release.ChartRef{Unknown: "its chart is an ExternalArtifact, which only the cluster can fetch"}
		case !spec.IsSet():
			return unknown
		case kind == "OCIRepository":
			f.release.Build = buildOf(spec.At("ref", "digest").Text())
			if f.release.Decl.Version = spec.At("ref", "tag"); spec.At("ref", "semver").IsSet() {
				f.release.Decl.Version = spec.At("ref", "semver")
			}
			return ociChart(spec)
		}
		f.chart, namespace = spec, cmp.Or(ref.At("namespace").Text(), namespace)
	}
	name, ref := f.chartField("chart").Text(), f.chartField("sourceRef")
	if f.release.Decl.Version = f.chartField("chart"); f.fromRepository() {
		f.release.Decl.Version = f.chartField("version")
	}
	if f.chartField("valuesFiles").IsSet() {
		f.release.Build = "1" // the HelmChart's generation
	}
	switch {
	case name == "":
		return release.ChartRef{Unknown: "it names no chart in spec.chart or spec.chartRef"}
	case !f.fromRepository():
		if f.chartField("reconcileStrategy").Text() == "Revision" {
			f.release.Build = strings.TrimSuffix(buildOf("")+"."+f.release.Build, ".")
		}
		spec, _ := follow(ref, namespace)
		chart := release.ChartRef{Unknown: "its chart is at " + name + " in another git repository"}
		if !v.Repo.IsForeign(spec.At("url").Text(), "") {
			chart = v.GitChart(name)
		}
		chart.Git = gitRefOf(spec)
		return chart
	}
	spec, unknown := follow(ref, namespace)
	if !spec.IsSet() {
		return unknown
	}
	chart := release.RepositoryChart(spec.At("url").Text(), name, f.chartField("version").Text())
	if strings.HasPrefix(chart.Name, "oci://") {
		chart.PlainHTTP = spec.At("insecure").IsTrue()
	}
	return chart
}

// gitRefOf reads the spec of a GitRepository, whose fields go in this order of precedence.
func gitRefOf(spec manifest.Node) release.GitRef {
	ref := spec.At("ref")
	git := release.GitRef{URL: spec.At("url").Text(), Revision: cmp.Or(ref.At("commit").Text(), ref.At("name").Text())}
	if git.Revision == "" {
		git.Semver = ref.At("semver").Text()
	}
	if git.Revision+git.Semver == "" {
		git.Revision = cmp.Or(ref.At("tag").Text(), ref.At("branch").Text())
	}
	return git
}

func (f *helmRelease) fromRepository() bool {
	return f.chartField("sourceRef").At("kind").Text() == "HelmRepository"
}

// buildOf returns the digits that Flux adds to a chart's version for a digest,
// or for a stand-in if that is not known.
func buildOf(digest string) string {
	const digits = 12
	_, hex, _ := strings.Cut(digest, ":")
	return (hex + release.StandInCommit)[:digits]
}

// ociChart reads the spec of an OCIRepository.
func ociChart(spec manifest.Node) release.ChartRef {
	url, ref := spec.At("url").Text(), spec.At("ref")
	chart := release.OCIChart(url, ref.At("digest").Text(), cmp.Or(ref.At("tag").Text(), "latest"))
	if versions := ref.At("semver").Text(); versions != "" && chart.OCI.Digest == "" {
		chart = release.ChartRef{Name: url, Version: versions, OCI: release.OCIRef{AnyTag: true, SemverFilter: ref.At("semverFilter").Text()}}
	}
	chart.PlainHTTP = spec.At("insecure").IsTrue()
	return chart
}

// kustomizationUse is what a repository's Flux Kustomizations do to its manifests.
type kustomizationUse struct {
	applies     bool // on the server, which keeps nulls
	substitutes bool // ${VAR}
}

type useKey struct{}

func kustomizationUseIn(r *release.Repository) kustomizationUse {
	return tree.Cached(r.Cache, useKey{}, func() kustomizationUse { return findKustomizationUse(r) })
}

func findKustomizationUse(r *release.Repository) (h kustomizationUse) {
	const group, kind = kustomizeGroup, "Kustomization"
	for _, file := range r.Index.FilesWith(kind, group) {
		objects, _ := r.Parser.Objects(file, r.Index.Texts()[file])
		for _, k := range objects {
			h.applies = h.applies || k.Is(group, kind)
			h.substitutes = h.substitutes || k.Is(group, kind) && k.At("spec", "postBuild").IsSet()
		}
	}
	return h
}

var variableToken = regexp.MustCompile(`\$\{[A-Za-z_][^{}]*\}`)

func (f *helmRelease) build(b *release.Builder) {
	if ref := f.field("chartRef"); ref.IsSet() && f.field("chart").IsSet() {
		b.Report(ref, release.Fault{Grade: release.Refused, Message: "a HelmRelease takes either chart or chartRef, not both"})
	}
	b.StrictVariables = !b.Dry && substitutesStrictly(f.release)
	f.valuesFiles(b)

	values := f.field("values")
	inline := values.Values()
	var late []release.SetEntry
	earlier := model.Values{}
	// Where it is not known which Kustomization applies the release, any might.
	hasVariables := b.NoteVariables(values) || (values.Origin == nil || !values.Origin.Substituted) && kustomizationUseIn(b.View.Repo).substitutes
	for _, item := range f.field("valuesFrom").Items() {
		r := release.Reference{At: item, Kind: item.At("kind").Text(), Namespace: f.home, Name: item.At("name").Text(),
			Key: cmp.Or(item.At("valuesKey").Text(), "values.yaml"), Optional: item.At("optional").IsTrue()}
		data := b.Data(r)
		hasVariables = b.NoteVariables(data.Built) || hasVariables
		switch {
		case r.Kind != "ConfigMap" && r.Kind != "Secret":
			b.Report(item, release.Fault{Grade: release.Refused, Message: "the kind of a valuesFrom entry must be ConfigMap or Secret"})
		case lacks(b, r, data):
		case item.At("targetPath").Text() == "":
			before := len(b.Values.Layers)
			b.AddReference(r)
			laterDocuments(b, r)
			added, _ := b.Values.Layers[before:].Merge() // the caller merges them too, and reports
			earlier = model.Merge(earlier, added)
		default:
			e, ok := f.target(b, r)
			if ok && outlivesInline(e.Key, earlier, inline) {
				late = append(late, e)
			} else if ok {
				b.AddSetEntry(e)
			}
			earlier = model.Merge(earlier, inline)
		}
	}

	if hasVariables {
		b.Values.Tokens = append(b.Values.Tokens, variableToken)
	}
	if model.TypeOf(values.Value()) == model.TypeString {
		b.CheckIsObject(values, "", release.Suspect, ", so Flux silently ignores all of it")
		b.Add(manifest.Node{}, manifest.EmptyDocument("values that Flux ignores"), nil, "")
	} else {
		b.CheckBareWords(values)
		if !kustomizationUseIn(b.View.Repo).applies {
			b.CheckNulls(values, "")
		}
		b.AddInline(values, false)
	}
	b.TargetLast()
	for _, e := range late {
		b.AddSetEntry(e)
	}
}

// valuesFiles adds the files that take the place of the chart's values.yaml.
func (f *helmRelease) valuesFiles(b *release.Builder) {
	files := f.chartField("valuesFiles").Items()
	if old := f.chartField("valuesFile"); old.IsSet() {
		files = append([]manifest.Node{old}, files...)
	}
	chartPath := ""
	if !f.fromRepository() {
		chartPath = path.Clean("./" + f.chartField("chart").Text())
	}
	b.Values.NoDefaults = len(files) > 0
	for i, item := range files {
		// In a git source, paths start at the top of the repository.
		name := path.Clean("./" + item.Text())
		l, inside := b.InChart(chartPath, strings.TrimPrefix(name, chartPath+"/"))
		if chartPath != "" && chartPath != "." && !strings.HasPrefix(name, chartPath+"/") {
			l.Name, inside = b.View.Locate(name)
			l.Archived, inside = false, inside && !b.View.Tree.LeadsOut(l.Name)
		}
		if own, _ := b.InChart("", "values.yaml"); i == 0 && l == own {
			b.Values.NoDefaults = false
			continue
		}
		found := inside && b.AddFileAt(l)
		if !found && !f.chartField("ignoreMissingValuesFiles").IsTrue() {
			b.Report(item, release.Fault{Grade: release.Refused, NeedsChart: true, Message: item.Text() + " does not exist; paths start at the top of the chart's source"})
		}
	}
}
