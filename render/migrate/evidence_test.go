package migrate

import (
	"context"
	"fmt"
	"testing"

	"helm-tweak/render"
)

// Among many new keys, each kind of evidence must pick out the right one by itself.
func TestEachKindOfEvidence(t *testing.T) {
	var defaults, template string
	for i := range 30 {
		defaults += fmt.Sprintf("spare%c%c: x\n", 'A'+i%26, 'a'+i/26)
		template += fmt.Sprintf("  spare%d: {{ .Values.spare%c%c }}\n", i, 'A'+i%26, 'a'+i/26)
	}
	next := func(own, args string, more ...string) *render.Chart {
		return chartOf("3.0.0", defaults+own, pod+"    "+args+"\n---\n"+settings+template, more...)
	}
	for _, c := range []struct {
		name            string
		old, next       *render.Chart
		between         []*render.Chart
		values, changes string
	}{
		{
			"the field",
			chartOf("1.0.0", "a: x", pod+"    workingDir: {{ .Values.a }}"), next("b: x", "workingDir: {{ .Values.b }}"), nil,
			"a: /srv", "moved a → b",
		},
		{
			"the block",
			chartOf("1.0.0", "glazeWait: x", pod+"    args: [--glaze={{ .Values.glazeWait }}]"), next("coatWait: x", "args: [--coat={{ .Values.coatWait }}]"), nil,
			"glazeWait: 7h", "moved glazeWait → coatWait",
		},
		{
			"the name",
			chartOf("1.0.0", "workers: 1", pod+"    args: [--workers={{ .Values.workers }}]"), next("pool: {workers: 1}", "env: [{name: APP_WORKERS, value: '{{ .Values.pool.workers }}'}]"), nil,
			"workers: 12", "moved workers → pool.workers",
		},
		{
			"the path",
			chartOf("1.0.0", "kiln: {heat: x}", pod+"    workingDir: {{ .Values.kiln.heat }}"),
			next("tall: {kiln: {heat: x}}", "workingDir: {{ if hasPrefix \"/\" .Values.tall.kiln.heat }}{{ .Values.tall.kiln.heat }}{{ end }}"), nil,
			"kiln: {heat: /srv}", "moved kiln → tall.kiln",
		},
		{
			"a sibling",
			chartOf("1.0.0", "old: {dir: x, mode: x}", pod+"    workingDir: {{ .Values.old.dir }}\n    args: [--m={{ .Values.old.mode }}]"),
			next("new: {dir: x, mode: x}", "workingDir: {{ .Values.new.dir }}\n    env: [{name: HOW, value: {{ .Values.new.mode }}}]"), nil,
			"old: {dir: /srv, mode: fast}", "moved old → new",
		},
		{
			"no evidence",
			chartOf("1.0.0", "pace: x", pod+"    args: [--p={{ .Values.pace }}]"), next("run: {how: x}", "env: [{name: HOW, value: {{ .Values.run.how }}}]"), nil,
			"pace: fast", "removed pace?",
		},
		{
			"remarks in the versions between",
			chartOf("1.0.0", "pace: x", pod+"    args: [--p={{ .Values.pace }}]"), next("run: {how: x}", "env: [{name: HOW, value: {{ .Values.run.how }}}]"),
			[]*render.Chart{
				chartOf("2.0.0", "speed: {mode: x}", "{{ if .Values.pace }}\n{{ fail \"`pace` has been renamed to speed.mode\" }}\n{{ end }}"),
				chartOf("2.9.0", "run: {how: x}", "", "README.md", "Set run.how instead of speed.mode from now on."),
			},
			"pace: fast", "moved pace → run.how",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			plan, _ := carriedOut(t, Upgrade{From: c.old, To: c.next, Layers: layersOf(c.values), Between: func(context.Context) []*render.Chart { return c.between }})
			if summaries(plan) != c.changes {
				t.Errorf("the plan is %q (%+v); want %q", summaries(plan), plan.Changes, c.changes)
			}
		})
	}
}

func TestManyPlainValuesMoveInFewRenders(t *testing.T) {
	const count = 40
	chart := func(prefix string) *render.Chart {
		defaults, template := "", settings
		for i := range count {
			defaults, template = defaults+fmt.Sprintf("%s%d: x\n", prefix, i), template+fmt.Sprintf("  f%d: {{ .Values.%s%d }}\n", i, prefix, i)
		}
		return chartOf("1.0.0", defaults, template)
	}
	var values, want string
	for i := range count {
		values, want = values+fmt.Sprintf("a%d: v%d\n", i, i%7), want+fmt.Sprintf("b%d: v%d\n", i, i%7)
	}
	searches := 0
	progress := func(string) { searches++ }
	_, layers := carriedOut(t, Upgrade{From: chart("a"), To: chart("b"), Layers: layersOf(values), Progress: progress})
	if got := string(layers[0].Document.Bytes()); got != want || searches > count/4 {
		t.Errorf("%d steps give\n%s", searches, got)
	}
}
