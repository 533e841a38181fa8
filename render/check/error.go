package check

import (
	"errors"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/rules"
	"helm-tweak/render/secret"
)

// FromError returns the finding for an error from parsing a values file or
// loading a chart. It reports false for any other, such as a missing file.
func (c Config) FromError(err error) (Finding, bool) {
	fault, ok := secret.FaultOf(err)
	if !ok {
		return Finding{}, false
	}
	written, hidden := fault.Source()
	f := Finding{Rule: finding.RuleSyntax, Severity: Error, File: fault.File, Line: fault.Line, Message: fault.Message, Source: written}
	if !c.ShowSecrets {
		f.Message, f.Source = fault.Hidden(), hidden
	}
	if e, ok := errors.AsType[*model.SyntaxError](err); ok {
		f.Column = e.Column
	} else if e, ok := errors.AsType[*render.ChartError](err); ok && !e.Syntax {
		f.Rule = finding.RuleChart
		f.Message += rules.TokenHint(e.Message)
	}
	return f, true
}
