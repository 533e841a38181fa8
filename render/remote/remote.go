// Package remote fetches charts from wherever Helm gets them, with Helm's own
// configuration and credentials.
package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/downloader"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"
)

// DefaultTimeout is the time limit of one fetch.
const DefaultTimeout = 2 * time.Minute

// A Ref names a chart as Helm's CHART, --repo and --version do.
type Ref struct{ Name, Repo, Version string }

// String leaves out credentials.
func (r Ref) String() string {
	name := r.Name
	if r.Repo != "" {
		name = strings.TrimSuffix(public(r.Repo), "/") + "/" + name
	}
	return strings.TrimSpace(public(name) + " " + r.Version)
}

// hiding returns an error's text without the reference's credentials.
func (r Ref) hiding(err error) string {
	return strings.NewReplacer(r.Name, public(r.Name), cmp.Or(r.Repo, r.Name), public(cmp.Or(r.Repo, r.Name))).Replace(err.Error())
}

func public(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return address
	}
	u.User, u.RawQuery = nil, ""
	return u.String()
}

// A Fetcher downloads charts. The zero value is ready to use.
type Fetcher struct {
	Timeout           time.Duration
	PlainHTTP         bool // for OCI registries
	Insecure          bool // do not verify TLS certificates
	CAFile            string
	CertFile, KeyFile string // of the client
	// PassCredentials sends them to an archive's host, even if that is not the repository's.
	PassCredentials    bool
	Username, Password string
	Offline            bool // use the cache or fail
	// Progress, if set, is told what is about to be fetched.
	Progress func(what string)
}

// Is reports whether Helm would look for a chart anywhere but on disk.
func Is(r Ref) bool {
	if r.Repo != "" || strings.Contains(r.Name, "://") {
		return true
	}
	_, err := os.Stat(r.Name)
	return err != nil && configured(r) != nil
}

// configured returns the repository of Helm's configuration that a chart is in, or nil.
func configured(r Ref) *repo.Entry {
	file, _ := repo.LoadFile(cli.New().RepositoryConfig) // without the file there are none
	name, _, named := strings.Cut(r.Name, "/")
	i := slices.IndexFunc(file.Repositories, func(e *repo.Entry) bool {
		return r.Repo == "" && named && e.Name == name || r.Repo != "" && strings.TrimSuffix(e.URL, "/") == strings.TrimSuffix(r.Repo, "/")
	})
	if i < 0 {
		return nil
	}
	return file.Repositories[i]
}

var versionedArchive = regexp.MustCompile(`-v?\d+\.\d+\.\d+[^/]*\.tgz$`)

// pinned reports whether a reference always means the same chart.
func (r Ref) pinned() bool {
	version := r.Version
	if registry.IsOCI(r.Name) {
		_, tag, _ := strings.Cut(r.Name[strings.LastIndex(r.Name, "/"):], ":")
		version = cmp.Or(version, tag)
	}
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil || strings.Contains(r.Name, "@sha256:") || r.Repo == "" && versionedArchive.MatchString(r.Name)
}

// Fetch returns the path of a chart's archive in the user's cache. A pinned
// version is downloaded once.
func (f Fetcher) Fetch(ctx context.Context, r Ref) (string, error) {
	dir, err := cacheDir()
	if err != nil {
		return "", err
	}
	identity := r.Repo + "\n" + r.Name + "\n" + r.Version
	if entry := configured(r); entry != nil && r.Repo == "" {
		identity += "\n" + entry.URL // the name of a repository can be given to another
	}
	sum := sha256.Sum256([]byte(identity))
	cached := filepath.Join(dir, fmt.Sprintf("%x.tgz", sum[:16]))
	if _, err := os.Stat(cached); err == nil && (r.pinned() || f.Offline) {
		return cached, nil
	} else if f.Offline {
		return "", fmt.Errorf("%s has not been fetched yet", r)
	}
	err = f.within(ctx, r.String(), func() error {
		temp, err := os.MkdirTemp(dir, "fetch-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(temp)
		archive, err := f.download(r, temp)
		if err != nil {
			return err
		}
		if _, err := loader.Load(archive); err != nil { // a login page must not be cached as a chart
			return errors.New("the answer is not a chart archive")
		}
		return os.Rename(archive, cached)
	})
	if err != nil {
		return "", fmt.Errorf("cannot fetch %s: %s", r, r.hiding(err))
	}
	return cached, nil
}

// Store puts an archive that a manifest carries into the cache, and returns its path.
func Store(archive []byte) (string, error) {
	dir, err := cacheDir()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(archive)
	name := filepath.Join(dir, fmt.Sprintf("%x.tgz", sum[:16]))
	return name, os.WriteFile(name, archive, 0o600)
}

func cacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dir, "helm-tweak", "charts")
	return dir, os.MkdirAll(dir, 0o700)
}

// within runs work under the time limit. Helm's downloads cannot be cancelled,
// so one that is too slow is left to its own timeout.
func (f Fetcher) within(ctx context.Context, what string, work func() error) error {
	if f.Progress != nil {
		f.Progress(what)
	}
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(cmp.Or(f.Timeout, DefaultTimeout)):
		return fmt.Errorf("no answer within %s; --fetch-timeout raises the limit", cmp.Or(f.Timeout, DefaultTimeout))
	}
}

func (f Fetcher) registry(settings *cli.EnvSettings) (*registry.Client, error) {
	options := []registry.ClientOption{
		registry.ClientOptCredentialsFile(settings.RegistryConfig), registry.ClientOptWriter(io.Discard), registry.ClientOptBasicAuth(f.Username, f.Password),
	}
	if f.PlainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	if f.Insecure || f.CAFile != "" || f.CertFile != "" {
		transport, err := f.transport()
		if err != nil {
			return nil, err
		}
		options = append(options, registry.ClientOptHTTPClient(&http.Client{Transport: transport}))
	}
	return registry.NewClient(options...)
}

// transport is needed because Helm's own client with TLS options takes no password.
func (f Fetcher) transport() (*http.Transport, error) {
	config := &tls.Config{InsecureSkipVerify: f.Insecure}
	if f.CAFile != "" {
		data, err := os.ReadFile(f.CAFile)
		config.RootCAs = x509.NewCertPool()
		if err != nil || !config.RootCAs.AppendCertsFromPEM(data) {
			return nil, fmt.Errorf("--ca-file %s is no file of PEM certificates", f.CAFile)
		}
	}
	if f.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(f.CertFile, f.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("--cert-file and --key-file: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return &http.Transport{TLSClientConfig: config, Proxy: http.ProxyFromEnvironment}, nil
}

// access returns how to reach a chart's repository. A manifest names one by its
// URL, and the user's credentials for it still apply.
func (f Fetcher) access(r Ref) repo.Entry {
	access := repo.Entry{Name: "index", URL: r.Repo, Username: f.Username, Password: f.Password, CAFile: f.CAFile, InsecureSkipTLSverify: f.Insecure,
		CertFile: f.CertFile, KeyFile: f.KeyFile, PassCredentialsAll: f.PassCredentials}
	entry := configured(r)
	if entry == nil {
		return access
	}
	if access.URL = entry.URL; f.Username == "" {
		access.Username, access.Password, access.CAFile = entry.Username, entry.Password, cmp.Or(f.CAFile, entry.CAFile)
		access.CertFile, access.KeyFile = cmp.Or(f.CertFile, entry.CertFile), cmp.Or(f.KeyFile, entry.KeyFile)
		access.InsecureSkipTLSverify, access.PassCredentialsAll = f.Insecure || entry.InsecureSkipTLSverify, f.PassCredentials || entry.PassCredentialsAll
	}
	return access
}

func (f Fetcher) download(r Ref, dir string) (string, error) {
	settings := cli.New()
	client, err := f.registry(settings)
	if err != nil {
		return "", err
	}
	getters := getter.All(settings, getter.WithTimeout(cmp.Or(f.Timeout, DefaultTimeout)+time.Second))
	access, name := f.access(Ref{}), r.Name // the downloader looks up a repository that is given by name
	if r.Repo != "" {
		access = f.access(r)
		name, err = repo.FindChartInAuthAndTLSAndPassRepoURL(r.Repo, access.Username, access.Password, r.Name, r.Version,
			access.CertFile, access.KeyFile, access.CAFile, access.InsecureSkipTLSverify, access.PassCredentialsAll, getters)
		if err != nil {
			return "", err
		}
		if !access.PassCredentialsAll && origin(name) != origin(r.Repo) {
			access.Username, access.Password = "", ""
		}
	}
	d := downloader.ChartDownloader{
		Out: io.Discard, Getters: getters, RegistryClient: client,
		RepositoryConfig: settings.RepositoryConfig, RepositoryCache: settings.RepositoryCache,
		Options: []getter.Option{
			getter.WithRegistryClient(client), getter.WithPlainHTTP(f.PlainHTTP), getter.WithBasicAuth(access.Username, access.Password),
			getter.WithTLSClientConfig(access.CertFile, access.KeyFile, access.CAFile), getter.WithInsecureSkipVerifyTLS(access.InsecureSkipTLSverify),
			getter.WithPassCredentialsAll(access.PassCredentialsAll),
		},
	}
	archive, _, err := d.DownloadTo(name, r.Version, dir)
	return archive, err
}

func origin(address string) string {
	if u, err := url.Parse(address); err == nil {
		return u.Scheme + "://" + u.Host
	}
	return address
}

// UpdateDependencies fills the charts folder of the chart in dir, as helm
// dependency build does: from its Chart.lock if it has one, which then stays as it is.
func (f Fetcher) UpdateDependencies(ctx context.Context, dir string) error {
	if f.Offline {
		return fmt.Errorf("the dependencies of %s cannot be fetched offline", dir)
	}
	err := f.within(ctx, "the dependencies of "+dir, func() error { return f.build(dir) })
	if err != nil {
		return fmt.Errorf("cannot fetch the dependencies of %s: %w", dir, err)
	}
	return nil
}

func (f Fetcher) build(dir string) error {
	settings := cli.New()
	client, err := f.registry(settings)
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
