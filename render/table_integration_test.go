//go:build integration

package render

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/model"
)

func TestExactEqualsHelm4OnTestCharts(t *testing.T) { exactEqualsHelm(t, model.Helm4) }

func TestVersionsDifferAsTheBinariesDo(t *testing.T) {
	withEachHelm(t, func(t *testing.T, v model.Helm) {
		for _, c := range rows() {
			t.Run(c.name, func(t *testing.T) {
				dir, flags := c.write(t)
				want, err := helmTemplate(t, v, dir, flags...)
				if err != nil {
					want = refused
				}
				if got := c.render(t, v, dir); got != want {
					t.Errorf("got %.300q, but helm gives %.300q", got, want)
				}
			})
		}
	})
}

// Helm 3 runs a program and keeps hooks from it. Helm 4 runs a plugin, and passes them.
func TestPostRendererAsTheBinariesRunIt(t *testing.T) {
	const object = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n  annotations: {%s}\ndata: {a: before}\n"
	dir, _ := row{chart: files{
		"templates/a.yaml": fmt.Sprintf(object, "plain", ""), "templates/b.yaml": fmt.Sprintf(object, "hook", "helm.sh/hook: pre-install"),
	}}.write(t)
	plugins := t.TempDir()
	plugin := "{apiVersion: v1, type: postrenderer/v1, name: swap, version: 1.0.0, runtime: subprocess, runtimeConfig: {platformCommand: [{command: sed, args: [s/before/after/]}]}}"
	if os.Mkdir(filepath.Join(plugins, "swap"), 0o700) != nil || os.WriteFile(filepath.Join(plugins, "swap", "plugin.yaml"), []byte(plugin), 0o600) != nil {
		t.Fatal("cannot write the plugin")
	}
	for v, c := range map[model.Helm]struct {
		plugins   string
		flags     []string
		rewritten int
	}{
		model.Helm3: {t.TempDir(), []string{"--post-renderer", "sed", "--post-renderer-args", "s/before/after/"}, 1},
		model.Helm4: {plugins, []string{"--post-renderer", "swap"}, 2},
	} {
		t.Setenv("HELM_PLUGINS", c.plugins)
		want, err := helmTemplate(t, v, dir, c.flags...)
		got := must(start(t, must(LoadOptions{Helm: v}.Load(dir)), Options{PostRenderer: []string{"sed", "s/before/after/"}}).Exact(t.Context(), nil)).Text()
		if err != nil || got != want || strings.Count(got, "after") != c.rewritten {
			t.Errorf("%s gives %v and\n%s\nbut we give\n%s", v, err, want, got)
		}
	}
}
