package kube

import (
	"reflect"
	"runtime"
	"sync"
	"weak"

	extensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

var versionsType = reflect.TypeFor[[]extensionsv1.CustomResourceDefinitionVersion]()

type versionsKey struct {
	first    weak.Pointer[any]
	cluster  Cluster
	onServer bool
}

// validVersions holds the lists that decoded without a problem, for as long as a tree has them.
var validVersions sync.Map

// decodeVersions is decodeList for the schemas of a CRD, which run to megabytes
// and are the very same list in each release of a chart.
func decodeVersions(p *place, value any, target reflect.Value, tagged bool) {
	list, _ := value.([]any)
	if len(list) == 0 {
		decodeList(p, value, target, tagged)
		return
	}
	key := versionsKey{weak.Make(&list[0]), p.v.Cluster, p.v.serverSide}
	if known, ok := validVersions.Load(key); ok {
		target.Set(reflect.ValueOf(known))
		return
	}
	before := len(p.v.object.Problems) + len(p.v.applied)
	decodeList(p, value, target, tagged)
	if len(p.v.object.Problems)+len(p.v.applied) == before {
		validVersions.Store(key, target.Interface())
		runtime.AddCleanup(&list[0], func(key versionsKey) { validVersions.Delete(key) }, key)
	}
}
