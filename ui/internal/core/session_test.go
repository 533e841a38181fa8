package core

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"helm-tweak/ui/internal/core/files"
)

func twoEnvironments() fileTree {
	return fileTree{
		"argo/prod.yaml": application("web", "prod", "charts/web-1", "/prod.yaml"), "prod.yaml": "replicas: 3\n",
		"argo/dev.yaml": application("web", "dev", "charts/web-1", "/dev.yaml"), "dev.yaml": "replicas: 2\n",
	}.addChart("charts/web-1", "web", "1.0.0", "replicas").addChart("charts/web-2", "web", "2.0.0", "size")
}

func TestRequestsRunAtOnceEachOverItsOwnUnsavedText(t *testing.T) {
	dir, s := twoEnvironments().checkout(t), newSession(t)
	var group sync.WaitGroup
	for n := range 6 {
		group.Go(func() {
			target := offline.WithInput(dir)
			target.Environments = []string{"prod"}
			target.Unsaved, _ = files.Open(files.Read).WithText(filepath.Join(dir, "prod.yaml"), fmt.Appendf(nil, "replicas: 1%d\n", n))
			if text, err := s.Template(t.Context(), target); err != nil || !strings.Contains(text, fmt.Sprintf(`replicas: "1%d"`, n)) {
				t.Errorf("request %d: %v\n%s", n, err, text)
			}
			changes, err := s.Diff(t.Context(), target, "HEAD")
			if err != nil || len(changes.Releases) != 1 || !strings.Contains(changes.Releases[0].Resources[0].Hunks, fmt.Sprintf(`"1%d"`, n)) {
				t.Errorf("request %d: %v, %+v", n, err, changes)
			}
		})
	}
	group.Wait()
}

func TestAnUnsavedManifestDeclaresARelease(t *testing.T) {
	dir, s := twoEnvironments().checkout(t), newSession(t)
	target := offline.WithInput(dir)
	target.Unsaved, _ = files.Open(files.Read).WithText(filepath.Join(dir, "argo/qa.yaml"), []byte(application("web", "qa", "charts/web-1")))
	for want, target := range map[int]Target{3: target, 2: offline.WithInput(dir)} {
		if list, err := s.List(t.Context(), target); err != nil || len(list.Releases) != want {
			t.Errorf("%d releases, %v; want %d", len(list.Releases), err, want)
		}
	}
}

// Cancelling at each step of an upgrade is what Esc does in the editor.
func TestACancelledOperationEndsAndWritesNothing(t *testing.T) {
	before := twoEnvironments()
	dir := before.checkout(t)
	for n, reached := int64(1), true; reached; n++ {
		ctx, cancel := context.WithCancel(t.Context())
		s, steps := newSession(t), new(atomic.Int64)
		s.Progress = func(what string) {
			if what != "" && steps.Add(1) == n {
				cancel()
			}
		}
		_, err := s.Migrate(ctx, offline.WithInput(dir), filepath.Join(dir, "charts/web-2"), WriteOptions{})
		if reached = steps.Load() >= n; reached && (!errors.Is(err, context.Canceled) || readTree(t, dir)["prod.yaml"] != before["prod.yaml"]) {
			t.Fatalf("cancelled at step %d: %v", n, err)
		}
		cancel()
		s.Close()
	}
	if got := readTree(t, dir)["prod.yaml"]; got != "size: 3\n" {
		t.Errorf("left alone, it writes %q", got)
	}
}

// serveChart starts a chart repository. Each request goes to see first, which may refuse it.
func serveChart(t *testing.T, see func(*http.Request) bool) string {
	dir := t.TempDir()
	fileTree{}.addChart("web", "web", "1.0.0", "replicas").writeTo(t, dir)
	chart, err := loader.Load(filepath.Join(dir, "web"))
	must(t, err)
	_, err = chartutil.Save(chart, dir)
	must(t, err)
	fileTree{"index.yaml": "apiVersion: v1\nentries:\n  web: [{apiVersion: v2, name: web, version: 1.0.0, urls: [web-1.0.0.tgz]}]\n"}.writeTo(t, dir)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if see(r) {
			http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func helmfileOf(urls ...string) fileTree {
	var repositories, releases []string
	for i, url := range urls {
		repositories = append(repositories, fmt.Sprintf("{name: r%d, url: %q}", i, url))
		releases = append(releases, fmt.Sprintf("{name: web%d, chart: r%[1]d/web, version: 1.0.0}", i))
	}
	return fileTree{"helmfile.yaml": "repositories: [" + strings.Join(repositories, ", ") + "]\nreleases: [" + strings.Join(releases, ", ") + "]\n"}
}

func TestAFailedFetchIsTriedAgainByTheNextRequest(t *testing.T) {
	var up atomic.Bool
	target, s := Target{}.WithInput(helmfileOf(serveChart(t, func(*http.Request) bool { return up.Load() })).checkout(t)), newSession(t)
	if _, err := s.Template(t.Context(), target); !isMissing(err) {
		t.Fatalf("with the repository down: %v", err)
	}
	up.Store(true)
	_, err := s.Template(t.Context(), target)
	must(t, err)
}

func TestAPasswordGoesToOneRepositoryOnly(t *testing.T) {
	var sent [2]atomic.Bool
	var urls []string
	for i := range sent {
		urls = append(urls, serveChart(t, func(r *http.Request) bool {
			_, _, has := r.BasicAuth()
			sent[i].CompareAndSwap(false, has)
			return has || i == 1
		}))
	}
	s, target, said := newSession(t), Target{}.WithInput(helmfileOf(urls...).checkout(t)), ""
	s.Notice = func(text string) { said += text }
	target.Fetcher.Username, target.Fetcher.Password = "me", "made-up"
	v, err := s.Check(t.Context(), target, CheckOptions{})
	if err != nil || v.Checked != 1 || sent[0].Load() || !strings.Contains(said, "none gets them") {
		t.Errorf("with two repositories: %v, %+v, %q", err, v, said)
	}
	target.Release = "web0"
	if v, err = s.Check(t.Context(), target, CheckOptions{}); err != nil || v.Checked != 1 || sent[1].Load() {
		t.Errorf("with one: %v, %+v", err, v)
	}
}
