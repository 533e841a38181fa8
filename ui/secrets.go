package ui

import (
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
)

// setMasked hides or shows secrets everywhere on the screen.
func (e *editor) setMasked(masked bool) {
	e.masked = masked
	e.refreshVeil()
	e.refreshComparison()
}

// refreshVeil looks for secrets again, once something is drawn that needs them.
func (e *editor) refreshVeil() {
	e.tree.Hides, e.preview.Hide = nil, nil
	if !e.masked {
		return
	}
	s := e.ws.Now()
	if e.latest.Snapshot != nil && e.latest.Snapshot.Number > s.Number {
		s = e.latest.Snapshot // with the text that is being typed
	}
	var manifests []*render.Manifest
	if e.good.Result != nil {
		manifests = e.good.Result.Manifests
	}
	veil := sync.OnceValue(func() *check.Veil { return check.NewVeil(s.Effective(), manifests) })
	e.tree.Hides = func(key model.Path) bool { return veil().Hides(key) }
	e.preview.Hide = func(m *render.Manifest, lines []string, n int) string {
		if m == nil {
			return veil().DiffLine(lines, n)
		}
		return veil().Line(m, lines, n)
	}
}

// holdsSecret reports whether a key, or anything below it, is hidden now.
func (e *editor) holdsSecret(key model.Path) bool {
	if !e.masked {
		return false
	}
	value, _ := model.Lookup(e.ws.Now().Effective(), key)
	for rest, v := range model.Walk(value) {
		if model.IsLeaf(v) && v != "" && e.tree.Hides(key.Join(rest...)) {
			return true
		}
	}
	return model.IsLeaf(value) && e.tree.Hides(key)
}
