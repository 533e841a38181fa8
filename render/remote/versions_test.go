package remote_test

import (
	"slices"
	"strings"
	"testing"

	"helm-tweak/render/remote"
)

func TestVersionsAreListedNewestFirst(t *testing.T) {
	isolate(t)
	server, _ := repository(t, "hunter2")
	ref := remote.Ref{Name: "web", Repo: server.URL, Version: "1.0.0"}
	if got := must(remote.Fetcher{Username: "me", Password: "hunter2"}.Versions(t.Context(), ref)); !slices.Equal(got, []string{"1.1.0", "1.0.0"}) {
		t.Errorf("the versions are %v", got)
	}
	for want, f := range map[string]remote.Fetcher{"401": {}, "offline": {Offline: true}} {
		if _, err := f.Versions(t.Context(), ref); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestUnversionedKeepsTheRegistrysPort(t *testing.T) {
	for _, tail := range []string{"", ":1.0.0", "@sha256:abc", ":1.0.0@sha256:abc"} {
		if got := (remote.Ref{Name: "oci://example.org:5000/web" + tail}).Unversioned().Name; got != "oci://example.org:5000/web" {
			t.Errorf("%q gives %s", tail, got)
		}
	}
}
