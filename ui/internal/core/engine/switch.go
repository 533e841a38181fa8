package engine

import (
	"context"
	"fmt"

	"helm-tweak/model/helm"
	"helm-tweak/render/check"
	"helm-tweak/render/diff"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/workspace"
)

// A Switch is what happens to a release when it moves to the newer Helm.
type Switch struct {
	Changes []diff.Change
	// Refused are the errors that are new, such as those of server-side apply.
	Refused []string
}

// Switch compares a release under the two versions of Helm, whichever it is on.
// Its error names the version that cannot read or render it.
func (e *Engine) Switch(ctx context.Context, s *workspace.Snapshot, o diff.Options) (Switch, error) {
	var sides [2]diff.Side
	var outcomes [2]check.Outcome
	for i, v := range helm.Versions {
		under, err := workspace.WithHelm(s, v)
		if err != nil {
			return Switch{}, fmt.Errorf("%s cannot read it: %w", v, err)
		}
		o.Values = append(o.Values, under.Secrets())
		sides[i], outcomes[i].Findings, err = e.side(ctx, under)
		if err != nil {
			return Switch{}, err
		}
		if result := sides[i].Result; result.Failure != nil {
			message := result.Failure.Error()
			if !o.ShowSecrets {
				message = secret.NewRedactor(result.Manifests, o.Values...).Message(message)
			}
			return Switch{}, fmt.Errorf("%s does not render it: %s", v, message)
		}
	}
	o.Namespace = s.Options.Namespace
	c := Switch{Changes: diff.Versions(sides[0], sides[1], o)}
	for _, f := range outcomes[1].Findings {
		if f.Severity == check.Error && !outcomes[0].Has(f) {
			c.Refused = append(c.Refused, describe(f))
		}
	}
	return c, nil
}

func (e *Engine) side(ctx context.Context, s *workspace.Snapshot) (diff.Side, []check.Finding, error) {
	result, err := e.Confirm(ctx, s)
	if err != nil || result.Failure != nil {
		return diff.Side{Result: result}, nil, err
	}
	trace, err := e.Trace(ctx, result)
	if err != nil {
		return diff.Side{}, nil, err
	}
	findings, err := e.Check(ctx, s, result)
	return diff.Side{Result: result, Trace: trace, Effective: s.Effective()}, findings, err
}

func describe(f check.Finding) string {
	if len(f.Key) == 0 {
		return f.Message
	}
	return f.Key.String() + ": " + f.Message
}
