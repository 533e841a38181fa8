package remote_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/distribution/distribution/v3/configuration"
	"github.com/distribution/distribution/v3/registry/handlers"
	_ "github.com/distribution/distribution/v3/registry/storage/driver/inmemory"
	"github.com/sirupsen/logrus"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"

	"helm-tweak/render/remote"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// isolate gives a test an empty cache and Helm configuration, and returns their folder.
func isolate(t *testing.T) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "LocalAppData", "XDG_CACHE_HOME", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "HELM_REPOSITORY_CACHE", "DOCKER_CONFIG"} {
		t.Setenv(name, home)
	}
	t.Setenv("HELM_REPOSITORY_CONFIG", filepath.Join(home, "repositories.yaml"))
	t.Setenv("HELM_REGISTRY_CONFIG", filepath.Join(home, "registry.json"))
	return home
}

func pack(dir, version string) string {
	return must(chartutil.Save(&chart.Chart{Metadata: &chart.Metadata{APIVersion: "v2", Name: "web", Version: version}}, dir))
}

// serve runs a handler on loopback, behind a password if there is one.
func serve(t *testing.T, password string, h http.Handler) *httptest.Server {
	server := httptest.NewServer(guarded(password, h))
	t.Cleanup(server.Close)
	return server
}

func guarded(password string, h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		h.ServeHTTP(w, r)
	})
}

// repository serves versions 1.0.0 and 1.1.0 of the chart web, and returns its folder too.
func repository(t *testing.T, password string) (*httptest.Server, string) {
	dir := t.TempDir()
	server := serve(t, password, http.FileServer(http.Dir(dir)))
	pack(dir, "1.0.0")
	pack(dir, "1.1.0")
	if err := must(repo.IndexDirectory(dir, server.URL)).WriteFile(filepath.Join(dir, "index.yaml"), 0o600); err != nil {
		t.Fatal(err)
	}
	return server, dir
}

func fetches(t *testing.T, f remote.Fetcher, r remote.Ref, want string) {
	t.Helper()
	path, err := f.Fetch(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	if got := must(loader.Load(path)).Metadata.Version; got != want || !remote.Is(r) {
		t.Errorf("%v gives version %s; want %s", r, got, want)
	}
}

func refuses(t *testing.T, f remote.Fetcher, r remote.Ref, want string) {
	t.Helper()
	if _, err := f.Fetch(t.Context(), r); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%v: got %v; want %q and no password", r, err, want)
	}
}

func TestAPinnedVersionOpensOffline(t *testing.T) {
	isolate(t)
	server, _ := repository(t, "")
	var f remote.Fetcher
	pinned, url := remote.Ref{Name: "web", Repo: server.URL, Version: "1.0.0"}, remote.Ref{Name: server.URL + "/web-1.1.0.tgz"}
	floating := remote.Ref{Name: "web", Repo: server.URL, Version: "1.x"}
	refuses(t, remote.Fetcher{Offline: true}, pinned, "has not been fetched yet")
	fetches(t, f, pinned, "1.0.0")
	fetches(t, f, url, "1.1.0")
	fetches(t, f, floating, "1.1.0")
	refuses(t, f, remote.Ref{Name: "web", Repo: server.URL, Version: "2.0.0"}, `"2.0.0" not found`)
	refuses(t, f, remote.Ref{Name: server.URL + "/index.yaml"}, "not a chart archive")

	server.Close()
	fetches(t, f, pinned, "1.0.0")
	fetches(t, f, url, "1.1.0")
	refuses(t, f, remote.Ref{Name: "web", Repo: server.URL, Version: "~1.0"}, "cannot fetch")
	var said string
	f.Notice = func(text string) { said = text }
	if fetches(t, f, floating, "1.1.0"); !strings.Contains(said, "may be out of date") {
		t.Errorf("of a range that cannot be refreshed it says %q", said)
	}
}

func TestHelmsRepositoriesAndCredentials(t *testing.T) {
	home := isolate(t)
	server, dir := repository(t, "hunter2")
	byURL := remote.Ref{Name: "web", Repo: server.URL}
	refuses(t, remote.Fetcher{}, byURL, "401")
	fetches(t, remote.Fetcher{Username: "me", Password: "hunter2"}, byURL, "1.1.0")
	refuses(t, remote.Fetcher{}, remote.Ref{Name: "absent", Repo: strings.Replace(server.URL, "//", "//me:hunter2@", 1)}, "not found")
	if remote.Is(remote.Ref{Name: "ours/web"}) {
		t.Error("ours/web is remote before the repository is added")
	}

	// What helm repo add leaves behind.
	file := repo.NewFile()
	file.Add(&repo.Entry{Name: "ours", URL: server.URL, Username: "me", Password: "hunter2"})
	if err := file.WriteFile(filepath.Join(home, "repositories.yaml"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Link(filepath.Join(dir, "index.yaml"), filepath.Join(home, "ours-index.yaml")); err != nil {
		t.Fatal(err)
	}
	fetches(t, remote.Fetcher{}, remote.Ref{Name: "ours/web", Version: "1.0.0"}, "1.0.0")
	fetches(t, remote.Fetcher{}, byURL, "1.1.0")
}

func TestAnOCIRegistry(t *testing.T) {
	home := isolate(t)
	logrus.SetOutput(io.Discard)
	config := &configuration.Configuration{Storage: configuration.Storage{"inmemory": nil}}
	server := serve(t, "hunter2", handlers.NewApp(context.Background(), config))
	host := strings.TrimPrefix(server.URL, "http://")
	f, name := remote.Fetcher{PlainHTTP: true}, "oci://"+host+"/charts/web"
	refuses(t, f, remote.Ref{Name: name, Version: "1.0.0"}, "cannot fetch")

	// What helm registry login and helm push do.
	client := must(registry.NewClient(registry.ClientOptPlainHTTP(), registry.ClientOptCredentialsFile(filepath.Join(home, "registry.json"))))
	if err := client.Login(host, registry.LoginOptBasicAuth("me", "hunter2"), registry.LoginOptPlainText(true)); err != nil {
		t.Fatal(err)
	}
	var digest string
	for _, version := range []string{"1.1.0", "1.0.0"} {
		digest = must(client.Push(must(os.ReadFile(pack(home, version))), host+"/charts/web:"+version)).Manifest.Digest
	}
	fetches(t, f, remote.Ref{Name: name}, "1.1.0")
	pinned := []remote.Ref{{Name: name, Version: "1.0.0"}, {Name: name + ":1.0.0"}, {Name: name + "@" + digest}}
	for range 2 {
		for _, r := range pinned {
			fetches(t, f, r, "1.0.0")
		}
		server.Close()
	}
}

func TestASilentServerMeetsTheTimeout(t *testing.T) {
	isolate(t)
	release := make(chan struct{})
	server := serve(t, "", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer close(release)
	var told string
	f := remote.Fetcher{Timeout: 50 * time.Millisecond, Progress: func(what string) { told = what }}
	refuses(t, f, remote.Ref{Name: server.URL + "/web.tgz"}, "no answer within 50ms")
	if !strings.HasSuffix(told, "/web.tgz") {
		t.Errorf("progress was told %q", told)
	}
}

func TestUpdateDependencies(t *testing.T) {
	isolate(t)
	server, served := repository(t, "")
	dir := t.TempDir()
	text := fmt.Sprintf("apiVersion: v2\nname: parent\nversion: 1.0.0\ndependencies:\n- {name: web, version: ~1.0, repository: %q}\n", server.URL)
	if err := os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := (remote.Fetcher{}).UpdateDependencies(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	if deps := must(loader.Load(dir)).Dependencies(); len(deps) != 1 || deps[0].Metadata.Version != "1.0.0" {
		t.Errorf("the chart has the dependencies %v", deps)
	}

	// A newer version fits the range, and the lock still decides.
	lock := must(os.ReadFile(filepath.Join(dir, "Chart.lock")))
	pack(served, "1.0.1")
	if err := errors.Join(must(repo.IndexDirectory(served, server.URL)).WriteFile(filepath.Join(served, "index.yaml"), 0o600),
		os.RemoveAll(filepath.Join(dir, "charts")), (remote.Fetcher{}).UpdateDependencies(t.Context(), dir)); err != nil {
		t.Fatal(err)
	}
	if deps := must(loader.Load(dir)).Dependencies(); len(deps) != 1 || deps[0].Metadata.Version != "1.0.0" || !bytes.Equal(lock, must(os.ReadFile(filepath.Join(dir, "Chart.lock")))) {
		t.Errorf("the lock has changed, or the chart has the dependencies %v", deps)
	}
}

// serveTLS runs a handler on loopback, and returns the files of its certificate and key.
func serveTLS(t *testing.T, auth tls.ClientAuthType, h http.Handler) (server *httptest.Server, cert, key string) {
	server = httptest.NewUnstartedServer(h)
	server.TLS, server.Config.ErrorLog = &tls.Config{ClientAuth: auth}, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	write := func(kind string, data []byte) string {
		name := filepath.Join(t.TempDir(), "file.pem")
		if err := os.WriteFile(name, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600); err != nil {
			t.Fatal(err)
		}
		return name
	}
	return server, write("CERTIFICATE", server.Certificate().Raw), write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)))
}

func TestAnOCIPasswordGoesWithTLSOptions(t *testing.T) {
	home := isolate(t)
	logrus.SetOutput(io.Discard)
	app := handlers.NewApp(context.Background(), &configuration.Configuration{Storage: configuration.Storage{"inmemory": nil}})
	open := strings.TrimPrefix(serve(t, "", app).URL, "http://")
	must(must(registry.NewClient(registry.ClientOptPlainHTTP())).Push(must(os.ReadFile(pack(home, "1.0.0"))), open+"/charts/web:1.0.0"))

	server, cert, _ := serveTLS(t, tls.NoClientCert, guarded("hunter2", app))
	ref := remote.Ref{Name: strings.Replace(server.URL, "https", "oci", 1) + "/charts/web"}
	refuses(t, remote.Fetcher{CAFile: cert}, ref, "cannot fetch")
	fetches(t, remote.Fetcher{CAFile: cert, Username: "me", Password: "hunter2"}, ref, "1.0.0")
	fetches(t, remote.Fetcher{Insecure: true, Username: "me", Password: "hunter2"}, ref, "1.0.0")
}

func TestAClientCertificate(t *testing.T) {
	dir := isolate(t)
	server, cert, key := serveTLS(t, tls.RequireAnyClientCert, http.FileServer(http.Dir(dir)))
	ref := remote.Ref{Name: server.URL + "/" + filepath.Base(pack(dir, "1.0.0"))}
	refuses(t, remote.Fetcher{CAFile: cert}, ref, "cannot fetch")
	fetches(t, remote.Fetcher{CAFile: cert, CertFile: cert, KeyFile: key}, ref, "1.0.0")
}

func TestCredentialsGoToAnotherHostOnlyIfAsked(t *testing.T) {
	isolate(t)
	_, dir := repository(t, "hunter2") // its index names its own address
	index := serve(t, "hunter2", http.FileServer(http.Dir(dir)))
	f, ref := remote.Fetcher{Username: "me", Password: "hunter2"}, remote.Ref{Name: "web", Repo: index.URL}
	refuses(t, f, ref, "401")
	f.PassCredentials = true
	fetches(t, f, ref, "1.1.0")
}

func TestARunFetchesAnIndexOnceAndRetriesABusyServer(t *testing.T) {
	dir := isolate(t)
	var asked atomic.Int32
	server := serve(t, "", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/index.yaml" {
			if n := asked.Add(1); n <= 2 {
				w.WriteHeader([]int{http.StatusTooManyRequests, http.StatusBadGateway}[n-1])
				return
			}
		}
		http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
	}))
	versions := []string{"1.0.0", "1.1.0", "1.2.0", "1.3.0"}
	for _, version := range versions {
		pack(dir, version)
	}
	must(0, must(repo.IndexDirectory(dir, "")).WriteFile(filepath.Join(dir, "index.yaml"), 0o600))
	f := remote.Fetcher{Run: new(remote.Run)}
	var group sync.WaitGroup
	for _, version := range versions {
		group.Go(func() {
			if _, err := f.Fetch(t.Context(), remote.Ref{Name: "web", Repo: server.URL, Version: version}); err != nil {
				t.Error(err)
			}
		})
	}
	if group.Wait(); asked.Load() != 3 {
		t.Errorf("the index was asked for %d times; want two refusals and one answer", asked.Load())
	}
}

func TestARunGivesUpOnASilentHostOnce(t *testing.T) {
	isolate(t)
	var asked atomic.Int32
	release := make(chan struct{})
	server := serve(t, "", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { asked.Add(1); <-release }))
	defer close(release)
	f := remote.Fetcher{Timeout: 200 * time.Millisecond, Run: new(remote.Run)}
	for _, r := range []remote.Ref{{Name: server.URL + "/a.tgz"}, {Name: server.URL + "/b.tgz"}, {Name: "web", Repo: server.URL}} {
		refuses(t, f, r, "no answer within")
	}
	if asked.Load() > 1 {
		t.Errorf("the host was asked %d times", asked.Load())
	}
}

func TestTagsAreChosenAsFluxDoes(t *testing.T) {
	home := isolate(t)
	logrus.SetOutput(io.Discard)
	server := serve(t, "", handlers.NewApp(context.Background(), &configuration.Configuration{Storage: configuration.Storage{"inmemory": nil}}))
	name := strings.TrimPrefix(server.URL, "http://") + "/charts/web"
	client := must(registry.NewClient(registry.ClientOptPlainHTTP()))
	for tag, version := range map[string]string{"1.0.0": "1.0.0", "v1.2.0": "v1.2.0", "1.1.0_b5": "1.1.0+b5", "1.1.0-rc.1": "1.1.0-rc.1", "stable": "0.9.0"} {
		must(client.Push(must(os.ReadFile(pack(home, version))), name+":"+tag, registry.PushOptStrictMode(false)))
	}
	name = "oci://" + name
	for want, r := range map[string]remote.Ref{
		"1.1.0+b5":   {Name: name, Version: "^1"}, // by Helm's rule
		"v1.2.0":     {Name: name, Version: "1.x", AnyTag: true},
		"1.1.0-rc.1": {Name: name, Version: ">=0.0.0-0", AnyTag: true, TagFilter: "-rc"},
		"0.9.0":      {Name: name + ":stable", Tag: "stable"},
	} {
		fetches(t, remote.Fetcher{PlainHTTP: true}, r, want)
	}
}
