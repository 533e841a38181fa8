package core

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/remote"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/git"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// A chartKey is all that decides how a chart loads.
type chartKey struct {
	source.ChartRef
	helm  model.Helm
	guess bool
	// deployed says that the chart is a controller's, which builds its dependencies itself.
	deployed bool
	// checkout, if set, is the folder that its links may not leave.
	checkout string
	commit   string // empty for the working tree
}

// A missingChart is a release whose chart cannot be had here.
type missingChart struct{ error }

func (e missingChart) Unwrap() error { return e.error }

func isMissing(err error) bool {
	_, missing := errors.AsType[missingChart](err)
	return missing
}

func lacksDependencies(err error) bool {
	fault, ok := errors.AsType[*render.ChartError](err)
	return ok && len(fault.Missing) > 0
}

func (q *request) chartKey(chart source.ChartRef, config check.Config) chartKey {
	key := chartKey{ChartRef: chart, helm: config.Helm.Version, guess: config.Helm.Guess, deployed: q.Kind == ManifestInput || q.UpdateDependencies}
	if q.Kind == ManifestInput && q.ChartOverride == "" && chart.Path != "" {
		var inCheckout bool
		// A chart that is itself a link to a folder elsewhere must keep to that folder.
		if key.checkout, inCheckout = git.Root(q.path()); inCheckout && !isBelow(key.checkout, files.RealPath(chart.Path)) {
			key.checkout = files.RealPath(chart.Path)
		}
	}
	return key
}

func isBelow(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// loadChart returns a chart as it was when it was first asked for. With afresh,
// one on disk is read again.
func (q *request) loadChart(ctx context.Context, chart source.ChartRef, config check.Config, afresh bool) (*render.Chart, error) {
	key := q.chartKey(chart, config)
	if afresh && chart.Path != "" {
		q.caches.charts.entries.Delete(key)
	}
	return q.caches.charts.tryOnce(ctx, q, key, func(ctx context.Context) (*render.Chart, error) {
		o := render.LoadOptions{IsPlaceholder: config.IsPlaceholder, Helm: key.helm, Within: key.checkout}
		if key.deployed {
			o.Dependency = func(folder string) string { return folder }
		}
		loaded, err := q.readChart(ctx, chart, o)
		if o.Helm = key.helm.Other(); err != nil && key.guess && !isMissing(err) {
			if other, err := q.readChart(ctx, chart, o); err == nil {
				return other, nil
			}
		}
		return loaded, err
	})
}

// loadChartAt is loadChart for a revision.
func (q *request) loadChartAt(ctx context.Context, at *revision, chart source.ChartRef, config check.Config) (*render.Chart, error) {
	if at != nil && chart.Path != "" {
		key := q.chartKey(chart, config)
		key.commit = at.Commit
		old, err := q.caches.charts.tryOnce(ctx, q, key, func(context.Context) (*render.Chart, error) { return at.changedChart(chart.Path) })
		if old != nil || err != nil && !lacksDependencies(err) {
			return old, err
		}
	}
	return q.loadChart(ctx, chart, config, false)
}

// A revision is a commit, with the files in which the working tree differs from it.
type revision struct {
	*workspace.Revision
	changes map[string]bool
}

// changedChart returns a local chart as the revision has it, or nil if it is the same now.
func (r *revision) changedChart(path string) (*render.Chart, error) {
	metadata, _ := os.ReadFile(filepath.Join(path, "Chart.yaml"))
	own := files.RealPath(path)
	for name := range r.changes {
		if isBelow(own, name) && !source.IsEnvironmentFile(name) || bytes.Contains(metadata, []byte("file://")) {
			return r.LoadChart(path)
		}
	}
	return nil, nil
}

func (q *request) readChart(ctx context.Context, chart source.ChartRef, o render.LoadOptions) (*render.Chart, error) {
	path, err := q.locate(ctx, chart)
	if err != nil {
		return nil, missingChart{err}
	}
	loaded, err := o.Load(path)
	if info, _ := os.Stat(path); lacksDependencies(err) && q.UpdateDependencies && info.IsDir() {
		if err := q.fetcher(chart).UpdateDependencies(ctx, path); err != nil {
			return nil, missingChart{err}
		}
		loaded, err = o.Load(path)
	}
	if _, faulty := errors.AsType[*render.ChartError](err); err != nil && (!faulty || lacksDependencies(err)) {
		err = missingChart{err}
	}
	return loaded, err
}

func (q *request) locate(ctx context.Context, chart source.ChartRef) (string, error) {
	ref := remote.Ref{Name: chart.Name, Repo: chart.Repo, Version: chart.Version}
	switch {
	case chart.Path != "":
		return chart.Path, nil
	case chart.Archive != "":
		return remote.Store([]byte(chart.Archive))
	case chart.Unknown != "":
		return "", errors.New(chart.Unknown)
	case chart.Name == "":
		return "", errors.New("it names no chart")
	case !remote.Is(ref):
		return "", fmt.Errorf("the chart %s is in no repository that Helm knows", chart.Name)
	}
	return q.fetcher(chart).Fetch(ctx, ref)
}

// fetcher has the user's credentials only if the target names one repository, and the chart is in it.
func (q *request) fetcher(chart source.ChartRef) remote.Fetcher {
	f := q.Fetcher
	f.Progress = func(what string) { q.progress("fetching " + what) }
	if len(q.chartRepositories) != 1 || !slices.Equal(q.chartRepositories, repositoriesOf(chart)) {
		f.Username, f.Password = "", ""
	}
	return f
}

// aimCredentials settles which repository the credentials are for, once the releases are known.
func (q *request) aimCredentials(releases []*source.Release) {
	if q.Fetcher.Username+q.Fetcher.Password == "" {
		return
	}
	var charts []source.ChartRef
	for _, r := range releases {
		charts = append(charts, q.chartFor(r.Chart))
	}
	if q.chartRepositories = repositoriesOf(charts...); len(q.chartRepositories) > 1 {
		q.notice(fmt.Sprintf("--username and --password go to one repository, and these releases name %s, so none gets them; pick a release with --release, or store them with helm repo add or helm registry login",
			display.Some(q.chartRepositories)))
	}
}

// repositoriesOf lists what Helm would log in to for some charts: repositories, and the hosts of registries and archives.
func repositoriesOf(charts ...source.ChartRef) (addresses []string) {
	for _, chart := range charts {
		address, _, _ := strings.Cut(chart.Name, "/") // a repository that Helm knows by name
		if u, err := url.Parse(chart.Repo); err == nil && chart.Repo != "" {
			address = u.Scheme + "://" + u.Host + strings.TrimSuffix(u.Path, "/")
		} else if u, err := url.Parse(chart.Name); err == nil && u.Host != "" {
			address = u.Scheme + "://" + u.Host
		}
		if address != "" && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
