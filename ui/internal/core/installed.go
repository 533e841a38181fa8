package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"helm-tweak/model/helm"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/cluster"
	"helm-tweak/render/remote"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// This file opens what is installed in a cluster, with no repository behind it.

// Installed lists a cluster's releases.
type Installed struct {
	Context string
	// Namespace is empty for all.
	Namespace string
	Releases  []cluster.Installed
}

// Installed lists the releases of the target's namespace, or of all.
func (s *Session) Installed(ctx context.Context, t Target) (list Installed, err error) {
	client, err := s.request(t).client(ctx, t.Cluster.Settings)
	if err != nil {
		return list, err
	}
	if list.Context = client.Context; !t.AllNamespaces {
		list.Namespace = cmp.Or(t.Options.Namespace, client.Namespace)
	}
	list.Releases, err = client.List(ctx, list.Namespace)
	return list, err
}

// openLive reads NAME [CHART] as helm upgrade would. Without a chart, it takes the one that is installed.
func (q *request) openLive(ctx context.Context, o opening, e *engine.Engine) (*workspace.Snapshot, error) {
	defer q.progress("")
	if q.Name == "" {
		return nil, errNoName
	}
	t := q.Target
	// An editor that is given no values starts from the stored ones, as a file to change.
	isFromStored := o.editing && len(t.Values)+len(t.Flags) == 0 && t.Cluster.Values == helm.KeepUnlessGiven
	if isFromStored {
		t.Cluster.Values = helm.ResetValues
	}
	q = q.with(t)
	c, err := q.install(ctx, nil, cluster.Target{Name: q.Name, Namespace: cmp.Or(q.Options.Namespace, os.Getenv(namespaceVariable))})
	if err == nil && q.Chart == "" {
		c, err = atHome(ctx, c)
	}
	switch {
	case err != nil:
		return nil, err
	case c.Unread != nil && (q.Chart == "" || isFromStored || o.needsStored):
		return nil, fmt.Errorf("cannot read the release %s: %w", c.Name, c.Unread)
	case c.Current == nil && q.Chart == "":
		return nil, fmt.Errorf("%s has no release %s in the namespace %s; 'helm-tweak list --live -A' lists them", c.Client.Context, c.Name, c.Namespace)
	case isFromStored && c.Current != nil:
		o.files, o.basis = q.files.WithUnnamed(cluster.YAML(c.Current.Values)), c.Current
	}
	if c.Current != nil && c.Current.Flux() != "" && !o.editing {
		q.notice(fmt.Sprintf("Flux owns %s, as the HelmRelease %s, and undoes what helm changes", c.Name, c.Current.Flux()))
	}
	o.cluster = c
	s, err := q.openChart(ctx, o, e)
	if err != nil {
		return nil, err
	}
	if s, err = q.connect(ctx, s, e); err != nil || !o.editing || !s.HasChart() {
		return s, err
	}
	return e.LearnDeployed(ctx, s)
}

// atHome returns an installed release by the namespace of its objects. Its record may be in another, and either names it.
func atHome(ctx context.Context, c *cluster.Release) (*cluster.Release, error) {
	t := c.Target
	switch {
	case c.Current != nil && c.Current.Home() != c.Namespace:
		t.Namespace, t.StorageNamespace = c.Current.Home(), c.Namespace
	case c.Current == nil && c.Unread == nil:
		var err error
		if t.StorageNamespace, err = c.Client.StoredElsewhere(ctx, c.Name, c.Namespace); t.StorageNamespace == "" {
			return c, err
		}
	default:
		return c, nil
	}
	return c.Client.Open(ctx, t)
}

// installedChart returns the chart of a record, and its address as far as that can be told.
// A copy on this machine is better than the record, which has no comments and no subcharts.
func (q *request) installedChart(ctx context.Context, record *cluster.Record, config check.Config) (chart *render.Chart, address workspace.Address, err error) {
	name, version := record.ChartName()
	address.IsFound = true
	note := func(format string, args ...any) { address.Notes = append(address.Notes, fmt.Sprintf(format, args...)) }
	type candidate struct {
		request *request
		ref     source.ChartRef
	}
	var candidates []candidate
	t := q.Target
	t.Fetcher.Offline = t.Fetcher.Offline || !record.HasSubcharts()
	refs := remote.InRepositories(name, version)
	for _, ref := range refs {
		candidates = append(candidates, candidate{q.with(t), source.ChartRef{Name: ref.Name, Version: version}})
	}
	for _, archive := range remote.InCaches(name, version) {
		candidates = append(candidates, candidate{q, source.ChartRef{Path: archive}})
	}
	var akin *render.Chart // has the templates, and other defaults
	for _, c := range candidates {
		chart, err = c.request.loadChart(ctx, c.ref, config, false)
		isCached := c.ref.Path != ""
		if !isCached && len(refs) == 1 && isMissing(err) { // it has not been seen to differ
			address.Args = []string{c.ref.Name, "--version", version}
		}
		if err != nil || !record.IsOf(chart) {
			continue
		}
		if keys := record.OtherDefaults(chart); len(keys) > 0 {
			if akin == nil {
				akin = chart
				note("%s %s has other defaults than the chart that is installed: %s", cmp.Or(c.ref.Name, "the cached "+name), version, display.Some(display.Names(keys)))
			}
			continue
		}
		switch address.Notes = nil; {
		case !isCached:
			address.Args = []string{c.ref.Name, "--version", version}
		case address.Args == nil:
			address.Args = []string{c.ref.Path}
			note("no repository of yours has %s %s, so the command names a copy in a cache, which may be cleared", name, version)
		}
		return chart, address, nil
	}
	switch {
	case akin != nil && record.HasSubcharts():
		address.Args = nil
		chart, err = akin.WithDefaults(cluster.YAML(record.Defaults()))
		return chart, address, err
	case record.HasSubcharts():
		return nil, address, missingChart{errors.Join(fmt.Errorf("%s %s has subcharts, which Helm does not store, and no cache or repository of yours has it; --chart says where it is", name, version), err)}
	case akin != nil:
		address.Args = nil
	case address.Args != nil:
		note("%s has not been fetched, so it was not compared with the chart that is installed", address.Args[0])
	}
	chart, err = record.Chart(cmp.Or(config.Helm.Version, record.Helm()))
	return chart, address, err
}

// address returns Helm's arguments for the chart that the user named.
func (q *request) address(chart *render.Chart) workspace.Address {
	args := []string{q.Chart}
	if q.Repo != "" {
		args = append(args, "--repo", q.Repo)
	}
	if q.namedChart(q.Chart).Path == "" {
		args = append(args, "--version", chart.Version())
	}
	return workspace.Address{Args: args}
}
