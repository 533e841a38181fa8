//go:build integration

package ui

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"helm-tweak/render"
	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

func TestDiffMissesNothingThatTheRealToolsChange(t *testing.T) {
	t.Setenv("HELMFILE_UPGRADE_NOTICE_DISABLED", "1")
	// Kustomize asks for Helm's version, which only a released build knows.
	helm := uitest.Write(t, filepath.Join(t.TempDir(), "helm"), "#!/bin/sh\n[ $1 = version ] && echo v3.99.0 || exec "+testchart.Helm(t)+` "$@"`+"\n")
	if err := os.Chmod(helm, 0o700); err != nil {
		t.Fatal(err)
	}
	kustomize := func(folder string) []string {
		return []string{"kustomize", "build", folder, "--enable-helm", "--helm-command", helm, "--load-restrictor=LoadRestrictionsNone"}
	}
	for name, commands := range map[string][][]string{
		"kustomize-helm-charts": {kustomize("shop"), kustomize("tools")},
		"helmfile-plain":        {{"helmfile", "--helm-binary", os.Getenv("HELM4"), "template", "--skip-deps", "--kube-version", render.DefaultKubeVersion}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := uitest.Repository(t, name)
			run := func(args ...string) ([]byte, error) {
				cmd := exec.Command(args[0], args[1:]...)
				cmd.Dir = dir
				return cmd.Output()
			}
			deployed := func() (objects []string, err error) {
				for _, command := range commands {
					out, err := run(command...)
					if err != nil {
						return nil, err
					}
					objects = append(objects, objectsIn(t, out)...)
				}
				return objects, nil
			}
			before, err := deployed()
			if err != nil {
				t.Fatal(err)
			}
			effective, random := 0, rand.New(rand.NewPCG(1, 20))
			for range 20 {
				what, undo := uitest.ChangeScalar(t, dir, random)
				if now, err := deployed(); err == nil && !slices.Equal(before, now) {
					effective++
					if _, err := run(binary(t), "diff", ".", "--offline", "--exit-code"); err == nil {
						t.Errorf("%s changes the output, and diff finds nothing", what)
					}
				}
				undo()
			}
			if effective == 0 {
				t.Error("no change had an effect")
			}
		})
	}
}
