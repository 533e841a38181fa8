//go:build integration && unix

package ui

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"helm-tweak/render/check"
	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

// This file has what the tests of --live share. They run under .ci/with-apiserver --full.

// A site is one namespace of the test server, and one version of Helm.
type site struct {
	testing.TB
	client    kubernetes.Interface
	namespace string
	major     int
	number    int
}

var sites atomic.Int32

func newSite(t testing.TB, major int) *site {
	config, err := clientcmd.BuildConfigFromFlags("", cmp.Or(os.Getenv("KUBECONFIG"), "absent"))
	if err != nil || !strings.HasPrefix(config.Host, "https://127.0.0.1:") || os.Getenv("AUDIT_LOG") == "" || os.Getenv("HELM_KUBECONTEXT")+os.Getenv("HELM_KUBEAPISERVER") != "" {
		t.Fatal("run this test under .ci/with-apiserver --full")
	}
	config.QPS = -1
	s := &site{TB: t, client: kubernetes.NewForConfigOrDie(config), major: major, number: int(sites.Add(1))}
	s.namespace = fmt.Sprintf("n%d-%d", os.Getpid(), s.number)
	if _, err := s.client.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}, metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}
	s.until("its ServiceAccount is made", func() bool {
		_, err := s.client.CoreV1().ServiceAccounts(s.namespace).Get(t.Context(), "default", metav1.GetOptions{})
		return err == nil
	})
	return s
}

func (s *site) until(what string, done func() bool) {
	s.Helper()
	for limit := time.Now().Add(90 * time.Second); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(limit) {
			s.Fatalf("waited in vain until %s", what)
		}
	}
}

// expand fills in $NS, and $PORT with a node port that is this site's alone.
func (s *site) expand(text string) string {
	port := 30100 + (os.Getpid()*97+s.number)%2600
	return strings.NewReplacer("$NS", s.namespace, "$PORT", strconv.Itoa(port)).Replace(text)
}

func (s *site) file(text string) string {
	return uitest.Write(s, filepath.Join(s.TempDir(), "values.yaml"), s.expand(text)+"\n")
}

func (s *site) try(program string, args ...string) (string, error) {
	out, err := exec.Command(program, append(args, "-n", s.namespace)...).CombinedOutput()
	return string(out), err
}

func (s *site) must(out string, err error) string {
	s.Helper()
	if err != nil {
		s.Fatalf("%v: %s", err, out)
	}
	return out
}

func (s *site) helm(args ...string) (string, error) {
	return s.try(testchart.HelmOf(s, s.major), args...)
}

func (s *site) kubectl(args ...string) string {
	s.Helper()
	return s.must(s.try("kubectl", args...))
}

// apply puts a comment first, since kubectl takes a file that starts with a brace for JSON.
func (s *site) apply(manifests string) { s.kubectl("apply", "-f", s.file("# objects\n"+manifests)) }

// tweak returns what the program prints on each stream, and its exit status.
func (s *site) tweak(args ...string) (stdout, stderr string, status int) {
	return s.inAnyNamespace(append(args, "-n", s.namespace)...)
}

func (s *site) inAnyNamespace(args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	cmd := exec.Command(binary(s), append(args, "--live", "--offline")...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	status = exitStatus(cmd.Run())
	return out.String(), errs.String(), status
}

// check returns the findings of check --live.
func (s *site) check(args ...string) []check.Finding {
	s.Helper()
	out, errs, status := s.tweak(append([]string{"check", "-o", "json"}, args...)...)
	if out == "" {
		s.Fatalf("check ends with %d: %s", status, errs)
	}
	return decoded[struct{ Findings []check.Finding }](s, []byte(out)).Findings
}

func spell(findings []check.Finding, least check.Severity) (lines []string) {
	for _, f := range findings {
		if !least.Above(f.Severity) {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Key)))
		}
	}
	return slices.Compact(lines)
}

// podsRefused waits until each Deployment's newest template has a pod, or its controller reports that it gets none.
func (s *site) podsRefused() (refused bool) {
	s.until("the pods are made or refused", func() bool {
		deployments, err := s.client.AppsV1().Deployments(s.namespace).List(s.Context(), metav1.ListOptions{})
		sets, errSets := s.client.AppsV1().ReplicaSets(s.namespace).List(s.Context(), metav1.ListOptions{})
		if err != nil || errSets != nil {
			s.Fatal(err, errSets)
		}
		const revision = "deployment.kubernetes.io/revision"
		for _, d := range deployments.Items {
			i := slices.IndexFunc(sets.Items, func(set appsv1.ReplicaSet) bool {
				// The controller scales the old set first, so the revision may still be that one's.
				return metav1.IsControlledBy(&set, &d) && set.Annotations[revision] == d.Annotations[revision] && equality.Semantic.DeepEqual(set.Spec.Template.Spec, d.Spec.Template.Spec)
			})
			if i < 0 || d.Status.ObservedGeneration < d.Generation {
				return false
			}
			set := sets.Items[i]
			if refused = refused || len(set.Status.Conditions) > 0; !refused && (set.Status.Replicas < *set.Spec.Replicas || set.Status.ObservedGeneration < set.Generation || *set.Spec.Replicas == 0 && *d.Spec.Replicas > 0) {
				return false
			}
		}
		return true
	})
	return refused
}

// noWrites reads the server's own log for requests of this program that were neither dry runs nor access reviews.
func noWrites(t testing.TB) {
	log, err := os.Open(os.Getenv("AUDIT_LOG"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	dryRuns, lines := 0, bufio.NewScanner(log)
	for lines.Buffer(nil, 1<<20); lines.Scan(); {
		var event struct{ Verb, RequestURI, UserAgent string }
		if json.Unmarshal(lines.Bytes(), &event) != nil || !strings.HasPrefix(event.UserAgent, "helm-tweak") {
			continue
		}
		switch address, _ := url.Parse(event.RequestURI); {
		case address.Query().Get("dryRun") == "All" && !strings.HasPrefix(event.Verb, "delete"):
			dryRuns++
		case !strings.HasSuffix(address.Path, "/selfsubjectaccessreviews"):
			t.Errorf("the server was sent %s %s", event.Verb, event.RequestURI)
		}
	}
	if t.Logf("the audit log has %d dry runs", dryRuns); dryRuns == 0 || lines.Err() != nil {
		t.Errorf("the audit log shows none of this program's requests: %v", lines.Err())
	}
}
