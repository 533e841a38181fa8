package rules

import (
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

func chartRule(s Settings) Rule {
	r := Rule{
		ID:  finding.RuleChart,
		Doc: "Helm refuses the chart's own Chart.yaml or schema, a dependency is missing, or the release is too large for Helm's Secret.",
	}
	if s.Sync == nil {
		r.Survey = oversizedRecord
	}
	return r
}

// oversizedRecord finds a release that Helm cannot store, and puts that on its largest object.
func oversizedRecord(trials *probe.Trials, o *probe.Observation) []*probe.Problem {
	// The size is slow to work out, so other renders are weighed only in the search for its cause.
	isIt := func(pr *probe.Problem) bool { return pr.OfRelease }
	if len(o.Objects) == 0 || trials.Base != nil && !slices.ContainsFunc(trials.Base.Problems, isIt) {
		return nil
	}
	size := o.Result.StoredSize()
	if size <= render.MostStoredBytes {
		return nil
	}
	largest := slices.MaxFunc(o.Objects, func(a, b probe.Rendered) int { return len(a.Manifest.Text) - len(b.Manifest.Text) })
	message := fmt.Sprintf("Helm keeps the chart's files, the values and the manifests in one Secret of at most %d KiB, and compressed they take %d KiB, so it cannot install the release",
		render.MostStoredBytes>>10, (size+1023)>>10)
	return []*probe.Problem{{Rendered: largest, ObjectProblem: &probe.ObjectProblem{
		OfRelease: true, Evidence: "size", Problem: kube.Problem{Fault: kube.Conflict, Field: model.Keys("kind"), Message: message},
	}}}
}
