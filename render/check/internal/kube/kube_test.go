package kube_test

import (
	"os"
	"strings"
	"sync"
	"testing"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/kube"
)

var current = kube.Cluster{Minor: 37}

func read(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func one(t testing.TB, text string, cluster kube.Cluster) *kube.Object {
	t.Helper()
	objects, err := kube.Validate(text, cluster)
	if err != nil || len(objects) != 1 {
		t.Fatalf("got %d objects and error %v from %s", len(objects), err, text)
	}
	return objects[0]
}

func validObjects(t testing.TB) (objects []*kube.Object) {
	for text := range strings.SplitSeq(read(t, "valid.yaml"), "\n---\n") {
		objects = append(objects, one(t, text, current))
	}
	return objects
}

var widgets = sync.OnceValue(func() *kube.Definition {
	stream, _ := os.ReadFile("testdata/widget.yaml")
	return kube.FindDefinition(stream, &kube.Object{APIVersion: "example.com/v1", Kind: "Widget"})
})

func problemsOf(t testing.TB, text string, cluster kube.Cluster) []kube.Problem {
	t.Helper()
	o := one(t, text, cluster)
	if widgets().Defines(o) {
		return append(o.Problems, widgets().Validate(o)...)
	}
	return o.Problems
}

func TestValidObjectsHaveNoProblems(t *testing.T) {
	for _, o := range validObjects(t) {
		for _, p := range problemsOf(t, model.FormatJSON(o.Tree, ""), current) {
			t.Errorf("%s %s: %s", o.Kind, p.Field, p.Message)
		}
	}
}
