package cluster

import (
	"cmp"
	"encoding/json"
	"maps"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/upgrade"
)

// This file makes the requests that Helm's pkg/kube does, and kubectl apply for
// a sync. Helm's client has no dry run for a patch, so it cannot be called.

// The marks by which Helm knows its objects, and the one in which kubectl keeps what it applied.
const (
	managedBy      = "app.kubernetes.io/managed-by"
	ownerName      = "meta.helm.sh/release-name"
	ownerNamespace = "meta.helm.sh/release-namespace"
	lastApplied    = "kubectl.kubernetes.io/last-applied-configuration"
)

func (r *Release) owns(object model.Values) bool {
	meta := object["metadata"]
	return upgrade.Text(meta, "labels", managedBy) == "Helm" && upgrade.Text(meta, "annotations", ownerName) == r.Name && upgrade.Text(meta, "annotations", ownerNamespace) == r.Namespace
}

// sent returns a version of a step's object with what its tool adds.
func (p *plan) sent(s *step, tree model.Values) model.Values {
	tree = placed(s, tree)
	switch {
	case s.hook != "":
		return tree
	case p.Sync != nil:
		return tracked(tree, s.live)
	}
	tree = model.With(tree, model.Keys("metadata", "labels", managedBy), "Helm")
	tree = model.With(tree, model.Keys("metadata", "annotations", ownerName), p.Name)
	return model.With(tree, model.Keys("metadata", "annotations", ownerNamespace), p.Namespace)
}

// placed returns an object with the namespace that it goes to, or none.
func placed(s *step, tree model.Values) model.Values {
	field := model.Keys("metadata", "namespace")
	if s.Namespace == "" {
		return model.Without(tree, field)
	}
	return model.With(tree, field, s.Namespace)
}

func (p *plan) isServerSide(s *step) bool {
	return p.Method.Apply.OnlyUnder == 0 && p.Method.Apply.IsServerSide(s.Tree)
}

func (p *plan) replaces(s *step) bool { return p.Replace || s.SyncOption(p.Sync, "Replace") == "true" }

func (p *plan) manager() string { return cmp.Or(p.Manager, "helm") }

// switchesMethod reports whether the upgrade is the first by server-side apply. Helm
// then takes over the fields of its earlier patches, which a dry run cannot do.
func (p *plan) switchesMethod(s *step) bool {
	return p.isServerSide(s) && p.Current != nil && !p.Current.isServerSide()
}

// request returns what the tool would send for an object. Its body is empty if that is nothing.
func (p *plan) request(s *step) (r request, err error) {
	r = request{resource: s.resource, namespace: s.Namespace, name: s.Name, verb: "patch", manager: p.manager()}
	if p.Sync != nil {
		r.validation = metav1.FieldValidationWarn
	}
	object := p.sent(s, p.respected(s))
	switch {
	case s.remade:
		r.verb = "create"
	case p.isServerSide(s) && s.Name != "" && (s.hook == "" || s.live == nil || !isReplacedHook(s)):
		r.patch, r.force, r.validation = types.ApplyPatchType, p.ForceConflicts, metav1.FieldValidationStrict
	case s.live == nil || s.hook != "":
		r.verb = "create"
	case p.replaces(s):
		r.verb = "update"
		object = model.With(object, model.Keys("metadata", "resourceVersion"), upgrade.Text(s.live, "metadata", "resourceVersion"))
	default:
		r.patch, r.body, err = p.patch(s, object)
		if string(r.body) == "{}" {
			r.body = nil
		}
		return r, err
	}
	r.body, err = json.Marshal(object)
	return r, err
}

// patch returns a three-way strategic patch for a built-in kind. For a custom
// resource, Helm compares only its two manifests, and kubectl the live object too.
func (p *plan) patch(s *step, object model.Values) (types.PatchType, []byte, error) {
	original := object // as Helm has it for an object that it adopts
	switch {
	case s.deployed != nil:
		original = placed(s, s.deployed)
	case p.Sync != nil:
		original = model.Values{}
	}
	var texts [3][]byte
	for i, tree := range []model.Values{original, object, s.live} {
		texts[i], _ = json.Marshal(tree) // they were decoded from JSON
	}
	typed := kube.NewTyped(schema.FromAPIVersionAndKind(s.APIVersion, s.Kind))
	switch {
	case typed != nil && s.Kind != "APIService":
		meta, err := strategicpatch.NewPatchMetaFromStruct(typed)
		if err != nil {
			return "", nil, err
		}
		body, err := strategicpatch.CreateThreeWayMergePatch(texts[0], texts[1], texts[2], meta, true)
		return types.StrategicMergePatchType, body, err
	case p.Sync != nil:
		body, err := jsonmergepatch.CreateThreeWayJSONMergePatch(texts[0], texts[1], texts[2])
		return types.MergePatchType, body, err
	}
	body, err := jsonpatch.CreateMergePatch(texts[0], texts[1])
	return types.MergePatchType, body, err
}

// hasOtherManager reports whether something else has written to the object, apart from its status.
func (p *plan) hasOtherManager(s *step) bool {
	for _, entry := range itemsAt(s.live, "metadata", "managedFields") {
		if entry["manager"] != p.manager() && entry["subresource"] != "status" {
			return true
		}
	}
	return false
}

func cloned(tree any) model.Values {
	entries, _ := tree.(model.Values)
	clone := model.Values{}
	maps.Copy(clone, entries)
	return clone
}
