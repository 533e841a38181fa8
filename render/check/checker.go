package check

import (
	"cmp"
	"context"
	"reflect"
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
type Renderer = probe.Renderer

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
	chart    *probe.ChartIndex
	causes   *blame.Cache
	verdicts *rules.Cache
}

// New returns a Checker for the chart that the renderer renders.
func New(chart *render.Chart, renderer Renderer, config Config) *Checker {
	guess, _ := chart.KubeVersion()
	kubernetes, err := version.ParseGeneric(cmp.Or(config.KubeVersion, guess))
	if err != nil { // the renderer has refused it already
		kubernetes = version.MustParseGeneric(render.DefaultKubeVersion)
	}
	config.Helm = config.Helm.Over(model.HelmChoice{Version: chart.Helm(), Guess: true, Apply: config.Helm.Apply})
	c := &Checker{
		renderer: renderer, config: config,
		cluster: kube.Cluster{Minor: int(kubernetes.Minor()), Assumed: config.KubeVersion == "", Apply: kube.ApplyOf(config.Helm)},
		rules:   rules.All(rules.Settings{Placeholders: config.Placeholders, Helm: config.Helm, Sync: config.Sync, PodSecurity: config.podSecurityOn(int(kubernetes.Minor()))}),
	}
	c.observer = &probe.Observer{Cluster: c.cluster, CRDs: config.CRDs, Definitions: config.Definitions, Owners: config.Owners, Detectors: c.rules.Detectors()}
	c.Switch(chart)
	return c
}

// Inherit takes over what an earlier checker, which may be nil, knows of documents and
// of the chart, as far as that holds. Releases of one chart have much of it in common.
func (c *Checker) Inherit(from *Checker) {
	if from == nil || from.cluster != c.cluster || !from.config.sameRules(c.config) {
		return
	}
	from.mu.Lock()
	defer from.mu.Unlock()
	c.observer.Inherit(from.observer)
	if from.chart.Chart == c.chart.Chart {
		c.chart, from.chart = from.chart, c.chart
	}
}

// sameRules leaves out what only names the release's neighbours.
func (c Config) sameRules(other Config) bool {
	c.Definitions, c.Owners, other.Definitions, other.Owners = nil, nil, nil, nil
	return reflect.DeepEqual(c, other)
}

// Switch follows a Renderer.Switch to another chart, keeping what is known of
// documents that stay the same. It waits for a running check.
func (c *Checker) Switch(chart *render.Chart) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chart == nil || chart != c.chart.Chart {
		c.chart, c.causes, c.verdicts = probe.NewChartIndex(chart), new(blame.Cache), new(rules.Cache)
	}
}

// Check returns the findings of a result that was rendered from the
// stack, gravest first and then in the order of the files. Their fixes are
// proven with Fix.Apply on that stack. Its error is the context's, the
// renderer's, or that of layers that do not merge.
func (c *Checker) Check(ctx context.Context, stack model.Stack, result *render.Result) ([]Finding, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	in, err := probe.NewInputs(c.chart, stack.Layers)
	if err != nil {
		return nil, err
	}
	if stack.Chart == nil {
		stack.Chart = c.chart.Chart
	}
	trials := c.observer.NewTrials(ctx, c.renderer, in, stack, result)
	r := reporter{trials: trials, rules: c.rules, causes: c.causes, prover: c.causes.NewProver(trials), showSecrets: c.config.ShowSecrets, placeholders: c.config.Placeholders}
	r.reportProblems()
	c.rules.Run(trials, c.verdicts, &r.findings)
	findings := append(append(r.publish(), r.unjudgedFindings()...), c.chartFindings()...)
	if err := trials.Err(); err != nil {
		return nil, err
	}
	c.observer.EndCheck()
	c.causes.EndCheck()
	c.verdicts.EndCheck()
	sortByPlace(findings, stack.Layers)
	return findings, nil
}

// chartFindings are those that need no render.
func (c *Checker) chartFindings() (findings []Finding) {
	for _, fault := range c.chart.Staleness() {
		findings = append(findings, Finding{Rule: RuleChart, Severity: Warning, File: fault.File, Line: fault.Line, Message: fault.Message})
	}
	if _, note := c.chart.KubeVersion(); note != "" && c.config.KubeVersion == "" {
		findings = append(findings, Finding{Rule: RuleChart, Severity: Info, File: c.chart.OnDisk(c.chart.Name() + "/Chart.yaml"), Message: note})
	}
	return findings
}

func sortByPlace(findings []Finding, layers model.Layers) {
	order := func(f Finding) uint { // a file that is no layer comes last
		return uint(slices.IndexFunc(layers, func(l model.Layer) bool { return l.Document != nil && l.Document.Name() == f.File }))
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(finding.Compare(a, b), cmp.Compare(order(a), order(b)), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}
