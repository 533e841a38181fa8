// Package core is all that helm-tweak can do, without a screen or a command
// line. An operation is a method of Session: it takes a context and a Target,
// and returns data. Every one that writes goes through the gate in gate.go.
package core

import (
	"sync"
	"sync/atomic"

	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/cluster"
	"helm-tweak/render/remote"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

// A Session lives as long as the process, and owns the caches and the workers.
// Its operations may run at once. Its fields must be set before the first.
type Session struct {
	// Progress, if set, is told what is being done, and "" at the end.
	Progress func(what string)
	// Notice, if set, is told what the user should know and no result holds.
	Notice func(text string)
	// Writer saves the files.
	Writer files.Writer

	disk      atomic.Pointer[diskCaches]
	revisions workspace.Revisions
	engines   enginePool
	clients   cache[cluster.Settings, *cluster.Client]
}

// diskCaches hold what was worked out from the working tree as it was at one time.
type diskCaches struct {
	charts       cache[chartKey, *render.Chart]
	configs      cache[string, check.Config] // by the path that the search starts at
	repositories sync.Map                    // by repositoryKey
	definitions  cache[*source.Release, render.File]
	objects      cache[*source.Release, objectSet]
	ignored      cache[checkout, []string]
	ignoredFiles cache[string, bool]
	pins         cache[pinKey, pin]
	chartTexts   cache[string, []byte] // by a chart's folder
}

// Refresh has later operations look at the disk again.
func (s *Session) Refresh() { s.disk.Store(nil) }

// Close ends the workers.
func (s *Session) Close() { s.engines.close() }

// A request is one operation on a target. It keeps the caches that it began with.
type request struct {
	session *Session
	Target
	caches *diskCaches
	// files are the target's unsaved text, over the disk.
	files *files.State
	// failures keeps one request from trying a chart again for each of its releases.
	failures *sync.Map
	fetches  *remote.Run
	// asksCluster says that each release is checked in its cluster too. The editor's list does not do that.
	asksCluster bool
	// holder is the ConfigMap or Secret that the user named, in place of the release that the target picks.
	holder string
	// chartRepositories are those that the target names. Credentials go to one only.
	chartRepositories []string
	// reviewing says that a comparison is to give the causes of what changes.
	reviewing bool
	// changes, if set, are what a check is limited to.
	changes *changes
	// claims, unless it is nil, has all the objects that each release shares with another.
	claims map[*source.Release]claims
}

func (s *Session) request(t Target) *request {
	caches := s.disk.Load()
	for ; caches == nil; caches = s.disk.Load() {
		s.disk.CompareAndSwap(nil, new(diskCaches))
	}
	q := &request{session: s, Target: t, caches: caches, files: t.Unsaved, failures: new(sync.Map), fetches: new(remote.Run)}
	if q.files == nil {
		q.files = files.Open(files.Read)
	}
	if t.Kind == ChartInput && t.Chart != "" || t.ChartOverride != "" {
		q.chartRepositories = repositoriesOf(t.chartFor(t.namedChart(t.Chart)))
	}
	return q
}

// with returns the request for a target that was derived from its own.
func (q *request) with(t Target) *request {
	next := *q
	next.Target = t
	return &next
}

// renewed returns a later request for the same target.
func (q *request) renewed() *request {
	next := q.session.request(q.Target)
	next.chartRepositories, next.holder = q.chartRepositories, q.holder
	return next
}

func (q *request) progress(what string) {
	if q.session.Progress != nil {
		q.session.Progress(what)
	}
}

func (q *request) notice(text string) {
	if q.session.Notice != nil {
		q.session.Notice(text)
	}
}
