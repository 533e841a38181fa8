package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/render/cluster"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// This file decides which cluster a release is held against. Nothing else opens one.

// Cluster holds the flags of helm upgrade, which count once a target is live.
type Cluster struct {
	cluster.Settings
	helm.Upgrade
	// Passed are the flags that change no verdict, for the command that the editor gives back.
	Passed []string
	// against is the git revision that is taken to be deployed, if that is not HEAD.
	against string
}

func (q *request) client(ctx context.Context, settings cluster.Settings) (*cluster.Client, error) {
	return q.session.clients.get(ctx, settings, func(context.Context) (*cluster.Client, error) {
		client, err := cluster.Connect(settings)
		if err == nil && q.asksCluster {
			q.notice("checking against " + client.Context)
		}
		return client, err
	})
}

// settingsFor returns how to reach the cluster of a release, which may be nil. One
// that is in an environment is never held against the context that happens to be current.
func (q *request) settingsFor(r *source.Release) (cluster.Settings, error) {
	settings := q.Cluster.Settings
	if r == nil {
		return settings, nil
	}
	r = r.Listed()
	isForItsOwn := settings.NamesContext() && len(q.Environments) == 1 && slices.Equal(q.pick([]*source.Release{r}), []*source.Release{r})
	hasEnvironment := func(other *source.Release) bool { return other.Environment != "" }
	switch {
	case isForItsOwn:
	case r.Context() != "":
		settings.Context = r.Context()
	case r.Environment != "":
		return settings, fmt.Errorf("the environment %s has no context; give it one in %s, or pass --env %[1]s with --kube-context", r.Environment, check.ConfigName)
	case !settings.NamesContext() && r.Upgrade().Cluster != "":
		return settings, fmt.Errorf("it goes to another cluster, %s; --kube-context names that", r.Upgrade().Cluster)
	case !settings.NamesContext() && slices.ContainsFunc(r.Catalog().Releases, hasEnvironment):
		return settings, errors.New("it is in none of the repository's environments; --kube-context names its cluster")
	}
	return settings, nil
}

// install reads what the cluster has of a release, which is nil for the target's chart.
func (q *request) install(ctx context.Context, r *source.Release, t cluster.Target) (*cluster.Release, error) {
	settings, err := q.settingsFor(r)
	if err != nil {
		return nil, err
	}
	client, err := q.client(ctx, settings)
	if err != nil {
		return nil, err
	}
	flags := q.Cluster.Upgrade
	if t.Upgrade = flags; r != nil {
		t.Upgrade = r.Upgrade()
	}
	if r != nil && !t.Reconciles { // its tool runs Helm, and may be given Helm's flags
		t.TakeOwnership, t.ForceConflicts, t.Replace, t.ServerSide = flags.TakeOwnership, flags.ForceConflicts, flags.Replace, flags.ServerSide
		t.Values = cmp.Or(flags.Values, t.Values)
	}
	q.progress("reading " + client.Context)
	return client.Open(ctx, t)
}

// connect returns a snapshot as its upgrade would render it.
func (q *request) connect(ctx context.Context, s *workspace.Snapshot, e *engine.Engine) (*workspace.Snapshot, error) {
	if len(s.Options.ShowOnly) > 0 {
		return nil, errors.New("an upgrade sends every template, so --show-only does not go with a cluster")
	}
	if s.Cluster == nil {
		if s.Options.ReleaseName == "" {
			return nil, errNoName
		}
		c, err := q.install(ctx, s.Declared, s.ClusterTarget())
		if err == nil {
			c.Committed = q.committed(ctx, s, c)
			s, err = s.OnCluster(c)
		}
		if err != nil {
			return nil, err
		}
	}
	if !s.HasChart() {
		return s, nil
	}
	return e.Learn(ctx, s)
}

// committed returns a release's values in git, where the record leaves open what they were or which are the files'.
func (q *request) committed(ctx context.Context, s *workspace.Snapshot, c *cluster.Release) model.Values {
	if s.Declared == nil || !s.HasChart() || c.Current != nil && !s.CanAssume() {
		return nil
	}
	var before *workspace.Snapshot // git need not have it
	if p, found := q.changes.pairOf(s.Declared); !found {
		before, _ = q.atRevision(ctx, s, cmp.Or(q.Cluster.against, "HEAD"))
	} else if p.Before != nil {
		before, _ = q.loadRelease(ctx, p.Before, q.changes.before)
	}
	if before == nil {
		return nil
	}
	return before.User
}

var errNoName = errors.New("a cluster knows a release by its name; give NAME before the chart")

// checkLive is the verdict on a release of a repository. If its cluster cannot be asked, it is checked without.
func (q *request) checkLive(ctx context.Context, s *workspace.Snapshot, e *engine.Engine) (v Verdict, err error) {
	live, unreached := q.connect(ctx, s, e)
	if unreached == nil {
		s = live
	}
	if v, err = audit(ctx, s, e); unreached != nil {
		v.take(s.NotForeseen(check.Warning, secret.Error(unreached)))
	}
	return v, err
}
