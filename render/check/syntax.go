package check

import (
	"errors"
	"os"

	"helm-tweak/model"
	"helm-tweak/render"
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
func FromError(err error) (Finding, bool) {
	f := Finding{Rule: idSyntax, Severity: Error}
	if e, ok := errors.AsType[*model.SyntaxError](err); ok {
		f.Message, f.File, f.Line, f.Column = e.Message, e.File, e.Line, e.Column
	} else if e, ok := errors.AsType[*render.ChartError](err); ok {
		f.Message, f.File, f.Line = e.Message, e.File, e.Line
		if !e.Syntax {
			f.Rule = idChart
			f.Message += hintFor(e.Message)
		}
	} else {
		return Finding{}, false
	}
	// Only a regular file can be read a second time.
	if info, err := os.Stat(f.File); err == nil && info.Mode().IsRegular() && f.Line > 0 {
		data, _ := model.ReadFile(f.File)
		f.Source = maskUnparsed(lineOf(string(data), f.Line))
	}
	return f, true
}
