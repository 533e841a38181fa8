package remote

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/helmpath"
	"helm.sh/helm/v3/pkg/repo"

	"helm-tweak/render/internal/helmlog"
)

// find looks a chart up in its repository's index. Of a repository that is
// given by name, that is the one which helm repo update left, as it is for Helm.
func (f Fetcher) find(r Ref) (entry *repo.ChartVersion, err error) {
	var index *repo.IndexFile
	name := r.Name
	if r.Repo != "" {
		index, err = f.index(f.access(r))
	} else {
		nickname, _, _ := strings.Cut(r.Name, "/")
		file := filepath.Join(cli.New().RepositoryCache, helmpath.CacheIndexFile(nickname))
		name = path.Base(r.Name)
		if index, err = once(f.Run, file, func() (*repo.IndexFile, error) { return readIndex(file) }); err != nil {
			err = fmt.Errorf("%w; run helm repo update", err)
		}
	}
	if err != nil {
		return nil, err
	}
	entry, err = index.Get(name, r.Version)
	if err != nil || len(entry.URLs) == 0 {
		return nil, notFound{fmt.Errorf("chart %q version %q not found in the repository's index", name, r.Version)}
	}
	return entry, nil
}

// index downloads a repository's index, once in a run.
func (f Fetcher) index(access repo.Entry) (*repo.IndexFile, error) {
	access.URL = strings.TrimSuffix(access.URL, "/")
	if err := f.Run.outage(hostOf(access.URL)); err != nil {
		return nil, err
	}
	return once(f.Run, access, func() (*repo.IndexFile, error) {
		address, err := repo.ResolveReferenceURL(access.URL, "index.yaml")
		if err != nil {
			return nil, err
		}
		data, err := f.get(access, address)
		if err != nil {
			return nil, err
		}
		// Helm reads an index only from a file.
		dir, err := os.MkdirTemp("", "helm-tweak-index-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		file := filepath.Join(dir, "index.yaml")
		if err := os.WriteFile(file, data, 0o600); err != nil {
			return nil, err
		}
		index, err := readIndex(file)
		if err != nil {
			return nil, fmt.Errorf("%s is not the index of a chart repository", public(address))
		}
		return index, nil
	})
}

// readIndex keeps only the versions and their addresses, since the whole can take hundreds of megabytes.
func readIndex(file string) (*repo.IndexFile, error) {
	defer helmlog.Silence()()
	index, err := repo.LoadIndexFile(file)
	if err != nil {
		return nil, err
	}
	for _, versions := range index.Entries {
		for i, v := range versions {
			versions[i] = &repo.ChartVersion{Metadata: &chart.Metadata{Version: v.Version}, URLs: v.URLs}
		}
	}
	return index, nil
}
