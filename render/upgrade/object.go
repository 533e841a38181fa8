// Package upgrade says what replacing one render of a release with another
// would be refused for, and what data would be lost. It needs no cluster.
package upgrade

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

// An ID tells an object from every other of its cluster.
type ID struct{ Group, Kind, Namespace, Name string }

func (id ID) String() string { return path.Join(id.Kind, id.Name) }

// An Object is one that a render holds.
type Object struct {
	ID
	APIVersion string
	Tree       model.Values
	Manifest   *render.Manifest
	Root       model.Path // where it stands in its manifest; empty unless in a List
}

// Objects returns the objects of manifests. One that names no namespace, and needs one, gets the release's.
func Objects(manifests []*render.Manifest, namespace string) (objects []Object) {
	for _, m := range manifests {
		texts := []string{m.Sent()}
		if m.CRD {
			texts = nil
			for _, part := range helm.For(helm.Newest).Split(m.Text) {
				texts = append(texts, part.Text+"\n")
			}
		}
		for _, text := range texts {
			for root, tree := range kube.Trees(text) {
				objects = append(objects, newObject(tree, m, root, namespace))
			}
		}
	}
	return objects
}

func newObject(tree model.Values, m *render.Manifest, root model.Path, namespace string) Object {
	o := Object{APIVersion: Text(tree, "apiVersion"), Tree: tree, Manifest: m, Root: root}
	kind := schema.FromAPIVersionAndKind(o.APIVersion, Text(tree, "kind"))
	o.ID = ID{kind.Group, kind.Kind, cmp.Or(Text(tree, "metadata", "namespace"), namespace, render.DefaultNamespace), Text(tree, "metadata", "name")}
	if kube.IsClusterScoped(kind) {
		o.Namespace = ""
	}
	return o
}

// At returns the value at some keys of a tree, or nil.
func At(tree any, keys ...string) any {
	value, _ := model.Lookup(tree, model.Keys(keys...))
	return value
}

// Text returns the string at some keys of a tree, or "".
func Text(tree any, keys ...string) string {
	text, _ := At(tree, keys...).(string)
	return text
}

// Annotation returns one of the object's annotations, or "".
func (o Object) Annotation(name string) string { return Text(o.Tree, "metadata", "annotations", name) }

// IsUpdated reports whether an upgrade changes the object in place, and deletes
// it once it is no longer rendered. Hooks are made anew, and Helm leaves the crds folder alone.
func (o Object) IsUpdated(how helm.Upgrade) bool {
	if how.Sync == nil {
		return o.Name != "" && !o.Manifest.Hook && !o.Manifest.CRD
	}
	isHook := o.Manifest.Hook || o.Annotation("argocd.argoproj.io/hook") != ""
	return o.Name != "" && (!isHook || how.Sync.Name == "")
}

// SyncOption returns the value of an option such as Prune: the object's own, or else its Application's.
func (o Object) SyncOption(sync *helm.Sync, name string) string {
	if sync == nil {
		return ""
	}
	for _, option := range slices.Concat(strings.Split(o.Annotation("argocd.argoproj.io/sync-options"), ","), sync.Options) {
		if value, found := strings.CutPrefix(strings.TrimSpace(option), name+"="); found {
			return value
		}
	}
	return ""
}

// IsRecreated reports whether a sync deletes the object and creates it again, in place of an update.
func (o Object) IsRecreated(how helm.Upgrade) bool {
	return o.SyncOption(how.Sync, "Force") == "true" && o.SyncOption(how.Sync, "Replace") == "true"
}
