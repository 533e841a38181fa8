package remote

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/downloader"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/repo"
)

// UpdateDependencies fills the charts folder of the chart in dir, as helm
// dependency build does: from its Chart.lock if it has one, which then stays as it is.
func (f Fetcher) UpdateDependencies(ctx context.Context, dir string) error {
	if f.Offline {
		return fmt.Errorf("the dependencies of %s cannot be fetched offline", dir)
	}
	_, err := within(ctx, f, Ref{}, "the dependencies of "+dir, func(f Fetcher) (struct{}, error) { return struct{}{}, f.build(dir) })
	if err != nil {
		return fmt.Errorf("cannot fetch the dependencies of %s: %w", dir, err)
	}
	return nil
}

func (f Fetcher) build(dir string) error {
	settings := cli.New()
	client, err := f.registry()
	if err != nil {
		return err
	}
	temp, err := os.MkdirTemp("", "helm-tweak-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	config := filepath.Join(temp, "repositories.yaml")
	if err := withLocked(settings.RepositoryConfig, dir).WriteFile(config, 0o600); err != nil {
		return err
	}
	return (&downloader.Manager{
		Out: io.Discard, ChartPath: dir, Getters: getter.All(settings), RegistryClient: client,
		RepositoryConfig: config, RepositoryCache: settings.RepositoryCache,
	}).Build()
}

// withLocked returns Helm's repositories and those of a chart's lock, from which
// Helm builds only if they have been added.
func withLocked(config, dir string) *repo.File {
	file, _ := repo.LoadFile(config) // without the file there are none
	c, err := loader.LoadDir(dir)
	if err != nil || c.Lock == nil { // building reports a fault
		return file
	}
	for _, d := range c.Lock.Dependencies {
		if strings.HasPrefix(d.Repository, "http") && configured(Ref{Repo: d.Repository}) == nil {
			file.Update(&repo.Entry{Name: fmt.Sprintf("helm-tweak-%x", sha256.Sum256([]byte(d.Repository))), URL: strings.TrimSuffix(d.Repository, "/")})
		}
	}
	return file
}
