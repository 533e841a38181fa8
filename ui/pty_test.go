//go:build unix

package ui

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

const (
	enter = "\r"
	ctrlS = "\x13"
	ctrlU = "\x15"
)

func TestWalkThrough(t *testing.T) {
	const before = "# Production\ncontroller:\n  replicaCount: 2 # two zones\n\n  # The edge.\n  service:\n    type: 'NodePort'\n"
	for _, size := range [][2]int{{200, 50}, {80, 24}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			file := uitest.Write(t, filepath.Join(t.TempDir(), "prod.yaml"), before)
			term := launch(t, size[0], size[1], nil, binary(t), testchart.Dir(t, testchart.Gateway), "-f", file).Await("Values")
			term.Type("/controller.podAnnotations" + enter + "a" + "metrics.example.com/port" + enter + "10254")
			term.Await(`metrics.example.com/port: "10254"`)
			term.Type(enter + "/controller.resources.requests.memory" + enter + "e" + ctrlU + "512MB" + enter)
			term.Await("f: Use 512Mi")
			if !regexp.MustCompile(`✖ › +memory  512MB`).MatchString(term.text()) {
				t.Errorf("the row is not flagged:\n%s", term.text())
			}
			if status := term.Type("u" + ctrlS + "q").Exit(); status != 0 {
				t.Errorf("exit status %d", status)
			}
			term.Restored()
			if got, want := uitest.Read(t, file), before+"  podAnnotations:\n    metrics.example.com/port: \"10254\"\n"; got != want {
				t.Errorf("the file holds\n%s\nwant\n%s", got, want)
			}
		})
	}
}

// A program that asks the terminal nothing cannot stall waiting for an answer.
func TestTheTerminalIsAskedNothing(t *testing.T) {
	query := regexp.MustCompile(`\x1b\]1[01];\?|\x1b\[[?>]?\d*(n|c|\$p|q)`)
	for _, args := range [][]string{{"--help"}, {"check", uitest.Shop()}, {"template", uitest.Shop()}, {"demo"}} {
		term := launch(t, 100, 30, nil, binary(t), args...)
		if args[0] == "demo" {
			term.Await("✖ 2  ▲ 2").Type("q")
		}
		if status := term.Exit(); status != 0 || query.MatchString(term.output()) {
			t.Errorf("%v: exit status %d, query %q", args, status, query.FindString(term.output()))
		}
	}
}

func TestEveryDemoMistakeHasAFix(t *testing.T) {
	term := launch(t, 100, 30, nil, binary(t), "demo").Await("Values")
	term.Type(strings.Repeat("]f", 4)).Await("✓")
}

func TestTheDemoShowsCompletionEnvironmentsAndAnUpgrade(t *testing.T) {
	term := launch(t, 120, 40, nil, binary(t), "demo").Await("U upgrade")
	term.Type(strings.Repeat("]f", 4)).Await("✓")
	term.Type("/resources" + enter + "a").Await("claims").Type("\x1b").Await("C compare")
	term.Type("C").Await("[250m] ●").Type("B").Await("moved resources.requests.cpu into base.yaml")
	term.Type("U").Await("1.2.0  now").Type(enter).Await("✔ moved     replicaCount → replicas").Await("esc done")
	term.Type("\x1b").Await("┏ Values").Type("b").Await("staging      bookshop  2.0.0")
}

func editing(t *testing.T, text string, env ...string) (*terminal, string) {
	t.Helper()
	file := uitest.Write(t, filepath.Join(t.TempDir(), "v.yaml"), text)
	return launch(t, 120, 30, env, binary(t), uitest.Shop(), "-f", file).Await("Values"), file
}

func TestExternalEditor(t *testing.T) {
	script := uitest.Write(t, filepath.Join(t.TempDir(), "my editor"), "[ \"$1\" = -w ] && printf \"$(cat \"$0.text\")\" >>\"$2\"\n")
	term, file := editing(t, "", fmt.Sprintf("EDITOR=sh '%s' -w", script))
	uitest.Write(t, script+".text", `\tdone\n`)
	term.Type("/report.script" + enter + "E").Await("2 lines")
	uitest.Write(t, script+".text", `broken: [\n`)
	term.Type("/settings" + enter + "E").Await("never closed").Await("broken: [")
	term.Type("]" + ctrlS).Await("saved")
	if got, want := uitest.Read(t, file), "report:\n  script: |\n    shop report --since 24h\n    \tdone\nsettings:\n  broken: []\n"; got != want {
		t.Errorf("the file holds %q; want %q", got, want)
	}
}

func TestTheWholeFileOpensInTheUsersEditor(t *testing.T) {
	script := uitest.Write(t, filepath.Join(t.TempDir(), "nano"), "#!/bin/sh\necho \"$1\" >\"$0.line\"; cp \"$0.text\" \"$2\"\n")
	if err := os.Chmod(script, 0o700); err != nil {
		t.Fatal(err)
	}
	const before, after = "# Ours.\nlogLevel: warn\nreplicaCount: 2\n", "# Still ours.\r\nreplicaCount:   77\r\n"
	term, file := editing(t, before, "EDITOR="+script)
	uitest.Write(t, script+".text", "replicaCount: [\n")
	term.Type("/replicaCount" + enter + "\x05").Await("edit it again")
	if line := uitest.Read(t, script+".line"); line != "+3\n" {
		t.Errorf("the editor was opened at %q", line)
	}
	uitest.Write(t, script+".text", after)
	if term.Type("e").Await("replicas: 77"); uitest.Read(t, file) != before {
		t.Error("the file was written before the save")
	}
	if term.Type(ctrlS).Await("saved "); uitest.Read(t, file) != after {
		t.Errorf("the file holds %q", uitest.Read(t, file))
	}
}

func TestClipboardOverSSH(t *testing.T) {
	term, _ := editing(t, "", "SSH_TTY=/dev/pts/0")
	term.Type("/service.port" + enter + "ys").Await("OSC 52")
	if want := "\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte("--set service.port=80")); !strings.Contains(term.output(), want) {
		t.Errorf("%q was not sent", want)
	}
}

func TestNoColour(t *testing.T) {
	colour := regexp.MustCompile(`\x1b\[(\d+;)*(3[0-8]|4[0-8]|9[0-7])(;\d+)*m`)
	for env, want := range map[string]bool{"NO_COLOR=1": false, "NO_COLOR=": true} {
		term, _ := editing(t, "resources: {limits: {memory: 1MB}}\n", env)
		term.Type("]").Await("✖ ›").Type("/report.script" + enter + "e").Await("ctrl+d done")
		if got := colour.MatchString(term.output()); got != want {
			t.Errorf("%s: colour is %v %q", env, got, colour.FindString(term.output()))
		}
	}
}

func TestSettingsRebindKeysAndTurnOnTheMouse(t *testing.T) {
	config := uitest.Write(t, filepath.Join(t.TempDir(), "config.yaml"), "theme: light\nmouse: true\nkeys:\n  edit: i\n  quit: [Q, ctrl+q]\n")
	term, _ := editing(t, "", "HELM_TWEAK_CONFIG="+config)
	term.Await("i edit").Type("\x1b[<0;12;5M").Await("How many storefront pods")
	term.Type("\x1b[<65;100;10M").Type("i").Await("number").Type(enter + "Q")
	if status := term.Exit(); status != 0 || !strings.Contains(term.output(), "\x1b[?1002h") || !strings.Contains(term.output(), "38;5;") {
		t.Errorf("exit status %d, or no mouse or no 256 colours", status)
	}

	uitest.Write(t, config, "theme: dark\nkeys:\n  edit: i\n  sav: w\n")
	term = launch(t, 200, 24, []string{"HELM_TWEAK_CONFIG=" + config}, binary(t), uitest.Shop())
	if status := term.Exit(); status != 2 || !strings.Contains(term.output(), `config.yaml:4: no action is called "sav"`) {
		t.Errorf("exit status %d: %s", status, term.output())
	}
}

func TestResizing(t *testing.T) {
	term, _ := editing(t, "")
	term.Await("┏ Values")
	if err := pty.Setsize(term.pty, &pty.Winsize{Cols: 80, Rows: 24}); err != nil {
		t.Fatal(err)
	}
	term.Await("━ Values")
}

func TestSuspendAndResume(t *testing.T) {
	// A shell with job control, as the user has.
	term := launch(t, 120, 30, nil, "sh", "-mc", `"$0" "$1"; echo suspended; read line; fg`, binary(t), uitest.Shop()).Await("Values")
	term.Type("\x1a").Await("suspended").Restored()
	term.Type(enter).Await("Values").Type("/replicaCount" + enter).Await("How many")
	if status := term.Type("q").Exit(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestUnsavedEditsSurviveTheEndOfTheProcess(t *testing.T) {
	for name, end := range map[string]func(*terminal) error{
		"kill -9":         func(term *terminal) error { return term.cmd.Process.Kill() },
		"SIGTERM":         func(term *terminal) error { return term.cmd.Process.Signal(syscall.SIGTERM) },
		"closed terminal": func(term *terminal) error { return term.cmd.Process.Signal(syscall.SIGHUP) },
	} {
		t.Run(name, func(t *testing.T) {
			state := t.TempDir()
			env := "XDG_STATE_HOME=" + state
			drafts := func() (found []fs.FileMode) {
				files, _ := filepath.Glob(filepath.Join(state, "helm-tweak", "drafts", "*"))
				for _, file := range files {
					info, _ := os.Stat(file)
					found = append(found, info.Mode())
				}
				return found
			}
			term, file := editing(t, "# mine\nreplicaCount: 1\n", env)
			term.Type("/replicaCount" + enter + "e2" + enter).Await("v.yaml ●")
			if err := end(term); err != nil {
				t.Fatal(err)
			}
			if term.Exit(); name != "kill -9" {
				term.Restored()
			}
			if got := drafts(); len(got) != 1 || got[0] != 0o600 {
				t.Fatalf("drafts have the modes %v", got)
			}

			uitest.Write(t, file, uitest.Read(t, file)+"logLevel: warn\n")
			term = launch(t, 120, 30, []string{env}, binary(t), uitest.Shop(), "-f", file)
			term.Await("Unsaved edits found").Type("y").Await("replicaCount  12").Type(ctrlS + "q").Exit()
			if got := uitest.Read(t, file); got != "# mine\nreplicaCount: 12\nlogLevel: warn\n" || len(drafts()) > 0 {
				t.Errorf("the file holds %q, and %d drafts are left", got, len(drafts()))
			}
		})
	}
}

func TestTheEditorOutlivesARunawayTemplate(t *testing.T) {
	file := filepath.Join(t.TempDir(), "v.yaml")
	term := launch(t, 120, 30, nil, binary(t), uitest.Shop(), "-f", file, "--render-timeout", "2s").Await("Values")
	term.Type("/service.port" + enter + "e1" + enter + "/extraObjects" + enter + "a")
	term.Type("x{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}" + enter).Await("2s")
	term.Type("u").Await("✓").Type(ctrlS + "q").Exit()
	if got := uitest.Read(t, file); got != "service:\n  port: 801\n" {
		t.Errorf("the file holds %q", got)
	}
}

func TestThePickerOffersEachRelease(t *testing.T) {
	dir := t.TempDir()
	uitest.Write(t, filepath.Join(dir, "a.yaml"), "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web}, spec: {source: {chart: shop}}}\n")
	file := uitest.Write(t, filepath.Join(dir, "b.yaml"), "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: till}\n"+
		"spec:\n  chart: {spec: {chart: shop, sourceRef: {kind: HelmRepository, name: charts}}}\n")
	term := launch(t, 80, 24, nil, binary(t), dir, "--chart", uitest.Shop()).Await("2 of 2")
	term.Type("till").Await("1 of 2").Type(enter).Await("till/default")
	if status := term.Type("/replicaCount" + enter + "e2" + enter + ctrlS + "q").Exit(); status != 0 || !strings.HasSuffix(uitest.Read(t, file), "  values:\n    replicaCount: 12\n") {
		t.Errorf("exit status %d, and the file holds\n%s", status, uitest.Read(t, file))
	}
	term = launch(t, 80, 24, nil, binary(t), dir, "--chart", uitest.Shop()).Await("2 of 2")
	if status := term.Type("\x03").Exit(); status != 0 {
		t.Errorf("leaving the picker gives exit status %d", status)
	}
	term.Restored()
}
