package tracer

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"text/template"

	"helm.sh/helm/v3/pkg/chart"

	"helm-tweak/model/helm"
	"helm-tweak/render/internal/merge"
)

// Helm and Go export neither their template functions nor the types behind
// .Files and .Chart. The tracer borrows them by running a one-line template
// that hands its result to a probe, so there is no second copy to drift.

// A probe stands in for .Release.
type probe struct {
	args  []any
	taken any
}

// Arg gives the template an argument.
func (p *probe) Arg(i int) any { return p.args[i] }

// Take receives the template's result.
func (p *probe) Take(v any) string {
	p.taken = v
	return ""
}

func callText(name string, count int) string {
	text := "{{ .Release.Take (" + name
	for i := range count {
		text += fmt.Sprintf(" (.Release.Arg %d)", i)
	}
	return text + ") }}"
}

func (p *probe) result(name string, err error) (any, error) {
	if err != nil {
		_, cause, _ := strings.Cut(err.Error(), "error calling "+name+": ")
		return nil, errors.New(cause)
	}
	return p.taken, nil
}

func (p *probe) runInHelm(sdk helm.SDK, c *chart.Chart, text string) error {
	c.Templates = []*chart.File{{Name: "templates/probe", Data: []byte(text)}}
	_, err := sdk.Render(c, map[string]any{"Release": p}, nil)
	return err
}

// helmContext returns the dot that Helm's engine builds for the chart, with
// those of its subcharts inside.
func helmContext(sdk helm.SDK, c *chart.Chart) map[string]any {
	c = merge.Copy(c)
	var strip func(*chart.Chart)
	strip = func(c *chart.Chart) {
		c.Templates = nil
		for _, d := range c.Dependencies() {
			strip(d)
		}
	}
	strip(c)
	p := new(probe)
	if err := p.runInHelm(sdk, c, "{{ .Release.Take . }}"); err != nil {
		panic(err) // the template is fixed
	}
	context, _ := asMap(p.taken)
	return context
}

// fromHelm calls one of Helm's own functions.
func fromHelm(sdk helm.SDK, name string, args ...any) (any, error) {
	p := &probe{args: args}
	return p.result(name, p.runInHelm(sdk, helm.Empty(), callText(name, len(args))))
}

var goCalls sync.Map // from template text to *template.Template

// fromGo calls one of text/template's own functions.
func fromGo(name string, args ...any) (any, error) {
	text := callText(name, len(args))
	t, ok := goCalls.Load(text)
	if !ok {
		t = template.Must(template.New(name).Parse(text))
		goCalls.Store(text, t)
	}
	p := &probe{args: args}
	return p.result(name, t.(*template.Template).Execute(io.Discard, map[string]*probe{"Release": p}))
}
