//go:build integration && unix

package ui

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

// outputOf runs a program that must succeed.
func outputOf(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return string(out)
}

// clone returns a git repository of the working tree, uncommitted changes included.
func clone(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	outputOf(t, "..", nil, "sh", "-ec", `git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$0"`, dir)
	uitest.Commit(t, dir)
	return dir
}

// edits runs an installed editor away from the checkout, and saves one change.
func edits(t *testing.T, env []string, command ...string) {
	t.Helper()
	dir := t.TempDir()
	args := slices.Concat([]string{"-c", `cd "$0" && exec "$@"`, dir}, command, []string{"web", uitest.ShopCopy(t), "-f", "v.yaml"})
	term := launch(t, 120, 30, slices.Concat(env, []string{"HELM_NAMESPACE=team"}), "sh", args...).Await("web/team")
	term.Type("/replicaCount" + enter + "e2" + enter).Await("replicas: 12")
	if status := term.Type(ctrlS + "q").Exit(); status != 0 || uitest.Read(t, filepath.Join(dir, "v.yaml")) != "replicaCount: 12\n" {
		t.Errorf("exit status %d, or the edit was not saved", status)
	}
}

func editsAsPlugin(t *testing.T, source string) {
	t.Helper()
	for name, helm := range map[string][]string{"Helm 3": {testchart.Helm(t)}, "Helm 4": {os.Getenv("HELM4"), "--verify=false"}} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			env := []string{"HELM_DATA_HOME=" + home, "HELM_CACHE_HOME=" + t.TempDir(), "HELM_CONFIG_HOME=" + home}
			outputOf(t, home, env, helm[0], append([]string{"plugin", "install", source}, helm[1:]...)...)
			edits(t, env, helm[0], "tweak")
			if out := outputOf(t, home, env, helm[0], "tweak", "template", testchart.Dir(t, testchart.Gateway), "-n", "flagged"); !strings.Contains(out, "flagged") {
				t.Errorf("-n does not arrive:\n%s", out)
			}
			if out := outputOf(t, home, env, helm[0], "tweak", "list", "-o", "json", uitest.ShopCopy(t), "--env", "a="+uitest.Write(t, filepath.Join(home, "a.yaml"), "")); !strings.Contains(out, `"helm": `+name[len("Helm "):]+`,`) || strings.Contains(out, "helmGuessed") {
				t.Errorf("it does not follow %s:\n%s", name, out)
			}
			if out := outputOf(t, home, env, helm[0], "__complete", "tweak", "export", "--as", ""); !strings.Contains(out, "terraform") {
				t.Errorf("completion gives %q", out)
			}
		})
	}
}

func TestInstallWithGo(t *testing.T) {
	bin := t.TempDir()
	outputOf(t, clone(t), []string{"GOBIN=" + bin}, "go", "install", ".")
	edits(t, nil, filepath.Join(bin, "helm-tweak"))
}

func TestInstallAsPluginFromGit(t *testing.T) { editsAsPlugin(t, "file://"+clone(t)) }

// archive makes a release for this system, and returns its archive. The settings
// that would compile every dependency anew are left out.
func archive(t *testing.T) string {
	t.Helper()
	dir := clone(t)
	file := filepath.Join(dir, ".goreleaser.yaml")
	config, err := model.ParseDocument(file, []byte(uitest.Read(t, file)))
	if err != nil {
		t.Fatal(err)
	}
	build := model.Keys("builds").Item(0)
	config, err = config.Apply(
		model.Set(build.Child("goos"), []any{runtime.GOOS}), model.Set(build.Child("goarch"), []any{runtime.GOARCH}),
		model.Delete(build.Child("env")), model.Delete(build.Child("flags")),
	)
	if err != nil {
		t.Fatal(err)
	}
	uitest.Write(t, file, string(config.Bytes()))
	outputOf(t, dir, nil, "goreleaser", "release", "--snapshot", "--skip=nfpm,docker")
	archives, _ := filepath.Glob(filepath.Join(dir, "dist", "*.tar.gz"))
	if len(archives) != 1 {
		t.Fatalf("the release has the archives %v", archives)
	}
	return archives[0]
}

func TestInstallFromArchive(t *testing.T) {
	dir := t.TempDir()
	outputOf(t, ".", nil, "tar", "-xf", archive(t), "-C", dir)
	out := outputOf(t, t.TempDir(), []string{"PATH=", "HOME=" + t.TempDir()}, filepath.Join(dir, "helm-tweak", "helm-tweak"),
		"check", testchart.Dir(t, testchart.Gateway), "--set", "controller.replicaCont=2")
	if !strings.Contains(out, "replicaCount") {
		t.Errorf("the typo was not found: %s", out)
	}
	editsAsPlugin(t, filepath.Join(dir, "helm-tweak"))
}
