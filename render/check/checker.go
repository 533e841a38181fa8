package check

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/version"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
)

// A Renderer is the part of a *render.Renderer that a Checker uses to confirm
// which key is to blame.
type Renderer interface {
	Render(context.Context, model.Values) (*render.Result, error)
	Trace(context.Context, *render.Result) (*render.Trace, error)
}

// A Checker checks the renders of one chart. It remembers documents and
// causes, so that a check after one edit costs only what the edit changed. It
// is safe for concurrent use; checks take turns.
type Checker struct {
	renderer Renderer
	config   Config
	cluster  kube.Cluster
	rules    []*rule

	mu        sync.Mutex
	chart     *chartFacts
	documents memo[*document]  // by text
	causes    memo[cause]      // by symptom
	trials    memo[bool]       // whether a fix works
	switches  memo[model.Path] // the switch that keeps a key from being read
	suspects  memo[*Finding]   // what rendering a suspicious value another way showed
}

// New returns a Checker for the chart that the renderer renders.
func New(chart *render.Chart, renderer Renderer, config Config) *Checker {
	kubernetes, err := version.ParseGeneric(cmp.Or(config.KubeVersion, render.DefaultKubeVersion))
	if err != nil { // the renderer has refused it already
		kubernetes = version.MustParseGeneric(render.DefaultKubeVersion)
	}
	cluster := kube.Cluster{Minor: int(kubernetes.Minor()), Assumed: config.KubeVersion == ""}
	return &Checker{renderer: renderer, config: config, cluster: cluster, rules: rules(), chart: newChartFacts(chart)}
}

// Switch follows a Renderer.Switch to another chart, keeping what is known of
// documents that stay the same. It waits for a running check.
func (c *Checker) Switch(chart *render.Chart) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if chart != c.chart.Chart {
		c.chart = newChartFacts(chart)
		c.causes, c.trials, c.switches, c.suspects = memo[cause]{}, memo[bool]{}, memo[model.Path]{}, memo[*Finding]{}
	}
}

// Check is CheckStack for layers that are whole files and flags, with the last
// file as the target.
func (c *Checker) Check(ctx context.Context, layers model.Layers, result *render.Result) ([]Finding, error) {
	return c.CheckStack(ctx, model.NewStack(layers, nil), result)
}

// CheckStack returns the findings of a result that was rendered from the
// stack, gravest first and then in the order of the files. Its error is the
// context's, the renderer's, or that of layers that do not merge.
func (c *Checker) CheckStack(ctx context.Context, stack model.Stack, result *render.Result) ([]Finding, error) {
	layers := stack.Layers
	user, err := layers.Merge()
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &pass{Checker: c, ctx: ctx, layers: layers, user: user, probes: map[string]*observation{}, proven: map[string]bool{}}
	p.base = p.observe(user, result)
	p.reportSymptoms()
	for _, r := range c.rules {
		if r.run != nil && !p.stopped() {
			r.run(p)
		}
	}
	if p.stopped() {
		return nil, p.err
	}
	c.documents.age()
	c.causes.age()
	c.trials.age()
	c.switches.age()
	c.suspects.age()

	findings := []Finding{}
	veil := sync.OnceValue(func() *secret.Veil {
		return secret.NewVeil(result.Manifests, secret.Values{Merged: user, Layers: layers, Defaults: c.chart.defaults()})
	})
	for _, f := range p.findings {
		switch {
		case c.config.Ignores(f.Finding):
		case c.config.ShowSecrets:
			findings = append(findings, f.Finding)
		default:
			findings = append(findings, p.mask(veil(), f))
		}
	}
	order := func(f Finding) int {
		return slices.IndexFunc(layers, func(l model.Layer) bool { return l.Document != nil && l.Document.Name() == f.File })
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		switch {
		case a.Severity.Above(b.Severity):
			return -1
		case b.Severity.Above(a.Severity):
			return 1
		}
		return cmp.Or(cmp.Compare(uint(order(a)), uint(order(b))), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return findings, nil
}

// A memo holds what the last check and the present one have used, and so
// stays as small as the release however long the session.
type memo[V any] struct{ recent, older map[string]V }

func (m *memo[V]) get(key string) (V, bool) {
	value, ok := m.recent[key]
	if !ok {
		if value, ok = m.older[key]; ok {
			m.put(key, value)
		}
	}
	return value, ok
}

func (m *memo[V]) put(key string, value V) {
	if m.recent == nil {
		m.recent = map[string]V{}
	}
	m.recent[key] = value
}

func (m *memo[V]) age() { m.older, m.recent = m.recent, nil }

// remember computes a value once, unless the pass was stopped half way.
func remember[V any](p *pass, m *memo[V], key string, compute func() V) V {
	value, ok := m.get(key)
	if !ok {
		if value = compute(); !p.stopped() {
			m.put(key, value)
		}
	}
	return value
}
