package engine

import (
	"context"
	"errors"
	"fmt"

	"helm-tweak/model/helm"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/upgrade"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// Learn returns a snapshot on its cluster with every lookup of its templates answered.
// It returns the same one if they were.
func (e *Engine) Learn(ctx context.Context, s *workspace.Snapshot) (*workspace.Snapshot, error) {
	const most = 10 // what one lookup finds can name the next
	for range most {
		result, err := e.Render(ctx, s)
		if err != nil {
			return nil, err
		}
		next, err := s.Cluster.Learn(ctx, result)
		if err != nil || next == s.Cluster {
			return s, err
		}
		if s, err = s.OnCluster(next); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("the chart's lookups lead to ever more lookups")
}

// Forecast returns what a snapshot's cluster would make of it. With quiet, it sends nothing.
func (e *Engine) Forecast(ctx context.Context, s *workspace.Snapshot, quiet bool) (check.Outlook, error) {
	result, err := e.Render(ctx, s)
	if err != nil || result.Failure != nil { // which is a finding by itself
		return check.Outlook{}, err
	}
	c := s.Cluster
	forecast, err := c.Forecast(ctx, s.Question(result, quiet))
	if err != nil {
		return check.Outlook{}, err
	}
	u := check.Upgrade{User: c.Committed, Defaults: s.Defaults(), Hazards: append(forecast.Hazards, valueHazards(s)...)}
	u.Judge = func(ctx context.Context, result *render.Result) ([]upgrade.Hazard, error) {
		other, err := c.Forecast(ctx, s.Question(result, quiet))
		return other.Hazards, err
	}
	if c.Current != nil {
		u.User, u.Defaults = c.Current.Values, c.Current.Defaults()
	}
	outlook, err := e.explain(ctx, s, result, u)
	outlook.Accepted, outlook.KnowsEarlier = forecast.Accepted, forecast.KnowsEarlier
	return outlook, err
}

// valueHazards are those that lie in the values, whatever they render.
func valueHazards(s *workspace.Snapshot) []upgrade.Hazard {
	switch c := s.Cluster; {
	case len(s.Borrowed) > 0:
		return []upgrade.Hazard{{Rule: upgrade.RuleUpgrade, Standing: true, Message: "not checked: " + borrowed(s)}}
	case c.Values == helm.KeepUnlessGiven:
		return c.Dropped(s.User, s.Effective())
	}
	return nil
}

func borrowed(s *workspace.Snapshot) string {
	return fmt.Sprintf("%s, which cannot be read here; the values of revision %d stand in", display.Some(display.Names(s.Borrowed)), s.Cluster.Current.Number)
}
