package core

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/report"
)

// A Verdict is the outcome of a check.
type Verdict struct {
	report.Run
	// Unexcused says that something was skipped which --ignore does not cover.
	Unexcused bool
	// Incomplete says that some input could not be read, as a finding tells.
	Incomplete bool
	// Notes say what was fixed and saved.
	Notes []string
}

// Check checks a chart with its values, or every release in some manifests and
// folders. With fix, it first applies the fixes that have only one reading.
// Unless against is empty, it checks only the releases that differ from that git revision.
func (o *Opener) Check(ctx context.Context, args []string, fix bool, against string) (Verdict, error) {
	if o.AreReleases(args) {
		return o.checkReleases(ctx, args, fix, against)
	}
	if against != "" {
		return Verdict{}, errors.New("--changed goes with release manifests or a folder of them")
	}
	s, err := o.Open(ctx, args)
	// Nothing is wrong with a chart that only lacks its dependencies.
	if f, isFault := (check.Config{ShowSecrets: o.Checks.ShowSecrets}).FromError(err); isFault && !lacksDependencies(err) {
		return Verdict{Run: report.Run{Findings: []check.Finding{f}, Checked: 1}}, nil
	}
	if err != nil {
		return Verdict{}, err
	}
	defer s.Engine.Close()
	return s.check(ctx, fix)
}

// check applies sure fixes one at a time, since each may move or reveal others.
func (s Session) check(ctx context.Context, fix bool) (Verdict, error) {
	f := fixer{Workspace: workspace.New(s.Snapshot), tried: map[string]bool{}}
	v := Verdict{Run: report.Run{Checked: 1}}
	for again := true; again; again = fix && f.mendOne(v.Findings) {
		var err error
		v.Findings, err = s.Engine.Findings(ctx, f.Now())
		if err != nil {
			return Verdict{}, err
		}
	}
	if len(f.applied) == 0 {
		return v, nil
	}
	saved, err := f.Save()
	if err != nil {
		return Verdict{}, err
	}
	v.Notes = append(f.applied, saved.Notes...)
	return v, nil
}

type fixer struct {
	*workspace.Workspace
	tried   map[string]bool
	applied []string
}

// mendOne commits the first sure fix that is new, and reports whether there was one.
func (x *fixer) mendOne(findings []check.Finding) bool {
	for _, f := range findings {
		i, id := slices.IndexFunc(f.Fixes, func(fix check.Fix) bool { return fix.Sure }), f.Rule+" "+f.Key.String()+" "+f.Message
		if i < 0 || x.tried[id] {
			continue
		}
		x.tried[id] = true
		next, err := x.Now().ApplyFix(f.Fixes[i])
		if err != nil || len(next.Files.Released()) > 0 {
			continue // a flag or a pipe cannot be saved, so a fix there would not last
		}
		changed := x.Commit(next, f.Key)
		if changed {
			x.applied = append(x.applied, "fixed "+cmp.Or(f.Key.String(), f.File)+": "+f.Fixes[i].Title)
			return true
		}
	}
	return false
}
