package core

import (
	"context"

	"helm-tweak/model"
	"helm-tweak/model/source"
)

// A Listing is the releases of a target, and what cannot be evaluated.
type Listing struct {
	Releases []ListedRelease
	Skipped  []source.Skip
}

// A ListedRelease is a release with the version of Helm that it would be opened with.
type ListedRelease struct {
	*source.Release
	Helm model.HelmChoice
}

// List finds the target's releases. It fetches no chart.
func (s *Session) List(ctx context.Context, t Target) (Listing, error) {
	q, err := s.request(t).withDeployments(ctx)
	if err != nil {
		return Listing{}, err
	}
	found, err := q.find(ctx, true)
	if err != nil {
		return Listing{}, err
	}
	list := Listing{Skipped: found.Skips(t.ShowSecrets)}
	for _, r := range found.Releases {
		config, err := q.configOf(r)
		if err != nil {
			return Listing{}, err
		}
		list.Releases = append(list.Releases, ListedRelease{r, config.Helm.Over(r.Helm())})
	}
	return list, nil
}
