package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/remote"
)

// charts loads the charts of one command, each once. It is safe for concurrent use.
type charts struct {
	fetcher       remote.Fetcher
	repo, version string
	override      string // --chart
	update        bool

	loaded sync.Map // source.Chart to a function that loads it once
}

func (c *charts) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&c.override, "chart", "", "where the `chart` of a release manifest is")
	f.StringVar(&c.version, "version", "", "the chart's `version` or a range; the default is the latest")
	f.StringVar(&c.repo, "repo", "", "the `URL` of the chart's repository")
	f.BoolVar(&c.update, "dependency-update", false, "fetch the chart's dependencies if any is missing")
	f.StringVar(&c.fetcher.Username, "username", "", "user `name` for the chart's repository")
	f.StringVar(&c.fetcher.Password, "password", "", "`password` for the chart's repository")
	f.StringVar(&c.fetcher.CAFile, "ca-file", "", "`file` of certificates to trust when fetching")
	f.BoolVar(&c.fetcher.Insecure, "insecure-skip-tls-verify", false, "do not verify certificates when fetching")
	f.BoolVar(&c.fetcher.PlainHTTP, "plain-http", false, "reach an OCI registry without TLS")
	f.BoolVar(&c.fetcher.Offline, "offline", false, "fetch nothing; use the charts that were fetched before")
	f.DurationVar(&c.fetcher.Timeout, "fetch-timeout", remote.DefaultTimeout, "time limit for fetching a chart")
}

// named returns the chart that a command line names.
func (c *charts) named(name string) source.Chart {
	if ref := (remote.Ref{Name: name, Repo: c.repo, Version: c.version}); remote.Is(ref) {
		return source.Chart{Name: ref.Name, Repo: ref.Repo, Version: ref.Version}
	}
	return source.Chart{Path: name}
}

// of returns the chart to use for the one that a manifest names.
func (c *charts) of(chart source.Chart) source.Chart {
	switch {
	case c.override != "":
		return c.named(c.override)
	case c.version != "":
		chart.Version = c.version
	}
	return chart
}

// A missingChart is a release whose chart cannot be had here.
type missingChart struct{ error }

func (e missingChart) Unwrap() error { return e.error }

// load returns a chart, as it was when it was first asked for.
func (c *charts) load(ctx context.Context, chart source.Chart, o render.LoadOptions) (*render.Chart, error) {
	load, _ := c.loaded.LoadOrStore(chart, sync.OnceValues(func() (*render.Chart, error) {
		path, err := c.locate(ctx, chart)
		if err != nil {
			return nil, missingChart{err}
		}
		loaded, err := o.Load(path)
		if info, _ := os.Stat(path); lacksDependencies(err) && c.update && info.IsDir() {
			if err := c.fetcher.UpdateDependencies(ctx, path); err != nil {
				return nil, missingChart{err}
			}
			loaded, err = o.Load(path)
		}
		if _, faulty := errors.AsType[*render.ChartError](err); err != nil && (!faulty || lacksDependencies(err)) {
			err = missingChart{err}
		}
		return loaded, err
	}))
	return load.(func() (*render.Chart, error))()
}

// forget makes the next load read a chart on disk again.
func (c *charts) forget(chart source.Chart) {
	if chart.Path != "" {
		c.loaded.Delete(chart)
	}
}

func lacksDependencies(err error) bool {
	fault, ok := errors.AsType[*render.ChartError](err)
	return ok && len(fault.Missing) > 0
}

func (c *charts) locate(ctx context.Context, chart source.Chart) (string, error) {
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
	return c.fetcher.Fetch(ctx, ref)
}
