package session

import (
	"fmt"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"

	"helm-tweak/model"
	"helm-tweak/render/internal/merge"
	"helm-tweak/render/internal/protocol"
	"helm-tweak/render/internal/schema"
)

// schemas holds each chart's compiled schema, by its text.
type schemas map[*byte]func() (*schema.Schema, error)

func schemaID(c *chart.Chart) *byte {
	if len(c.Schema) == 0 {
		return nil
	}
	return &c.Schema[0] // copies of a chart share the bytes
}

// compileSchemas starts to compile the top chart's schema in the background, and
// prepares the subcharts' for when they are switched on.
func compileSchemas(c *chart.Chart, ignored map[string][]byte) schemas {
	s, members := schemas{}, merge.Members(merge.Copy(c))
	for _, m := range members {
		if m.Chart.Schema == nil || s[schemaID(m.Chart)] != nil {
			continue
		}
		compiled := sync.OnceValues(func() (*schema.Schema, error) { return schema.Compile(schema.FilesWith(members, ignored), m.Folder) })
		s[schemaID(m.Chart)] = compiled
		if len(m.Prefix) == 0 {
			go func() { _, _ = compiled() }()
		}
	}
	return s
}

func (r *render) validate() {
	f := protocol.Failure{Kind: protocol.SchemaFailure, Detail: "values don't meet the specifications of the schema(s) in the following chart(s):"}
	r.validateChart(&f, r.merged.Chart, nil, r.merged.Values)
	if len(f.Violations) == 0 {
		return
	}
	first := f.Violations[0]
	f.Message = strings.TrimPrefix(fmt.Sprintf("%s: %s", first.Key.Model(), first.Message), ": ")
	if more := len(f.Violations) - 1; more > 0 {
		f.Message += fmt.Sprintf(" (and %d more)", more)
	}
	for _, v := range f.Violations {
		f.Keys = append(f.Keys, v.Key)
	}
	r.fail(f)
}

func violationsUnder(prefix model.Path, violations []schema.Violation) (under []protocol.Violation) {
	for _, v := range violations {
		under = append(under, protocol.Violation{Key: protocol.PathOf(prefix.Join(v.Key...)), Message: v.Message})
	}
	return under
}

func (r *render) validateChart(f *protocol.Failure, c *chart.Chart, prefix model.Path, values model.Values) {
	if c.Schema != nil {
		file := c.ChartFullPath() + "/values.schema.json"
		s, err := r.schemas[schemaID(c)]()
		if err != nil {
			r.fail(protocol.Failure{Kind: protocol.ChartFailure, Template: file, Message: "not a usable JSON schema: " + err.Error(), Detail: err.Error()})
		} else {
			violations, report := s.Validate(values, c.Values)
			f.Violations = append(f.Violations, violationsUnder(prefix, violations)...)
			if len(s.Skipped) > 0 {
				doubts := violationsUnder(prefix, s.Doubts(values, c.Values, violations))
				r.response.Skipped = append(r.response.Skipped, protocol.Skipped{File: file, Addresses: s.Skipped, Whole: !s.Applies(), Doubts: doubts})
			}
			for _, address := range s.Skipped {
				r.response.Notes = append(r.response.Notes, fmt.Sprintf("%s refers to %s, which is outside the chart and was skipped", file, address))
			}
			if len(violations) > 0 {
				f.Detail += "\n" + c.Name() + ":\n" + report
				if f.Template == "" {
					f.Template = file
				}
			}
		}
	}
	for _, d := range c.Dependencies() {
		if inner, ok := values[d.Name()].(model.Values); ok {
			r.validateChart(f, d, prefix.Child(d.Name()), inner)
		}
	}
}
