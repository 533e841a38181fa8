package report_test

import (
	"os"
	"strings"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/report"
)

func TestMain(m *testing.M) {
	render.RunWorker()
	os.Exit(m.Run())
}

func TestNoFormatShowsASecret(t *testing.T) {
	const values = `adminPassword: hunter2-a
ingress: {enabled: true, host: "https://me:hunter2-b@example.com"}
extraArgs: ['--password="hunter2-c']
extraObjects:
  - {apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: hunter2-d}}
`
	chart, err := render.LoadOptions{}.Load("../../../testdata/cases/chart")
	if err != nil {
		t.Fatal(err)
	}
	renderer, err := render.NewRenderer(chart, render.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer renderer.Close()
	document, err := model.ParseDocument("values.yaml", []byte(values))
	if err != nil {
		t.Fatal(err)
	}
	result, err := renderer.Render(t.Context(), document.Values())
	if err != nil {
		t.Fatal(err)
	}
	found, err := check.New(chart, renderer, check.Config{}).Check(t.Context(), model.NewStack(model.Layers{{Document: document}}, chart), result)
	if err != nil || len(found) != 4 {
		t.Fatalf("got %+v and %v", found, err)
	}
	for _, format := range report.Formats {
		if shown := write(t, format, found); strings.Contains(shown, "hunter") || !strings.Contains(strings.ReplaceAll(shown, `\`, ""), secret.Mask) {
			t.Errorf("%s shows\n%s", format, shown)
		}
	}
}
