//go:build integration

package kube_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/version"

	"helm-tweak/model"
	"helm-tweak/render/internal/differential"
	"helm-tweak/render/internal/kube"
)

// TestAgreesWithServer spoils every field of every valid object in every way
// (unless differential.Full, a seeded eighth of them), and needs the server's verdict each time.
func TestAgreesWithServer(t *testing.T) {
	server := differential.Connect(t)
	cluster := kube.Cluster{Minor: int(version.MustParse(server.Version).Minor())}
	server.Define(t, one(t, read(t, "widget.yaml"), cluster).Tree)
	t.Run("create", func(t *testing.T) { agrees(t, server.Refusal, cluster) })
	cluster.Apply.ServerSide = true
	t.Run("apply", func(t *testing.T) { agrees(t, server.ApplyRefusal, cluster) })
}

// spoils adds the lists and nulls that are hard on server-side apply, which are always tried.
func spoils(value any, cluster kube.Cluster, random *rand.Rand) []any {
	spoils := slices.DeleteFunc(differential.BadValues(value), func(any) bool { return !differential.Full() && random.IntN(8) > 0 })
	if list, _ := value.([]any); len(list) > 0 && cluster.Apply.ServerSide {
		spoils = append(spoils, append([]any{nil}, list...), append([]any{list[0]}, list...), append([]any{model.Values{}}, list...))
	}
	if entries, isMap := value.(model.Values); isMap && cluster.Apply.ServerSide {
		spoils = append(spoils, model.With(entries, model.Keys("unheardOf"), nil))
	}
	return spoils
}

func agrees(t *testing.T, refusalOf func(map[string]any) string, cluster kube.Cluster) {
	total, refused, random := 0, 0, rand.New(rand.NewPCG(1, 2))
	for _, object := range validObjects(t) {
		if refusal := refusalOf(object.Tree); refusal != "" {
			t.Fatalf("the server refuses a valid object: %s", refusal)
		}
		for field, value := range model.Walk(object.Tree) {
			if len(field) == 1 && (field[0].Key() == "kind" || field[0].Key() == "apiVersion") {
				continue
			}
			for _, spoil := range spoils(value, cluster, random) {
				spoilt := model.With(object.Tree, field, spoil)
				text, _ := json.Marshal(spoilt)
				problems := slices.DeleteFunc(problemsOf(t, string(text), cluster), func(p kube.Problem) bool { return p.Warning })
				refusal := refusalOf(spoilt)
				total++
				if refusal != "" {
					refused++
				}
				switch spelt := model.FormatJSON(spoil, ""); {
				case refusal != "" && len(problems) == 0:
					t.Errorf("missed: %s %s = %.30s: %.300s", object.Kind, field, spelt, refusal)
				case refusal == "" && len(problems) > 0:
					t.Errorf("false alarm: %s %s = %.30s: %s", object.Kind, field, spelt, problems[0].Message)
				}
			}
		}
	}
	t.Logf("%d spoilt objects, of which Kubernetes 1.%d refused %d", total, cluster.Minor, refused)
}

// TestAgreesWithServerAtTheBorder tries what no spoil of a valid object brings about.
func TestAgreesWithServerAtTheBorder(t *testing.T) {
	server := differential.Connect(t)
	cluster := kube.Cluster{Minor: int(version.MustParse(server.Version).Minor())}
	server.Define(t, one(t, read(t, "widget.yaml"), cluster).Tree)
	var objects []model.Values
	for _, b := range borderlines() {
		objects = append(objects, one(t, b.text, cluster).Tree)
	}
	for _, object := range validObjects(t) {
		for _, finalizer := range []string{"cleanup", "example.com/cleanup", "not a name"} {
			objects = append(objects, model.With(object.Tree, model.Keys("metadata", "finalizers"), []any{finalizer}))
		}
	}
	for _, object := range objects {
		text := model.FormatJSON(object, "")
		if refusal := server.Refusal(object); refuses(t, text, cluster) != (refusal != "") {
			t.Errorf("the server answers %q to %.400s", refusal, text)
		}
	}
	t.Logf("%d objects", len(objects))
}
