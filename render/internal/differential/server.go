//go:build integration

// Package differential lets tests compare findings with the answers of a real
// API server: the throwaway one that .ci/with-apiserver starts.
package differential

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/url"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// A Server is a connection to the API server.
type Server struct {
	// Version is the server's Kubernetes version, as 1.34.3.
	Version string

	t         testing.TB
	client    *discovery.DiscoveryClient
	resources map[string]resource // by API version and kind
}

type resource struct {
	name       string
	namespaced bool
}

// Connect fails the test unless $KUBECONFIG names a server on loopback, so
// that it can never touch a real cluster by accident.
func Connect(t testing.TB) *Server {
	t.Helper()
	const usage = "run this test under .ci/with-apiserver"
	if os.Getenv("KUBECONFIG") == "" {
		t.Fatal(usage)
	}
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		t.Fatalf("%s: %v", usage, err)
	}
	if host, err := url.Parse(config.Host); err != nil || !net.ParseIP(host.Hostname()).IsLoopback() {
		t.Fatalf("%s: %s is not on loopback", usage, config.Host)
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	s := &Server{t: t, client: discovery.NewDiscoveryClientForConfigOrDie(config)}
	version, err := s.client.ServerVersion()
	if err != nil {
		t.Fatalf("%s: %v", usage, err)
	}
	s.Version = strings.TrimPrefix(version.GitVersion, "v")
	s.discover()
	return s
}

func (s *Server) discover() {
	_, lists, _ := s.client.ServerGroupsAndResources() // a group may be on its way out
	s.resources = map[string]resource{}
	for _, list := range lists {
		for _, r := range list.APIResources {
			if !strings.Contains(r.Name, "/") {
				s.resources[list.GroupVersion+" "+r.Kind] = resource{r.Name, r.Namespaced}
			}
		}
	}
}

// Serves reports whether the server has the object's kind.
func (s *Server) Serves(object map[string]any) bool {
	u := unstructured.Unstructured{Object: object}
	_, ok := s.resources[u.GetAPIVersion()+" "+u.GetKind()]
	return ok
}

func (s *Server) post(object map[string]any) *rest.Request {
	return s.send(s.client.RESTClient().Post().SetHeader("Content-Type", "application/json"), object)
}

func (s *Server) send(request *rest.Request, object map[string]any) *rest.Request {
	u := unstructured.Unstructured{Object: object}
	r := s.resources[u.GetAPIVersion()+" "+u.GetKind()]
	prefix := "/apis"
	if u.GetAPIVersion() == "v1" {
		prefix = "/api"
	}
	request = request.AbsPath(path.Join(prefix, u.GetAPIVersion()))
	if r.namespaced {
		request = request.Namespace(cmp.Or(u.GetNamespace(), "default"))
	}
	body, _ := json.Marshal(object)
	return request.Resource(r.name).Body(body)
}

// Refusal returns why a strict dry run refuses an object of a served kind, or "".
func (s *Server) Refusal(object map[string]any) string {
	return s.refusal(s.post(object))
}

// ApplyRefusal is Refusal for server-side apply, as Helm 4 sends it.
func (s *Server) ApplyRefusal(object map[string]any) string {
	name := (&unstructured.Unstructured{Object: object}).GetName()
	return s.refusal(s.send(s.client.RESTClient().Patch(types.ApplyPatchType), object).Name(name).Param("fieldManager", "helm"))
}

func (s *Server) refusal(request *rest.Request) string {
	err := request.Param("dryRun", "All").Param("fieldValidation", "Strict").Do(s.t.Context()).Error()
	if _, unreachable := errors.AsType[*url.Error](err); unreachable {
		s.t.Fatal(err)
	}
	if err == nil || apierrors.IsAlreadyExists(err) {
		return ""
	}
	return err.Error()
}

// Define installs a CustomResourceDefinition until the test ends.
func (s *Server) Define(t testing.TB, crd map[string]any) {
	t.Helper()
	name := (&unstructured.Unstructured{Object: crd}).GetName()
	kind, _, _ := unstructured.NestedString(crd, "spec", "names", "kind")
	group, _, _ := unstructured.NestedString(crd, "spec", "group")
	await := func(present bool) {
		for range 100 {
			s.discover()
			found := false
			for key := range s.resources {
				found = found || strings.HasPrefix(key, group+"/") && strings.HasSuffix(key, " "+kind)
			}
			if found == present {
				return
			}
			time.Sleep(100 * time.Millisecond)
		}
		t.Fatalf("the server does not catch up with %s", name)
	}
	if err := s.post(crd).Do(t.Context()).Error(); err != nil {
		t.Fatalf("installing %s: %v", name, err)
	}
	t.Cleanup(func() {
		s.client.RESTClient().Delete().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", name).Do(context.Background())
		await(false)
	})
	await(true)
	// For its first seconds, the server holds back each request for a new kind.
	time.Sleep(5 * time.Second)
}
