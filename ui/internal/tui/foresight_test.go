package tui

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"helm-tweak/ui/internal/tui/live"
	"helm-tweak/ui/internal/tui/uitest"
)

const liveChart = "../../testdata/live/app"

func TestAnUpgradeFromHEADIsJudgedWhileAValueIsTyped(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "app"), os.DirFS(liveChart)); err != nil {
		t.Fatal(err)
	}
	file := uitest.Write(t, filepath.Join(dir, "prod.yaml"), "claim:\n  enabled: true\n")
	uitest.Commit(t, dir)
	d := open(t, "web", filepath.Join(dir, "app"), "-f", file)
	d.file = file
	d.Shows("✓").Select("claim.existing").Press("e", "data").Shows("the upgrade deletes PersistentVolumeClaim/data")
	d.Press("esc").Hides("the upgrade deletes").Set("tier", "front").Shows("an upgrade cannot change spec.selector", "▲ 1")
	d.Saves("claim:\n  enabled: true\ntier: front\n").Shows("an upgrade cannot change spec.selector")
	d.Press("f").Shows("✓").Saves("claim:\n  enabled: true\n")
}

func TestNoClusterIsAskedBeforeItsKeyAndNoKeyWaitsForIt(t *testing.T) {
	var requests atomic.Int32
	asked, answer := make(chan struct{}, 100), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		asked <- struct{}{}
		<-answer
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	release := sync.OnceFunc(func() { close(answer) })
	defer release()
	kubeconfig := uitest.Write(t, filepath.Join(t.TempDir(), "kubeconfig"),
		fmt.Sprintf("{current-context: far, clusters: [{name: a, cluster: {server: %q}}], contexts: [{name: far, context: {cluster: a}}]}", server.URL))
	d := open(t, "web", liveChart, "--kubeconfig", kubeconfig).Set("tag", "two")
	if requests.Load() > 0 {
		t.Fatal("the cluster was asked unbidden")
	}
	// The driver's own steps would wait for the answer.
	press := func(keys ...string) {
		for _, key := range keys {
			d.send(keyNamed(key))
		}
		for d.results.done < live.Traced || d.ready != nil {
			d.send(<-d.messages)
		}
	}
	press("ctrl+l")
	for isAsked := false; !isAsked; {
		select {
		case msg := <-d.messages:
			d.send(msg)
		case <-asked:
			isAsked = true
		}
	}
	press("e", "ctrl+u", "three", "enter")
	if d.Shows("Asking the cluster"); !strings.Contains(d.results.good.Result.Text(), "web:three") {
		t.Fatal("the edit is not rendered before the cluster answers")
	}
	release()
	d.settle().Press("!").Shows("not checked as an upgrade: far does not answer")
}
