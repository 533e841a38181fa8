package core

import (
	"context"
	"errors"
	"time"

	"helm-tweak/render/check"
	"helm-tweak/render/cluster"
	"helm-tweak/render/secret"
	"helm-tweak/render/upgrade"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// IsLive reports whether the editor was asked to start with its cluster.
func (e *Editing) IsLive() bool { return e.opened.Live }

// ListsInstalled reports whether the editor moves among a cluster's releases, and not a repository's.
func (e *Editing) ListsInstalled() bool {
	return e.opened.Live && e.opened.Kind == ChartInput && e.opened.Chart == "" && len(e.opened.Values)+len(e.opened.Flags) == 0
}

// Installed lists those releases: of the namespace that was named, or else of all that may be read.
func (e *Editing) Installed(ctx context.Context) (Installed, error) {
	t := e.opened.Target
	t.AllNamespaces = t.Options.Namespace == ""
	list, err := e.opened.session.Installed(ctx, t)
	if _, denied := errors.AsType[*cluster.Denied](err); denied && t.AllNamespaces {
		t.AllNamespaces = false
		return e.opened.session.Installed(ctx, t)
	}
	return list, err
}

// OpenInstalled reads one of them, on files of its own.
func (e *Editing) OpenInstalled(ctx context.Context, name, namespace string) (s *workspace.Snapshot, err error) {
	t := e.opened.Target
	t.Name, t.Options.Namespace = name, namespace
	q := e.opened.session.request(t)
	err = q.session.engines.use(func(with *engine.Engine) error {
		s, err = e.evenWithoutChart(opening{editing: true}, func(o opening) (*workspace.Snapshot, error) { return q.openLive(ctx, o, with) })
		return err
	})
	return s, err
}

// A Consulting says how far a cluster is asked about a snapshot.
type Consulting int

// The ways.
const (
	Remembering Consulting = iota // nothing is sent, as while a value is being typed
	Asking
	Rereading // what is known of the release is read again first
)

// staleAfter is how long what a cluster has said is taken to hold.
const staleAfter = time.Minute

// Forecast returns what a snapshot's cluster would make of it. If it first learns
// something that changes how the snapshot renders, it returns only that.
func (e *Editing) Forecast(ctx context.Context, s *workspace.Snapshot, how Consulting) (outlook check.Outlook, learnt *cluster.Release, err error) {
	q := e.opened.renewed()
	var unreached error
	err = q.session.engines.use(func(with *engine.Engine) (err error) {
		if how != Remembering {
			if learnt, unreached = q.learn(ctx, s, with, how == Rereading); learnt != nil {
				return nil
			}
		}
		if s.Cluster != nil && s.HasChart() {
			outlook, err = with.Forecast(ctx, s, how == Remembering || unreached != nil)
		}
		return err
	})
	if s.Cluster == nil && learnt == nil && err == nil {
		outlook, err = e.Foresee(ctx, s)
	} else if learnt == nil && err == nil && !outlook.KnowsEarlier && s.Declared != nil {
		var byGit check.Outlook
		byGit, err = e.Foresee(ctx, s)
		outlook.Findings = append(outlook.Findings, byGit.Losses(outlook.Findings).Findings...)
	}
	if overtaken := s.Overtaken(); overtaken != "" {
		outlook.Findings = append(outlook.Findings, s.Outlook([]check.Finding{{Rule: upgrade.RuleDataLoss, Severity: check.Warning, Message: overtaken}}).Findings...)
	}
	if unreached != nil {
		outlook.Findings = append(outlook.Findings, s.NotForeseen(check.Warning, secret.Error(unreached)).Findings...)
	}
	return outlook, learnt, err
}

// learn returns what is known of a snapshot in its cluster, or nil if that is what it has.
func (q *request) learn(ctx context.Context, s *workspace.Snapshot, e *engine.Engine, afresh bool) (*cluster.Release, error) {
	known := s.Cluster
	if known != nil && (afresh || time.Since(known.Read) > staleAfter) {
		c, err := known.Reread(ctx)
		if err == nil {
			s, err = s.OnCluster(c)
		}
		if err != nil {
			return nil, err
		}
	}
	s, err := q.connect(ctx, s, e)
	if err == nil && s.HasChart() && (known == nil || known.Read != s.Cluster.Read) {
		s, err = e.LearnDeployed(ctx, s)
	}
	if err != nil || s.Cluster == known {
		return nil, err
	}
	return s.Cluster, nil
}
