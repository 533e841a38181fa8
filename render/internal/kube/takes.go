package kube

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"helm-tweak/model"
)

// Takes says which scalars a field's type accepts.
type Takes int

// What a field can take.
const (
	TakesUnknown      Takes = iota // the type is not known, or has no such field
	TakesString                    // a string and nothing else
	TakesNumberOrName              // a number, or a string that is not one, as a port does
	TakesNumber
	TakesOther // a boolean, a quantity, a map or a list
)

// Takes returns what a field accepts. Of a custom resource, only the metadata is known.
func (o *Object) Takes(field model.Path) Takes {
	t := reflect.TypeFor[metav1.PartialObjectMetadata]()
	if o.Typed != nil {
		t = reflect.TypeOf(o.Typed).Elem()
	}
	for _, step := range field {
		if kind := t.Kind(); kind == reflect.Map || kind == reflect.Slice {
			t = t.Elem()
		} else if next, ok := layoutOf(t).fields[step.Key()]; ok {
			t = next.Type
		} else {
			return TakesUnknown
		}
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String || t == reflect.TypeFor[[]byte]():
		return TakesString
	case t == intOrStringType:
		return TakesNumberOrName
	case zero.CanInt() || zero.CanFloat():
		return TakesNumber
	}
	return TakesOther
}

// IsLabel reports whether a field is an entry of labels, annotations or a
// selector. The API gives those the type of any other map of strings, so the
// name that it has for the map decides among them.
func (o *Object) IsLabel(field model.Path) bool {
	takes := o.Takes(field)
	return (takes == TakesString || takes == TakesUnknown && o.Typed == nil) && !field.Last().IsIndex() && model.HoldsLabels(field.Parent())
}
