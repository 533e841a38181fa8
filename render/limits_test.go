package render

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"helm-tweak/model"
)

const endless = `{{ range 1000000000 }}{{ range 1000000000 }}{{ end }}{{ end }}`

var scripted = files{"templates/a.yaml": `a: {{ tpl (.Values.text | default "fine") . }}`}

func script(text string) model.Values { return model.Values{"text": text} }

func rendersAgain(t *testing.T, r *Renderer) {
	t.Helper()
	if result := must(r.Render(t.Context(), nil)); result.Failure != nil || result.Manifests[0].Text != "a: fine" {
		t.Errorf("the next edit gives %v", result.Failure)
	}
}

func TestRunawayTemplatesAreStopped(t *testing.T) {
	for name, c := range map[string]struct {
		text, want string
		timeout    time.Duration
	}{
		"endless loop":    {endless, "time limit of 300ms", 300 * time.Millisecond},
		"recursive tpl":   {`{{ tpl .Values.text . }}`, "without end|memory limit", time.Minute},
		"huge list":       {`{{ until 900000000 | len }}`, "memory limit of 128 MiB", time.Minute},
		"huge string":     {`{{ repeat 4000000000 "a" | len }}`, "memory limit of 128 MiB", time.Minute},
		"dict in itself":  {`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}`, "contains itself|memory limit", time.Minute},
		"quoted in Sprig": {`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ quote $d }}`, "contains itself|memory limit", time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, scripted.chart(), Options{Timeout: c.timeout, MemoryLimit: 128 << 20})
			for _, render := range []func(context.Context, model.Values) (*Result, error){r.Render, r.Exact} {
				f := must(render(t.Context(), script(c.text))).Failure
				if f == nil || f.Kind != FailureLimit || !regexp.MustCompile(c.want).MatchString(f.Message) || len(f.Detail) > 300 {
					t.Fatalf("got %v, want %s", f, c.want)
				}
			}
			if err := r.Switch(r.chart, Options{}); err != nil {
				t.Fatal(err)
			}
			rendersAgain(t, r)
		})
	}
}

func TestKilledWorkerIsReplaced(t *testing.T) {
	r := start(t, scripted.chart(), Options{})
	rendersAgain(t, r)
	r.main.slot().kill()
	rendersAgain(t, r)
	time.AfterFunc(200*time.Millisecond, func() { r.main.slot().kill() })
	if f := must(r.Render(t.Context(), script(endless))).Failure; f == nil || !strings.Contains(f.Message, "ended") {
		t.Errorf("got %v", f)
	}
	rendersAgain(t, r)
}

func TestCancelAndClose(t *testing.T) {
	r := start(t, scripted.chart(), Options{Timeout: time.Hour})
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := r.Render(ctx, script(endless)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	rendersAgain(t, r)
	time.AfterFunc(100*time.Millisecond, r.Close)
	for range 2 {
		if _, err := r.Render(t.Context(), script(endless)); !errors.Is(err, ErrClosed) {
			t.Errorf("got %v", err)
		}
	}
}

func TestConfirmDoesNotHoldUpEdits(t *testing.T) {
	r := start(t, scripted.chart(), Options{Timeout: time.Hour})
	must(r.Preview(t.Context(), script("first")))
	must(r.second.slot().take(t.Context(), asked)) // as if Helm's engine were slow
	confirmed := make(chan error)
	go func() {
		_, err := r.Confirm(t.Context(), script("other"))
		confirmed <- err
	}()
	rendersAgain(t, r)
	r.second.slot().release()
	if err := <-confirmed; err != nil {
		t.Error(err)
	}
}

func TestWorkerEndsWithItsParent(t *testing.T) {
	const variable = "RENDER_TEST_PARENT"
	if os.Getenv(variable) != "" {
		r := start(t, scripted.chart(), Options{Timeout: time.Minute})
		rendersAgain(t, r)
		time.AfterFunc(100*time.Millisecond, func() { fmt.Println(r.main.slot().running().PID()) })
		must(r.Render(t.Context(), script(endless)))
		return
	}
	if runtime.GOOS != "linux" {
		t.Skip("looks for the worker in /proc")
	}
	parent := exec.Command(must(os.Executable()), "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), variable+"=1")
	out := must(parent.StdoutPipe())
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	status := "/proc/" + strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n'))) + "/status"
	running := func() bool {
		text, err := os.ReadFile(status)
		return err == nil && !strings.Contains(string(text), "zombie")
	}
	if !running() {
		t.Error("no worker was running")
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()
	for deadline := time.Now().Add(20 * time.Second); running(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the worker outlived its parent")
		}
	}
}

func TestTemplatesSeeNothingOutsideTheChart(t *testing.T) {
	const secret = "not-for-templates"
	t.Setenv("RENDER_TEST_SECRET", secret)
	outside := filepath.Join(t.TempDir(), "outside.txt")
	dir := filepath.Join(filepath.Dir(outside), "app")
	fsys := fstest.MapFS{"outside.txt": {Data: []byte(secret)}}
	for _, f := range scripted.list() {
		fsys["app/"+f.Name] = &fstest.MapFile{Data: f.Data}
	}
	if err := os.CopyFS(filepath.Dir(outside), fsys); err != nil {
		t.Fatal(err)
	}
	r := start(t, must((LoadOptions{}).Load(dir)), Options{})
	for text, refused := range map[string]bool{
		`{{ env "RENDER_TEST_SECRET" }}`:                                true,
		`{{ expandenv "$RENDER_TEST_SECRET" }}`:                         true,
		`{{ .Files.Get "../outside.txt" }}`:                             false,
		`{{ range .Files.Glob "../*" }}{{ . }}{{ end }}`:                false,
		fmt.Sprintf(`{{ .Files.Get %q }}`, outside):                     false,
		`{{ getHostByName "localhost" }}`:                               false,
		`{{ range lookup "v1" "Secret" "default" "" }}{{ . }}{{ end }}`: false,
	} {
		for _, render := range []func(context.Context, model.Values) (*Result, error){r.Render, r.Exact} {
			result := must(render(t.Context(), script(text)))
			if (result.Failure != nil) != refused || !refused && result.Manifests[0].Text != "a:" {
				t.Errorf("%s gives %q and %v", text, result.Text(), result.Failure)
			}
		}
	}
}
