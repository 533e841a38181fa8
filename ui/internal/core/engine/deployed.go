package engine

import (
	"context"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/cluster"
	"helm-tweak/render/diff"
	"helm-tweak/render/secret"
	"helm-tweak/render/upgrade"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// A Comparison is what a result would change in what is deployed.
type Comparison struct {
	Changes []diff.Change
	// Refused are the refusals that concern no changed object, and Drift what has changed in the cluster.
	Refused, Drift []string
	// Doubts say what is left out, and Note what differs at every upgrade.
	Doubts []string
	Note   string
}

// AgainstCluster compares a result of a snapshot with what its cluster has. With quiet, it sends nothing.
func AgainstCluster(ctx context.Context, s *workspace.Snapshot, result *render.Result, quiet bool, o diff.Options) (d Comparison, err error) {
	question := s.Question(result, quiet)
	sides, err := s.Cluster.Compare(ctx, question)
	if err != nil {
		return d, err
	}
	forecast, err := s.Cluster.Forecast(ctx, question)
	o.Namespace, o.Hazards, o.Values = s.Cluster.Namespace, append([]upgrade.Hazard{}, forecast.Hazards...), append(o.Values, s.Secrets())
	if stored := s.Cluster.Current; stored != nil {
		o.Values = append(o.Values, secret.Values{Merged: stored.Values, Defaults: stored.Defaults()})
	}
	o.Hazards = slices.DeleteFunc(o.Hazards, func(h upgrade.Hazard) bool { return h.Unchecked })
	d.Changes, d.Doubts = diff.Resources(sides.Before, sides.After, o), sides.Doubts
	redactor := secret.NewRedactor(result.Manifests, o.Values...)
	for _, h := range slices.Concat(forecast.Hazards, valueHazards(s)) {
		if !o.ShowSecrets {
			h.Message = redactor.Message(h.Message)
		}
		switch isTold := func(c diff.Change) bool { return slices.Contains(c.Refused, h.Message) }; {
		case h.Rule == upgrade.RuleDrift:
			d.Drift = append(d.Drift, h.Message)
		case h.Grade == upgrade.Refused && !slices.ContainsFunc(d.Changes, isTold):
			d.Refused = append(d.Refused, h.Message)
		case h.Grade == upgrade.Risky && h.Object.Manifest == nil:
			d.Note += "; " + h.Message
		}
	}
	if len(s.Borrowed) > 0 {
		d.Doubts = append(d.Doubts, borrowed(s))
	}
	var generated []string
	for _, m := range result.Manifests {
		if name := m.Kind + "/" + m.Name; m.HasGenerated() && slices.ContainsFunc(d.Changes, func(c diff.Change) bool { return c.Resource == name && c.Kind == diff.Changed }) {
			generated = append(generated, name)
		}
	}
	if generated != nil {
		d.Note += "; every upgrade generates values anew in " + display.Some(generated)
	}
	d.Note = d.Note[min(len(d.Note), len("; ")):]
	return d, err
}

// AgainstRevision compares a result of a snapshot, and its values, with a revision that the cluster stores.
func AgainstRevision(s *workspace.Snapshot, result *render.Result, revision cluster.Revision, o diff.Options) ([]diff.Change, error) {
	record, err := revision.Record()
	if err != nil {
		return nil, err
	}
	withValues := func(values model.Values, manifests []*render.Manifest) []*render.Manifest {
		return append([]*render.Manifest{{Template: "values", Text: string(cluster.YAML(model.Values{"values": values}))}}, manifests...)
	}
	o.Namespace, o.Hazards = s.Cluster.Namespace, []upgrade.Hazard{}
	o.Values = append(o.Values, s.Secrets(), secret.Values{Merged: record.Values, Defaults: record.Defaults()})
	return diff.Resources(withValues(record.Values, record.Manifests), withValues(s.User, result.Manifests), o), nil
}
