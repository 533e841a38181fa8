package workspace

import (
	"helm-tweak/model"
)

// WithHelm returns the release as a version of Helm would take it.
func WithHelm(s *Snapshot, v model.Helm) (*Snapshot, error) {
	r := s.recipe
	r.helm = model.HelmChoice{Version: v}
	return r.derive(s.Files)
}

// readByHelm has a release's chart and layers read by the version that is
// chosen. A guess gives way if only the other version can read them.
func readByHelm(r Release, stronger model.HelmChoice) (Release, error) {
	r.Helm = stronger.Over(r.Helm)
	read, err := readBy(r, r.Helm.Version)
	if err != nil && r.Helm.Guess {
		r.Helm = r.Helm.Instead()
		if other, err := readBy(r, r.Helm.Version); err == nil {
			return other, nil
		}
	}
	return read, err
}

func readBy(r Release, v model.Helm) (_ Release, err error) {
	r.Chart, err = r.Chart.WithHelm(v)
	if err == nil && (r.Declared == nil || r.Declared.PassesFiles()) {
		r.Layers, err = r.Layers.WithHelm(v)
	}
	return r, err
}
