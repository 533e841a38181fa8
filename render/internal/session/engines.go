package session

import (
	"maps"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/internal/protocol"
	"helm-tweak/render/internal/tracer"
)

func (r *render) withTracer() ([]*output, []protocol.Failure) {
	runs := r.tracer.Render(tracer.Input{
		Chart: r.merged.Chart, Values: r.merged.Values, Release: r.release(), Capabilities: r.capabilities.Object, Facts: r.facts, Abandoned: r.abandoned,
		Lenient: r.request.Mode == protocol.Lenient, Only: r.request.Only,
	})
	outputs := make([]*output, len(runs))
	var failures []protocol.Failure
	unparsed := false
	for i, run := range runs {
		outputs[i] = r.documentCache.ofRun(r.sdk, run)
		r.miss(run.Missed...)
		if run.Unordered {
			r.response.Unordered = append(r.response.Unordered, run.Template)
		}
		for _, f := range run.Passed {
			failures = append(failures, templateFailure(f, run))
		}
		// A helper that does not parse fails every template that includes it.
		if f := run.Fault; f != nil && (f.Syntax || !unparsed) {
			unparsed = f.Syntax
			failures = append(failures, templateFailure(f, run))
		}
	}
	r.documentCache.parse()
	return outputs, append(failures, yamlFailures(outputs)...)
}

func (r *render) withHelm() ([]*output, []protocol.Failure) {
	// Templates may write to the values, which the schema and the tracer have
	// yet to see. Helm's own copy shares maps between globals, so it gets that one.
	values := r.merged.Values
	r.merged.Values = model.Clone(values)
	top := map[string]any{"Values": r.sdk.Typed(values), "Release": r.release(), "Capabilities": r.capabilities.Object}
	files, err := r.sdk.Render(r.merged.Chart, top, r.lookup())
	var outputs []*output
	for _, name := range slices.Sorted(maps.Keys(files)) {
		outputs = append(outputs, r.documentCache.ofText(r.sdk, name, files[name]))
	}
	r.documentCache.parse()
	failures := yamlFailures(outputs)
	if err != nil {
		failures = []protocol.Failure{helmFailure(err)}
	}
	if len(failures) == 0 || r.request.Mode == protocol.Verdict {
		return outputs, failures
	}
	// Helm stops at the first fault and cannot say which value is behind it.
	traced, explained := r.withTracer()
	if len(explained) == 0 || explained[0].Kind != failures[0].Kind {
		return outputs, failures
	}
	explained[0].Detail = failures[0].Detail
	return traced, explained
}
