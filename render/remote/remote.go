// Package remote fetches charts from wherever Helm gets them, with Helm's own
// configuration and credentials.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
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
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"
)

// DefaultTimeout is the time limit of one fetch.
const DefaultTimeout = 2 * time.Minute

// A Ref names a chart as Helm's CHART, --repo and --version do.
type Ref struct {
	Name, Repo, Version string
	// Tag, if set, names the artifact in a registry, whatever its chart's version.
	Tag string
	// AnyTag has a range take in each tag that reads as a version, such as v1.2.0,
	// and TagFilter is a regular expression that the tags must match.
	AnyTag    bool
	TagFilter string
}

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
	// Notice, if set, is told when a cached chart stands in for one that cannot be fetched.
	Notice func(text string)
	// Run, if set, is shared with the other fetches of one piece of work.
	Run *Run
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
// version is downloaded once. Any other is looked up again, and stays as it was
// cached if that cannot be done.
func (f Fetcher) Fetch(ctx context.Context, r Ref) (string, error) {
	cached, err := cacheFile(r)
	if err != nil {
		return "", err
	}
	_, absent := os.Stat(cached)
	switch {
	case absent == nil && (r.pinned() || f.Offline):
		return cached, nil
	case f.Offline:
		return "", fmt.Errorf("%s has not been fetched yet", r)
	}
	_, err = within(ctx, f, r, r.String(), func(f Fetcher) (struct{}, error) {
		archive, err := f.download(r)
		if err == nil {
			err = keep(cached, archive)
		}
		return struct{}{}, err
	})
	if err == nil {
		return cached, nil
	}
	if _, withdrawn := errors.AsType[notFound](err); absent != nil || withdrawn || ctx.Err() != nil {
		return "", fmt.Errorf("cannot fetch %s: %s", r, r.hiding(err))
	}
	if f.Notice != nil {
		f.Notice(fmt.Sprintf("%s is as it was last fetched, and may be out of date: %s", r, r.hiding(err)))
	}
	return cached, nil
}

// notFound is the error of a repository that answers, and has no such chart.
type notFound struct{ error }

func cacheFile(r Ref) (string, error) {
	dir, err := cacheDir()
	identity := r.Repo + "\n" + r.Name + "\n" + r.Version
	if entry := configured(r); entry != nil && r.Repo == "" {
		identity += "\n" + entry.URL // the name of a repository can be given to another
	}
	if r.AnyTag {
		identity += "\ntags " + r.TagFilter
	}
	sum := sha256.Sum256([]byte(identity))
	return filepath.Join(dir, fmt.Sprintf("%x.tgz", sum[:16])), err
}

// keep writes an archive into the cache, where others may be reading the one before it.
func keep(name string, archive []byte) error {
	if _, err := loader.LoadArchive(bytes.NewReader(archive)); err != nil { // a login page must not be cached as a chart
		return errors.New("the answer is not a chart archive")
	}
	temp, err := os.CreateTemp(filepath.Dir(name), "fetch-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(archive)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), name)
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

func (f Fetcher) timeout() time.Duration { return cmp.Or(f.Timeout, DefaultTimeout) }

// within runs work for a chart under the time limit. Helm's downloads cannot be
// cancelled, so one that is too slow is left to its own timeout.
func within[V any](ctx context.Context, f Fetcher, r Ref, what string, work func(Fetcher) (V, error)) (value V, err error) {
	if f.Progress != nil {
		f.Progress(what)
	}
	type outcome struct {
		value V
		err   error
	}
	f.Run = cmp.Or(f.Run, new(Run))
	done := make(chan outcome, 1)
	go func() {
		value, err := work(f)
		done <- outcome{value, err}
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		return value, ctx.Err()
	case <-time.After(f.timeout()):
		err = fmt.Errorf("no answer within %s; --fetch-timeout raises the limit", f.timeout())
		f.Run.giveUp(hostOf(cmp.Or(f.access(r).URL, r.Name)), err)
		return value, err
	}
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

func (f Fetcher) download(r Ref) ([]byte, error) {
	access := f.access(r)
	switch {
	case registry.IsOCI(r.Name):
		return f.pull(r)
	case access.URL == "":
		return f.get(f.accessToArchive(r.Name), r.Name)
	}
	entry, err := f.find(r)
	if err != nil {
		return nil, err
	}
	exact := r
	if exact.Version = entry.Version; exact.pinned() {
		// A range mostly stands for what it stood for the last time.
		if cached, err := cacheFile(exact); err == nil {
			if archive, err := os.ReadFile(cached); err == nil {
				return archive, nil
			}
		}
	}
	address, err := repo.ResolveReferenceURL(access.URL, entry.URLs[0])
	if err != nil {
		return nil, err
	}
	var archive []byte
	if registry.IsOCI(address) {
		if !f.PassCredentials && hostOf(address) != hostOf(access.URL) {
			f.Username, f.Password = "", ""
		}
		archive, err = f.pull(Ref{Name: address, Version: entry.Version})
	} else {
		archive, err = f.get(access, address)
	}
	if cached, noCache := cacheFile(exact); err == nil && noCache == nil && exact != r {
		err = keep(cached, archive)
	}
	return archive, err
}

// accessToArchive is access for a URL, which may lie in one of Helm's repositories.
func (f Fetcher) accessToArchive(address string) repo.Entry {
	file, _ := repo.LoadFile(cli.New().RepositoryConfig) // without the file there are none
	for _, entry := range file.Repositories {
		if strings.HasPrefix(address, strings.TrimSuffix(entry.URL, "/")+"/") {
			return f.access(Ref{Repo: entry.URL})
		}
	}
	access := f.access(Ref{})
	access.URL = address
	return access
}

// get downloads a file, with the credentials if it is on the repository's host.
func (f Fetcher) get(access repo.Entry, address string) ([]byte, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	getters, err := f.getters(access)
	if err != nil {
		return nil, err
	}
	g, err := getters.ByScheme(u.Scheme)
	if err != nil {
		return nil, err
	}
	if !access.PassCredentialsAll && hostOf(address) != hostOf(access.URL) { // a plugin does not look at the host itself
		access.Username, access.Password = "", ""
	}
	body, err := g.Get(address, getter.WithURL(access.URL), getter.WithBasicAuth(access.Username, access.Password),
		getter.WithPassCredentialsAll(access.PassCredentialsAll), getter.WithTLSClientConfig(access.CertFile, access.KeyFile, access.CAFile))
	if err != nil {
		return nil, err
	}
	return body.Bytes(), nil
}

func hostOf(address string) string {
	if u, err := url.Parse(address); err == nil {
		return u.Host
	}
	return address
}
