package core

import (
	"cmp"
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
	// deployed says that the chart gets its dependencies from the cache, as a controller would build them.
	deployed bool
	// checkout, if set, is the folder that its links may not leave.
	checkout string
	commit   string // empty for the working tree
}

// keptChartBytes bounds the files of the loaded charts that are kept when another is loaded.
const keptChartBytes = 128 << 20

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
	chart.Git = source.GitRef{} // the commit tells
	key := chartKey{ChartRef: chart, helm: config.Helm.Version, guess: config.Helm.Guess, deployed: q.Kind == ManifestInput || q.comparing}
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
		q.caches.charts.trim(keptChartBytes, (*render.Chart).Size)
		return underEitherHelm(key, q.loadOptions(ctx, key, config), func(o render.LoadOptions) (*render.Chart, error) { return q.readChart(ctx, chart, o) })
	})
}

// underEitherHelm lets a guess give way if only the other version can load a chart.
func underEitherHelm(key chartKey, o render.LoadOptions, load func(render.LoadOptions) (*render.Chart, error)) (*render.Chart, error) {
	loaded, err := load(o)
	if o.Helm = key.helm.Other(); err != nil && key.guess && !isMissing(err) {
		if other, err := load(o); err == nil {
			return other, nil
		}
	}
	return loaded, err
}

func (q *request) loadOptions(ctx context.Context, key chartKey, config check.Config) render.LoadOptions {
	o := render.LoadOptions{IsPlaceholder: config.IsPlaceholder, Helm: key.helm, Within: key.checkout}
	if key.deployed {
		o.Fetch = func(d render.Dependency) (string, error) { return q.locate(ctx, chartOf(d)) }
		o.IsLeftover = q.isIgnored
	}
	return o
}

// chartOf names a dependency as Helm reads its repository.
func chartOf(d render.Dependency) source.ChartRef {
	for _, prefix := range []string{"@", "alias:"} {
		if nickname, is := strings.CutPrefix(d.Repository, prefix); is {
			return source.ChartRef{Name: nickname + "/" + d.Name, Version: d.Version}
		}
	}
	if strings.HasPrefix(d.Repository, "oci://") {
		return source.ChartRef{Name: strings.TrimSuffix(d.Repository, "/") + "/" + d.Name, Version: d.Version}
	}
	return source.ChartRef{Name: d.Name, Repo: d.Repository, Version: d.Version}
}

// loadDeclared loads the chart that a release names: from the revision that its
// source pins, or else as the revision at has it, or else from the working tree.
func (q *request) loadDeclared(ctx context.Context, r *source.Release, at *revision, chart source.ChartRef, config check.Config, afresh bool) (*render.Chart, error) {
	if chart.Path == "" {
		return q.loadChart(ctx, chart, config, afresh)
	}
	if pin := q.pinOf(r, chart.Git); pin.Revision != nil {
		if pinned, err := q.loadChartAt(ctx, pin.Revision, chart, config); pinned != nil || err != nil {
			return pinned, err
		}
	}
	if at != nil && (chart != r.Chart || at.changesChartOf(r)) {
		if old, err := q.loadChartAt(ctx, at.Revision, chart, config); old != nil || err != nil {
			return old, err
		}
	}
	return q.loadChart(ctx, chart, config, afresh)
}

// loadChartAt is loadChart for a revision. It returns nil if that has no say on the chart.
func (q *request) loadChartAt(ctx context.Context, rev *workspace.Revision, chart source.ChartRef, config check.Config) (*render.Chart, error) {
	key := q.chartKey(chart, config)
	key.commit, key.deployed = rev.Commit, true
	return q.caches.charts.tryOnce(ctx, q, key, func(ctx context.Context) (*render.Chart, error) {
		q.caches.charts.trim(keptChartBytes, (*render.Chart).Size)
		return underEitherHelm(key, q.loadOptions(ctx, key, config), func(o render.LoadOptions) (*render.Chart, error) {
			return missingUnlessFaulty(rev.LoadChart(chart.Path, o))
		})
	})
}

// atRevision returns an open release as a git revision has it, or nil if it did not exist then.
func (q *request) atRevision(ctx context.Context, s *workspace.Snapshot, ref string) (*workspace.Snapshot, error) {
	return s.AtRevision(&q.session.revisions, ref, func(rev *workspace.Revision, declared *source.Release, now *render.Chart) (*render.Chart, error) {
		if declared != nil && q.pinOf(declared, q.chartFor(declared.Chart).Git).Revision != nil {
			return nil, nil
		}
		config := *cmp.Or(s.Checks, &check.Config{})
		config.Helm = s.Helm
		return q.loadChartAt(ctx, rev, source.ChartRef{Path: now.Path()}, config)
	})
}

func (q *request) readChart(ctx context.Context, chart source.ChartRef, o render.LoadOptions) (*render.Chart, error) {
	path, err := q.locate(ctx, chart)
	if err != nil {
		return nil, missingChart{err}
	}
	loaded, err := o.Load(path)
	if info, _ := os.Stat(path); lacksDependencies(err) && q.UpdateDependencies && o.Fetch == nil && info.IsDir() {
		if err := q.fetcher(chart).UpdateDependencies(ctx, path); err != nil {
			return nil, missingChart{err}
		}
		loaded, err = o.Load(path)
	}
	return missingUnlessFaulty(loaded, err)
}

func missingUnlessFaulty(chart *render.Chart, err error) (*render.Chart, error) {
	if _, faulty := errors.AsType[*render.ChartError](err); err != nil && (!faulty || lacksDependencies(err)) {
		err = missingChart{err}
	}
	return chart, err
}

func (q *request) locate(ctx context.Context, chart source.ChartRef) (string, error) {
	ref := remote.Ref{Name: chart.Name, Repo: chart.Repo, Version: chart.Version, Tag: chart.OCI.Tag, AnyTag: chart.OCI.AnyTag, TagFilter: chart.OCI.SemverFilter}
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
	f.Notice, f.Run, f.PlainHTTP = q.notice, q.fetches, f.PlainHTTP || chart.PlainHTTP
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
