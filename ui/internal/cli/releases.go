package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/workspace"
)

// areManifests tells release manifests, and folders of them, from [NAME] CHART.
func (in *input) areManifests(args []string) bool {
	isManifest := func(path string) bool {
		info, err := os.Stat(path)
		if err != nil || !info.IsDir() {
			return source.IsManifestName(path)
		}
		_, err = os.Stat(filepath.Join(path, "Chart.yaml"))
		return err != nil
	}
	return in.charts.repo == "" && !slices.ContainsFunc(args, func(path string) bool { return !isManifest(path) }) ||
		len(args) > 2 || in.charts.override != ""
}

// found is what a search for releases came upon.
type found struct {
	releases []*source.Release
	broken   []error // files that name a release kind and cannot be read
}

// findReleases reads files, and the folders that are not charts.
func (in *input) findReleases(paths []string) (found, error) {
	var f found
	repositories, seen := map[string]*source.Repository{}, map[string]bool{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			_, err = workspace.ReadFile(path)
			return f, err
		}
		repository := source.Open(path)
		if known, ok := repositories[repository.Root()]; ok {
			repository = known
		}
		repositories[repository.Root()] = repository
		files := []string{path}
		if info.IsDir() {
			if files, err = repository.Manifests(path); err != nil {
				f.broken = append(f.broken, err)
			}
		}
		for _, file := range files {
			absolute, _ := filepath.Abs(file)
			if seen[absolute] || source.IsTemplate(absolute) {
				continue
			}
			seen[absolute] = true
			if info, err := os.Stat(file); file != path && err == nil && info.Size() > model.MaxFileSize {
				continue // data that happens to be JSON: no cluster takes an object of this size
			}
			releases, err := repository.Releases(file, workspace.ReadFile)
			if joined, ok := err.(interface{ Unwrap() []error }); ok {
				f.broken = append(f.broken, joined.Unwrap()...)
			} else if err != nil {
				f.broken = append(f.broken, err)
			}
			f.releases = append(f.releases, releases...)
		}
	}
	if len(f.releases)+len(f.broken) == 0 {
		return f, noReleases(paths)
	}
	if len(in.files)+len(in.flagArgs()) > 0 {
		return f, errors.New("-f and --set go with a chart; a release manifest brings its own values")
	}
	if all := f.releases; in.release != "" {
		f.releases = slices.DeleteFunc(slices.Clone(all), func(r *source.Release) bool { return !r.Answers(in.release) })
		if len(f.releases) == 0 {
			return f, errors.Join(append(f.broken, fmt.Errorf("no release is called %s%s", in.release, listed(all)))...)
		}
		f.broken = nil
	}
	return f, nil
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
		fmt.Fprintf(&b, "\n  %s  %s:%d", r.ID, r.File, r.Line)
	}
	if more := len(releases) - most; more > 0 {
		fmt.Fprintf(&b, "\n  and %d more", more)
	}
	return b.String()
}

// oneRelease returns the release that the command line or the user picks.
func (in *input) oneRelease(paths []string) (*source.Release, error) {
	f, err := in.findReleases(paths)
	switch {
	case err != nil:
		return nil, err
	case len(f.releases) == 0, len(f.releases) == 1 && len(f.broken) > 0 && !in.editing:
		return nil, f.broken[0]
	case len(f.releases) == 1:
		return f.releases[0], nil
	case !in.editing:
		return nil, fmt.Errorf("there are %d releases; choose one with --release, or name its file:%s", len(f.releases), listed(f.releases))
	}
	if err := in.app.CanEdit(); err != nil {
		return nil, err
	}
	r, err := in.app.Pick(f.releases)
	if r == nil && err == nil {
		err = exitError{} // the user left
	}
	return r, err
}

// loadRelease reads a release, with the configuration that applies to its file.
func (in *input) loadRelease(ctx context.Context, r *source.Release) (*workspace.Snapshot, check.Config, error) {
	options, err := in.renderOptions()
	if err != nil {
		return nil, check.Config{}, err
	}
	config, err := in.config(filepath.Dir(r.File))
	if err != nil {
		return nil, config, err
	}
	s, err := workspace.LoadRelease(workspace.ReleaseInput{
		Release: r, Options: options, Namespace: os.Getenv(namespaceVariable),
		Chart: func(chart source.Chart) (*render.Chart, error) {
			loaded, err := in.charts.load(ctx, in.charts.of(chart), render.LoadOptions{IsPlaceholder: config.IsPlaceholder})
			if _, missing := errors.AsType[missingChart](err); missing && in.chartOptional && in.charts.override == "" {
				return emptyChart()
			} else if missing && in.charts.override == "" && !lacksDependencies(err) {
				err = fmt.Errorf("%w; --chart says where a copy is", err)
			}
			return loaded, err
		},
	})
	return s, config, err
}

// emptyChart stands in where a command can do without the chart.
func emptyChart() (*render.Chart, error) {
	return render.LoadFiles("", []render.File{{Name: "Chart.yaml", Data: []byte("apiVersion: v2\nname: none\nversion: 0.0.0\n")}})
}

// openRelease is open for a release manifest.
func (in *input) openRelease(ctx context.Context, paths []string) (Session, error) {
	r, err := in.oneRelease(paths)
	if err != nil {
		return Session{}, err
	}
	s, config, err := in.loadRelease(ctx, r)
	if _, missing := errors.AsType[missingChart](err); missing {
		err = fmt.Errorf("%s:%d: %s: %w", r.File, r.Line, r.ID, err)
	}
	if err != nil {
		return Session{}, err
	}
	engine, err := workspace.NewEngine(s.Chart, s.Options, config)
	if err != nil {
		return Session{}, err
	}
	if s, err = engine.Assume(ctx, s); err != nil {
		engine.Close()
		return Session{}, err
	}
	return Session{Snapshot: s, Engine: engine, Reload: func(changed bool) (*render.Chart, error) {
		now, err := r.Reread(workspace.ReadFile)
		if err != nil {
			return nil, nil // reloading the files says why
		}
		chart := in.charts.of(now.Chart)
		if changed {
			in.charts.forget(chart)
		}
		return in.charts.load(ctx, chart, render.LoadOptions{IsPlaceholder: config.IsPlaceholder})
	}}, nil
}

// noteLimits says what keeps a release's output from being the controller's.
func (a *App) noteLimits(s *workspace.Snapshot) {
	for _, fault := range s.Faults() {
		if fault.Severity != check.Info {
			a.say("%s:%d: %s", fault.File, fault.Line, fault.Message)
		}
	}
}
