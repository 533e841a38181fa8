package source

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func groupBy(releases []*Release, key func(*Release) string) map[string][]*Release {
	groups := map[string][]*Release{}
	for _, r := range releases {
		groups[key(r)] = append(groups[key(r)], r)
	}
	return groups
}

// app is what a release has in common with its other environments.
func (r *Release) app() string {
	name := r.Name
	if r.Tool == Flux {
		name = r.object.first().name() // before a prefix or a namespace is put to it
	}
	if r.Environment != "" {
		name = strings.ReplaceAll("-"+name+"-", "-"+r.Environment+"-", "-")
	}
	return string(r.Tool) + "\x00" + strings.Trim(name, "-") + "\x00" + r.Chart.Label()
}

// nameEnvironments names those that no tool does, by what tells the releases of one app apart.
func nameEnvironments(releases []*Release) {
	unnamed := slices.DeleteFunc(slices.Clone(releases), func(r *Release) bool { return r.Environment != "" })
	for _, group := range groupBy(unnamed, (*Release).app) {
		for _, trait := range []func(*Release) string{
			func(r *Release) string { return filepath.Dir(cmp.Or(append(slices.Clone(r.via), r.File)...)) },
			func(r *Release) string { return r.ID },
			func(r *Release) string { return r.Namespace },
			func(r *Release) string { return strings.TrimSuffix(r.File, filepath.Ext(r.File)) },
		} {
			if len(group) > 1 && len(groupBy(group, trait)) == len(group) {
				nameBy(group, trait)
				break
			}
		}
	}
}

var wordBreak = regexp.MustCompile(`[-/\\]`)

// nameBy takes the words of a trait that the releases do not all have at its start or end.
func nameBy(group []*Release, trait func(*Release) string) {
	words := make([][]string, len(group))
	for i, r := range group {
		words[i] = wordBreak.Split(trait(r), -1)
	}
	for _, end := range []func([]string) int{func([]string) int { return 0 }, func(w []string) int { return len(w) - 1 }} {
		for !slices.ContainsFunc(words, func(w []string) bool { return len(w) < 2 || w[end(w)] != words[0][end(words[0])] }) {
			for i, w := range words {
				words[i] = slices.Delete(w, end(w), end(w)+1)
			}
		}
	}
	for i, r := range group {
		r.Environment = strings.Join(words[i], "-")
	}
}

// identify gives each release a FullID, with its file and line only where it takes those.
func identify(releases []*Release) {
	for _, r := range releases {
		r.FullID = strings.TrimPrefix(r.Environment+"/"+r.ID, "/")
	}
	for _, suffix := range []func(*Release, int) string{
		func(r *Release, _ int) string { return "@" + r.view.fromRoot(r.File) },
		func(_ *Release, i int) string { return fmt.Sprint("#", i+1) },
	} {
		for _, same := range groupBy(releases, func(r *Release) string { return r.FullID }) {
			for i := 0; i < len(same) && len(same) > 1; i++ {
				same[i].FullID += suffix(same[i], i)
			}
		}
	}
}

// Siblings returns the release in each of its environments, itself included, by their names.
func (r *Release) Siblings() []*Release {
	if r.catalog == nil || r.Environment == "" {
		return []*Release{r}
	}
	group := slices.Clone(r.catalog.apps()[r.app()])
	// Where an environment has the app twice, those belong together that have more in common.
	for _, trait := range []func(*Release) string{
		func(r *Release) string { return r.File },
		func(r *Release) string { return strings.ReplaceAll(r.Namespace, r.Environment, "") },
		func(r *Release) string { return r.FullID },
	} {
		if len(groupBy(group, func(r *Release) string { return r.Environment })) < len(group) {
			group = groupBy(group, trait)[trait(r)]
		}
	}
	slices.SortFunc(group, func(a, b *Release) int { return strings.Compare(a.Environment, b.Environment) })
	return group
}

// An Environment is a name for a values file.
type Environment struct{ Name, File string }

var environmentValues = regexp.MustCompile(`^values-(.+)\.ya?ml$`)

// EnvironmentsIn lists the values-ENV.yaml files in a chart's folder.
func (r *Repository) EnvironmentsIn(dir string) (found []Environment) {
	names, _ := os.ReadDir(dir) // an archive has none
	for _, name := range names {
		if m := environmentValues.FindStringSubmatch(name.Name()); m != nil {
			found = append(found, Environment{m[1], r.tidy(filepath.Join(dir, name.Name()))})
		}
	}
	return found
}

// Environments returns the catalog of a chart that has a file for each
// environment, on top of shared ones. An empty name stands for the chart's.
func (r *Repository) Environments(name string, chart Chart, shared []string, environments []Environment) *Catalog {
	v := view{Repository: r, read: r.read}
	return newCatalog(r, evaluation{releases: v.environments(name, chart, shared, environments)}, nil)
}

func (v view) environments(name string, chart Chart, shared []string, environments []Environment) (releases []*Release) {
	if chart.Path != "" {
		for _, metadata := range v.objectsIn(filepath.Join(chart.Path, "Chart.yaml")) {
			name = cmp.Or(name, metadata.at("name").text())
		}
	}
	name = cmp.Or(name, strings.ReplaceAll(strings.TrimSuffix(chart.Label(), ".tgz"), ":", "-"))
	for _, e := range environments {
		v.file = v.tidy(e.File)
		r := &Release{File: v.file, Line: 1, Kind: "values", ID: name, Name: name, Chart: chart, Tool: Helm, Environment: e.Name, view: v, variant: e.Name}
		r.again = func(ReadFunc) ([]*Release, error) { return []*Release{r}, nil }
		r.layers = func(b *builder) {
			for _, file := range append(slices.Clone(shared), e.File) {
				if !b.file(b.tidy(file), "") {
					b.err = cmp.Or(b.err, fmt.Errorf("%s: %w", file, fs.ErrNotExist))
				}
			}
			b.aim()
			if b.chart.Dir != "" && !b.dry && len(shared) == 0 {
				file := b.tidy(filepath.Join(b.chart.Dir, "values.yaml"))
				data, _ := b.read(file) // a chart need not have one
				b.Base, _ = b.parse(file, data).values()
			}
		}
		releases = append(releases, r)
	}
	return releases
}

// charts adds the environments of the charts that nothing deploys. Those that
// render Applications go first, since they may deploy the others.
func (s *survey) charts() {
	environments := map[string][]Environment{}
	for _, file := range s.listing().files {
		dir := filepath.Dir(file)
		if m := environmentValues.FindStringSubmatch(filepath.Base(file)); m != nil && !s.isSubchart(dir) && s.exists(filepath.Join(dir, "Chart.yaml")) {
			environments[dir] = append(environments[dir], Environment{m[1], file})
		}
	}
	for _, parents := range []bool{true, false} {
		deployed, before := groupBy(s.releases, func(r *Release) string { return r.Chart.Path }), len(s.releases)
		for _, dir := range sortedKeys(environments) {
			switch {
			case deployed[dir] != nil, parents && !s.rendersApplications(dir):
			case !parents && s.isSwitchedOff(dir, sortedKeys(deployed)): // it would lack the values that the Application adds
				s.skips = append(s.skips, Skip{File: environments[dir][0].File, Line: 1, Reason: "no environment switches on the Application of this chart"}.reading(func(set *fileSet) {
					set.addChart(dir)
					for _, e := range environments[dir] {
						set.add(e.File)
					}
				}))
			default:
				s.releases = append(s.releases, s.environments("", Chart{Path: dir}, nil, environments[dir])...)
			}
		}
		if parents {
			s.children(before)
		}
	}
}

func (s *survey) isSubchart(dir string) bool {
	return filepath.Base(filepath.Dir(dir)) == "charts" && s.exists(filepath.Join(dir, "..", "..", "Chart.yaml"))
}

// IsEnvironmentFile reports whether a file beside a Chart.yaml is a values-ENV.yaml
// or one of Argo CD's overrides, and so a part of some releases rather than of the chart.
func IsEnvironmentFile(file string) bool {
	name := filepath.Base(file)
	return (environmentValues.MatchString(name) || strings.HasPrefix(name, overridePrefix)) && exists(filepath.Join(filepath.Dir(file), "Chart.yaml"))
}
