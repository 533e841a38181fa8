// Package session answers render requests. It is all that a worker does.
package session

import (
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/version"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/merge"
	"helm-tweak/render/internal/protocol"
	"helm-tweak/render/internal/tracer"
)

// A Session holds a chart and what is remembered of its renders. Its zero
// value is ready for a request that brings a chart.
type Session struct {
	// Progress is told which template is about to run, and "" after the last.
	Progress func(template string)

	sdk           helm.SDK
	chart         *chart.Chart
	user          model.Values
	merger        *merge.Merger
	tracer        *tracer.Tracer
	schemas       schemas // nil until they are needed
	schemaParts   map[string][]byte
	documentCache documentCache
	facts         *protocol.Facts // nil without a cluster

	capabilitiesKey string
	capabilities    helm.Capabilities
}

// Handle answers one request. Abandoned turns true once nobody waits for it.
func (s *Session) Handle(req *protocol.Request, abandoned func() bool) *protocol.Response {
	r := &render{Session: s, request: req, options: req.Options, abandoned: abandoned}
	if err := s.update(req); err != nil {
		r.fail(protocol.Failure{Kind: protocol.ChartFailure, Message: err.Error()})
	} else {
		r.run()
	}
	slices.Sort(r.response.Notes)
	r.response.Notes = slices.Compact(r.response.Notes)
	r.response.Dropped = s.documentCache.sweep()
	return &r.response
}

func (s *Session) update(req *protocol.Request) error {
	s.user = req.User.Apply(s.user)
	if req.Chart != nil {
		c, err := req.Chart.Unpack()
		if err != nil {
			return err
		}
		if sdk := helm.For(req.Helm); sdk != s.sdk {
			s.sdk, s.capabilitiesKey = sdk, ""
		}
		s.chart, s.merger, s.schemas, s.schemaParts = c, merge.New(s.sdk, c), nil, req.SchemaParts
		s.tracer = s.tracer.Successor(req.Helm, s.Progress)
	}
	if req.NewFacts {
		s.facts, s.capabilitiesKey = req.Facts, ""
		s.tracer.Forget()
	}
	if len(req.Defaults) > 0 {
		s.chart.Values = req.Defaults.Apply(s.chart.Values)
		s.merger = merge.New(s.sdk, s.chart)
	}
	if !req.Options.SkipSchemaValidation && s.schemas == nil {
		s.schemas = compileSchemas(s.chart, s.schemaParts)
	}
	// The tracer compares capabilities by pointer.
	o := req.Options
	if key := fmt.Sprint(o.KubeVersion, o.APIVersions, o.ServedAPIs, o.NoHelmAPIs); key != s.capabilitiesKey {
		capabilities, err := s.sdk.Capabilities(o.KubeVersion, s.apiVersions(o))
		if err != nil {
			return err
		}
		if s.facts != nil && s.facts.Server.Version != "" {
			capabilities = s.sdk.ServerCapabilities(s.facts.Server, s.apiVersions(o))
		}
		s.capabilitiesKey, s.capabilities = key, capabilities
	}
	return nil
}

func (s *Session) apiVersions(o protocol.Options) (all []string) {
	if !o.NoHelmAPIs {
		all = s.sdk.DefaultAPIs()
	}
	if o.ServedAPIs && s.facts != nil {
		all = slices.Concat(all, s.facts.APIs)
	} else if v, err := version.ParseGeneric(o.KubeVersion); o.ServedAPIs && err == nil {
		all = slices.Concat(all, kube.ServedAPIs(int(v.Minor())))
	}
	return slices.Concat(all, o.APIVersions)
}

// A render is the work on one request.
type render struct {
	*Session
	request  *protocol.Request
	options  protocol.Options
	merged   merge.Merged
	response protocol.Response

	abandoned func() bool
}

func (r *render) exact() bool {
	return r.request.Mode == protocol.Exact || r.request.Mode == protocol.Verdict
}

func (r *render) run() {
	if err := chartutil.ValidateReleaseName(r.options.ReleaseName); err != nil {
		r.fail(protocol.Failure{
			Kind:    protocol.OptionsFailure,
			Message: fmt.Sprintf("%q is not a release name: use at most 53 lower-case letters, digits, dashes and dots", r.options.ReleaseName),
			Detail:  err.Error(),
		})
	}
	merged := r.merge()
	if !merged {
		return
	}
	// Templates run before the schema is applied so that it can be compiling
	// meanwhile, but their failures are reported after its own.
	var outputs []*output
	var faults []protocol.Failure
	if r.exact() {
		outputs, faults = r.withHelm()
	} else {
		outputs, faults = r.withTracer()
	}
	if r.response.Abandoned = r.abandoned(); r.response.Abandoned {
		return
	}
	if !r.options.SkipSchemaValidation {
		r.validate()
	}
	r.checkKubeVersion()
	for _, f := range faults {
		r.fail(f)
	}
	r.assemble(outputs)
	if i := slices.IndexFunc(outputs, func(o *output) bool { return o.template == r.chart.Name()+"/templates/NOTES.txt" }); i >= 0 {
		r.response.NotesText = outputs[i].text
		if r.request.Mode.Traces() {
			r.response.NotesRun = outputs[i].run.ID
		}
	}
	if r.request.Mode.Traces() {
		r.addTraces(outputs)
	}
}

func (r *render) merge() (ok bool) {
	var err error
	if r.exact() {
		r.merged, err = merge.Whole(r.sdk, r.chart, r.user)
	} else {
		r.merged, err = r.merger.Merge(r.user)
	}
	if err != nil {
		f := protocol.Failure{Kind: protocol.MergeFailure, Message: err.Error()}
		if mismatch, ok := errors.AsType[*merge.SubchartError](err); ok {
			f.Keys = []protocol.Path{protocol.PathOf(mismatch.Key)}
		}
		r.fail(f)
		return false
	}
	r.response.Notes = append(r.response.Notes, r.merged.Notes...)
	if r.chart.Metadata.Deprecated {
		r.response.Notes = append(r.response.Notes, "This chart is deprecated")
	}
	return true
}

func (r *render) checkKubeVersion() {
	wanted, have := r.chart.Metadata.KubeVersion, r.capabilities.KubeVersion
	if wanted != "" && !chartutil.IsCompatibleRange(wanted, have) {
		message := fmt.Sprintf("the chart requires kubeVersion %s, not Kubernetes %s", wanted, have)
		if r.facts == nil {
			message += "; pass --kube-version"
		}
		r.fail(protocol.Failure{
			Kind:     protocol.ChartFailure,
			Message:  message,
			Template: r.chart.Name() + "/Chart.yaml",
		})
	}
}

func (r *render) release() map[string]any {
	if f := r.facts; f != nil {
		return r.sdk.Release(r.options.ReleaseName, r.options.Namespace, f.Revision, f.IsUpgrade)
	}
	return r.sdk.Release(r.options.ReleaseName, r.options.Namespace, 1, false)
}

// miss notes the lookups that the cluster has yet to be asked.
func (r *render) miss(queries ...helm.Query) {
	for _, q := range queries {
		if !slices.Contains(r.response.Missed, q) {
			r.response.Missed = append(r.response.Missed, q)
		}
	}
}

// lookup returns what answers Helm's engine, or nil if it is to find nothing.
func (r *render) lookup() helm.Lookup {
	if r.facts == nil {
		return nil
	}
	return func(q helm.Query) (map[string]any, error) {
		answer, missed := r.facts.Answer(q)
		if missed {
			r.miss(q)
		}
		return answer.Object()
	}
}
