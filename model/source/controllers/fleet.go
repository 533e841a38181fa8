package controllers

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source/internal/gotemplate"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/kustomize"
	"helm-tweak/model/source/tree"
)

// Fleet is Rancher's Fleet.
const Fleet release.Tool = "fleet"

// FleetDriver reads fleet.yaml files.
var FleetDriver = release.Driver{Tool: Fleet, RefersTo: []string{"GitRepo"}, Find: findBundles, Helm: fleetHelm}

func fleetHelm(r *release.Release) model.HelmChoice {
	choice := helm.Fleet.Current()
	if r.Decl.Object.At("helm", "takeOwnership").IsTrue() {
		choice.Apply = helm.ClientSide
	}
	return choice
}

// fleetFields are those of a bundle or a target that are modelled, and then those that do not change what is rendered.
var fleetFields = release.Known("name namespace defaultNamespace targets targetCustomizations targetCustomizationMode clusterSelector doNotDeploy",
	"labels paused rolloutStrategy targetRestrictions overrideTargets dependsOn imageScans clusterName clusterGroup clusterGroupSelector serviceAccount createNamespace forceSyncGeneration",
	"diff keepResources deleteNamespace ignore correctDrift namespaceLabels namespaceAnnotations deleteCRDResources downstreamResources overwrites allowedTargetNamespaceSelector").
	With("helm", release.Known("chart repo version releaseName values valuesFiles templateValues valuesFrom skipSchemaValidation takeOwnership disablePreProcess",
		"timeoutSeconds force maxHistory waitForJobs atomic disableDNS disableDependencyUpdate"))

// fleetToken matches what Fleet fills in from a cluster's labels.
var fleetToken = regexp.MustCompile(`\$\{[^{}]*\}|global\.fleet\.clusterLabels\.[\w./-]+`)

func findBundles(d *release.Discovery) {
	for _, file := range d.View.Tree.FilesCalled("fleet.yaml", "fleet.yml") {
		releases, err := readBundle(d.View.Repo, file, d.View.Read)
		if err != nil {
			d.Unreadable[file] = err
		}
		d.Found.Releases = append(d.Found.Releases, releases...)
	}
}

// readBundle returns a release for each customization that deploys, and one for
// the clusters that match none.
func readBundle(r *release.Repository, file string, read tree.ReadFunc) (releases []*release.Release, err error) {
	data, err := read(file)
	if err != nil {
		return nil, err
	}
	doc, err := r.Parser.Parse(file, data).Values()
	if err != nil {
		return nil, err
	}
	v, top := r.View(read, file), manifest.Node{Doc: doc, Home: file}
	targets := append(top.At("targets").Items(), top.At("targetCustomizations").Items()...)
	matchesAll := func(target manifest.Node) bool {
		return target.At("clusterSelector").IsSet() && len(target.At("clusterSelector").Values()) == 0
	}
	add := func(name string, specs ...manifest.Node) {
		if own := fleetRelease(v, specs); own != nil && !specs[len(specs)-1].At("doNotDeploy").IsTrue() {
			// The clusters that match no customization are told by all of them.
			selecting := specs[1:]
			if len(specs) == 1 {
				selecting = targets
			}
			for _, target := range selecting {
				own.Decl.Placement = append(own.Decl.Placement, fieldsOf(target, "clusterName", "clusterSelector", "clusterGroup", "clusterGroupSelector")...)
			}
			own.Decl.Placement = append(own.Decl.Placement, fieldsOf(top, "overrideTargets", "targetRestrictions")...)
			own.Environment, own.Decl.Variant = name, name
			own.Decl.Reevaluate = func(read tree.ReadFunc) ([]*release.Release, error) { return readBundle(r, file, read) }
			releases = append(releases, own)
		}
	}
	all := top.At("targetCustomizationMode").Text() == "AllMatches"
	for i, target := range targets {
		specs := []manifest.Node{top}
		for j, other := range targets {
			if j == i || all && matchesAll(other) {
				specs = append(specs, other)
			}
		}
		add(cmp.Or(target.At("name").Text(), fmt.Sprintf("target%03d", i)), specs...)
		if matchesAll(target) && !all {
			break
		}
	}
	if len(targets) == 0 {
		add("", top)
	} else if !slices.ContainsFunc(targets, matchesAll) {
		add("default", top)
	}
	return releases, nil
}

// fleetRelease reads a bundle under its customizations. It is nil without a chart.
func fleetRelease(v release.View, specs []manifest.Node) *release.Release {
	field := func(keys ...string) (text string) {
		for _, spec := range specs {
			text = cmp.Or(spec.At(keys...).Text(), text)
		}
		return text
	}
	// The name of the GitRepo, which Fleet puts before the path, is not known here.
	dir := filepath.Dir(v.File)
	name := gotemplate.Normalize(strings.ReplaceAll(strings.Trim(v.Tree.FromRoot(dir), "."), ".", "-"))
	name = cmp.Or(specs[0].At("name").Text(), name)
	name = strings.Trim(name[max(len(name)-53, 0):], "-")
	repos := gitReposOf(v)
	r := v.NewEntryRelease(specs[len(specs)-1], Fleet, cmp.Or(field("helm", "releaseName"), name, "bundle"), cmp.Or(targetNamespaceOf(repos), field("namespace"), field("defaultNamespace")))
	addGitRepos(r, repos)
	r.SkipSchemaValidation = field("helm", "skipSchemaValidation") == "true"
	for _, spec := range specs {
		r.Decl.Unmodelled = append(r.Decl.Unmodelled, fleetFields.Others(spec)...)
	}
	switch chart, repo, version := field("helm", "chart"), field("helm", "repo"), field("helm", "version"); {
	case repo != "":
		r.Chart = release.RepositoryChart(repo, chart, version)
	case strings.HasPrefix(chart, "oci://"), strings.HasPrefix(chart, "http") && strings.HasSuffix(chart, ".tgz"):
		r.Chart = release.ChartRef{Name: chart, Version: version}
	case !v.Tree.Exists(v.Tree.Beside(v.File, chart)) && kustomize.RemoteAddress.MatchString(chart):
		r.Chart = release.ChartRef{Unknown: "its chart is in another git repository"}
	default:
		r.Chart = v.ChartBeside(cmp.Or(chart, "."))
		if chart == "" && r.Chart.Path == "" {
			return nil
		}
	}
	r.Decl.Layers = func(b *release.Builder) { fleetValues(b, specs) }
	// Each cluster has its own objects, so any of that name may be the one.
	r.Decl.Inputs = func(set *release.FileSet) {
		for _, spec := range specs {
			for _, item := range spec.At("helm", "valuesFrom").Items() {
				for _, ref := range fieldsOf(item, "configMapKeyRef", "secretKeyRef") {
					set.AddData(ref.At("name").Text())
				}
			}
		}
	}
	return r
}

func fleetValues(b *release.Builder, specs []manifest.Node) {
	if !slices.ContainsFunc(specs, func(spec manifest.Node) bool { return spec.At("helm", "disablePreProcess").IsTrue() }) {
		b.Values.Tokens = append(b.Values.Tokens, fleetToken)
	}
	for i, spec := range specs {
		helm := spec.At("helm")
		b.AddInline(helm.At("values"), false)
		if i > 0 && b.Err == nil {
			b.Values.Layers[len(b.Values.Layers)-1].Part = "values of " + cmp.Or(spec.At("name").Text(), spec.Path.String())
		}
		for _, item := range helm.At("valuesFiles").Items() {
			if i == 0 && !helm.At("chart").IsSet() && !helm.At("repo").IsSet() {
				b.Report(item, release.Fault{Grade: release.Suspect, Message: "Fleet reads valuesFiles only if chart or repo is set"})
			} else {
				b.AddFileBeside(item, item.Text(), false)
			}
		}
	}
	b.TargetLast()
	for _, spec := range specs {
		for _, at := range []manifest.Node{spec.At("helm", "templateValues"), spec.At("helm", "valuesFrom")} {
			if at.IsSet() {
				b.AddStandIn(at, at.Field(), "is filled in on the cluster", release.Unchecked)
				if slices.ContainsFunc(at.Items(), func(item manifest.Node) bool { return item.At("secretKeyRef").IsSet() }) {
					b.MarkSecret(len(b.Values.Layers) - 1)
				}
			}
		}
	}
}
