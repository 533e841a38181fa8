//go:build unix

package ui

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/ui/internal/tui/uitest"
)

// fromManual returns the block of the page on pull requests that holds a text.
func fromManual(t *testing.T, text string) string {
	t.Helper()
	for _, m := range fenced.FindAllStringSubmatch(uitest.Read(t, "../docs/pull-requests.md"), -1) {
		if strings.Contains(m[3], text) {
			return m[3]
		}
	}
	t.Fatalf("the manual has no block with %q", text)
	return ""
}

// pullRequest returns a checkout of the demo, with its old mistakes, on a branch that adds a line to a values file.
func pullRequest(t *testing.T, line string) string {
	dir := demoCheckout(t)
	output(t, dir, "git", "update-ref", "refs/remotes/origin/trunk", "HEAD")
	uitest.Write(t, filepath.Join(dir, "prod.yaml"), uitest.Read(t, filepath.Join(dir, "prod.yaml"))+line)
	return dir
}

func runIn(dir string, env []string, program string, args ...string) (string, int) {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	return string(out), exitStatus(err)
}

func TestTheActionsScript(t *testing.T) {
	for name, c := range map[string]struct {
		line, env, printed, summary string
		status                      int
	}{
		"a sound change":   {"service: {port: 8081}\n", "GITHUB_BASE_REF=trunk", "from before the change", "`service.port`", 0},
		"a new mistake":    {"replicaCont: 2\n", "GITHUB_BASE_REF=trunk", "::warning file=prod.yaml,line=", "**1 warning**", 1},
		"a push":           {"", "GITHUB_BASE_REF=", "::error file=prod.yaml,line=", "**Error:**", 1},
		"a missing branch": {"", "INPUT_AGAINST=$(false)", "has no revision", "could not check", 2},
	} {
		t.Run(name, func(t *testing.T) {
			temp := t.TempDir()
			summary := filepath.Join(temp, "summary")
			out, status := runIn(pullRequest(t, c.line), []string{
				c.env, "INPUT_PROGRAM=helm-tweak", "INPUT_ARGS=--offline\n--kube-version 1.34", "RUNNER_TEMP=" + temp,
				"GITHUB_STEP_SUMMARY=" + summary, "GITHUB_OUTPUT=" + filepath.Join(temp, "output"),
			}, uitest.Path("scripts/action.sh"), "check")
			if status != c.status || !strings.Contains(out, c.printed) || !strings.Contains(uitest.Read(t, summary), c.summary) {
				t.Errorf("status %d:\n%s\n%s", status, out, uitest.Read(t, summary))
			}
		})
	}
}

func TestTheGitLabJob(t *testing.T) {
	job, err := model.ParseDocument("job", []byte(fromManual(t, "codequality:")))
	if err != nil {
		t.Fatal(err)
	}
	lines, _ := model.Lookup(job.Values(), model.Keys("helm-tweak", "script"))
	script := "set -e"
	for _, line := range lines.([]any) {
		script += "\n" + line.(string)
	}
	dir := pullRequest(t, "replicaCont: 2\n")
	if out, status := runIn(dir, []string{"CI_MERGE_REQUEST_DIFF_BASE_SHA=origin/trunk"}, "sh", "-c", script); status != 1 {
		t.Errorf("status %d:\n%s", status, out)
	}
	for _, artifact := range []string{"helm-tweak.md", "code-quality.json", "junit.xml"} {
		if text := uitest.Read(t, filepath.Join(dir, artifact)); !strings.Contains(text, "replicaCont") || strings.Contains(text, "512MB is") {
			t.Errorf("%s has\n%s", artifact, text)
		}
	}
}
