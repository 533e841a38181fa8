package probe

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

// An ObjectID tells an object from all others of its cluster. A custom kind is taken to have a namespace.
type ObjectID struct{ Group, Kind, Namespace, Name string }

// Owners knows the objects of the other releases of a release's cluster.
type Owners interface {
	// Of returns the releases that would own an object. It reports false if no other has it.
	Of(context.Context, ObjectID) (Claim, bool)
}

// A Claim is that of several releases on one object.
type Claim struct {
	Releases []string // sorted, the one under check included
	// Refused says that the second to be installed is stopped.
	Refused bool
}

func idOf(apiVersion, kind, namespace, name string) ObjectID {
	gvk := schema.FromAPIVersionAndKind(apiVersion, kind)
	if kube.IsClusterScoped(gvk) {
		namespace = ""
	}
	return ObjectID{gvk.Group, kind, namespace, name}
}

// ObjectID returns the object's.
func (r Rendered) ObjectID() ObjectID { return idOf(r.APIVersion, r.Kind, r.TargetNamespace, r.Name) }

// OwnedObjects lists the objects that a release owns. Its hooks and the files of its crds folders belong to none.
func OwnedObjects(result *render.Result) (ids []ObjectID) {
	add := func(apiVersion, kind, namespace, name string) {
		if kind != "" && name != "" {
			ids = append(ids, idOf(apiVersion, kind, cmp.Or(namespace, result.Namespace()), name))
		}
	}
	for _, m := range result.Manifests {
		switch {
		case m.Hook || m.CRD || m.Broken:
		case m.Name != "":
			add(m.APIVersion, m.Kind, m.Namespace, m.Name)
		default:
			items, _ := kube.Validate(m.Text, kube.Cluster{}) // it is not broken
			for _, o := range items {
				add(o.APIVersion, o.Kind, o.Namespace, o.Name)
			}
		}
	}
	return ids
}

// ClaimOn returns the releases that would own an object. It reports false if no other has it.
func (tr *Trials) ClaimOn(o Rendered) (Claim, bool) {
	if tr.observer.Owners == nil || o.Manifest.Hook || o.Name == "" {
		return Claim{}, false
	}
	return tr.observer.Owners.Of(tr.ctx, o.ObjectID())
}
