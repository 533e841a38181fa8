package core

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// A revision is a commit, with the files in which the working tree differs from it.
type revision struct {
	*workspace.Revision
	changed []string
	charts  sync.Map // by repository and folder, whether one of those is in the chart
}

// changesChartOf reports whether a changed file goes into a release's local chart.
func (r *revision) changesChartOf(release *source.Release) bool {
	type key struct {
		*source.Repository
		folder string
	}
	known, _ := r.charts.LoadOrStore(key{release.Repository(), release.Chart.Path}, sync.OnceValue(func() bool { return slices.ContainsFunc(r.changed, release.InChart) }))
	return known.(func() bool)()
}

// A reach works out what the changed files of a repository may affect.
type reach struct {
	*request
	at            *revision
	then, present *source.Repository
	names         []string // the changed files, as the repository names them
	changed       map[string]bool
	readers       map[*source.Catalog]map[*source.Release][]string
}

func newReach(q *request, at *revision, then, present *source.Repository) *reach {
	r := &reach{request: q, at: at, then: then, present: present, changed: map[string]bool{}, readers: map[*source.Catalog]map[*source.Release][]string{}}
	for _, name := range at.changed {
		r.names, r.changed[present.Name(name)] = append(r.names, present.Name(name)), true
	}
	return r
}

// readBy returns the changed files that a release may read.
func (r *reach) readBy(release *source.Release) []string {
	catalog := release.Catalog()
	if r.readers[catalog] == nil {
		r.readers[catalog] = map[*source.Release][]string{}
		for _, name := range r.names {
			for _, reader := range slices.Concat(catalog.Readers(name), catalog.UnseenReaders(name)) {
				r.readers[catalog][reader] = append(r.readers[catalog][reader], name)
			}
		}
	}
	return r.readers[catalog][release.Listed()]
}

// compare reports of each pair whether it differs or may, and gives it its doubts.
func (r *reach) compare(ctx context.Context, pairs []pair) []bool {
	differs, relabels := make([]bool, len(pairs)), r.mayChangePodSecurity()
	mayDiffer := make([]bool, len(pairs))
	const batch = 32
	inParallel(ctx, (len(pairs)+batch-1)/batch, mostWorkers, func(n int) {
		for i := n * batch; i < min((n+1)*batch, len(pairs)); i++ {
			if a, b := pairs[i].Before, pairs[i].Now; a != nil && b != nil && len(r.names) > 0 {
				mayDiffer[i] = source.MayDiffer(a, b, r.changed)
				r.at.changesChartOf(b) // which remembers
			}
		}
	})
	for i, p := range pairs {
		a, b := p.Before, p.Now
		if differs[i] = a == nil || b == nil; differs[i] || len(r.names) == 0 {
			continue
		}
		// MayDiffer goes by the names of the files that are read here, and costs far less than to find all readers.
		var read []string
		if r.at.HasLinks() || b.NamesUnreadFiles() {
			read = r.readBy(b)
		}
		if len(read) > 0 || mayDiffer[i] {
			pairs[i].doubts = r.doubts(a, b, read)
		}
		if why := b.Replaces(a); why != "" {
			pairs[i].doubts = append(pairs[i].doubts, why)
		}
		// A file leaves a chart only through a change to what is still in it.
		differs[i] = len(pairs[i].doubts) > 0 || !sameSetup(a, b) || r.at.changesChartOf(b) ||
			(len(read) > 0 || mayDiffer[i]) && (!givenBy(a).same(givenBy(b)) || !reflect.DeepEqual(a.Upgrade(), b.Upgrade())) || relabels && !sameNamespace(a, b)
	}
	if apis := r.changedAPIs(); len(apis) > 0 {
		inParallel(ctx, len(pairs), mostWorkers, func(i int) { differs[i] = differs[i] || r.mayAsk(ctx, pairs[i].Now, apis) })
	}
	return differs
}

// mayChangePodSecurity reports whether a changed file names a Pod Security label, on either side.
func (r *reach) mayChangePodSecurity() bool {
	return slices.ContainsFunc(r.names, func(name string) bool {
		before, _ := r.then.Tree.Read(name) // one that is missing names nothing
		now, _ := r.present.Tree.Read(name)
		return bytes.Contains(slices.Concat(before, now), []byte("pod-security.kubernetes.io/"))
	})
}

func sameNamespace(a, b *source.Release) bool {
	before, _, _ := a.NamespaceLabels()
	now, _, _ := b.NamespaceLabels()
	return maps.Equal(before, now)
}

func (r *reach) doubts(a, b *source.Release, read []string) []string {
	doubts := r.movedPins(a, b)
	for _, field := range source.UnmodelledChanges(a, b) {
		doubts = append(doubts, fmt.Sprintf("%s has changed (%s:%d), and is not applied here", field.Field, field.File, field.Line))
	}
	if parts := b.UnreadSince(a, read); parts != nil {
		doubts = append(doubts, strings.Join(parts, " or ")+" may have changed, and cannot be read here")
	}
	return doubts
}

// changedAPIs lists those that the changed files define on only one side.
func (r *reach) changedAPIs() (apis []string) {
	var sides [2][]string
	for _, name := range r.names {
		sides[0], sides[1] = append(sides[0], r.then.APIsDefinedIn(name)...), append(sides[1], r.present.APIsDefinedIn(name)...)
	}
	return slices.DeleteFunc(slices.Concat(sides[0], sides[1]), func(api string) bool {
		return slices.Contains(sides[0], api) && slices.Contains(sides[1], api)
	})
}

// mayAsk reports whether a release's chart asks the cluster about one of some APIs, or cannot be had to tell.
func (r *reach) mayAsk(ctx context.Context, release *source.Release, apis []string) bool {
	if !source.SeesCluster(release) {
		return false
	}
	s, err := r.loadRelease(ctx, release, opening{})
	return err != nil || slices.ContainsFunc(s.Chart.AskedAPIs(), func(api string) bool { return slices.Contains(apis, api) })
}

// skips returns an unknown change for each of the target's skips, on either side, that reads a changed file.
func (r *reach) skips(old, now Found) (changes []ReleaseChange) {
	var told []source.Skip // of the present side
	for _, side := range []struct {
		*source.Repository
		Found
	}{{r.present, now}, {r.then, old}} {
		var skips []source.Skip
		read, catalog := map[source.Skip][]string{}, side.Catalog()
		for _, name := range r.names {
			for _, skip := range catalog.SkipsReading(name) {
				isTargets := slices.Contains(side.Skipped, skip) ||
					catalog.Unreadable[skip.File] != nil && slices.ContainsFunc(r.Paths, func(path string) bool { return side.Holds(path, skip.File) })
				// Lines move, so the earlier side adds only what is no longer skipped for that reason.
				isTold := slices.ContainsFunc(told, func(other source.Skip) bool { return other.File == skip.File && other.Reason == skip.Reason })
				if isTargets && !isTold && (!model.IsHCL(name) || catalog.MayChange(skip, r.then.Tree.Read, r.present.Tree.Read)) {
					if read[skip] = append(read[skip], name); len(read[skip]) == 1 {
						skips = append(skips, skip)
					}
				}
			}
		}
		for _, skip := range skips {
			changes = append(changes, unknown(placeOf(skip), fmt.Sprintf("it reads %s, and is skipped: %s", display.Some(read[skip]), skip.Reason)))
		}
		told = skips
	}
	return changes
}

// placeOf stands for the id of releases that are not known.
func placeOf(skip source.Skip) string { return fmt.Sprint(skip.File, ":", skip.Line) }

// movedSources returns the target's sources of manifests that ask for something else than before.
func (r *reach) movedSources() (skips []source.Skip) {
	for _, name := range r.names {
		if slices.ContainsFunc(r.Paths, func(path string) bool { return r.present.Holds(path, name) }) {
			skips = append(skips, source.MovedSources(r.then, r.present, name)...)
		}
	}
	return skips
}
