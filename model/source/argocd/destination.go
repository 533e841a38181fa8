package argocd

import (
	"fmt"
	"path/filepath"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// ServerSideFix returns the edit that has a release's Application applied on the server, and its document.
// That is nil unless a file spells the Application as it is.
func ServerSideFix(r *release.Release) (model.Edit, *model.Document) {
	options := r.Decl.Object.At("spec", "syncPolicy", "syncOptions")
	switch {
	case options.Origin != nil:
		return model.Edit{}, nil
	case options.IsSet():
		return model.Insert(options.Path.Item(len(options.Items())), "ServerSideApply=true"), options.Doc
	}
	return model.Set(options.Path, []any{"ServerSideApply=true"}), options.Doc
}

// Destination names the cluster of a release, among those of one scope.
// The local cluster is that of whichever Argo CD gets the Application, so it is
// one and the same only for those that are declared together.
func Destination(r *release.Release) string {
	switch cluster, _ := destinationOf(r.Decl.Object); {
	case r.Decl.Parent != nil:
		return fmt.Sprintln(cluster, r.Decl.Parent.FullID)
	case r.Decl.View.Scope != nil:
		return cluster
	case r.Decl.Object.Origin != nil: // by an ApplicationSet
		return fmt.Sprintln(cluster, r.File, r.Line)
	case cluster == inCluster && r.Environment != r.Decl.Object.Name(): // which only tells it from a twin
		return fmt.Sprintln(cluster, filepath.Dir(r.File), r.Environment)
	default:
		return fmt.Sprintln(cluster, filepath.Dir(r.File), "")
	}
}

// destinationOf returns an Application's cluster, and the field that names it.
func destinationOf(app manifest.Node) (cluster string, at manifest.Node) {
	if at = app.At("spec", "destination", "name"); at.Text() == "" {
		at = app.At("spec", "destination", "server")
	}
	if cluster = strings.TrimSuffix(at.Text(), "/"); cluster == "https://kubernetes.default.svc" {
		cluster = inCluster
	}
	return cluster, at
}
