package rules

import (
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

func annotationRule(s Settings) Rule {
	r := Rule{
		ID:  finding.RuleAnnotation,
		Doc: "An annotation key is malformed, or an object's annotations are too large, as with Argo CD's copy of the object.",
		Fix: fixSuggested,
	}
	if apply := (lastApplied{kube.ApplyOf(s.Helm)}); apply.ArgoCD && (s.Sync == nil || !slices.Contains(s.Sync.Options, "Replace=true")) {
		r.Examine, r.Reclassify = apply.object, withoutDefaultKey
		if s.Helm.Apply == helm.ArgoCDClientSide {
			r.Try = apply.definitions
		}
	}
	return r
}

// LastAppliedField is the target of a finding on the copy that a client-side apply keeps of an object.
var LastAppliedField = model.Keys("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")

var lastAppliedMessage = fmt.Sprintf("Argo CD's client-side apply copies an object into its annotations, which may total %d bytes, "+
	"so this one cannot be synced; it needs the sync option ServerSideApply=true", kube.MostAnnotationBytes)

// lastApplied finds the objects that are too large for a client-side apply.
type lastApplied struct{ kube.Apply }

func (a lastApplied) object(o probe.Rendered) []*probe.ObjectProblem {
	if o.Faulty(LastAppliedField.Parent()) || isTest(o) || !a.OutgrowsLastApplied(o.Tree) {
		return nil
	}
	pr := suspect(o.Object, LastAppliedField, "%s", lastAppliedMessage)
	pr.Warning, pr.Fault = false, kube.Conflict
	return []*probe.ObjectProblem{pr}
}

// withoutDefaultKey takes such a problem off a key that the user has not set, so that all which one sync option mends are one finding.
func withoutDefaultKey(in *probe.Inputs, pr *probe.Problem, c blame.Cause, f *finding.Raw) bool {
	if _, set := in.Setter(c.Key); set || !pr.Field.Equal(LastAppliedField) {
		return false
	}
	f.Key = nil
	return true
}

// definitions looks at the crds folders, which no other rule parses and no value shapes.
func (a lastApplied) definitions(p *Pass) {
	f := &finding.Raw{Finding: finding.Finding{Severity: finding.Error, Message: lastAppliedMessage}}
	for _, m := range p.Base.Result.Manifests {
		// JSON spends up to six bytes on a character, but no definition has more than a few of those.
		if !m.CRD || len(m.Text) < kube.MostAnnotationBytes/2 {
			continue
		}
		for _, name := range p.cache.oversized.Once(p.Trials, m.Text, func() []string { return a.oversized(m) }) {
			f.Targets = append(f.Targets, finding.Target{Kind: "CustomResourceDefinition", Name: name, Field: LastAppliedField.String(), Template: m.Template, Manifest: m, Line: 1})
		}
	}
	if f.Targets == nil {
		return
	}
	// One sync option mends them all.
	if i := slices.IndexFunc(p.findings.All(), func(old *finding.Raw) bool { return len(old.Key) == 0 && old.Message == f.Message }); i >= 0 {
		p.findings.All()[i].Targets = append(p.findings.All()[i].Targets, f.Targets...)
		return
	}
	f.File = p.Chart.OnDisk(f.Targets[0].Template)
	p.report(f)
}

func (a lastApplied) oversized(m *render.Manifest) (names []string) {
	documents, _ := model.ParseDocuments(m.Template, []byte(m.Text)) // what is not YAML has no size
	for _, d := range documents {
		if a.OutgrowsLastApplied(d.Values()) {
			names = append(names, textAt(d.Values(), "metadata", "name"))
		}
	}
	return names
}
