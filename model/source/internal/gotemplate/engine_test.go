package gotemplate

import (
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"helm-tweak/model"
)

func TestATemplateThatRunsOnIsStopped(t *testing.T) {
	for name, text := range map[string]string{
		"a loop that writes nothing": `{{ range 1000000000000000 }}{{ end }}`,
		"a loop in a branch":         `{{ if false }}{{ else }}{{ with 1 }}{{ range 1000000000000000 }}{{ continue }}{{ end }}{{ end }}{{ end }}`,
		"templates that double":      `{{ define "a" }}{{ if lt (len .) 200 }}{{ template "a" (print . "x") }}{{ template "a" (print . "x") }}{{ end }}{{ end }}{{ template "a" "" }}`,
		"slow calls in one action":   `{{ list ` + strings.Repeat(`(bcrypt "a") `, 5000) + `}}`,
	} {
		t.Run(name, func(t *testing.T) {
			engine, before := Engine{timeLimit: 20 * time.Millisecond}, runtime.NumGoroutine()
			if _, err := engine.Fill(text, nil); !errors.Is(err, errTimeLimit) {
				t.Errorf("got %v", err)
			}
			if left := runtime.NumGoroutine() - before; left > 0 {
				t.Errorf("%d goroutines run on", left)
			}
			engine.timeLimit = time.Minute
			if got, err := engine.Fill(`{{ range .list }}{{ upper . }}{{ end }}`, model.Values{"list": []any{"a", "b"}}); got != "AB" || err != nil {
				t.Errorf("the next template gives %q and %v", got, err)
			}
		})
	}
}

func TestATemplateThatGrowsIsStopped(t *testing.T) {
	const big = `{{ $x := repeat 1000 (repeat 1000 "x") }}`
	for _, text := range []string{
		`{{ $x := "x" }}{{ range 60 }}{{ $x = print $x $x }}{{ end }}`,
		`{{ $x := list }}{{ range 60 }}{{ $x = list $x $x }}{{ end }}{{ $x }}`,
		`{{ $x := dict }}{{ set $x "self" $x }}`,
		big + `{{ replace "x" $x $x }}`,
		big + `{{ join $x (until 10000) }}`,
		big + `{{ range 1000 }}{{ $x }}{{ end }}`,
		`{{ indent 1000000000 "x" }}`,
		`{{ until 1000000000 }}`,
		`{{ seq 1 1000000000 }}`,
	} {
		engine := Engine{timeLimit: time.Minute}
		if _, err := engine.Fill(text, nil); err == nil || errors.Is(err, errTimeLimit) || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestLimitsLeaveTheFunctionsAsTheyAre(t *testing.T) {
	const text = `{{ .none | default "a" }} {{ printf "%d-%v" 1 nil }} {{ join "," (list 1 "b") }} {{ dig "a" "b" "c" . }} {{ seq 3 }} {{ untilStep 0 4 2 }} {{ toYaml .a | nindent 1 }}`
	got, err := new(Engine).Fill(text, model.Values{"a": model.Values{"b": "x"}})
	if want := "a 1-<nil> 1,b x 1 2 3 [0 2] \n b: x"; got != want || err != nil {
		t.Errorf("got %q and %v; want %q", got, err, want)
	}
}
