package core

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/files"
)

// addTo adds to a release's checks what its repository shows of its cluster.
func (s *surroundings) addTo(config *check.Config) {
	o, r := s.request, s.release
	if r.Tool == source.Helm { // a chart with its environments says nothing of a cluster
		return
	}
	if labels, _, declared := r.NamespaceLabels(); declared && (o.Options.Namespace == "" || o.Options.Namespace == r.Namespace) {
		config.InNamespace(r.Namespace, labels)
	}
	config.Definitions, config.Owners = s, o.ownersFor(r)
}

// surroundings are the other releases and the manifests of a release's
// repository. Nothing is read until a custom resource lacks its definition.
type surroundings struct {
	request *request
	release *source.Release
}

// Of implements check.Definitions.
func (s *surroundings) Of(ctx context.Context, group, _ string) iter.Seq2[render.File, error] {
	return func(yield func(render.File, error) bool) {
		own := s.release.Listed()
		releases := own.Catalog().Releases
		for _, name := range s.manifests(own, releases) {
			if data, err := s.request.files.Read(name); err == nil && !yield(render.File{Name: name, Data: data}, nil) {
				return
			}
		}
		// A release of the same environment comes before one that is in all.
		for _, environment := range slices.Compact([]string{own.Environment, ""}) {
			for _, r := range releases {
				inCluster := r.Environment == environment || own.Environment == ""
				if inCluster && r.Chart != own.Chart && s.mayDefine(r.Chart, group) && !yield(s.definitionsOf(ctx, r)) {
					return
				}
			}
		}
	}
}

// manifests returns the files with definitions, those nearest to the release
// first. It leaves out those of other environments, and those in a chart, which
// count only through a release.
func (s *surroundings) manifests(own *source.Release, releases []*source.Release) []string {
	folders := func(name string) []string {
		inside, _ := filepath.Rel(files.RealPath(own.Root()), files.RealPath(name))
		return strings.Split(filepath.Dir(inside), string(filepath.Separator))
	}
	home := folders(own.File)
	nearness := func(name string) (n int) {
		for _, folder := range folders(name) {
			if slices.Contains(home, folder) || folder == own.Environment {
				n++
			}
		}
		return n
	}
	names := slices.DeleteFunc(slices.Clone(own.CRDFiles()), func(name string) bool {
		path := folders(name)
		if at := slices.Index(path, "crds"); at >= 0 {
			if _, err := os.Stat(filepath.Join(own.Root(), filepath.Join(path[:at]...), "Chart.yaml")); err == nil {
				return true
			}
		}
		return own.Environment != "" && !slices.Contains(path, own.Environment) &&
			slices.ContainsFunc(releases, func(r *source.Release) bool { return r.Environment != "" && slices.Contains(path, r.Environment) })
	})
	slices.SortStableFunc(names, func(a, b string) int { return nearness(b) - nearness(a) })
	return names
}

// chartWords are in the names of the charts that define a group whose own name does not show that.
var chartWords = map[string][]string{
	"monitoring.coreos.com": {"prometheus-stack", "prometheus-operator", "kube-prometheus"},
	"postgresql.cnpg.io":    {"cloudnative-pg"},
	"argoproj.io":           {"argo-cd", "argo-workflows", "argo-rollouts", "argo-events"},
	"bitnami.com":           {"sealed-secrets"},
}

// mayDefine reports whether a chart is worth loading for a group's definitions.
func (s *surroundings) mayDefine(chart source.ChartRef, group string) bool {
	return s.defines(chart, group) || productOf(chart) == "crds"
}

// defines reports whether a chart seems to have a group's definitions. One in the
// checkout is searched. Of any other only the name is known before it is
// fetched, which must then be a part of the group's.
func (s *surroundings) defines(chart source.ChartRef, group string) bool {
	if chart.Path != "" {
		text, _ := s.request.caches.chartTexts.get(context.Background(), chart.Path, func(context.Context) ([]byte, error) { return definingTexts(chart.Path), nil })
		if bytes.Contains(text, []byte(group)) {
			return true
		}
	}
	name, parts := chart.Label(), strings.Split(group, ".")
	if slices.ContainsFunc(chartWords[group], func(word string) bool { return strings.Contains(name, word) }) {
		return true
	}
	return slices.Contains(parts[:len(parts)-1], productOf(chart))
}

func productOf(chart source.ChartRef) string {
	name := chart.Label()
	for _, suffix := range []string{"-crds", "-crd", "-operator", "-controller", "-base", "-api"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

// definingTexts joins the lines that name a group in those of a chart's files that hold a definition.
func definingTexts(dir string) (lines []byte) {
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error { // what cannot be read defines nothing
		if err != nil || !entry.Type().IsRegular() || !source.IsManifestName(name) {
			return nil
		}
		if data, _ := model.ReadFile(name); bytes.Contains(data, []byte("CustomResourceDefinition")) {
			for line := range bytes.Lines(data) {
				if bytes.Contains(line, []byte("group")) {
					lines = append(lines, line...)
				}
			}
		}
		return nil
	})
	return lines
}

// definitionsOf renders a release, once, and returns the definitions that it installs.
func (s *surroundings) definitionsOf(ctx context.Context, r *source.Release) (render.File, error) {
	q := s.request.with(s.request.around(r.Root()))
	q.Options.IncludeCRDs = true
	return q.caches.definitions.tryOnce(ctx, q, r, func(ctx context.Context) (render.File, error) {
		data, err := q.renderDefinitions(ctx, r)
		if err != nil {
			return render.File{}, fmt.Errorf("the release %s, which may install its definition, cannot be rendered here: %s", r.FullID, secret.Error(err))
		}
		return render.File{Name: r.FullID, Data: data}, nil
	})
}

func (q *request) renderDefinitions(ctx context.Context, r *source.Release) (data []byte, err error) {
	s, err := q.loadRelease(ctx, r, opening{})
	if err != nil {
		return nil, err
	}
	result, err := q.render(ctx, s)
	if err != nil {
		return nil, err
	}
	for _, m := range result.Manifests {
		if m.CRD || m.Kind == "CustomResourceDefinition" {
			data = fmt.Appendf(data, "---\n%s\n", m.Text)
		}
	}
	if data == nil && result.Failure != nil {
		return nil, errors.New("its templates fail")
	}
	return data, nil
}
