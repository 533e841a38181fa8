package protocol

import (
	"encoding/json"

	"helm.sh/helm/v3/pkg/chart"
)

// A PackedChart is a loaded chart in transit. The worker never reads the disk, so it
// renders the very files that the renderer loaded.
type PackedChart struct {
	Metadata         []byte // as JSON, since import-values has no fixed type
	Templates, Files []*chart.File
	Values           Patch
	Schema           []byte
	HasSchema        bool
	Dependencies     []*PackedChart
}

// Pack prepares a chart for sending.
func Pack(c *chart.Chart) *PackedChart {
	metadata, _ := json.Marshal(c.Metadata) // it was decoded from JSON
	packed := &PackedChart{metadata, c.Templates, c.Files, Diff(nil, c.Values), c.Schema, c.Schema != nil, nil}
	for _, d := range c.Dependencies() {
		packed.Dependencies = append(packed.Dependencies, Pack(d))
	}
	return packed
}

// Unpack rebuilds the chart.
func (p *PackedChart) Unpack() (*chart.Chart, error) {
	c := &chart.Chart{Templates: p.Templates, Files: p.Files, Values: p.Values.Apply(nil)}
	if p.HasSchema {
		c.Schema = append([]byte{}, p.Schema...)
	}
	if err := json.Unmarshal(p.Metadata, &c.Metadata); err != nil {
		return nil, err
	}
	for _, d := range p.Dependencies {
		dependency, err := d.Unpack()
		if err != nil {
			return nil, err
		}
		c.AddDependency(dependency)
	}
	return c, nil
}
