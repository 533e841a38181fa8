package core

import (
	"context"
	"slices"
	"strings"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// This file parts the findings that a change brings from those that the revision has too.

// earlier is the verdict on a release as the revision has it. It has only the objects unless findings are wanted.
func (q *request) earlier(ctx context.Context, c *changes, r *source.Release, wantsFindings bool) (v Verdict) {
	if r == nil {
		return v
	}
	// What could not be checked then had no findings, so all of today's count.
	_ = q.session.engines.use(func(e *engine.Engine) error {
		before, _, err := q.openPair(ctx, c, pair{Before: r}, e)
		if err != nil {
			return err
		}
		if wantsFindings {
			v, err = audit(ctx, before, e)
			return err
		}
		result, err := e.Render(ctx, before)
		if err == nil && result.Failure == nil {
			v.objects = objectsIn(result, r)
		}
		return err
	})
	return v
}

// without sets aside the findings that an earlier verdict has too. A message may name a line
// that has moved, and the line may be the same in a release that has changed elsewhere, so one of the two must agree.
func (v *Verdict) without(earlier Verdict) {
	old := slices.Clone(earlier.Findings)
	for _, s := range earlier.silenced {
		old = append(old, s.Finding)
	}
	existed := make([]bool, len(v.Findings))
	for _, alike := range []func(a, b check.Finding) bool{
		func(a, b check.Finding) bool { return a.Message == b.Message && a.Key.Equal(b.Key) },
		func(a, b check.Finding) bool { return a.Message == b.Message },
		func(a, b check.Finding) bool {
			return a.Source != "" && strings.TrimSpace(a.Source) == strings.TrimSpace(b.Source)
		},
	} {
		for n, f := range v.Findings {
			i := slices.IndexFunc(old, func(was check.Finding) bool { return was.ID == f.ID && !f.Usual.Above(was.Usual) && alike(f, was) })
			if i >= 0 && !existed[n] && !f.Unchecked {
				existed[n], old, v.existing = true, slices.Delete(old, i, i+1), append(v.existing, f)
			}
		}
	}
	v.drop(func(n int) bool { return n < len(existed) && existed[n] })
	for _, f := range v.Findings {
		if !f.Unchecked && f.Own && slices.ContainsFunc(old, func(was check.Finding) bool { return was.ID == f.ID }) {
			v.edited = append(v.edited, f)
		}
	}
}

// onlyBrought leaves in the verdicts of changed releases what the change brings, and adds what only the two sides together show.
func (q *request) onlyBrought(ctx context.Context, c *changes, verdicts []Verdict) {
	pairs := slices.DeleteFunc(slices.Clone(c.Pairs), func(p pair) bool { return p.Now == nil }) // as c.Releases
	earlier := make([]Verdict, len(pairs))
	inParallel(ctx, len(pairs), mostWorkers, func(i int) {
		if v := verdicts[i]; v.Checked > 0 {
			earlier[i] = q.earlier(ctx, c, pairs[i].Before, len(v.Findings) > 0)
		}
	})
	q.checkShared(ctx, c.Releases, verdicts, q.newlyShared(ctx, c.Releases, verdicts, earlier))
	inParallel(ctx, len(pairs), mostWorkers, func(i int) {
		v, r := &verdicts[i], pairs[i].Now
		if v.Checked == 0 && pairs[i].Before != nil { // its manifest's own faults need no chart
			config, _ := q.configOf(r)
			earlier[i].addOwnFaults(config, pairs[i].Before)
			if pairs[i].Before.Chart != r.Chart { // then nobody has accepted that this one cannot be had
				v.edited = slices.DeleteFunc(slices.Clone(v.Findings), func(f check.Finding) bool { return !f.Unchecked })
			}
		}
		if v.without(earlier[i]); !v.Incomplete || q.Live {
			q.addHazards(ctx, c, pairs[i], v)
		}
		q.addReplacement(pairs[i], v)
	})
	for i, p := range pairs {
		if !verdicts[i].Incomplete {
			q.addStranded(ctx, c, p, &verdicts[i])
		}
	}
}

// checkUnchanged checks the releases that read a file, and that a change leaves as they were.
func (q *request) checkUnchanged(ctx context.Context, c *changes, file string) []Verdict {
	repository, _ := q.underUnsaved(q.repository(q.path()))
	releases := slices.DeleteFunc(slices.Clone(repository.Catalog().Readers(repository.Name(file))), func(r *source.Release) bool {
		return slices.ContainsFunc(c.Releases, func(changed *source.Release) bool { return changed.FullID == r.FullID })
	})
	verdicts := make([]Verdict, len(releases))
	q.checkEach(ctx, releases, q.files, mostWorkers, func(i int, v Verdict, _ error) { verdicts[i] = v })
	return verdicts
}

// newlyShared returns the claims on the objects that a change adds to some releases.
func (q *request) newlyShared(ctx context.Context, releases []*source.Release, verdicts, earlier []Verdict) map[*source.Release]claims {
	objects, added := map[*source.Release]objectSet{}, map[*source.Release]objectSet{}
	var others []*source.Release
	for i, r := range releases {
		objects[r], added[r] = verdicts[i].objects, objectSet{}
		namespaces := map[string]bool{}
		for id := range verdicts[i].objects {
			if !earlier[i].objects[id] {
				added[r][id], namespaces[id.Namespace] = true, true
			}
		}
		if len(namespaces) == 0 {
			continue
		}
		for _, other := range neighboursOf(r) {
			isChecked := slices.ContainsFunc(releases, func(each *source.Release) bool { return each.FullID == other.FullID })
			if (namespaces[""] || namespaces[other.Namespace]) && !isChecked && !slices.Contains(others, other) {
				others = append(others, other)
			}
		}
	}
	sets := make([]objectSet, len(others))
	inParallel(ctx, len(others), mostWorkers, func(i int) {
		q.progress("comparing objects with those of " + others[i].FullID)
		sets[i] = q.forNeighboursOf(others[i]).objectsOf(ctx, others[i])
	})
	for i, other := range others {
		objects[other] = sets[i]
	}
	shared := sharedAmong(objects)
	for r, own := range shared {
		for id := range own {
			if !added[r][id] {
				delete(own, id)
			}
		}
	}
	return shared
}

// brought is the verdict on what a change does to a chart with its values. The earlier side may be nil.
func brought(ctx context.Context, before, now *workspace.Snapshot, e *engine.Engine) (Verdict, error) {
	v, err := audit(ctx, now, e)
	if err != nil || before == nil {
		return v, err
	}
	earlier, err := audit(ctx, before, e)
	if err != nil {
		return v, err
	}
	v.without(earlier)
	outlook, err := e.Foresee(ctx, before, now)
	if err != nil {
		return v, err
	}
	v.take(outlook)
	lost, err := stranded(ctx, before, now)
	v.takeStranded(now.Outlook(lost))
	return v, err
}
