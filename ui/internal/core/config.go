package core

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source"
	"helm-tweak/render/check"
)

// Checks are a target's additions to .helm-tweak.yaml.
type Checks struct {
	Placeholders, Ignored, CRDs []string
	PodSecurity                 string
}

// config reads .helm-tweak.yaml, found upward from start, and adds the target's
// Checks and the version of Helm that the command was given or called by.
func (q *request) config(start string) (check.Config, error) {
	key := fmt.Sprintf("%q %q", start, q.Checks)
	config, err := q.caches.configs.get(context.Background(), key, func(context.Context) (check.Config, error) { return q.Checks.over(start) })
	config.ShowSecrets = q.ShowSecrets
	switch {
	case q.Helm != 0:
		config.Helm = model.HelmChoice{Version: q.Helm, Why: "as --helm says"}
	case config.Helm.Version == 0:
		config.Helm = helm.Caller()
	}
	return config, err
}

// settingsStart is where the search for the target's own settings starts.
func (t Target) settingsStart() string {
	if n := len(t.Values); n > 0 && t.Values[n-1] != "-" {
		return t.Values[n-1]
	}
	return t.path()
}

func (q *request) configOf(r *source.Release) (check.Config, error) {
	return q.config(filepath.Dir(r.File))
}

func (c Checks) over(start string) (check.Config, error) {
	config, err := check.FindConfig(start)
	for _, pattern := range c.Placeholders {
		err = cmp.Or(err, config.AddPlaceholder(pattern))
	}
	for _, rule := range c.Ignored {
		err = cmp.Or(err, config.AddIgnore(check.Ignore{Rule: rule}))
	}
	if c.PodSecurity != "" {
		err = cmp.Or(err, config.SetPodSecurity(c.PodSecurity))
	}
	for _, path := range c.CRDs {
		err = cmp.Or(err, config.AddCRDs(path))
	}
	return config, err
}
