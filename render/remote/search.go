package remote

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/helmpath"
	"helm.sh/helm/v3/pkg/repo"
	"sigs.k8s.io/yaml"
)

// This file finds a chart of which only the name and version are known, as in a release's record. It uses no network.

// InRepositories returns the chart in each of the user's repositories whose index has it, as helm repo update left that.
func InRepositories(name, version string) (refs []Ref) {
	settings := cli.New()
	file, _ := repo.LoadFile(settings.RepositoryConfig) // without the file there are none
	for _, entry := range file.Repositories {
		path := filepath.Join(settings.RepositoryCache, helmpath.CacheIndexFile(entry.Name))
		// To parse an index takes long.
		if text, _ := os.ReadFile(path); !bytes.Contains(text, []byte(name)) || !bytes.Contains(text, []byte(version)) {
			continue
		}
		if index, err := readIndex(path); err == nil && index.Has(name, version) {
			refs = append(refs, Ref{Name: entry.Name + "/" + name, Version: version})
		}
	}
	return refs
}

// InCaches returns the archives of the chart that this program or Helm has fetched before.
func InCaches(name, version string) (archives []string) {
	own, _ := cacheDir() // then only Helm's has any
	for _, dir := range []string{own, cli.New().RepositoryCache} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if m := metadataOf(path); m.Name == name && m.Version == version {
				archives = append(archives, path)
			}
		}
	}
	return archives
}

// metadataOf reads an archive no further than its Chart.yaml. Of anything else it returns nothing.
func metadataOf(path string) (m chart.Metadata) {
	file, err := os.Open(path)
	if err != nil {
		return m
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		return m
	}
	for files := tar.NewReader(unpacked); ; {
		header, err := files.Next()
		if err != nil {
			return m
		}
		if _, name, _ := strings.Cut(header.Name, "/"); name == "Chart.yaml" {
			text, _ := io.ReadAll(io.LimitReader(files, 1<<20))
			_ = yaml.Unmarshal(text, &m)
			return m
		}
	}
}
