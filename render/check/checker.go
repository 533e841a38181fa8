package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/version"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/check/internal/rules"
	"helm-tweak/render/internal/kube"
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
	rules    rules.Set

	mu       sync.Mutex
	observer *probe.Observer
	chart    *probe.Chart
	causes   *blame.Memory
	verdicts *rules.Memory
}

// New returns a Checker for the chart that the renderer renders.
func New(chart *render.Chart, renderer Renderer, config Config) *Checker {
	kubernetes, err := version.ParseGeneric(cmp.Or(config.KubeVersion, render.DefaultKubeVersion))
	if err != nil { // the renderer has refused it already
		kubernetes = version.MustParseGeneric(render.DefaultKubeVersion)
	}
	config.Helm = config.Helm.Over(model.HelmChoice{Version: chart.Helm(), Guess: true, Apply: config.Helm.Apply})
	c := &Checker{
		renderer: renderer, config: config,
		cluster: kube.Cluster{Minor: int(kubernetes.Minor()), Assumed: config.KubeVersion == "", Apply: kube.ApplyOf(config.Helm)},
		rules:   rules.All(rules.Settings{Placeholders: config.Placeholders, Helm: config.Helm, PodSecurity: config.podSecurityOn(int(kubernetes.Minor()))}),
	}
	c.observer = &probe.Observer{Cluster: c.cluster, CRDs: config.CRDs, Definitions: config.Definitions, Detectors: c.rules.Detectors()}
	c.Switch(chart)
	return c
}

// Switch follows a Renderer.Switch to another chart, keeping what is known of
// documents that stay the same. It waits for a running check.
func (c *Checker) Switch(chart *render.Chart) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chart == nil || chart != c.chart.Chart {
		c.chart, c.causes, c.verdicts = probe.NewChart(chart), new(blame.Memory), new(rules.Memory)
	}
}

// Check is CheckStack for layers alone, with the last file as the target.
// Without their manifest, fixes are proven as if each layer were a file or a flag.
func (c *Checker) Check(ctx context.Context, layers model.Layers, result *render.Result) ([]Finding, error) {
	layers = markEncrypted(layers)
	loose := slices.Clone(layers)
	for i, l := range layers {
		loose[i].Entry = nil
		if l.Document == nil || l.Part == "" || l.Encrypted {
			continue
		}
		document, err := model.ParseDocument(fmt.Sprint(l, i), []byte(model.FormatYAML(l.Values())))
		if err != nil {
			return nil, err
		}
		loose[i].Document = document
	}
	return c.check(ctx, layers, model.NewStack(loose, nil), result)
}

// CheckStack returns the findings of a result that was rendered from the
// stack, gravest first and then in the order of the files. Their fixes are
// proven with Fix.Apply on that stack. Its error is the context's, the
// renderer's, or that of layers that do not merge.
func (c *Checker) CheckStack(ctx context.Context, stack model.Stack, result *render.Result) ([]Finding, error) {
	stack.Layers = markEncrypted(stack.Layers)
	return c.check(ctx, stack.Layers, stack, result)
}

// markEncrypted makes sure that the block in which SOPS keeps its keys is never taken for values.
func markEncrypted(layers model.Layers) model.Layers {
	layers = slices.Clone(layers)
	for i, l := range layers {
		layers[i].Encrypted = l.Document != nil && l.Document.Encrypted()
	}
	return layers
}

func (c *Checker) check(ctx context.Context, layers model.Layers, stack model.Stack, result *render.Result) ([]Finding, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	in, err := probe.NewInputs(c.chart, layers)
	if err != nil {
		return nil, err
	}
	if stack.Chart == nil {
		stack.Chart = c.chart.Chart
	}
	lab := c.observer.NewLab(ctx, c.renderer, in, stack, result)
	d := diagnosis{lab: lab, rules: c.rules, causes: c.causes, prover: c.causes.NewProver(lab), showSecrets: c.config.ShowSecrets, placeholders: c.config.Placeholders}
	d.reportSymptoms()
	c.rules.Run(lab, c.verdicts, &d.findings)
	findings := d.publish(c.config.Ignores)
	if err := lab.Err(); err != nil {
		return nil, err
	}
	c.observer.Age()
	c.causes.Age()
	c.verdicts.Age()
	sortByPlace(findings, layers)
	return findings, nil
}

func sortByPlace(findings []Finding, layers model.Layers) {
	order := func(f Finding) uint { // a file that is no layer comes last
		return uint(slices.IndexFunc(layers, func(l model.Layer) bool { return l.Document != nil && l.Document.Name() == f.File }))
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(finding.Compare(a, b), cmp.Compare(order(a), order(b)), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}
