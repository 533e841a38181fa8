package ui

import (
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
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
	veil := sync.OnceValue(func() *secret.Veil { return secret.NewVeil(manifests, s.Secrets()) })
	e.tree.Hides = func(key model.Path) bool { return veil().Hides(key) }
	e.preview.Hide = func(m *render.Manifest, lines []string, n int) string {
		if m == nil { // a diff hides its own, once it is made again
			return veil().Text(lines[n-1])
		}
		return veil().Line(m, n)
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
