package upgrade

import (
	"fmt"
	"strings"
	"testing"

	"helm-tweak/render"
)

func TestWhatTakesThePlaceOfAStatefulSet(t *testing.T) {
	workload := func(template, kind, name, spec string) *render.Manifest {
		return &render.Manifest{Template: template, Text: fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {%s}}", kind, name, spec)}
	}
	const claims = "volumeClaimTemplates: [{metadata: {name: data}}]"
	old, other := workload("db/templates/main.yaml", "StatefulSet", "main", claims), workload("db/templates/other.yaml", "StatefulSet", "other", claims)
	for _, c := range []struct {
		next *render.Manifest
		want string
	}{
		{workload("db/templates/node.yaml", "StatefulSet", "node", claims), "StatefulSet/node"},
		{workload("db/templates/main.yaml", "Deployment", "main", ""), "Deployment/main"},
		{workload("db/charts/cache/templates/a.yaml", "StatefulSet", "cache", claims), ""},
		{workload("db/templates/web.yaml", "Deployment", "web", ""), ""},
		{workload("db/templates/other.yaml", "StatefulSet", "other", claims+", replicas: 2"), ""},
	} {
		var got string
		for _, h := range Compare(Side{Manifests: []*render.Manifest{old, other}}, Side{Manifests: []*render.Manifest{c.next}}, Method{}) {
			if h.Object.Name == "main" {
				got, _, _ = strings.Cut(h.Message, " takes the place")
			}
		}
		if got != c.want {
			t.Errorf("with %s, %q takes its place; want %q", c.next.Text, got, c.want)
		}
	}
}
