package kube

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"helm-tweak/model"
	"helm-tweak/render/internal/manifest"
)

// An Object is one validated Kubernetes object. It is not changed once returned.
type Object struct {
	APIVersion, Kind, Name, Namespace string

	Root     model.Path     // where it stands in its document; empty unless in a List
	Tree     map[string]any // as the server receives it, with int64 for whole numbers
	Problems []Problem

	// Typed is the object as its k8s.io/api type, without the fields that did
	// not decode, or nil for other kinds.
	Typed    any
	Pod      *corev1.PodTemplateSpec // the pod that it is or makes
	PodField model.Path
	Backends []Backend // of an Ingress

	// MayRepeatKeys is set if a map of its document may have a key twice. Tree has the last.
	MayRepeatKeys bool

	apply Apply
}

// A Backend is a Service that an Ingress sends traffic to.
type Backend struct {
	Field   model.Path
	Service networkingv1.IngressServiceBackend
}

// Faulty reports whether a problem overlaps the field.
func (o *Object) Faulty(field model.Path) bool {
	return slices.ContainsFunc(o.Problems, func(p Problem) bool { return p.Field.Overlaps(field) })
}

// A Cluster is the Kubernetes that objects are checked against.
type Cluster struct {
	Minor int // of its version
	// Assumed is set if nobody named the version, so the real one may be older.
	Assumed bool
	Apply   Apply
}

// Validate checks a rendered document against the cluster. It returns
// no object for a document without content, and several for a List. Custom
// resources get their metadata checked; see Definition.Validate for the rest.
func Validate(text string, cluster Cluster) ([]*Object, error) {
	if tree, ok := manifest.Tree(text); ok {
		return ValidateTree(tree, cluster), nil
	}
	var tree any
	lax := yaml.UnmarshalStrict([]byte(text), &tree) != nil
	if lax {
		if err := yaml.Unmarshal([]byte(text), &tree); err != nil {
			return nil, err
		}
	}
	objects := ValidateTree(tree, cluster)
	for _, o := range objects {
		o.MayRepeatKeys = lax
	}
	return objects, nil
}

// ValidateTree is Validate for a document that has been parsed. It leaves the tree as it is.
func ValidateTree(tree any, cluster Cluster) []*Object {
	if tree == nil {
		return nil
	}
	return validate(tree, nil, cluster)
}

func validate(tree any, root model.Path, cluster Cluster) []*Object {
	o := &Object{Root: root, apply: cluster.Apply}
	p := &place{v: &run{object: o, Cluster: cluster}}
	var isMap bool
	o.Tree, isMap = tree.(map[string]any)
	if !isMap {
		p.report(Problem{Rule: RuleDocument, Fault: WrongType, Message: "a rendered document must be a Kubernetes object, not " + Describe(tree)})
		return []*Object{o}
	}
	p.v.serverSide = cluster.Apply.IsServerSide(o.Tree)
	text := func(keys ...string) string {
		value, _ := model.Lookup(o.Tree, model.Keys(keys...))
		if s, ok := value.(string); ok || value == nil {
			return s
		}
		return Show(value)
	}
	o.APIVersion, o.Kind, o.Name, o.Namespace = text("apiVersion"), text("kind"), text("metadata", "name"), text("metadata", "namespace")
	if items, ok := o.Tree["items"]; (ok || o.Kind == "List") && strings.HasSuffix(o.Kind, "List") {
		var objects []*Object
		list, _ := items.([]any)
		for i, item := range list {
			objects = append(objects, validate(item, root.Child("items").Item(i), cluster)...)
		}
		return objects
	}
	var absent []string
	for _, field := range []choice{{"apiVersion", o.APIVersion != ""}, {"kind", o.Kind != ""}, {"metadata.name", o.Name+text("metadata", "generateName") != ""}} {
		if !field.given {
			absent = append(absent, field.name)
		}
	}
	if absent != nil {
		at := p
		if _, blank := o.Tree[absent[0]]; len(absent) == 1 && (blank || absent[0] == "metadata.name") {
			at = p.at(strings.Split(absent[0], ".")...)
		}
		at.report(Problem{Rule: RuleDocument, Fault: Missing, Message: fmt.Sprintf("a rendered document has no %s, so it cannot be installed", Either(absent))})
	}
	for _, name := range []string{"apiVersion", "kind"} {
		var text string
		decode(p.at(name), o.Tree[name], reflect.ValueOf(&text).Elem(), false)
		if o.Tree[name] != nil && o.Tree[name] != text {
			return []*Object{o}
		}
	}
	if o.APIVersion != "" && o.Kind != "" {
		checkObject(p, schema.FromAPIVersionAndKind(o.APIVersion, o.Kind))
	}
	for _, check := range p.v.applied {
		check()
	}
	return []*Object{o}
}

func checkObject(p *place, gvk schema.GroupVersionKind) {
	o := p.v.object
	t, known := builtIn()[gvk]
	var typed any
	if known {
		typed = reflect.New(t).Interface()
	}
	served := checkServed(p, gvk, typed)
	if !served || !known {
		var meta metav1.ObjectMeta
		decode(p.at("metadata"), o.Tree["metadata"], reflect.ValueOf(&meta).Elem(), false)
		// Kinds served by an extension server have name rules of their own.
		checkObjectMeta(p.at("metadata"), &meta, o.Kind, pathSegment, true)
		if reason := dnsSubdomain.fault(meta.Name); reason != "" && !known && !strings.Contains(meta.Name, ":") {
			p.at("metadata", "name").optionalName(dnsSubdomain, o.Kind+" name", meta.Name)
		}
		return
	}
	o.Typed = typed
	decode(p, o.Tree, reflect.ValueOf(typed).Elem(), true)
	checkObjectMeta(p.at("metadata"), typed.(metav1.Object), o.Kind, p.v.nameSyntax(gvk), o.Kind != crdKind && o.Kind != "APIService" && !clusterScoped(typeName(t)))
	checkSemantics(p, typed)
}

// Containers yields the containers of the object's pod, each with its field.
func (o *Object) Containers() iter.Seq2[model.Path, *corev1.Container] {
	return func(yield func(model.Path, *corev1.Container) bool) {
		if o.Pod == nil {
			return
		}
		each := func(name string, list []corev1.Container) bool {
			for i := range list {
				if !yield(o.PodField.Join(model.Key("spec"), model.Key(name), model.Index(i)), &list[i]) {
					return false
				}
			}
			return true
		}
		_ = each("containers", o.Pod.Spec.Containers) && each("initContainers", o.Pod.Spec.InitContainers)
	}
}

// Is reports whether the object is of an API group, and of one of its kinds.
func (o *Object) Is(group string, kinds ...string) bool {
	return slices.Contains(kinds, o.Kind) && strings.HasPrefix(o.APIVersion, group+"/")
}

// Beside reports whether two objects may share a namespace. One that names none goes to the release's.
func (o *Object) Beside(other *Object) bool {
	return o.Namespace == other.Namespace || o.Namespace == "" || other.Namespace == ""
}
