package remote

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"helm.sh/helm/v3/pkg/registry"
)

// Unversioned returns the reference without a version, a tag or a digest.
func (r Ref) Unversioned() Ref {
	if r.Version, r.Tag = "", ""; registry.IsOCI(r.Name) {
		r.Name, _, _ = strings.Cut(r.Name, "@")
		if last := strings.LastIndex(r.Name, ":"); last > strings.LastIndex(r.Name, "/") {
			r.Name = r.Name[:last]
		}
	}
	return r
}

// Versions lists the versions that a chart's repository has, the newest first.
func (f Fetcher) Versions(ctx context.Context, r Ref) ([]string, error) {
	if r = r.Unversioned(); f.Offline {
		return nil, fmt.Errorf("the versions of %s cannot be listed offline", r)
	}
	versions, err := within(ctx, f, r, "the versions of "+r.String(), func(f Fetcher) ([]string, error) { return f.versions(r) })
	if err != nil {
		return nil, fmt.Errorf("cannot list the versions of %s: %s", r, r.hiding(err))
	}
	return versions, nil
}

func (f Fetcher) versions(r Ref) (versions []string, err error) {
	if registry.IsOCI(r.Name) {
		return f.versionTags(r)
	}
	access := f.access(r)
	if access.URL == "" {
		return nil, errors.New("it is an archive, and in no repository")
	}
	index, err := f.index(access)
	if err != nil {
		return nil, err
	}
	for _, entry := range index.Entries[path.Base(r.Name)] {
		versions = append(versions, entry.Version)
	}
	return versions, nil
}
