// Package merge lays a user's values over a chart's defaults with Helm's own
// functions.
package merge

import (
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/model"
	"helm-tweak/render/internal/helmlog"
)

// Merged is a chart made ready to render.
type Merged struct {
	Chart  *chart.Chart // aliases applied, subcharts that are off removed
	Values model.Values
	Notes  []string
}

// A Merger merges one set of values after another.
type Merger struct{ chart *chart.Chart }

// New returns a Merger for a loaded chart.
func New(c *chart.Chart) *Merger { return &Merger{c} }

// Merge returns what Helm would render with.
func (m *Merger) Merge(user model.Values) (Merged, error) { return Whole(m.chart, user) }

// Whole merges from scratch, as the helm command does.
func Whole(c *chart.Chart, user model.Values) (merged Merged, err error) {
	stop := helmlog.Capture()
	defer func() { merged.Notes = stop() }()
	merged.Chart = Copy(c)
	if err := chartutil.ProcessDependenciesWithMerge(merged.Chart, user); err != nil {
		return Merged{}, err
	}
	merged.Values, err = chartutil.CoalesceValues(merged.Chart, user)
	if err != nil {
		return Merged{}, err
	}
	return merged, nil
}
