package core

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/render/heap"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/files"
)

// Found is what a search for releases came upon.
type Found struct {
	Releases []*source.Release
	Skipped  []source.Skip
	Broken   []error // files that name a release kind and cannot be read
}

// A search reads a target in one version of its repositories.
type search struct {
	*request
	open func(path string) (*source.Repository, source.ReadFunc, error)
	// whole looks at a file's whole repository, even if the file stands alone.
	whole bool
	Found
}

// find returns the releases in the target's files and folders, or the
// environments of its chart, as far as it picks them.
func (q *request) find(ctx context.Context, whole bool) (Found, error) {
	defer heap.RelaxGC()()
	go q.ignoredIn(q.path()) // while the releases are found
	s := &search{request: q, whole: whole, open: func(path string) (*source.Repository, source.ReadFunc, error) {
		if _, err := os.Stat(path); err != nil && q.Kind == ManifestInput {
			if _, err = q.files.Read(path); err != nil {
				return nil, nil, err
			}
		}
		repository, read := q.underUnsaved(q.repository(path))
		return repository, read, nil
	}}
	if err := s.run(ctx); err != nil {
		return s.Found, err
	}
	if len(s.Releases)+len(s.Broken)+len(s.Skipped) == 0 {
		return s.Found, noReleases(q.Paths)
	}
	if len(q.Values)+len(q.Flags) > 0 && q.Kind == ManifestInput {
		return s.Found, errors.New("-f and --set go with a chart; a release manifest brings its own values")
	}
	found, err := s.picked()
	q.aimCredentials(found.Releases)
	return found, err
}

// underUnsaved returns a repository with the target's unsaved text laid over it.
func (q *request) underUnsaved(r *source.Repository) (*source.Repository, source.ReadFunc) {
	present := map[string]bool{}
	for _, name := range q.files.Unsaved() {
		present[name] = true
	}
	if len(present) == 0 {
		return r, files.Read
	}
	over := r.AtRevision(q.files.Read, present)
	over.Programs = r.Programs
	return over, q.files.Read
}

func (s *search) run(ctx context.Context) error {
	if s.Kind == ChartInput {
		return s.chart()
	}
	if slices.ContainsFunc(s.Environments, func(e string) bool { return strings.Contains(e, "=") }) {
		return errors.New("--env NAME=FILE goes with a chart; a repository has its own environments")
	}
	for _, path := range s.Paths {
		repository, read, err := s.open(path)
		if err == nil {
			err = s.search(ctx, repository, read, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *search) search(ctx context.Context, repository *source.Repository, read source.ReadFunc, path string) error {
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir()
	if absolute, _ := filepath.Abs(path); source.IsTemplate(absolute) {
		return nil
	}
	var own []*source.Release
	if !isFolder {
		own, err = repository.Releases(path, read)
		if !errors.Is(err, fs.ErrNotExist) {
			s.unreadable(err)
		}
		if len(own) > 0 && !s.whole || err != nil {
			s.add(own)
			return nil
		}
	}
	catalog, err := s.catalog(ctx, repository)
	if err != nil {
		return err
	}
	isChartFolder := isFolder && isChart(path)
	found := slices.DeleteFunc(slices.Clone(catalog.Releases), func(r *source.Release) bool {
		return !r.IsAt(path, isFolder) && (!isChartFolder || !r.HasChart(path)) || !isFolder && r.Tool == source.Helm // a values file is opened with -f
	})
	if len(found) == 0 && len(own) > 0 {
		s.add(own)
		return nil
	}
	s.add(found)
	for _, skip := range catalog.Skipped {
		if repository.Holds(path, skip.File) {
			s.skip(skip)
		}
	}
	if isChartFolder {
		s.skip(catalog.SkipsReading(filepath.Join(path, "Chart.yaml"))...)
	}
	for _, file := range slices.Sorted(maps.Keys(catalog.Unreadable)) {
		if repository.Holds(path, file) {
			s.unreadable(catalog.Unreadable[file])
		}
	}
	return nil
}

func (s *search) add(releases []*source.Release) {
	known := s.Releases
	for _, r := range releases {
		if !slices.ContainsFunc(known, func(other *source.Release) bool {
			return other.File == r.File && other.ID == r.ID && other.Line == r.Line && (other.FullID == r.FullID || other.FullID == other.ID || r.FullID == r.ID)
		}) {
			s.Releases = append(s.Releases, r)
		}
	}
}

func (s *search) skip(skips ...source.Skip) {
	for _, skip := range skips {
		if !slices.Contains(s.Skipped, skip) {
			s.Skipped = append(s.Skipped, skip)
		}
	}
}

func (f *Found) unreadable(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		f.Broken = append(f.Broken, joined.Unwrap()...)
	} else if err != nil {
		f.Broken = append(f.Broken, err)
	}
}

// Skips returns what was skipped, and then the files that cannot be read.
func (f Found) Skips(showSecrets bool) []source.Skip {
	skips := append([]source.Skip{}, f.Skipped...)
	for i, skip := range skips {
		if !showSecrets {
			skips[i].Reason = secret.Error(errors.New(skip.Reason))
		}
	}
	for _, err := range f.Broken {
		skip := source.Skip{Reason: secret.Error(err), Broken: true}
		if fault, ok := (check.Config{ShowSecrets: showSecrets}).FromError(err); ok {
			skip.File, skip.Line, skip.Reason = fault.File, fault.Line, fault.Message
		}
		skips = append(skips, skip)
	}
	return skips
}

// chart finds the environments of [NAME] CHART.
func (s *search) chart() error {
	path := s.Chart
	repository, _, err := s.open(path)
	if err != nil {
		return err
	}
	var environments []source.Environment
	for _, flag := range s.Environments {
		if name, file, defines := strings.Cut(flag, "="); defines {
			environments = append(environments, source.Environment{Name: name, File: file})
		}
	}
	if environments == nil {
		environments = repository.EnvironmentsIn(path)
	}
	if len(environments) == 0 {
		return fmt.Errorf("%s has no values-ENV.yaml files; --env NAME=FILE defines an environment", path)
	}
	s.Releases = repository.Environments(s.Name, s.namedChart(path), s.Values, environments).Releases
	return nil
}

// picked applies --release and --env.
func (s *search) picked() (Found, error) {
	all, wanted := s.Releases, s.wantedEnvironments()
	if s.Release == "" && len(wanted) == 0 {
		return s.Found, nil
	}
	s.Releases = s.pick(all)
	if len(s.Releases) > 0 {
		return Found{Releases: s.Releases}, nil
	}
	for _, skip := range s.Skipped {
		s.Broken = append(s.Broken, skip)
	}
	var what []string
	if s.Release != "" {
		what = append(what, "is called "+s.Release)
	}
	if len(wanted) > 0 {
		what = append(what, "is in the environment "+strings.Join(wanted, " or "))
	}
	return s.Found, errors.Join(append(s.Broken, fmt.Errorf("no release %s%s", strings.Join(what, " and "), listed(all)))...)
}

func noReleases(paths []string) error {
	if info, err := os.Stat(paths[0]); err == nil && info.IsDir() {
		return fmt.Errorf("%s is not a chart: it has no Chart.yaml, and no release manifest below it; give the folder that holds one", paths[0])
	}
	if model.IsHCL(paths[0]) {
		return fmt.Errorf("%s declares no helm_release; give the folder and pick a release with --release", paths[0])
	}
	return fmt.Errorf("%s holds no Argo CD, Flux, Kubeapps or k3s release; for a values file, give the chart and -f %[1]s", paths[0])
}

// listed continues a message with the releases to choose from.
func listed(releases []*source.Release) string {
	const most = 20
	var b strings.Builder
	for _, r := range releases[:min(len(releases), most)] {
		fmt.Fprintf(&b, "\n  %s  %s:%d", r.FullID, r.File, r.Line)
	}
	if more := len(releases) - most; more > 0 {
		fmt.Fprintf(&b, "\n  and %d more", more)
	}
	return b.String()
}

// one returns the only release that was found.
func (f Found) one() (*source.Release, error) {
	switch {
	case len(f.Releases) <= 1 && len(f.Broken) > 0:
		return nil, f.Broken[0]
	case len(f.Releases) == 0:
		return nil, f.Skipped[0]
	case len(f.Releases) == 1:
		return f.Releases[0], nil
	}
	return nil, fmt.Errorf("there are %d releases; choose one with --release and --env, or name its file:%s", len(f.Releases), listed(f.Releases))
}
