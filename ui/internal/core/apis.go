package core

import (
	"slices"
	"strings"
	"sync"

	"helm-tweak/model/source"
	"helm-tweak/render"
)

// installedAPIs returns a function that lists which of the APIs that a chart asks
// about the repository installs in the release's cluster. It fetches and renders nothing.
func (s *surroundings) installedAPIs() func(*render.Chart) []string {
	var known sync.Map
	return func(chart *render.Chart) []string {
		if len(chart.AskedAPIs()) == 0 {
			return nil
		}
		apis, _ := known.LoadOrStore(chart, sync.OnceValue(func() []string { return s.installed(chart.AskedAPIs()) }))
		return apis.(func() []string)()
	}
}

func (s *surroundings) installed(asked []string) []string {
	own := s.release.Listed()
	releases := own.Catalog().Releases
	var defined []string
	for _, name := range s.manifests(own, releases) {
		defined = append(defined, own.Repository().APIsDefinedIn(name)...)
	}
	return slices.DeleteFunc(slices.Clone(asked), func(api string) bool {
		group, _, _ := strings.Cut(api, "/")
		return !slices.Contains(defined, api) && !slices.ContainsFunc(releases, func(r *source.Release) bool {
			inCluster := r.Environment == own.Environment || r.Environment == "" || own.Environment == ""
			return inCluster && s.defines(r.Chart, group)
		})
	})
}
