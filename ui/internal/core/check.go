package core

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// A Verdict is what a check found, and what it covered.
type Verdict struct {
	Findings []check.Finding `json:"findings"`
	Checked  int             `json:"checked"`
	// Skipped is nil for a chart, which is checked or else an error.
	Skipped []source.Skip `json:"skipped"`

	// Untold are the skips that no finding tells of.
	Untold []source.Skip `json:"-"`
	// Unexcused says that something was skipped which the ignored rules do not cover.
	Unexcused bool `json:"-"`
	// Incomplete says that some input could not be read, as a finding tells.
	Incomplete bool `json:"-"`
	// Fixed is what was done to the files.
	Fixed Outcome `json:"-"`
}

// CheckOptions adjust a check.
type CheckOptions struct {
	// Against, unless it is empty, limits the check to the releases that differ from a git revision.
	Against string
	// Fix first applies the fixes that have only one reading.
	Fix bool
	WriteOptions
}

// Check checks a chart with its values, or every release in some manifests and folders.
func (s *Session) Check(ctx context.Context, t Target, o CheckOptions) (v Verdict, err error) {
	q := s.request(t)
	if o.Against != "" || t.Live {
		if q, err = q.withDeployments(ctx); err != nil {
			return v, err
		}
	}
	if q.hasReleases() {
		return q.checkReleases(ctx, o)
	}
	if o.Against != "" {
		return Verdict{}, errors.New("--changed goes with release manifests or a folder of them")
	}
	v.Checked = 1
	var opened *workspace.Snapshot
	err = q.withRelease(ctx, opening{}, func(s *workspace.Snapshot, e *engine.Engine) (err error) {
		opened = s
		v.Findings, err = findings(ctx, s, e)
		if err != nil || !o.Fix || !slices.ContainsFunc(v.Findings, hasSureFix) {
			return err
		}
		v.Fixed, err = q.write(ctx, o.WriteOptions, func(c *changeset) (err error) {
			v.Findings, err = c.fix(ctx, e, s, func(check.Finding) []*workspace.Snapshot { return nil })
			return err
		})
		return err
	})
	// Nothing is wrong with a chart that only lacks its dependencies.
	if f, isFault := (check.Config{ShowSecrets: t.ShowSecrets}).FromError(err); isFault && opened == nil && !lacksDependencies(err) {
		return Verdict{Findings: []check.Finding{f}, Checked: 1}, nil
	}
	return v, err
}

// findingID tells a mistake from others, in whichever release it shows.
func findingID(f check.Finding) string {
	return fmt.Sprintf("%s\x00%d\x00%s\x00%s", f.File, f.Line, f.Key, f.Message)
}
