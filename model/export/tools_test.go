//go:build integration

package export_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/model/export"
	"helm-tweak/testdata/testchart"
)

func program(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%v; .ci/run installs the programs and sets HELM4", err)
	}
	return path
}

// isolated returns a command that runs in dir, with none of the user's
// settings and no reason to use the network.
func isolated(dir, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "CHECKPOINT_DISABLE=1", "HELMFILE_UPGRADE_NOTICE_DISABLED=1",
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
	}
	return cmd
}

func TestHardValuesSurviveHelm4(t *testing.T) { throughHelm(t, program(t, os.Getenv("HELM4"))) }

func TestHardValuesSurvivePowerShell(t *testing.T) {
	pwsh, helm, chart := program(t, "pwsh"), testchart.Helm(t), echoChart(t)
	for shell, mode := range map[export.Shell]string{export.PowerShell: "Standard", export.PowerShellLegacy: "Legacy"} {
		roundTrip(t, target{export.Set, shell}, 3, 500, func(t *testing.T, text string) model.Values {
			dir := t.TempDir()
			script := fmt.Sprintf("$PSNativeCommandArgumentPassing = '%s'\n& $args[0] template $args[1] %s", mode, text)
			return echoed(t, isolated(dir, pwsh, "-NoProfile", "-File", writeFile(t, filepath.Join(dir, "run.ps1"), script), helm, chart))
		})
	}
}

func TestHardValuesSurviveHelmfile(t *testing.T) {
	helmfile, helm, chart := program(t, "helmfile"), program(t, os.Getenv("HELM4")), echoChart(t)
	for _, name := range []string{"helmfile.yaml", "helmfile.yaml.gotmpl"} {
		roundTrip(t, target{export.Helmfile, ""}, 3, 500, func(t *testing.T, text string) model.Values {
			dir := t.TempDir()
			release := "releases:\n  - name: web\n    chart: " + chart + "\n"
			for line := range strings.Lines(text) {
				release += "    " + line
			}
			file := writeFile(t, filepath.Join(dir, name), release)
			return echoed(t, isolated(dir, helmfile, "--helm-binary", helm, "--file", file, "template", "--skip-deps"))
		})
	}
}

func TestHardValuesSurviveTerraform(t *testing.T) {
	terraform, chart, dir := program(t, "terraform"), echoChart(t), t.TempDir()
	plugins := os.Getenv("TERRAFORM_PLUGINS")
	if plugins == "" {
		t.Fatal("TERRAFORM_PLUGINS must name the folder that holds the Helm provider; .ci/run sets it")
	}
	roundTrip(t, target{export.Terraform, ""}, 3, 500, func(t *testing.T, text string) model.Values {
		writeFile(t, filepath.Join(dir, "export.tfvars"), text)
		writeFile(t, filepath.Join(dir, "main.tf"), fmt.Sprintf(
			"data \"helm_template\" \"web\" {\nname = \"web\"\nchart = %q\n%s}\noutput \"manifest\" { value = data.helm_template.web.manifest }\n", chart, text))
		for _, args := range [][]string{{"fmt", "-check", "export.tfvars"}, {"init", "-plugin-dir", plugins}} {
			if out, err := isolated(dir, terraform, args...).CombinedOutput(); err != nil {
				t.Fatalf("terraform %s: %v\n%s", args[0], err, out)
			}
		}
		return echoed(t, isolated(dir, terraform, "plan", "-no-color", "-input=false"))
	})
}
