package core

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/render/heap"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/files"
)

// AreManifests tells release manifests, and folders of them, from [NAME] CHART.
func (o *Opener) AreManifests(args []string) bool {
	isManifest := func(path string) bool {
		info, err := os.Stat(path)
		if err != nil || !info.IsDir() {
			return source.IsManifestName(strings.TrimSuffix(path, ".gotmpl"))
		}
		_, err = os.Stat(filepath.Join(path, "Chart.yaml"))
		return err != nil
	}
	return o.Charts.Repo == "" && !slices.ContainsFunc(args, func(path string) bool { return !isManifest(path) }) ||
		len(args) > 2 || o.Charts.Override != ""
}

// AreReleases reports whether the arguments stand for releases that must be
// found: those of manifests, or the environments of a chart.
func (o *Opener) AreReleases(args []string) bool {
	return o.AreManifests(args) || len(o.Environments) > 0
}

// Found is what a search for releases came upon.
type Found struct {
	Releases []*source.Release
	Skipped  []source.Skip
	Broken   []error // files that name a release kind and cannot be read
}

// A search reads the arguments in one version of their repositories.
type search struct {
	*Opener
	open func(path string) (*source.Repository, source.ReadFunc, error)
	// whole looks at a file's whole repository, even if the file stands alone.
	whole bool
	Found
}

// Find returns the releases in some files and folders, or the environments of
// [NAME] CHART, as far as --release and --env pick them.
func (o *Opener) Find(args []string) (Found, error) { return o.find(args, true) }

func (o *Opener) find(args []string, whole bool) (Found, error) {
	defer heap.RelaxGC()()
	s := &search{Opener: o, whole: whole, open: func(path string) (*source.Repository, source.ReadFunc, error) {
		if _, err := os.Stat(path); err != nil && o.AreManifests(args) {
			_, err = files.Read(path)
			return nil, nil, err
		}
		return o.repository(path), files.Read, nil
	}}
	if err := s.run(args); err != nil {
		return s.Found, err
	}
	if len(s.Releases)+len(s.Broken)+len(s.Skipped) == 0 {
		return s.Found, noReleases(args)
	}
	if len(o.Files)+len(o.Flags) > 0 && o.AreManifests(args) {
		return s.Found, errors.New("-f and --set go with a chart; a release manifest brings its own values")
	}
	return s.picked()
}

func (s *search) run(args []string) error {
	if !s.AreManifests(args) {
		return s.chart(args)
	}
	if slices.ContainsFunc(s.Environments, func(e string) bool { return strings.Contains(e, "=") }) {
		return errors.New("--env NAME=FILE goes with a chart; a repository has its own environments")
	}
	s.Charts.deployed.Store(true)
	for _, path := range args {
		repository, read, err := s.open(path)
		if err != nil {
			return err
		}
		s.path(repository, read, path)
	}
	return nil
}

func (s *search) path(repository *source.Repository, read source.ReadFunc, path string) {
	info, err := os.Stat(path)
	isFolder := err == nil && info.IsDir()
	if absolute, _ := filepath.Abs(path); source.IsTemplate(absolute) {
		return
	}
	var own []*source.Release
	if !isFolder {
		own, err = repository.Releases(path, read)
		if !errors.Is(err, fs.ErrNotExist) {
			s.unreadable(err)
		}
		if len(own) > 0 && !s.whole || err != nil {
			s.add(own)
			return
		}
	}
	s.Progress("finding the releases")
	catalog := repository.Catalog()
	s.Progress("")
	found := slices.DeleteFunc(slices.Clone(catalog.Releases), func(r *source.Release) bool {
		return !r.IsAt(path, isFolder) || !isFolder && r.Tool == source.Helm // a values file is opened with -f
	})
	if len(found) == 0 && len(own) > 0 {
		s.add(own)
		return
	}
	s.add(found)
	for _, skip := range catalog.Skipped {
		if repository.Holds(path, skip.File) && !slices.Contains(s.Skipped, skip) {
			s.Skipped = append(s.Skipped, skip)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(catalog.Unreadable)) {
		if repository.Holds(path, file) {
			s.unreadable(catalog.Unreadable[file])
		}
	}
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
func (s *search) chart(args []string) error {
	path, name := args[len(args)-1], ""
	if len(args) == 2 {
		name = args[0]
	}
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
	s.Releases = repository.Environments(name, s.Charts.named(path), s.Files, environments).Releases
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
	what := "is called " + s.Release
	if len(wanted) > 0 {
		what = strings.TrimPrefix(what+" and", "is called  and") + " is in the environment " + strings.Join(wanted, " or ")
	}
	return s.Found, errors.Join(append(s.Broken, fmt.Errorf("no release %s%s", strings.TrimSpace(what), listed(all)))...)
}

// A Choice is the releases that the command line asks for.
type Choice struct {
	// Release picks one of several releases, by name or id.
	Release string
	// Environments pick releases too or, as NAME=FILE, define those of a chart.
	Environments []string
}

func (c Choice) wantedEnvironments() []string {
	return slices.DeleteFunc(slices.Clone(c.Environments), func(flag string) bool { return strings.Contains(flag, "=") })
}

func (c Choice) pick(all []*source.Release) []*source.Release {
	if i := slices.IndexFunc(all, func(r *source.Release) bool { return r.FullID == c.Release && r.FullID != r.Name }); i >= 0 {
		all = all[i : i+1]
	}
	wanted := c.wantedEnvironments()
	return slices.DeleteFunc(slices.Clone(all), func(r *source.Release) bool {
		return c.Release != "" && !r.Answers(c.Release) || len(wanted) > 0 && !slices.Contains(wanted, r.Environment)
	})
}

func noReleases(paths []string) error {
	if info, err := os.Stat(paths[0]); err == nil && info.IsDir() {
		return fmt.Errorf("%s is not a chart: it has no Chart.yaml, and no release manifest below it; give the folder that holds one", paths[0])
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

// One returns the only release that was found.
func (f Found) One() (*source.Release, error) {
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
