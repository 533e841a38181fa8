package core

import (
	"fmt"
	"slices"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/files"
)

// A Verdict is what a check found, and what it covered.
type Verdict struct {
	Findings []check.Finding `json:"findings"`
	Checked  int             `json:"checked"`
	// Skipped is nil for a chart, which is checked or else an error.
	Skipped []source.Skip `json:"skipped"`
	// Ignored counts the findings that a comment, the settings, a flag or the baseline silence.
	Ignored int `json:"ignored"`
	// Existing counts those that the revision of the check has too.
	Existing int `json:"existing,omitempty"`

	// Releases are the ids of those that were checked.
	Releases []string `json:"-"`
	// Untold are the skips that no finding tells of, and Unexcused those of them that nothing silences.
	Untold    []source.Skip `json:"-"`
	Unexcused []source.Skip `json:"-"`
	// Incomplete says that some input could not be read, as a finding tells.
	Incomplete bool `json:"-"`
	// Strict says that warnings and skips fail the check.
	Strict   bool        `json:"-"`
	Baseline BaselineUse `json:"-"`
	// Hint is what to tell of the revision, if anything.
	Hint string `json:"-"`
	// Fixed is what was done to the files.
	Fixed Outcome `json:"-"`

	// The rest is for the verdict on one release or skip, until that is merged.

	silenced []check.Silenced
	// existing are the findings that a revision has too, and edited those of Findings that it has with another value.
	existing, edited []check.Finding
	// quiet has the finding that stands for a skip which is only listed, unless that is silenced.
	quiet []check.Finding
	// isFault says that the skip is a file with an error, which a finding tells of.
	isFault bool
	// isAside says that a change has nothing to do with the skip, which is then only counted.
	isAside bool
	// objects is nil unless the release renders.
	objects objectSet
	// live is nil unless a cluster was asked.
	live *check.Outlook
}

// Fails reports whether the check has found what it is to fail on.
func (v Verdict) Fails() bool {
	worst := check.Worst(v.Findings)
	return worst == check.Error || v.Strict && (worst == check.Warning || len(v.Unexcused) > 0 || v.Incomplete)
}

// add sifts findings that no snapshot is at hand for. The release may be nil.
func (v *Verdict) add(config check.Config, r *source.Release, findings ...check.Finding) {
	kept, silenced := config.Sift(findings, check.Subject{Release: r, Read: files.Read})
	v.Findings, v.silenced = append(v.Findings, kept...), append(v.silenced, silenced...)
	v.settle()
}

// take adds what an upgrade would bring.
func (v *Verdict) take(o check.Outlook) {
	v.Findings, v.silenced = o.Over(v.Findings, nil), append(v.silenced, o.Silenced...)
	v.settle()
}

// drop takes out some findings, counted through Findings and then quiet.
func (v *Verdict) drop(isDropped func(n int) bool) {
	n := -1
	next := func(check.Finding) bool {
		n++
		return isDropped(n)
	}
	v.Findings = slices.DeleteFunc(slices.Clone(v.Findings), next)
	v.quiet = slices.DeleteFunc(slices.Clone(v.quiet), next)
	v.settle()
}

// settle works out what the findings that are left mean for the skip.
func (v *Verdict) settle() {
	v.Incomplete = slices.ContainsFunc(v.Findings, func(f check.Finding) bool { return f.Unchecked && f.Usual != check.Info })
	v.Untold, v.Unexcused = v.Skipped, nil
	if v.Incomplete || v.isAside || v.isFault && len(v.Findings) > 0 {
		v.Untold = nil
	}
	if len(v.quiet) > 0 {
		v.Unexcused = v.Skipped
	}
}

// inRelease says of each finding which release it is in.
func (v *Verdict) inRelease(r *source.Release) {
	name := func(f *check.Finding) { f.Release, f.Releases = r.ID, []string{r.FullID} }
	for _, findings := range [][]check.Finding{v.Findings, v.existing, v.edited} {
		for i := range findings {
			name(&findings[i])
		}
	}
	for i := range v.silenced {
		name(&v.silenced[i].Finding)
	}
	if v.Checked > 0 {
		v.Releases = []string{r.FullID}
	}
}

// findingID tells a mistake from others, in whichever release it shows.
func findingID(f check.Finding) string {
	return fmt.Sprintf("%s\x00%d\x00%s\x00%s", f.File, f.Line, f.Key, f.Message)
}

// merged joins verdicts. A fault in a base or a chart shows in each of its releases, and is reported and counted once.
func merged(parts []Verdict) (all Verdict) {
	known, ignored, existing := map[string]int{}, map[string]bool{}, map[string]bool{}
	for _, v := range parts {
		all.Incomplete, all.Checked, all.Releases = all.Incomplete || v.Incomplete, all.Checked+v.Checked, append(all.Releases, v.Releases...)
		all.Skipped, all.Untold, all.Unexcused = append(all.Skipped, v.Skipped...), append(all.Untold, v.Untold...), append(all.Unexcused, v.Unexcused...)
		first := len(all.Findings)
		for _, f := range v.Findings {
			if i, seen := known[findingID(f)]; seen && i < first && f.File != "" {
				all.Findings[i].Releases = slices.Compact(append(slices.Clip(all.Findings[i].Releases), f.Releases...))
				continue
			}
			known[findingID(f)], all.Findings = len(all.Findings), append(all.Findings, f)
		}
		for _, s := range v.silenced {
			ignored[findingID(s.Finding)] = true
		}
		for _, f := range v.existing {
			existing[findingID(f)] = true
		}
	}
	all.Ignored, all.Existing = len(ignored), len(existing)
	return all
}
