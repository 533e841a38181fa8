package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"helm-tweak/model/helm"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/cluster"
	"helm-tweak/render/remote"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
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
	switch {
	case err != nil:
		return nil, err
	case c.Unread != nil && (q.Chart == "" || isFromStored || o.needsStored):
		return nil, fmt.Errorf("cannot read the release %s: %w", c.Name, c.Unread)
	case c.Current == nil && q.Chart == "":
		return nil, fmt.Errorf("%s has no release %s in the namespace %s; 'helm-tweak list --live -A' lists them", c.Client.Context, c.Name, c.Namespace)
	case isFromStored && c.Current != nil:
		o.files = q.files.WithUnnamed(cluster.YAML(c.Current.Values))
	}
	o.cluster = c
	s, err := q.openChart(ctx, o, e)
	if err != nil {
		return nil, err
	}
	return q.connect(ctx, s, e)
}

// installedChart returns the chart of a record, and Helm's arguments for it if they can be told.
// A copy on this machine is better than the record, which has no comments and no subcharts.
func (q *request) installedChart(ctx context.Context, record *cluster.Record, config check.Config) (chart *render.Chart, address []string, err error) {
	name, version := record.ChartName()
	refs := remote.InRepositories(name, version)
	try := func(q *request, ref source.ChartRef) bool {
		chart, err = q.loadChart(ctx, ref, config, false)
		return err == nil && record.IsOf(chart)
	}
	t := q.Target
	t.Fetcher.Offline = t.Fetcher.Offline || !record.HasSubcharts()
	for _, ref := range refs {
		if try(q.with(t), source.ChartRef{Name: ref.Name, Version: version}) {
			return chart, []string{ref.Name, "--version", version}, nil
		}
	}
	if len(refs) == 1 && isMissing(err) { // it has not been seen to differ
		address = []string{refs[0].Name, "--version", version}
	}
	for _, archive := range remote.InCaches(name, version) {
		if try(q, source.ChartRef{Path: archive}) {
			if address == nil {
				address = []string{archive}
			}
			return chart, address, nil
		}
	}
	if record.HasSubcharts() {
		return nil, address, missingChart{errors.Join(fmt.Errorf("%s %s has subcharts, which Helm does not store, and no cache or repository of yours has it; --chart says where it is", name, version), err)}
	}
	chart, err = record.Chart(cmp.Or(config.Helm.Version, record.Helm()))
	return chart, address, err
}

// address returns Helm's arguments for the chart that the user named.
func (q *request) address(chart *render.Chart) []string {
	args := []string{q.Chart}
	if q.Repo != "" {
		args = append(args, "--repo", q.Repo)
	}
	if q.namedChart(q.Chart).Path == "" {
		args = append(args, "--version", chart.Version())
	}
	return slices.Clip(args)
}
