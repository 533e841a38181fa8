package shape

import (
	"slices"
	"sync"

	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

const definitionKind = "CustomResourceDefinition"

// objectTypes finds the types of objects. It is safe for concurrent use.
type objectTypes struct {
	inFiles func(apiVersion, kind string) kube.Type

	mu       sync.Mutex
	known    map[[2]string]kube.Type // by API version and kind
	rendered []string                // the manifests that have defined one
}

// typesIn takes files of definitions.
func typesIn(files []render.File) *objectTypes {
	var found sync.Map // to a function that looks once
	inFiles := func(apiVersion, kind string) kube.Type {
		look, _ := found.LoadOrStore([2]string{apiVersion, kind}, sync.OnceValue(func() kube.Type {
			t := kube.TypeOf(apiVersion, kind, nil)
			for i := 0; i < len(files) && !t.Known(); i++ {
				t = definedIn(files[i].Data, apiVersion, kind)
			}
			return t
		}))
		return look.(func() kube.Type)()
	}
	return &objectTypes{inFiles: inFiles, known: map[[2]string]kube.Type{}}
}

func definedIn(stream []byte, apiVersion, kind string) kube.Type {
	return kube.TypeOf(apiVersion, kind, kube.FindDefinition(stream, &kube.Object{APIVersion: apiVersion, Kind: kind}))
}

// of returns the type of an object, looking for the definition of a custom
// resource in the files and then among the manifests.
func (o *objectTypes) of(apiVersion, kind string, manifests []*render.Manifest) kube.Type {
	o.mu.Lock()
	defer o.mu.Unlock()
	id := [2]string{apiVersion, kind}
	t, seen := o.known[id]
	if seen {
		return t
	}
	t = o.inFiles(apiVersion, kind)
	for i := 0; i < len(manifests) && !t.Known(); i++ {
		if m := manifests[i]; m.Kind == definitionKind {
			if t = definedIn([]byte(m.Text), apiVersion, kind); t.Known() {
				o.rendered = append(o.rendered, m.Text)
			}
		}
	}
	o.known[id] = t
	return t
}

func (o *objectTypes) renderedDefinitions() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.rendered)
}

// apart returns types that have seen none of the manifests that these have.
func (o *objectTypes) apart() *objectTypes {
	return &objectTypes{inFiles: o.inFiles, known: map[[2]string]kube.Type{}}
}
