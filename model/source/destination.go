package source

import (
	"fmt"

	"helm-tweak/model"
	"helm-tweak/model/source/argocd"
	"helm-tweak/model/source/controllers"
	"helm-tweak/model/source/helmfile"
	"helm-tweak/model/source/internal/release"
)

// ServerSideFix returns the edit to a manifest that has Argo CD apply a release on the server. The document may be nil.
func ServerSideFix(r *Release) (model.Edit, *model.Document) { return argocd.ServerSideFix(r) }

// A Cluster is equal for two releases only if the files show that they go to the same one.
type Cluster struct {
	scope release.Scope
	name  string
}

// ClusterOf returns a release's cluster. It reports false if the files do not show one.
func ClusterOf(r *Release) (Cluster, bool) {
	c, object := Cluster{scope: r.Decl.View.Scope}, r.Decl.Object
	switch r.Tool {
	case ArgoCD:
		c.name = "argocd " + argocd.Destination(r)
	case Flux, controllers.K3s:
		c.name = model.FormatJSON(object.At("spec", "kubeConfig").Value(), "")
		if c.scope == nil {
			c.name += r.File
		}
	case helmfile.Tool: // a template may give it a context of its own
		c.name = fmt.Sprintln(r.Tool, r.File, r.Decl.Via, r.Environment, object.At("kubeContext").Text(), object.At("inherit").Value())
	default:
		return Cluster{}, false
	}
	return c, true
}
