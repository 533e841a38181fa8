package ui

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/testdata/testchart"
	"helm-tweak/ui/internal/tui/uitest"
)

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

func scriptParams(t *testing.T, dir string) testscript.Params {
	return testscript.Params{
		Dir: dir, UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("SHOP", uitest.Shop())
			env.Setenv("KIOSK", testchart.Dir(t, testchart.Kiosk))
			env.Setenv("HELM", testchart.Helm(t))
			env.Setenv("HOME", env.WorkDir)
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve": serveChart, "expand": expandFiles,
			// "replace FILE OLD NEW" changes the one place that holds OLD.
			"replace": func(ts *testscript.TestScript, _ bool, args []string) {
				text := ts.ReadFile(args[0])
				if n := strings.Count(text, args[1]); n != 1 {
					ts.Fatalf("%s holds %q %d times", args[0], args[1], n)
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o600))
			},
			// "repository NAME" copies one of testdata/repos here.
			"repository": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(uitest.Path("testdata/repos/"+args[0]))))
			},
			// "exits N ARGS" runs the program and checks its exit status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := exitStatus(ts.Exec("helm-tweak", args[1:]...)); strconv.Itoa(got) != args[0] {
					ts.Fatalf("exit status %d; want %s", got, args[0])
				}
			},
		},
	}
}

func TestCommands(t *testing.T) { testscript.Run(t, scriptParams(t, "testdata/script")) }

type expectation struct {
	Rule, Severity string
	Key            model.Path
	Line           int
}

func TestAcceptanceCases(t *testing.T) {
	files, _ := filepath.Glob("../testdata/cases/*/case.json")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			var c struct {
				Args   []string
				Expect []expectation
			}
			if err := json.Unmarshal([]byte(uitest.Read(t, file)), &c); err != nil {
				t.Fatal(err)
			}
			chart := "chart"
			if _, err := os.Stat(filepath.Join(dir, chart)); err != nil {
				chart = "../chart"
			}
			cmd := exec.Command(binary(t), slices.Concat([]string{"check", chart, "-o", "json"}, c.Args)...)
			cmd.Dir = dir
			if slices.Contains(c.Args, "--chart") { // it is a repository, and this one has clusters of its own
				cmd.Dir = t.TempDir()
				if err := os.CopyFS(cmd.Dir, os.DirFS(dir)); err != nil {
					t.Fatal(err)
				}
			}
			out, err := cmd.Output()
			var report struct{ Findings []expectation }
			if json.Unmarshal(out, &report) != nil || report.Findings == nil {
				t.Fatalf("%v: %s", err, out)
			}
			got := slices.DeleteFunc(report.Findings, func(f expectation) bool { return f.Severity == "info" })
			if !slices.EqualFunc(got, c.Expect, func(g, w expectation) bool {
				return g.Rule == w.Rule && g.Severity == w.Severity && (w.Key == nil || g.Key.Equal(w.Key)) && (w.Line == 0 || g.Line == w.Line)
			}) {
				t.Errorf("got %s\nwant %v", out, c.Expect)
			}
			if failed := slices.ContainsFunc(c.Expect, func(w expectation) bool { return w.Severity == "error" }); failed != (exitStatus(err) == 1) {
				t.Errorf("exit status %d", exitStatus(err))
			}
		})
	}
}

// Package render compares every ci file; this checks the command around it.
func TestTemplateEqualsHelmOnTestCharts(t *testing.T) {
	for _, name := range testchart.Names {
		t.Run(name, func(t *testing.T) {
			args := []string{"template", "web", testchart.Dir(t, name), "-n", "team", "--include-crds", "--kube-version", render.DefaultKubeVersion}
			run := func(program string) []string {
				out, err := exec.Command(program, args...).Output()
				if err != nil {
					t.Fatalf("%s: %v", program, err)
				}
				return strings.Split(string(out), "\n")
			}
			got, want, again := run(binary(t)), run(testchart.Helm(t)), run(testchart.Helm(t))
			if len(got) != len(want) {
				t.Fatalf("%d lines; Helm prints %d", len(got), len(want))
			}
			for i := range want {
				if got[i] != want[i] && want[i] == again[i] { // a line that Helm itself varies is random
					t.Fatalf("line %d is %q; Helm prints %q", i+1, got[i], want[i])
				}
			}
		})
	}
}

func TestParallelSetsAllLand(t *testing.T) {
	const sets = 20
	program, file := binary(t), uitest.Write(t, filepath.Join(t.TempDir(), "v.yaml"), "# Mine.\nfirst: 1\n")
	var group sync.WaitGroup
	for i := range sets {
		group.Go(func() {
			if out, err := exec.Command(program, "set", file, "map.key"+strconv.Itoa(i), "landed").CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	group.Wait()
	if got := uitest.Read(t, file); strings.Count(got, ": landed\n") != sets || !strings.HasPrefix(got, "# Mine.\nfirst: 1\n") {
		t.Errorf("the file holds\n%s", got)
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	for want, text := range map[string]string{
		"16 MiB":   "a: " + strings.Repeat("x", model.MaxFileSize),
		"200 deep": strings.Repeat("{a: ", 300) + strings.Repeat("}", 300),
	} {
		out, err := exec.Command(binary(t), "template", uitest.Shop(), "-f", uitest.Write(t, filepath.Join(t.TempDir(), "v.yaml"), text)).CombinedOutput()
		if exitStatus(err) != 2 || !bytes.Contains(out, []byte(want)) || len(out) > 300 {
			t.Errorf("want %q and status 2; got %v: %.400s", want, err, out)
		}
	}
}

func TestCommandsRefuseRunawayTemplates(t *testing.T) {
	for name, c := range map[string]struct{ text, timeout, want string }{
		"endless loop":   {`{{ range 1000000000 }}{{ range 1000000000 }}{{ end }}{{ end }}`, "200ms", "time limit of 200ms"},
		"recursive tpl":  {`{{ tpl .Values.text . }}`, "1m", "without end|memory limit"},
		"huge list":      {`{{ until 900000000 | len }}`, "1m", "memory limit of 128 MiB"},
		"dict in itself": {`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}`, "1m", "contains itself|memory limit"},
	} {
		dir := t.TempDir()
		uitest.Write(t, filepath.Join(dir, "Chart.yaml"), "apiVersion: v2\nname: app\nversion: 1.0.0\n")
		uitest.Write(t, filepath.Join(dir, "templates", "a.yaml"), "a: {{ tpl .Values.text . }}\n")
		for _, command := range [][]string{{"template"}, {"check"}, {"explain", "--key", "text"}} {
			args := append(command, dir, "--set-literal", "text="+c.text, "--render-timeout", c.timeout, "--render-memory", "128Mi")
			out, err := exec.Command(binary(t), args...).CombinedOutput()
			if exitStatus(err) != 1 || !regexp.MustCompile(c.want).Match(out) || bytes.Count(out, []byte("\n")) > 8 {
				t.Errorf("%s, %s: want %q and status 1; got %v: %.600s", name, command[0], c.want, err, out)
			}
		}
	}
}
