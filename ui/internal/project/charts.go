package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/remote"
)

// Charts loads the charts of one command, each once. It is safe for concurrent use.
type Charts struct {
	Fetcher       remote.Fetcher
	Repo, Version string
	// Override is the chart to use in place of a manifest's.
	Override string
	// Update fetches the dependencies of a chart that lacks some.
	Update bool

	loaded sync.Map // source.Chart to a function that loads it once
}

// named returns the chart that a command line names.
func (c *Charts) named(name string) source.Chart {
	if ref := (remote.Ref{Name: name, Repo: c.Repo, Version: c.Version}); remote.Is(ref) {
		return source.Chart{Name: ref.Name, Repo: ref.Repo, Version: ref.Version}
	}
	return source.Chart{Path: name}
}

// of returns the chart to use for the one that a manifest names.
func (c *Charts) of(chart source.Chart) source.Chart {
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
func (c *Charts) load(ctx context.Context, chart source.Chart, config check.Config, afresh bool) (*render.Chart, error) {
	if afresh && chart.Path != "" {
		c.loaded.Delete(chart)
	}
	load, _ := c.loaded.LoadOrStore(chart, sync.OnceValues(func() (*render.Chart, error) {
		return c.read(ctx, chart, render.LoadOptions{IsPlaceholder: config.IsPlaceholder})
	}))
	return load.(func() (*render.Chart, error))()
}

func (c *Charts) read(ctx context.Context, chart source.Chart, o render.LoadOptions) (*render.Chart, error) {
	path, err := c.locate(ctx, chart)
	if err != nil {
		return nil, missingChart{err}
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

func (c *Charts) locate(ctx context.Context, chart source.Chart) (string, error) {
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
