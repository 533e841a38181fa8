package kube

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	extensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"helm-tweak/model"
)

// A Type is what the API says of one field. The zero value says nothing.
type Type struct {
	Doc string

	// builtIn is the field's Go type. Beside custom, it is the type that the
	// definition copied, which knows choices that the copy leaves out.
	builtIn reflect.Type
	custom  *extensionsv1.JSONSchemaProps
	owner   reflect.Type // the struct that has the field
	isRoot  bool
}

// TypeOf returns the type of an object. A custom resource without a definition
// has only its metadata.
func TypeOf(apiVersion, kind string, d *Definition) Type {
	t := Type{builtIn: builtIn()[schema.FromAPIVersionAndKind(apiVersion, kind)], isRoot: true}
	if d == nil || t.builtIn != nil {
		return t
	}
	for _, version := range d.crd.Spec.Versions {
		if apiVersion == d.crd.Spec.Group+"/"+version.Name {
			t.custom = deref(version.Schema).OpenAPIV3Schema
		}
	}
	return t
}

// Known reports whether the type says anything.
func (t Type) Known() bool { return t.builtIn != nil || t.custom != nil }

// At returns the type of a field below this one.
func (t Type) At(field model.Path) Type {
	for _, step := range field {
		t = t.Below(step)
	}
	return t
}

// Below returns the type one step down.
func (t Type) Below(step model.Step) Type {
	if t.isRoot && step.Key() == "metadata" {
		return Type{builtIn: reflect.TypeFor[metav1.ObjectMeta]()}
	}
	next := builtInBelow(t.builtIn, step)
	if t.custom == nil {
		return next
	}
	property, named := t.custom.Properties[step.Key()]
	switch {
	case step.IsIndex():
		next.custom = deref(t.custom.Items).Schema
	case named:
		next.custom = &property
	default:
		next.custom = deref(t.custom.AdditionalProperties).Schema
	}
	if next.custom == nil {
		return Type{}
	}
	next.Doc = cmp.Or(next.custom.Description, next.Doc)
	if next.builtIn == nil && len(next.custom.Properties) > 1 {
		next.builtIn = copied()[signature(next.custom.Properties)]
	}
	return next
}

func builtInBelow(t reflect.Type, step model.Step) Type {
	if t == nil || layoutOf(t).custom {
		return Type{}
	}
	if t.Kind() == reflect.Map && !step.IsIndex() || t.Kind() == reflect.Slice && step.IsIndex() {
		return Type{builtIn: pointee(t.Elem()), Doc: resourceDoc(t, step.Key())}
	}
	field, ok := layoutOf(t).fields[step.Key()]
	if !ok {
		return Type{}
	}
	next := Type{builtIn: pointee(field.Type), owner: t}
	if inlined := field.Index[:len(field.Index)-1]; len(inlined) > 0 {
		next.owner = t.FieldByIndex(inlined).Type
	}
	if documented, ok := reflect.Zero(next.owner).Interface().(interface{ SwaggerDoc() map[string]string }); ok {
		next.Doc = documented.SwaggerDoc()[step.Key()]
	}
	return next
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func signature[T any](fields map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(fields)), " ")
}

// copied returns the types within pods and claims by the names of their fields,
// which is all that a definition keeps of where it took a type from.
var copied = sync.OnceValue(func() map[string]reflect.Type {
	types, seen := map[string]reflect.Type{}, map[reflect.Type]bool{}
	var visit func(t reflect.Type)
	visit = func(t reflect.Type) {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		fields := layoutOf(t).fields
		if seen[t] || fields == nil {
			return
		}
		seen[t] = true
		if _, twice := types[signature(fields)]; twice {
			types[signature(fields)] = nil
		} else {
			types[signature(fields)] = t
		}
		for _, field := range fields {
			visit(field.Type)
		}
	}
	visit(reflect.TypeFor[corev1.PodSpec]())
	return types
})

// JSONType names the type as JSON Schema does. It is empty for a field that
// takes a number or a name, or anything.
func (t Type) JSONType() string {
	if t.builtIn == quantityType {
		return "string"
	}
	if t.custom != nil || t.builtIn == nil {
		return deref(t.custom).Type
	}
	switch zero := reflect.Zero(t.builtIn); {
	case layoutOf(t.builtIn).custom:
		return ""
	case t.builtIn.Kind() == reflect.String, t.builtIn == reflect.TypeFor[[]byte]():
		return "string"
	case t.builtIn.Kind() == reflect.Bool:
		return "boolean"
	case zero.CanInt():
		return "integer"
	case zero.CanFloat():
		return "number"
	case t.builtIn.Kind() == reflect.Slice:
		return "array"
	}
	return "object"
}

// Fields lists the type's fields, in the API's order where that is known.
func (t Type) Fields() []string {
	var order map[string]reflect.StructField
	if t.builtIn != nil {
		order = layoutOf(t.builtIn).fields
	}
	names := slices.Sorted(maps.Keys(order))
	if t.custom != nil {
		names = slices.Sorted(maps.Keys(t.custom.Properties))
	}
	slices.SortStableFunc(names, func(a, b string) int { return slices.Compare(order[a].Index, order[b].Index) })
	return names
}

// Closed reports whether the server refuses any field but those.
func (t Type) Closed() bool {
	if t.custom != nil {
		return len(t.custom.Properties) > 0 && !deref(t.custom.XPreserveUnknownFields) && !t.custom.XEmbeddedResource && t.custom.AdditionalProperties == nil
	}
	return t.builtIn != nil && layoutOf(t.builtIn).fields != nil
}

// Required lists the fields that must be given.
func (t Type) Required() []string {
	if t.custom != nil || t.builtIn == nil {
		return deref(t.custom).Required
	}
	l := layoutOf(t.builtIn)
	return slices.DeleteFunc(t.Fields(), func(name string) bool {
		field := l.fields[name]
		optional := strings.Contains(field.Tag.Get("json"), ",omit") || field.Type.Kind() == reflect.Pointer
		return optional && !slices.Contains(l.required, name)
	})
}

// Choices lists the values that the field takes, if it takes few.
func (t Type) Choices() []any {
	var choices []any
	for _, raw := range deref(t.custom).Enum {
		var v any
		if err := json.Unmarshal(raw.Raw, &v); err == nil {
			choices = append(choices, v)
		}
	}
	if choices != nil || t.builtIn == nil {
		return choices
	}
	for _, name := range layoutOf(t.builtIn).enum {
		choices = append(choices, name)
	}
	return choices
}

// Resources lists the usual keys of a map of requests or limits, or nothing.
func (t Type) Resources() []string {
	switch {
	case t.builtIn != reflect.TypeFor[corev1.ResourceList]():
		return nil
	case t.owner == reflect.TypeFor[corev1.VolumeResourceRequirements]():
		return []string{string(corev1.ResourceStorage)}
	}
	return []string{string(corev1.ResourceCPU), string(corev1.ResourceMemory), string(corev1.ResourceEphemeralStorage)}
}

// resourceDoc describes a key of such a map, of which the API's documentation says nothing.
func resourceDoc(t reflect.Type, name string) string {
	if t != reflect.TypeFor[corev1.ResourceList]() {
		return ""
	}
	return map[corev1.ResourceName]string{
		corev1.ResourceCPU:              "Processor time in cores, such as 2 or 250m.",
		corev1.ResourceMemory:           "Memory (RAM) in bytes, such as 512Mi.",
		corev1.ResourceEphemeralStorage: "Scratch space on the node in bytes, such as 1Gi.",
		corev1.ResourceStorage:          "The size of the volume's disk in bytes, such as 10Gi.",
	}[corev1.ResourceName(name)]
}
