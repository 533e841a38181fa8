package terraform

import (
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model/source/tree"
)

// The resources that apply any Kubernetes object, and those of Argo CD's provider that are Applications.
var (
	manifestResources    = []string{"kubernetes_manifest", "kubectl_manifest"}
	applicationResources = []string{"argocd_application", "argocd_application_set"}
	// releaseResources are all that may declare releases.
	releaseResources = slices.Concat([]string{resource}, manifestResources, applicationResources)
)

// appliesReleases reports whether a resource may apply an object that declares releases, and that no other driver sees.
func (i instance) appliesReleases() bool {
	if slices.Contains(applicationResources, i.Labels[0]) {
		return true
	}
	kinds := i.scope.module.evaluation.view.Repo.Tools.Declaring
	kind := regexp.MustCompile(`\bkind\\?"?\s*[:=]\s*\\?["']?(` + strings.Join(kinds, "|") + `)\b`)
	for _, name := range []string{"manifest", "yaml_body", "for_each"} {
		if t, set := i.argument(name); set && t.mentions(kind, map[string]bool{}) {
			return true
		}
	}
	return false
}

// mentions reports whether a pattern is in a term's text, in its templates, or in the definitions and data sources that it refers to.
func (t term) mentions(pattern *regexp.Regexp, seen map[string]bool) bool {
	m, source := t.scope.module, t.scope.file.source(t.expr.Range())
	if pattern.MatchString(source) {
		return true
	}
	for _, file := range t.filesOfCalls() {
		// A plain manifest is read where it lies.
		if data, _ := m.evaluation.view.Read(file); pattern.Match(data) && (!tree.IsManifestName(file) || strings.Contains(source, "templatefile")) {
			return true
		}
	}
	for _, reference := range t.expr.Variables() {
		address := addressOf(reference)
		if seen[m.address+address] {
			continue
		}
		seen[m.address+address] = true
		if inner, defined := m.definition(address); defined && inner.mentions(pattern, seen) {
			return true
		}
		if b := m.blocks[address]; b != nil && b.Type == "data" {
			for _, a := range b.arguments {
				if (term{a.Expr, m.scopeOf(a.file, address)}).mentions(pattern, seen) {
					return true
				}
			}
		}
	}
	return false
}
