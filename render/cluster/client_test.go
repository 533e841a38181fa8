package cluster

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
)

func kubeconfig(t *testing.T, text string) Settings {
	for _, name := range []string{"HELM_KUBECONTEXT", "HELM_KUBEAPISERVER", "KUBERNETES_SERVICE_HOST", "HELM_DRIVER"} {
		t.Setenv(name, "")
	}
	name := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Settings{Kubeconfig: name}
}

// mock returns a client of a server on loopback.
func mock(t *testing.T, handle http.HandlerFunc) (*Client, *httptest.Server) {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	c, err := Connect(kubeconfig(t, fmt.Sprintf("{current-context: a, clusters: [{name: a, cluster: {server: %q}}], contexts: [{name: a, context: {cluster: a}}]}", server.URL)))
	if err != nil {
		t.Fatal(err)
	}
	return c, server
}

func TestTheGuardLetsNoWriteThrough(t *testing.T) {
	var arrived []string
	c, _ := mock(t, func(_ http.ResponseWriter, r *http.Request) {
		arrived = append(arrived, r.Method+" "+r.URL.Path+"?"+strings.Join(r.URL.Query()["dryRun"], "&"))
	})
	const pods, reviews = "/api/v1/pods", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		for _, path := range []string{pods, reviews} {
			for _, dryRun := range []string{"", "All", "Some"} {
				request := c.core.RESTClient().Verb(method).AbsPath(path)
				if dryRun != "" {
					request.Param("dryRun", dryRun)
				}
				request.Do(t.Context())
			}
		}
	}
	c.core.RESTClient().Get().AbsPath(pods, "a", "exec").SetHeader("Upgrade", "websocket").Do(t.Context())
	arrived = slices.DeleteFunc(arrived, func(request string) bool {
		return strings.HasPrefix(request, "GET "+pods+"?") || strings.HasPrefix(request, "GET "+reviews) || strings.HasPrefix(request, "POST "+reviews)
	})
	if want := []string{"POST " + pods + "?All", "PUT " + pods + "?All", "PUT " + reviews + "?All", "PATCH " + pods + "?All", "PATCH " + reviews + "?All"}; !slices.Equal(arrived, want) {
		t.Errorf("besides reads and reviews, the server got %q", arrived)
	}
}

func TestNoServerIsAssumed(t *testing.T) {
	for _, text := range []string{"", "contexts: [{name: a, context: {cluster: b}}]", "{current-context: a, contexts: [{name: a, context: {cluster: absent}}]}"} {
		if _, err := Connect(kubeconfig(t, text)); err == nil {
			t.Errorf("the kubeconfig %q gives a client", text)
		}
	}
}

func TestAListIsReadPageByPage(t *testing.T) {
	c, server := mock(t, func(w http.ResponseWriter, r *http.Request) {
		version, next := 1, "more"
		if r.URL.Query().Get("limit") == "" {
			t.Error("the list has no limit")
		}
		if r.URL.Query().Get("continue") != "" {
			version, next = 2, ""
		}
		record := base64.StdEncoding.EncodeToString(fmt.Appendf(nil, `{"chart": {"metadata": {"name": "app", "version": "%d.0.0"}}}`, version))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"kind": "SecretList", "apiVersion": "v1", "metadata": {"continue": %q}, "items": [{"metadata": {"labels": {"name": "web", "version": "%d"}}, "data": {"release": %q}}]}`,
			next, version, base64.StdEncoding.EncodeToString([]byte(record)))
	})
	if list, err := c.List(t.Context(), ""); err != nil || len(list) != 1 || list[0].Version != "2.0.0" {
		t.Errorf("got %+v, %v; want the second revision", list, err)
	}
	server.Close()
	_, err := c.List(t.Context(), "")
	if _, is := errors.AsType[*Unreachable](err); !is {
		t.Errorf("a server that is gone gives %v", err)
	}
}

func TestARecordThatCannotBeReadIsRefused(t *testing.T) {
	var huge bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&huge, gzip.BestSpeed)
	_, _ = packer.Write(make([]byte, MaxRecord+1))
	packer.Close()
	for text, want := range map[string]string{huge.String(): "more than 64 MiB", `{"config": {"password": hunter2}}`: "damaged", "{}": "damaged"} {
		_, err := Revision{packed: base64.StdEncoding.AppendEncode(nil, []byte(text))}.Record()
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func tree(text string) model.Values {
	for _, object := range kube.Trees(text) {
		return object
	}
	return nil
}

func TestTheServersFieldsAreFound(t *testing.T) {
	object := tree("{metadata: {labels: {a.b/c: x}}, spec: {containers: [{name: a}, {name: b, ports: [{port: 1}, {port: 2}], limits: {cpu: 1}}]}}")
	for field, want := range map[string]model.Path{
		".metadata.labels.a.b/c":                                  model.Keys("metadata", "labels", "a.b/c"),
		"spec.containers[1].limits[cpu]":                          model.Keys("spec", "containers").Item(1).Child("limits").Child("cpu"),
		`.spec.containers[name="b"].ports[port=2,protocol="TCP"]`: model.Keys("spec", "containers").Item(1).Child("ports").Item(1),
		`.spec.containers[name="c"].image`:                        model.Keys("spec", "containers"),
	} {
		if got := fieldPath(object, field); !got.Equal(want) {
			t.Errorf("%s gives %s, want %s", field, got, want)
		}
	}
}

func TestOnlyWhatAManifestSpeaksOfCanDiffer(t *testing.T) {
	live := tree("{a: 1, added: 1, containers: [{name: sidecar}, {name: web, image: b, policy: Always}], args: [x, z], old: 1}")
	for shapes, want := range map[[2]string]string{
		{"{a: 2, empty: '', containers: [{name: web, image: a}]}"}: "{a: 1, empty: '', containers: [{name: web, image: b}]}",
		{"{args: [x], absent: 1}"}:                                 "{args: [x, z]}",
		{"{a: 1}", "{old: 2}"}:                                     "{a: 1, old: 1}",
	} {
		if got := project(live, tree(shapes[0]), tree(shapes[1])); !model.Equal(got, tree(want)) {
			t.Errorf("%q gives %v, want %s", shapes, got, want)
		}
	}
}
