package tui

import (
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
)

// refreshRedactor has the panes look for secrets again, once they draw something
// that needs them.
func refreshRedactor(s *screen, r *results) {
	if !s.masked {
		s.tree.Hides = nil
		s.preview.SetHide(nil)
		return
	}
	now := s.Now()
	if r.latest.Snapshot != nil && r.latest.Snapshot.Number > now.Number {
		now = r.latest.Snapshot // with the text that is being typed
	}
	var manifests []*render.Manifest
	if r.good.Result != nil {
		manifests = r.good.Result.Manifests
	}
	redactor := sync.OnceValue(func() *secret.Redactor { return secret.NewRedactor(manifests, now.Secrets()) })
	s.redactor = redactor
	s.tree.Hides = func(key model.Path) bool { return redactor().Hides(key) }
	s.preview.SetHide(func(m *render.Manifest, lines []string, n int) string {
		if m == nil { // a diff hides its own, once it is made again
			return redactor().Text(lines[n-1])
		}
		return redactor().Line(m, n)
	})
}
