package core

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/remote"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// Charts loads the charts of one command, each once. It is safe for concurrent use.
type Charts struct {
	Fetcher       remote.Fetcher
	Repo, Version string
	// Override is the chart to use in place of a manifest's.
	Override string
	// Update fetches the dependencies of a chart that lacks some.
	Update bool

	// deployed says that the charts are a controller's, which builds their dependencies itself.
	deployed atomic.Bool
	// earlier, if set, returns a local chart as a revision has it, or nil for one that is the same.
	earlier func(path string) (*render.Chart, error)
	present *Charts

	loaded sync.Map // chartKey to a function that loads it once
}

type chartKey struct {
	source.ChartRef
	helm  model.Helm
	guess bool
}

// at returns the charts as a revision has them, given its changes.
func (c *Charts) at(rev *workspace.Revision, changes map[string]bool) *Charts {
	return &Charts{Repo: c.Repo, Version: c.Version, Override: c.Override, present: c, earlier: func(path string) (*render.Chart, error) {
		metadata, _ := os.ReadFile(filepath.Join(path, "Chart.yaml"))
		own := files.RealPath(path)
		for name := range changes {
			if rel, err := filepath.Rel(own, name); err == nil && filepath.IsLocal(rel) && !source.IsEnvironmentFile(name) || bytes.Contains(metadata, []byte("file://")) {
				return rev.LoadChart(path)
			}
		}
		return nil, nil
	}}
}

// named returns the chart that a command line names.
func (c *Charts) named(name string) source.ChartRef {
	if ref := (remote.Ref{Name: name, Repo: c.Repo, Version: c.Version}); remote.Is(ref) {
		return source.ChartRef{Name: ref.Name, Repo: ref.Repo, Version: ref.Version}
	}
	return source.ChartRef{Path: name}
}

// of returns the chart to use for the one that a manifest names.
func (c *Charts) of(chart source.ChartRef) source.ChartRef {
	switch {
	case c.Override != "":
		return c.named(c.Override)
	case c.Version != "":
		chart.Version = c.Version
	}
	return chart
}

// A missingChart is a release whose chart cannot be had here.
type missingChart struct{ error }

func (e missingChart) Unwrap() error { return e.error }

func isMissing(err error) bool {
	_, missing := errors.AsType[missingChart](err)
	return missing
}

// load returns a chart as it was when it was first asked for. With afresh, one
// on disk is read again.
func (c *Charts) load(ctx context.Context, chart source.ChartRef, config check.Config, afresh bool) (*render.Chart, error) {
	key := chartKey{chart, config.Helm.Version, config.Helm.Guess}
	ctx = context.WithoutCancel(ctx) // the answer is kept for others
	if afresh && chart.Path != "" {
		c.loaded.Delete(key)
	}
	load, _ := c.loaded.LoadOrStore(key, sync.OnceValues(func() (*render.Chart, error) {
		if c.present == nil {
			loaded, err := c.read(ctx, chart, render.LoadOptions{IsPlaceholder: config.IsPlaceholder, Helm: key.helm})
			if err != nil && key.guess && !isMissing(err) {
				if other, err := c.read(ctx, chart, render.LoadOptions{IsPlaceholder: config.IsPlaceholder, Helm: key.helm.Other()}); err == nil {
					return other, nil
				}
			}
			return loaded, err
		}
		if chart.Path != "" {
			if old, err := c.earlier(chart.Path); old != nil || err != nil && !lacksDependencies(err) {
				return old, err
			}
		}
		return c.present.load(ctx, chart, config, false)
	}))
	return load.(func() (*render.Chart, error))()
}

func (c *Charts) read(ctx context.Context, chart source.ChartRef, o render.LoadOptions) (*render.Chart, error) {
	path, err := c.locate(ctx, chart)
	if err != nil {
		return nil, missingChart{err}
	}
	if c.Update || c.deployed.Load() {
		o.Dependency = func(folder string) string { return folder }
	}
	loaded, err := o.Load(path)
	if info, _ := os.Stat(path); lacksDependencies(err) && c.Update && info.IsDir() {
		if err := c.Fetcher.UpdateDependencies(ctx, path); err != nil {
			return nil, missingChart{err}
		}
		loaded, err = o.Load(path)
	}
	if _, faulty := errors.AsType[*render.ChartError](err); err != nil && (!faulty || lacksDependencies(err)) {
		err = missingChart{err}
	}
	return loaded, err
}

func lacksDependencies(err error) bool {
	fault, ok := errors.AsType[*render.ChartError](err)
	return ok && len(fault.Missing) > 0
}

func (c *Charts) locate(ctx context.Context, chart source.ChartRef) (string, error) {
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
	return c.Fetcher.Fetch(ctx, ref)
}
