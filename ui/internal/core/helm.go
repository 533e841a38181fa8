package core

import (
	"path/filepath"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source"
)

// helmOver returns the strongest of --helm, the configured version and that of
// the Helm whose plugin this is. There may be none.
func helmOver(flag model.Helm, configured model.HelmChoice) model.HelmChoice {
	switch {
	case flag != 0:
		return model.HelmChoice{Version: flag, Why: "as --helm says"}
	case configured.Version != 0:
		return configured
	}
	return helm.Caller()
}

// HelmOf returns the version that a release is opened with, without opening it.
func HelmOf(o *Opener, r *source.Release) (model.HelmChoice, error) {
	config, err := o.config(filepath.Dir(r.File))
	return config.Helm.Over(r.Helm()), err
}
