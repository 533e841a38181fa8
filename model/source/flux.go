package source

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"helm-tweak/model"
)

const (
	fluxGroup          = "helm.toolkit.fluxcd.io"
	fluxKustomizeGroup = "kustomize.toolkit.fluxcd.io"
	fluxSourceGroup    = "source.toolkit.fluxcd.io"
)

// OriginLabels are those in which Flux puts a HelmRelease's name and namespace.
var OriginLabels = [2]string{fluxGroup + "/name", fluxGroup + "/namespace"}

// A fluxRelease is a HelmRelease of helm-controller.
type fluxRelease struct {
	*Release
	home  string // the object's namespace, where its references are
	chart node   // the spec of its HelmChart
}

func readFlux(v view, object node) []*Release {
	f := &fluxRelease{Release: v.release(object)}
	f.home, f.layers = f.Namespace, f.build
	if target := f.field("targetNamespace").text(); target != "" {
		f.Name, f.Namespace = target+"-"+f.Name, target
	}
	f.Name = cmp.Or(f.field("releaseName").text(), f.Name)
	const longest = 53
	if len(f.Name) > longest {
		sum := sha256.Sum256([]byte(f.Name))
		f.Name = fmt.Sprintf("%s-%x", f.Name[:40], sum[:6])
	}
	f.Chart = f.findChart(v)
	f.SkipSchemaValidation = f.field("install", "disableSchemaValidation").isTrue()

	f.PostRender = &PostRender{
		Labels: f.field("commonMetadata", "labels").textMap(), Annotations: f.field("commonMetadata", "annotations").textMap(),
		SkipHooks: f.field("postRenderStrategy").text() == "nohooks",
	}
	f.PostRender.Labels[OriginLabels[0]], f.PostRender.Labels[OriginLabels[1]] = object.name(), cmp.Or(f.home, "default")
	for _, item := range f.field("postRenderers").items() {
		if k, ok := item.at("kustomize").value().(model.Values); ok {
			f.PostRender.Kustomizations = append(f.PostRender.Kustomizations, k)
		}
	}
	return []*Release{f.Release}
}

func (f *fluxRelease) field(keys ...string) node { return f.object.at("spec").at(keys...) }

// chartField is field for the spec of the release's HelmChart.
func (f *fluxRelease) chartField(name string) node {
	if f.chart.doc != nil {
		return f.chart.at(name)
	}
	return f.field("chart", "spec", name)
}

func (f *fluxRelease) findChart(v view) Chart {
	follow := func(ref node, namespace string) (node, Chart) {
		kind, name := ref.at("kind").text(), ref.at("name").text()
		object, ok := v.find(fluxSourceGroup, kind, cmp.Or(ref.at("namespace").text(), namespace), name)
		if !ok {
			return node{}, Chart{Unknown: fmt.Sprintf("its chart comes from %s %s, which is not in this repository", kind, name)}
		}
		return object.at("spec"), Chart{}
	}
	namespace := f.home
	if ref := f.field("chartRef"); ref.isSet() {
		spec, unknown := follow(ref, namespace)
		switch kind := ref.at("kind").text(); {
		case kind == "ExternalArtifact":
			return Chart{Unknown: "its chart is an ExternalArtifact, which only the cluster can fetch"}
		case !spec.isSet():
			return unknown
		case kind == "OCIRepository":
			f.Build = buildOf(spec.at("ref", "digest").text())
			return ociChart(spec.at("url").text(), spec.at("ref"))
		}
		f.chart, namespace = spec, cmp.Or(ref.at("namespace").text(), namespace)
	}
	name, ref := f.chartField("chart").text(), f.chartField("sourceRef")
	if f.chartField("valuesFiles").isSet() {
		f.Build = "1" // the HelmChart's generation
	}
	switch {
	case name == "":
		return Chart{Unknown: "it names no chart in spec.chart or spec.chartRef"}
	case !f.fromRepository():
		if f.chartField("reconcileStrategy").text() == "Revision" {
			f.Build = strings.TrimSuffix(buildOf("")+"."+f.Build, ".")
		}
		if spec, _ := follow(ref, namespace); v.isForeign(spec.at("url").text(), "") {
			return Chart{Unknown: "its chart is at " + name + " in another git repository"}
		}
		return v.gitChart(name)
	}
	spec, unknown := follow(ref, namespace)
	if !spec.isSet() {
		return unknown
	}
	return repositoryChart(spec.at("url").text(), name, f.chartField("version").text())
}

func (f *fluxRelease) fromRepository() bool {
	return f.chartField("sourceRef").at("kind").text() == "HelmRepository"
}

// buildOf returns the digits that Flux adds to a chart's version for a digest,
// or for a stand-in if that is not known.
func buildOf(digest string) string {
	const digits = 12
	_, hex, _ := strings.Cut(digest, ":")
	return (hex + standInCommit)[:digits]
}

func ociChart(url string, ref node) Chart {
	if digest := ref.at("digest").text(); digest != "" {
		return Chart{Name: url + "@" + digest}
	}
	if versions := ref.at("semver").text(); versions != "" {
		return Chart{Name: url, Version: versions}
	}
	tag := cmp.Or(ref.at("tag").text(), "latest")
	if _, err := semver.NewVersion(tag); err == nil {
		return Chart{Name: url, Version: tag}
	}
	return Chart{Name: url + ":" + tag}
}

// fluxHabits is what a repository's Flux Kustomizations do to its manifests.
type fluxHabits struct {
	applies     bool // on the server, which keeps nulls
	substitutes bool // ${VAR}
}

func (r *Repository) findFluxHabits() (h fluxHabits) {
	const group, kind = fluxKustomizeGroup, "Kustomization"
	for _, file := range r.filesWith(kind, group) {
		objects, _ := r.objects(file, r.referable()[file])
		for _, k := range objects {
			h.applies = h.applies || k.is(group, kind)
			h.substitutes = h.substitutes || k.is(group, kind) && k.at("spec", "postBuild").isSet()
		}
	}
	return h
}

var fluxVariable = regexp.MustCompile(`\$\{[A-Za-z_][^{}]*\}`)

func (f *fluxRelease) build(b *builder) {
	if ref := f.field("chartRef"); ref.isSet() && f.field("chart").isSet() {
		b.fault(ref, Fault{Grade: Refused, Message: "a HelmRelease takes either chart or chartRef, not both"})
	}
	f.valuesFiles(b)

	values := f.field("values")
	inline := values.values()
	var late []entry
	earlier := model.Values{}
	for _, item := range f.field("valuesFrom").items() {
		r := reference{item, item.at("kind").text(), f.home, item.at("name").text(), cmp.Or(item.at("valuesKey").text(), "values.yaml"), item.at("optional").isTrue()}
		switch {
		case r.kind != "ConfigMap" && r.kind != "Secret":
			b.fault(item, Fault{Grade: Refused, Message: "the kind of a valuesFrom entry must be ConfigMap or Secret"})
		case lacks(b, r, b.datum(r)):
		case item.at("targetPath").text() == "":
			before := len(b.Layers)
			b.referenced(r)
			laterDocuments(b, r)
			added, _ := b.Layers[before:].Merge() // the caller merges them too, and reports
			earlier = model.Merge(earlier, added)
		default:
			e, ok := f.target(b, r)
			if ok && outlivesInline(e.key, earlier, inline) {
				late = append(late, e)
			} else if ok {
				b.addEntry(e)
			}
			earlier = model.Merge(earlier, inline)
		}
	}

	if b.flux().substitutes {
		b.Tokens = append(b.Tokens, fluxVariable)
	}
	if model.TypeOf(values.value()) == model.TypeString {
		b.wantObject(values, "", Suspect, ", so Flux silently ignores all of it")
		b.add(node{}, blank("values that Flux ignores"), nil, "")
	} else {
		b.bareWords(values)
		if !b.flux().applies {
			b.nulls(values, "")
		}
		b.inline(values, false)
	}
	b.aim()
	for _, e := range late {
		b.addEntry(e)
	}
}

// valuesFiles adds the files that take the place of the chart's values.yaml.
func (f *fluxRelease) valuesFiles(b *builder) {
	files := f.chartField("valuesFiles").items()
	if old := f.chartField("valuesFile"); old.isSet() {
		files = append([]node{old}, files...)
	}
	chartPath := ""
	if !f.fromRepository() {
		chartPath = path.Clean("./" + f.chartField("chart").text())
	}
	b.NoDefaults = len(files) > 0
	for i, item := range files {
		// In a git source, paths start at the top of the repository.
		name := path.Clean("./" + item.text())
		l, inside := b.inChart(chartPath, strings.TrimPrefix(name, chartPath+"/"))
		if chartPath != "" && chartPath != "." && !strings.HasPrefix(name, chartPath+"/") {
			l.name, inside = b.locate(name)
			l.archived, inside = false, inside && !b.leaves(l.name)
		}
		if own, _ := b.inChart("", "values.yaml"); i == 0 && l == own {
			b.NoDefaults = false
			continue
		}
		found := inside && b.fileAt(l)
		if !found && !f.chartField("ignoreMissingValuesFiles").isTrue() {
			b.fault(item, Fault{Grade: Refused, NeedsChart: true, Message: item.text() + " does not exist; paths start at the top of the chart's source"})
		}
	}
}

var targetPath = regexp.MustCompile(`^([a-zA-Z0-9_\-.\\/]|\[[0-9]{1,5}\])+$`)

// target returns the entry of a reference with a targetPath.
func (f *fluxRelease) target(b *builder, r reference) (entry, bool) {
	at := r.at.at("targetPath")
	name := at.text()
	key, isKey := keyOf(name)
	if !isKey || len(name) > 250 || !targetPath.MatchString(name) {
		b.fault(at, Fault{Grade: Refused, Message: `a targetPath is a --set key of at most 250 letters, digits, _-.\/ and [n]`})
		return entry{}, false
	}
	if there := f.field("values").below(key); there.isSet() {
		b.fault(there, Fault{Grade: Suspect, Key: key,
			Message: fmt.Sprintf("the targetPath of %s sets this key too, and which of them wins depends on the version of Flux and on the entries before it", r),
			Fixes:   []Fix{fix("Remove the inline value", false, model.Delete(there.path))}})
	}
	e := entry{name: name, key: key, part: r.String(), item: r.at, value: at}
	d := b.datum(r)
	e.secret = r.kind == "Secret" || d.built.holdsSecret(nil, d.text)
	if d.unknown != "" {
		token := tokenFor(r.String() + "/" + r.key)
		b.fault(at, Fault{Grade: r.grade(), Key: key, Message: fmt.Sprintf("%s %s, so %s stands for this value", r, d.unknown, token)})
		e.token = token
		e.flag = func(*model.Document) *model.Flag { return &model.Flag{Kind: model.FlagString, Arg: name + "=" + token} }
		return e, true
	}
	e.value = d.at
	e.flag = func(doc *model.Document) *model.Flag {
		text := d.in(doc)
		switch {
		case r.at.at("literal").isTrue():
			return &model.Flag{Kind: model.FlagString, Arg: name + "=" + valueEscapes.Replace(text)}
		case text != "" && strings.Contains(`"'`, text[:1]) && text[0] == text[len(text)-1]:
			return &model.Flag{Kind: model.FlagString, Arg: name + "=" + strings.Trim(text, `"'`)}
		}
		return &model.Flag{Kind: model.FlagSet, Arg: name + "=" + text}
	}
	e.spell = func(text string, _ any) [][]model.Edit {
		plain, storable := d.store(r.key, text)
		quoted, _ := d.store(r.key, `"`+text+`"`)
		if !storable {
			return nil
		}
		return [][]model.Edit{{plain}, {quoted}}
	}
	return e, true
}

// outlivesInline reports whether a targetPath beats the inline values. Flux
// merges those in, sets the path, and merges them in again. The first merge
// shares each list, and each map that nothing earlier has, so a path through
// one of those changes the inline values themselves.
func outlivesInline(key model.Path, earlier, inline model.Values) bool {
	for n := 1; n < len(key); n++ {
		switch t := model.TypeOf(valueAt(inline, key[:n])); {
		case t != model.TypeMap:
			return t == model.TypeList
		case model.TypeOf(valueAt(earlier, key[:n])) != model.TypeMap:
			_, overlaps := model.Lookup(inline, key.UpToList())
			return overlaps
		}
	}
	return false
}
