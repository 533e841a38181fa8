package remote

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"strings"

	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"
)

// Unversioned returns the reference without a version, a tag or a digest.
func (r Ref) Unversioned() Ref {
	if r.Version = ""; registry.IsOCI(r.Name) {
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
	found := make(chan []string, 1)
	err := f.within(ctx, "the versions of "+r.String(), func() error {
		versions, err := f.versions(r)
		found <- versions
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the versions of %s: %s", r, r.hiding(err))
	}
	return <-found, nil
}

func (f Fetcher) versions(r Ref) ([]string, error) {
	settings := cli.New()
	if registry.IsOCI(r.Name) {
		client, err := f.registry(settings)
		if err != nil {
			return nil, err
		}
		return client.Tags(strings.TrimPrefix(r.Name, registry.OCIScheme+"://"))
	}
	access := f.access(r)
	if access.URL == "" {
		return nil, fmt.Errorf("it is an archive, and in no repository")
	}
	source, err := repo.NewChartRepository(&access, getter.All(settings, getter.WithTimeout(cmp.Or(f.Timeout, DefaultTimeout))))
	if err != nil {
		return nil, err
	}
	source.CachePath, err = os.MkdirTemp("", "helm-tweak-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(source.CachePath)
	file, err := source.DownloadIndexFile()
	if err != nil {
		return nil, err
	}
	index, err := repo.LoadIndexFile(file)
	if err != nil {
		return nil, err
	}
	var versions []string
	for _, entry := range index.Entries[path.Base(r.Name)] {
		versions = append(versions, entry.Version)
	}
	return versions, nil
}
