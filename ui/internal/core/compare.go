package core

import (
	"context"
	"slices"

	"helm-tweak/model"
	"helm-tweak/ui/internal/core/workspace"
)

// A Comparison is the values in which a release's environments differ.
type Comparison struct {
	Environments []string `json:"environments"`
	// Versions has that of the chart in each environment.
	Versions map[string]string `json:"versions"`
	Rows     []ComparedRow     `json:"rows"`
}

// A ComparedRow is a key, with its value in each environment that has it.
type ComparedRow struct {
	Key    model.Path   `json:"key"`
	Values model.Values `json:"values"`
}

// Compare returns the effective values in which a release's environments differ. A list is one value.
func (s *Session) Compare(ctx context.Context, t Target) (Comparison, error) {
	q := s.request(t)
	g, err := q.openApp(ctx)
	if err != nil {
		return Comparison{}, err
	}
	var redactors workspace.Redactors
	if !t.ShowSecrets {
		if redactors, err = q.redactors(ctx, g); err != nil {
			return Comparison{}, err
		}
	}
	c := Comparison{g.Environments(), map[string]string{}, []ComparedRow{}}
	for _, s := range g {
		c.Versions[s.Environment()] = s.Version()
	}
	for _, row := range slices.DeleteFunc(g.Rows(), func(row workspace.Row) bool { return row.Repeated }) {
		values := model.Values{}
		for i, cell := range row.Cells {
			if cell.Set {
				values[c.Environments[i]] = redactors.Value(row.Key, cell.Value)
			}
		}
		c.Rows = append(c.Rows, ComparedRow{row.Key, values})
	}
	return c, nil
}
