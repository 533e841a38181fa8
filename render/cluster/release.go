package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v4/pkg/release/common"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render"
)

// A Target names a release, and says how its tool would upgrade it.
type Target struct {
	Name, Namespace string
	helm.Upgrade
	// Chart is the name of the chart to come, if that is known.
	Chart string
	// Committed are the values that git has for it, if any.
	Committed model.Values
}

// A Release is a target as its cluster had it at one time. It is immutable but
// for remembering the answers that it gets, so any goroutine may use it.
type Release struct {
	Target
	Client *Client
	// History is empty if no record exists, or none can be read.
	History []Revision
	// Last is the newest record, and Current the one that an upgrade starts from. Both are nil for an install.
	Last, Current *Record
	// Replaced is the record of a release that its controller uninstalls first.
	Replaced *Record
	// Unread is what keeps the records from being read, if anything.
	Unread *Denied
	// Facts are for rendering it, and CRDs are the cluster's for the kinds that it has rendered.
	Facts *render.Facts
	CRDs  []render.File
	Read  time.Time

	server  *discovered
	answers *answers
	// denied are the rights that lookups lacked.
	denied []string
	// defined are the kinds whose definition has been asked for.
	defined []string
}

// Open reads a release's records, and what the cluster serves. It is no error if the release is not there.
func (c *Client) Open(ctx context.Context, t Target) (*Release, error) {
	r := &Release{Target: t, Client: c, Read: time.Now(), answers: new(answers)}
	r.Namespace = cmp.Or(t.Namespace, c.Namespace)
	var group errgroup.Group
	group.Go(func() (err error) {
		r.server, err = c.discover(ctx)
		return err
	})
	if t.Sync == nil {
		group.Go(func() error { return r.readRecords(ctx) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r.Facts = new(render.Facts)
	r.Facts.APIs, r.Facts.Revision, r.Facts.LooksUp = r.server.apis, 1, t.Sync == nil
	if t.Sync == nil {
		r.Facts.Server = r.server.version
	}
	if len(r.History) > 0 {
		r.Facts.Revision = r.History[len(r.History)-1].Number + 1
	}
	if installed := cmp.Or(r.Current, r.Replaced); installed != nil {
		r.Facts.Deployed, r.Facts.Stored = installed.Manifests, installed.Values
	}
	r.Facts.IsUpgrade = r.Current != nil || r.Unread != nil
	return r, nil
}

// readRecords picks the revisions that helm upgrade does.
func (r *Release) readRecords(ctx context.Context) (err error) {
	r.History, err = r.Client.History(ctx, r.Name, cmp.Or(r.StorageNamespace, r.Namespace))
	if denied, is := errors.AsType[*Denied](err); is {
		r.Unread = denied
		return nil
	}
	if err != nil || len(r.History) == 0 {
		return err
	}
	last := r.History[len(r.History)-1]
	if last.Status == common.StatusUninstalled {
		return nil
	}
	if r.Last, err = last.Record(); err != nil {
		return err
	}
	r.Current = r.Last
	for _, revision := range slices.Backward(r.History) {
		if revision.Status == common.StatusDeployed {
			if revision.Number != last.Number {
				r.Current, err = revision.Record()
			}
			break
		}
	}
	if err != nil || !r.Reconciles {
		return err
	}
	if chart, _ := r.Current.ChartName(); r.Current.stored.Namespace != r.Namespace || r.ReinstallsOtherChart && r.Chart != "" && r.Chart != chart {
		r.Replaced, r.Current, r.Last, r.History = r.Current, nil, nil, nil
	}
	return nil
}

// KubeVersion returns the version of the cluster's server.
func (r *Release) KubeVersion() string { return r.server.version.Version }

// Helm completes a choice with what the record shows: the version in place of a guess, and how objects are sent.
func (r *Release) Helm(choice helm.Choice) helm.Choice {
	if r.Last == nil {
		return choice
	}
	if choice.Guess {
		choice.Version, choice.Guess, choice.Why = r.Last.Helm(), false, "which wrote its last revision"
	}
	choice.Apply = helm.ClientSide
	if *cmp.Or(r.ServerSide, new(r.Last.isServerSide())) {
		choice.Apply = helm.ByHelm
	}
	return choice
}

// Reread returns the release as the cluster has it now, with the same lookups answered.
func (r *Release) Reread(ctx context.Context) (*Release, error) {
	next, err := r.Client.Open(ctx, r.Target)
	if err != nil {
		return nil, err
	}
	next.CRDs, next.defined = r.CRDs, r.defined
	var queries []helm.Query
	for query := range r.Facts.Lookups {
		queries = append(queries, query)
	}
	return next, next.lookUp(ctx, queries)
}
