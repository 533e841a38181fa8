package check

import (
	"errors"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
)

var (
	syntaxRule = rule{id: idSyntax, doc: "Helm cannot read a values file, or Helm 3 and 4 read it differently.", run: reportDisputes}
	chartRule  = rule{id: idChart, doc: "Helm refuses the chart's own Chart.yaml or schema, or a dependency is missing."}
)

func reportDisputes(p *pass) {
	for _, layer := range p.layers {
		if layer.Document == nil {
			continue
		}
		if d, ok := layer.Document.Dispute(); ok {
			p.findings = append(p.findings, &draft{Finding: Finding{Rule: idSyntax, Severity: Warning, Message: d.Message, File: layer.Document.Name(), Line: d.Line}})
		}
	}
}

// FromError returns the finding for an error from parsing a values file or
// loading a chart. It reports false for any other, such as a missing file.
func FromError(err error) (Finding, bool) { return Config{}.FromError(err) }

// FromError is the package's FromError, with secrets showing if the Config says so.
func (c Config) FromError(err error) (Finding, bool) {
	fault, ok := secret.FaultOf(err)
	if !ok {
		return Finding{}, false
	}
	written, hidden := fault.Source()
	f := Finding{Rule: idSyntax, Severity: Error, File: fault.File, Line: fault.Line, Message: fault.Message, Source: written}
	if !c.ShowSecrets {
		f.Message, f.Source = fault.Hidden(), hidden
	}
	if e, ok := errors.AsType[*model.SyntaxError](err); ok {
		f.Column = e.Column
	} else if e, ok := errors.AsType[*render.ChartError](err); ok && !e.Syntax {
		f.Rule = idChart
		f.Message += hintFor(e.Message)
	}
	return f, true
}
