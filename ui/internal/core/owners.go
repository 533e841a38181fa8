package core

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
)

// This file finds the objects that several releases of one cluster would own.

// An objectSet is the objects of one release.
type objectSet map[check.ObjectID]bool

func objectsIn(result *render.Result, r *source.Release) objectSet {
	set := objectSet{}
	for _, id := range check.OwnedObjects(result) {
		if r == nil || r.Namespace != "" || id.Namespace != result.Namespace() { // which is a guess
			set[id] = true
		}
	}
	return set
}

// objectsOf renders a release, once. One that cannot be rendered has none: its own check says why.
func (q *request) objectsOf(ctx context.Context, r *source.Release) objectSet {
	set, _ := q.caches.objects.get(ctx, r, func(ctx context.Context) (objectSet, error) {
		s, err := q.loadRelease(ctx, r, opening{})
		if err != nil {
			return nil, err
		}
		result, err := q.render(ctx, s)
		if err != nil {
			return nil, err
		}
		return objectsIn(result, r), nil
	})
	return set
}

// areNeighbours reports whether two releases go to one cluster. The sources of one Application may overrule each other.
func areNeighbours(a, b *source.Release) bool {
	x, known := source.ClusterOf(a)
	y, _ := source.ClusterOf(b)
	idA, _, _ := strings.Cut(a.ID, "#")
	idB, _, _ := strings.Cut(b.ID, "#")
	return known && x == y && idA != idB
}

func neighboursOf(r *source.Release) []*source.Release {
	own := r.Listed()
	return slices.DeleteFunc(slices.Clone(own.Catalog().Releases), func(other *source.Release) bool { return !areNeighbours(own, other) })
}

func claimOf(releases []*source.Release) (c check.Claim) {
	for _, r := range releases {
		sync := r.Upgrade().Sync
		c.Releases, c.Refused = append(c.Releases, r.ID), c.Refused || sync == nil || slices.Contains(sync.Options, "FailOnSharedResource=true")
	}
	slices.Sort(c.Releases)
	return c
}

// claims are those on the objects of one release, worked out beforehand.
type claims map[check.ObjectID]check.Claim

// Of implements check.Owners.
func (c *claims) Of(_ context.Context, id check.ObjectID) (check.Claim, bool) {
	claim, found := (*c)[id]
	return claim, found
}

// twins are the other releases of a release's chart in its cluster. They are what
// a check of one release can afford to render, and need no further fetch.
type twins struct {
	request *request
	release *source.Release
	list    func() []*source.Release
}

// forNeighboursOf returns the request that renders the releases around one.
func (q *request) forNeighboursOf(r *source.Release) *request {
	around := q.around(r.Root())
	if len(q.Paths) == 1 && !q.picks() && q.repository(q.path()).Tree.IsFolder(q.path()) { // then it stands for every release's chart
		around.ChartOverride = q.ChartOverride
	}
	return q.with(around)
}

// withClaims returns the request that knows of no shared objects but these.
func (q *request) withClaims(shared map[*source.Release]claims) *request {
	next := q.with(q.Target)
	next.claims = map[*source.Release]claims{}
	maps.Copy(next.claims, shared)
	return next
}

// checkShared checks again those of some releases that share an object, so that each finds the key behind that.
func (q *request) checkShared(ctx context.Context, releases []*source.Release, verdicts []Verdict, shared map[*source.Release]claims) {
	sharing := slices.DeleteFunc(slices.Clone(releases), func(r *source.Release) bool { return len(shared[r]) == 0 })
	q.withClaims(shared).checkEach(ctx, sharing, q.files, mostWorkers, func(i int, v Verdict, _ error) { verdicts[slices.Index(releases, sharing[i])] = v })
}

// sharedIn is sharedAmong for releases that have been checked.
func sharedIn(releases []*source.Release, verdicts []Verdict) map[*source.Release]claims {
	if len(releases) < 2 {
		return nil
	}
	objects := map[*source.Release]objectSet{}
	for i, r := range releases {
		objects[r.Listed()] = verdicts[i].objects
	}
	listed, shared := sharedAmong(objects), map[*source.Release]claims{}
	for _, r := range releases {
		shared[r] = listed[r.Listed()]
	}
	return shared
}

// ownersFor returns what a release's check knows of its neighbours.
func (q *request) ownersFor(r *source.Release) check.Owners {
	if q.claims != nil {
		return new(q.claims[r])
	}
	if _, known := source.ClusterOf(r); !known {
		return nil
	}
	return &twins{q.forNeighboursOf(r), r, sync.OnceValue(func() []*source.Release {
		const most = 10 // a repository may have one chart for everything
		var near, far []*source.Release
		for _, other := range neighboursOf(r) {
			switch {
			case other.Chart.Label() != r.Chart.Label():
			case other.Namespace == r.Namespace:
				near = append(near, other)
			default:
				far = append(far, other)
			}
		}
		return append(near, far...)[:min(len(near)+len(far), most)]
	})}
}

// Of implements check.Owners.
func (t *twins) Of(ctx context.Context, id check.ObjectID) (check.Claim, bool) {
	if id.Namespace != "" && strings.Contains(id.Name, t.release.Name) { // so a twin has another
		return check.Claim{}, false
	}
	owners := []*source.Release{t.release}
	for _, other := range t.list() {
		couldHave := id.Namespace != t.release.Namespace || id.Namespace == other.Namespace
		if couldHave && (other.Name == t.release.Name || !strings.Contains(id.Name, t.release.Name) || strings.Contains(id.Name, other.Name)) && t.request.objectsOf(ctx, other)[id] {
			owners = append(owners, other)
		}
	}
	return claimOf(owners), len(owners) > 1
}

// sharedAmong returns the claims on the objects that some releases have in common.
func sharedAmong(objects map[*source.Release]objectSet) map[*source.Release]claims {
	type place struct {
		cluster source.Cluster
		object  check.ObjectID
	}
	holders := map[place][]*source.Release{}
	for r, set := range objects {
		if cluster, known := source.ClusterOf(r); known {
			for id := range set {
				holders[place{cluster, id}] = append(holders[place{cluster, id}], r)
			}
		}
	}
	shared := map[*source.Release]claims{}
	for at, releases := range holders {
		if len(releases) < 2 || !slices.ContainsFunc(releases, func(r *source.Release) bool { return areNeighbours(r, releases[0]) }) {
			continue
		}
		claim := claimOf(releases)
		for _, r := range releases {
			if shared[r] == nil {
				shared[r] = claims{}
			}
			shared[r][at.object] = claim
		}
	}
	return shared
}
