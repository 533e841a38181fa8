package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/ui/internal/files"
)

// AreManifests tells release manifests, and folders of them, from [NAME] CHART.
func (o *Opener) AreManifests(args []string) bool {
	isManifest := func(path string) bool {
		info, err := os.Stat(path)
		if err != nil || !info.IsDir() {
			return source.IsManifestName(path)
		}
		_, err = os.Stat(filepath.Join(path, "Chart.yaml"))
		return err != nil
	}
	return o.Charts.Repo == "" && !slices.ContainsFunc(args, func(path string) bool { return !isManifest(path) }) ||
		len(args) > 2 || o.Charts.Override != ""
}

// found is what a search for releases came upon.
type found struct {
	releases []*source.Release
	broken   []error // files that name a release kind and cannot be read
}

// findReleases reads files, and the folders that are not charts.
func (o *Opener) findReleases(paths []string) (found, error) {
	var f found
	repositories, seen := map[string]*source.Repository{}, map[string]bool{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			_, err = files.Read(path)
			return f, err
		}
		repository := source.Open(path)
		if known, ok := repositories[repository.Root()]; ok {
			repository = known
		}
		repositories[repository.Root()] = repository
		names := []string{path}
		if info.IsDir() {
			names, err = repository.Manifests(path)
			if err != nil {
				f.broken = append(f.broken, err)
			}
		}
		for _, file := range names {
			absolute, _ := filepath.Abs(file)
			if seen[absolute] || source.IsTemplate(absolute) {
				continue
			}
			seen[absolute] = true
			if info, err := os.Stat(file); file != path && err == nil && info.Size() > model.MaxFileSize {
				continue // data that happens to be JSON: no cluster takes an object of this size
			}
			releases, err := repository.Releases(file, files.Read)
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
	if len(o.Files)+len(o.Flags) > 0 {
		return f, errors.New("-f and --set go with a chart; a release manifest brings its own values")
	}
	if all := f.releases; o.Release != "" {
		f.releases = slices.DeleteFunc(slices.Clone(all), func(r *source.Release) bool { return !r.Answers(o.Release) })
		if len(f.releases) == 0 {
			return f, errors.Join(append(f.broken, fmt.Errorf("no release is called %s%s", o.Release, listed(all)))...)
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
func (o *Opener) oneRelease(paths []string) (*source.Release, error) {
	f, err := o.findReleases(paths)
	switch {
	case err != nil:
		return nil, err
	case len(f.releases) == 0, len(f.releases) == 1 && len(f.broken) > 0 && !o.Editing:
		return nil, f.broken[0]
	case len(f.releases) == 1:
		return f.releases[0], nil
	case o.Pick == nil:
		return nil, fmt.Errorf("there are %d releases; choose one with --release, or name its file:%s", len(f.releases), listed(f.releases))
	}
	return o.Pick(f.releases)
}
