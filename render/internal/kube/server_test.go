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
	total, refused, random := 0, 0, rand.New(rand.NewPCG(1, 2))
	for _, object := range validObjects(t) {
		if refusal := server.Refusal(object.Tree); refusal != "" {
			t.Fatalf("the server refuses a valid object: %s", refusal)
		}
		for field, value := range model.Walk(object.Tree) {
			if len(field) == 1 && (field[0].Key() == "kind" || field[0].Key() == "apiVersion") {
				continue
			}
			for _, spoil := range differential.Spoils(value) {
				if !differential.Full() && random.IntN(8) > 0 {
					continue
				}
				spoilt := model.With(object.Tree, field, spoil)
				text, _ := json.Marshal(spoilt)
				problems := slices.DeleteFunc(problemsOf(t, string(text), cluster), func(p kube.Problem) bool { return p.Warning })
				refusal := server.Refusal(spoilt)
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
	t.Logf("%d spoilt objects, of which Kubernetes %s refused %d", total, server.Version, refused)
}
