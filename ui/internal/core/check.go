package core

import (
	"context"
	"errors"
	"slices"

	"helm-tweak/render/check"
	"helm-tweak/render/heap"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// CheckOptions adjust a check.
type CheckOptions struct {
	// Against, unless it is empty, limits the check to what the working tree changes against a git revision.
	Against string
	// Fix first applies the fixes that have only one reading.
	Fix bool
	// Strict has warnings and skips fail the check.
	Strict bool
	// WriteBaseline accepts all that is found, and NoBaseline nothing.
	WriteBaseline, NoBaseline bool
	WriteOptions
}

// Check checks a chart with its values, or every release in some manifests and folders.
func (s *Session) Check(ctx context.Context, t Target, o CheckOptions) (v Verdict, err error) {
	defer heap.RelaxGC()()
	t.Cluster.against = o.Against
	q := s.request(t)
	if o.Against != "" || t.Live {
		if q, err = q.withDeployments(ctx); err != nil {
			return v, err
		}
	}
	if q.hasReleases() {
		return q.checkReleases(ctx, o)
	}
	if o.Against != "" && (o.Fix || t.Live) {
		return v, errors.New("with --fix or --live, --changed goes with release manifests or a folder of them")
	}
	q.asksCluster = q.Live
	var opened *workspace.Snapshot
	err = q.withRelease(ctx, opening{}, func(s *workspace.Snapshot, e *engine.Engine) (err error) {
		opened = s
		go s.Chart.PrepareCheck() // while it renders
		v, err = q.checkChart(ctx, s, e, o)
		return err
	})
	// Nothing is wrong with a chart that only lacks its dependencies.
	if f, isFault := (check.Config{ShowSecrets: t.ShowSecrets}).FromError(err); isFault && opened == nil && !lacksDependencies(err) {
		return Verdict{Findings: []check.Finding{f}, Checked: 1}, nil
	}
	return v, err
}

func (q *request) checkChart(ctx context.Context, s *workspace.Snapshot, e *engine.Engine, o CheckOptions) (v Verdict, err error) {
	var before *workspace.Snapshot
	if o.Against != "" {
		if before, err = q.atRevision(ctx, s, o.Against); err != nil {
			return v, err
		}
	}
	if v, err = brought(ctx, before, s, e); err != nil {
		return v, err
	}
	var fixed Outcome
	if o.Fix && slices.ContainsFunc(v.Findings, hasSureFix) {
		fixed, err = q.write(ctx, o.WriteOptions, func(c *changeset) (err error) {
			v, err = c.fix(ctx, e, s, func(check.Finding) []*workspace.Snapshot { return nil })
			return err
		})
		if err != nil {
			return v, err
		}
	}
	parts := []Verdict{v}
	if o.Against == "" && len(fixed.Saved) == 0 { // which has moved the lines
		parts = append(parts, q.idleInLayers(s, v))
	}
	v, err = q.conclude(parts, coverage{}, o)
	v.Fixed, v.Hint = fixed, movedOn(s.TrackedPlace(), o.Against)
	return v, err
}

// audit is the verdict on a snapshot. If that is on a cluster, it asks that too.
func audit(ctx context.Context, s *workspace.Snapshot, e *engine.Engine) (Verdict, error) {
	a, err := e.Audit(ctx, s)
	if err != nil {
		return Verdict{}, err
	}
	v := Verdict{Findings: a.Findings, Checked: 1, silenced: a.Silenced}
	if a.Result.Failure == nil {
		v.objects = objectsIn(a.Result, s.Declared)
	}
	if s.Cluster == nil {
		return v, nil
	}
	outlook, err := e.Forecast(ctx, s, false)
	v.live = &outlook
	v.take(outlook)
	return v, err
}

// conclude applies the baseline to the verdicts of a check, and merges them.
func (q *request) conclude(parts []Verdict, covered coverage, o CheckOptions) (Verdict, error) {
	var use BaselineUse
	if !o.NoBaseline {
		b, err := q.openBaseline()
		if err == nil {
			use, err = b.apply(parts, covered, o.WriteBaseline)
		}
		if err != nil {
			return Verdict{}, err
		}
	}
	v := merged(parts)
	v.Baseline, v.Ignored, v.Strict = use, v.Ignored+use.Accepted, o.Strict
	return v, nil
}
