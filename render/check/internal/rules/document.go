package rules

import (
	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
)

func documentRule(helm model.HelmChoice) Rule {
	r := Rule{ID: finding.RuleDocument, Doc: "A rendered document has content, but no apiVersion, kind or name."}
	if helm.NeedsNames() {
		r.Examine = generatedName
	}
	return r
}

// generatedName finds an object that leaves its name to the server, which takes that, though Helm does not.
func generatedName(o probe.Rendered) []*probe.ObjectProblem {
	isHook := textAt(o.Tree, "metadata", "annotations", "helm.sh/hook")+textAt(o.Tree, "metadata", "annotations", "argocd.argoproj.io/hook") != ""
	if o.Name != "" || textAt(o.Tree, "metadata", "generateName") == "" || isHook {
		return nil
	}
	pr := suspect(o.Object, model.Keys("metadata", "generateName"), "the %s has a generateName and no name, which Helm refuses outside hooks", o.Kind)
	pr.Warning = false
	return []*probe.ObjectProblem{pr}
}
