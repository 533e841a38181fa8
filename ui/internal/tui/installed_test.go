//go:build integration && unix

package tui

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

func testServer(t *testing.T) *rest.Config {
	config, err := clientcmd.BuildConfigFromFlags("", cmp.Or(os.Getenv("KUBECONFIG"), "absent"))
	if err != nil || !strings.HasPrefix(config.Host, "https://127.0.0.1:") {
		t.Fatal("run this test under .ci/with-apiserver --full")
	}
	return config
}

func TestLiveAnInstalledReleaseIsOpenedChangedAndSaved(t *testing.T) {
	testServer(t)
	namespace, state := fmt.Sprint("editor-", os.Getpid()), t.TempDir()
	t.Setenv("XDG_STATE_HOME", state)
	run := func(program string, args ...string) {
		if out, err := exec.Command(program, append(args, "-n", namespace)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	helm := testchart.Helm(t)
	run(helm, "install", "web", liveChart, "--create-namespace", "--set", "password.enabled=true,password.kept=true,tag=one")
	run(helm, "upgrade", "web", liveChart, "--reuse-values", "--set", "tag=two")
	run("kubectl", "scale", "deployment", "web", "--replicas=3")

	d := open(t, "--live", "-n", namespace, "--offline").Resize(200, 70).Shows("Releases in test/"+namespace, "web", "app 1.0.0", "deployed")
	d.Press("loyed").Shows("no release is installed, or fits").Press("ctrl+u")
	d.Press("enter").Shows("⎈ test", namespace+"/web", "@ history", "Helm 3", "web:two", "the values of revision 2").Hides("(generated)", "●  ⎈")
	d.Press("v").Shows("Changes against the cluster", "no changes; 1 drifted", "spec.replicas of Deployment/web is 3")
	d.Press("@", "down", "enter").Shows("Changes since revision 1", "tag: one", "tag: two")

	d.Press("esc", "esc").Set("serviceAccount.name", "absent").Shows("the server takes Deployment/web", "✖ 1").Press("u").Hides("✖ 1")
	d.Select("tier").Press("e", "ctrl+u", "front").Shows("an upgrade cannot change spec.selector").Press("esc")
	d.Set("tag", "three").Press("x").Shows("save the values first").Press("esc", "b").Shows("Save before opening another release?").Press("esc")
	_ = filepath.WalkDir(state, func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			t.Errorf("stored values have left %s", name)
		}
		return nil
	})

	d.file = filepath.Join(t.TempDir(), "web.yaml")
	d.Press("ctrl+s").Paste(d.file).Press("enter").FileIs("password:\n  enabled: true\n  kept: true\ntag: three\n")
	if info, err := os.Stat(d.file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
	d.Press("x").Shows("helm upgrade web CHART --version 1.0.0 --namespace "+namespace, "--reset-values").Press("esc")

	run(helm, "upgrade", "web", liveChart, "-f", uitest.Write(t, d.file, uitest.Read(t, d.file)))
	d.Press("ctrl+l").Shows("no changes").Hides("drifted", "undo it")

	run(helm, "upgrade", "web", liveChart, "--reuse-values", "--set", "replicas=2")
	d.Press("ctrl+l").Shows("revision 4 has come, and these values would undo it", "▲ 1").Press("x").Shows("Note: revision 4 has come since these values were read from revision 2").Press("esc")

	named := open(t, "web", liveChart, "--live", "-n", namespace, "--offline").Resize(200, 50)
	named.Press("esc").Shows("@ history").Hides("b releases")
}

func TestLiveTheHeaderSaysThatTheClusterIsLost(t *testing.T) {
	config := testServer(t)
	transport, err := rest.TransportFor(config)
	address, _ := url.Parse(config.Host)
	if err != nil {
		t.Fatal(err)
	}
	var isDown atomic.Bool
	proxy := &httputil.ReverseProxy{Transport: transport, Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(address) }, ErrorHandler: func(http.ResponseWriter, *http.Request, error) {}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isDown.Load() {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	kubeconfig := uitest.Write(t, filepath.Join(t.TempDir(), "kubeconfig"),
		fmt.Sprintf("{current-context: far, clusters: [{name: a, cluster: {server: %q}}], contexts: [{name: far, context: {cluster: a}}]}", server.URL))
	d := open(t, "absent", liveChart, "--live", "--install", "--kubeconfig", kubeconfig, "--set", "tag=one").Shows("⎈ far").Hides("no answer")
	isDown.Store(true)
	d.Set("tier", "front").Shows("⎈ far  no answer")
	isDown.Store(false)
	d.Press("ctrl+l").Hides("no answer")
}
