package kube

import (
	"iter"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"helm-tweak/model"
)

// Trees yields the objects of a document as the server receives them, each
// with its place: one, or the items of a List. It checks nothing.
func Trees(text string) iter.Seq2[model.Path, model.Values] {
	return func(yield func(model.Path, model.Values) bool) {
		var tree model.Values
		if yaml.Unmarshal([]byte(text), &tree) != nil || len(tree) == 0 {
			return
		}
		kind, _ := tree["kind"].(string)
		items, hasItems := tree["items"].([]any)
		if kind != "List" && (!hasItems || !strings.HasSuffix(kind, "List")) {
			yield(nil, tree)
			return
		}
		for i, item := range items {
			if object, ok := item.(model.Values); ok && !yield(model.Keys("items").Item(i), object) {
				return
			}
		}
	}
}

// IsClusterScoped reports whether a kind is built in, and lives in no namespace.
func IsClusterScoped(kind schema.GroupVersionKind) bool {
	t, known := builtIn()[kind]
	return known && (kind.Kind == crdKind || kind.Kind == "APIService" || clusterScoped(typeName(t)))
}

// NewTyped returns an empty object of a built-in kind, and nil for any other.
func NewTyped(kind schema.GroupVersionKind) any {
	if t, known := builtIn()[kind]; known {
		return reflect.New(t).Interface()
	}
	return nil
}

// Canonical returns an object without its nulls and, if its kind is built in,
// as that type holds it: without unknown or empty fields, and with quantities in one spelling.
func Canonical(object model.Values) model.Values {
	apiVersion, _ := object["apiVersion"].(string)
	kind, _ := object["kind"].(string)
	typed := NewTyped(schema.FromAPIVersionAndKind(apiVersion, kind))
	if typed != nil && runtime.DefaultUnstructuredConverter.FromUnstructured(object, typed) == nil {
		if held, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed); err == nil {
			return given(held, object).(model.Values)
		}
	}
	return given(object, object).(model.Values)
}

// given leaves out of a tree what is null or absent in the one that it was made from.
func given(tree, original any) any {
	switch node := tree.(type) {
	case model.Values:
		from, _ := original.(model.Values)
		kept := make(model.Values, len(node))
		for name, value := range node {
			if value != nil && from[name] != nil {
				kept[name] = given(value, from[name])
			}
		}
		return kept
	case []any:
		from, _ := original.([]any)
		kept := make([]any, len(node))
		for i := range min(len(node), len(from)) {
			kept[i] = given(node[i], from[i])
		}
		return kept
	}
	return tree
}
