package source

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// fleetToken matches what Fleet fills in from a cluster's labels.
var fleetToken = regexp.MustCompile(`\$\{[^{}]*\}|global\.fleet\.clusterLabels\.[\w./-]+`)

func (s *survey) bundles() {
	for _, file := range s.named("fleet.yaml", "fleet.yml") {
		releases, err := s.bundle(file, s.read)
		if err != nil {
			s.unreadable[file] = err
		}
		s.releases = append(s.releases, releases...)
	}
}

// bundle returns a release for each customization that deploys, and one for
// the clusters that match none.
func (r *Repository) bundle(file string, read ReadFunc) (releases []*Release, err error) {
	data, err := read(file)
	if err != nil {
		return nil, err
	}
	doc, err := r.parse(file, data).values()
	if err != nil {
		return nil, err
	}
	v, top := view{Repository: r, read: read, file: file}, node{doc: doc, home: file}
	targets := top.at("targetCustomizations").items()
	matchesAll := func(target node) bool {
		return target.at("clusterSelector").isSet() && len(target.at("clusterSelector").values()) == 0
	}
	add := func(name string, specs ...node) {
		if release := v.fleetRelease(specs); release != nil && !specs[len(specs)-1].at("doNotDeploy").isTrue() {
			release.Environment, release.variant = name, name
			release.again = func(read ReadFunc) ([]*Release, error) { return r.bundle(file, read) }
			releases = append(releases, release)
		}
	}
	all := top.at("targetCustomizationMode").text() == "AllMatches"
	for i, target := range targets {
		specs := []node{top}
		for j, other := range targets {
			if j == i || all && matchesAll(other) {
				specs = append(specs, other)
			}
		}
		add(cmp.Or(target.at("name").text(), fmt.Sprintf("target%03d", i)), specs...)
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
func (v view) fleetRelease(specs []node) *Release {
	field := func(keys ...string) (text string) {
		for _, spec := range specs {
			text = cmp.Or(spec.at(keys...).text(), text)
		}
		return text
	}
	// The name of the GitRepo, which Fleet puts before the path, is not known here.
	dir := filepath.Dir(v.file)
	name := normalized(strings.ReplaceAll(strings.Trim(v.fromRoot(dir), "."), ".", "-"))
	name = strings.Trim(name[max(len(name)-53, 0):], "-")
	r := v.declared(specs[len(specs)-1], Fleet, cmp.Or(field("helm", "releaseName"), name, "bundle"), cmp.Or(field("namespace"), field("defaultNamespace")))
	r.SkipSchemaValidation = field("helm", "skipSchemaValidation") == "true"
	switch chart, repo, version := field("helm", "chart"), field("helm", "repo"), field("helm", "version"); {
	case repo != "":
		r.Chart = repositoryChart(repo, chart, version)
	case strings.HasPrefix(chart, "oci://"), strings.HasPrefix(chart, "http") && strings.HasSuffix(chart, ".tgz"):
		r.Chart = Chart{Name: chart, Version: version}
	case !v.exists(v.beside(v.file, chart)) && remoteBase.MatchString(chart):
		r.Chart = Chart{Unknown: "its chart is in another git repository"}
	default:
		r.Chart = v.chartBeside(cmp.Or(chart, "."))
		if chart == "" && r.Chart.Path == "" {
			return nil
		}
	}
	r.layers = func(b *builder) { fleetValues(b, specs) }
	return r
}

func fleetValues(b *builder, specs []node) {
	b.Tokens = append(b.Tokens, fleetToken)
	for i, spec := range specs {
		helm := spec.at("helm")
		b.inline(helm.at("values"), false)
		if i > 0 && b.err == nil {
			b.Layers[len(b.Layers)-1].Part = "values of " + cmp.Or(spec.at("name").text(), spec.path.String())
		}
		for _, item := range helm.at("valuesFiles").items() {
			if i == 0 && !helm.at("chart").isSet() && !helm.at("repo").isSet() {
				b.fault(item, Fault{Grade: Suspect, Message: "Fleet reads valuesFiles only if chart or repo is set"})
			} else {
				b.fileBeside(item, item.text(), false)
			}
		}
	}
	b.aim()
	for _, spec := range specs {
		for _, at := range []node{spec.at("helm", "templateValues"), spec.at("helm", "valuesFrom")} {
			if at.isSet() {
				b.standIn(at, at.field(), "is filled in on the cluster", Unchecked)
				if slices.ContainsFunc(at.items(), func(item node) bool { return item.at("secretKeyRef").isSet() }) {
					b.markSecret(len(b.Layers) - 1)
				}
			}
		}
		if at := spec.at("kustomize", "dir"); at.isSet() {
			b.fault(at, Fault{Grade: Optional, Message: "Fleet runs kustomize on the chart's output, which is shown and checked without it"})
		}
	}
}
