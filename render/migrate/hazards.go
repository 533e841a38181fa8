package migrate

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/render"
	"helm-tweak/render/diff"
)

// A Hazard is something that an upgrade in place would do to a resource.
type Hazard struct {
	Resource string `json:"resource"` // Kind/name
	Message  string `json:"message"`
	// Grave says that the upgrade would fail, or leave data behind.
	Grave bool `json:"grave"`
}

func (h Hazard) String() string { return strings.TrimPrefix(h.Resource+": "+h.Message, ": ") }

// hazards lists the grave ones first.
func hazards(before, after *render.Result, options render.Options) []Hazard {
	if before.Failure != nil || after.Failure != nil {
		return []Hazard{{Message: "the resources were not compared, because one version does not render"}}
	}
	var found []Hazard
	for _, c := range diff.Resources(before.Manifests, after.Manifests, diff.Options{Namespace: options.Namespace}) {
		for _, reason := range c.Refused {
			found = append(found, Hazard{c.Resource, reason, true})
		}
	}
	olds, news := installed(before), installed(after)
	pairs := pair(olds.objects, news.objects)
	for _, o := range olds.objects {
		m, twin := olds.manifests[o], news.manifests[pairs[o.id()]]
		h := Hazard{Resource: m.Kind + "/" + m.Name, Message: "the new version does not make it, so it is deleted"}
		switch {
		case twin != nil && twin.Name == m.Name && twin.Kind == m.Kind:
			continue
		case twin != nil:
			h.Message = fmt.Sprintf("it is deleted, and %s/%s takes its place", twin.Kind, twin.Name)
		}
		switch {
		case strings.Contains(m.Text, "helm.sh/resource-policy"):
			h.Message = strings.Replace(h.Message, "deleted", "left behind", 1)
			h.Grave = m.Kind == "PersistentVolumeClaim"
		case m.Kind == "PersistentVolumeClaim" || m.Kind == "CustomResourceDefinition":
			h.Message, h.Grave = h.Message+"; its data goes with it", true
		case strings.Contains(m.Text, "volumeClaimTemplates:"):
			h.Message, h.Grave = h.Message+"; its claims are named after it, so their data is left behind", true
		}
		found = append(found, h)
	}
	slices.SortStableFunc(found, func(a, b Hazard) int { return ordinal(b.Grave) - ordinal(a.Grave) })
	return found
}

// resources are the manifests that stay in the cluster, as objects without facts.
type resources struct {
	objects   []*object
	manifests map[*object]*render.Manifest
}

func installed(result *render.Result) resources {
	r := resources{manifests: map[*object]*render.Manifest{}}
	for _, m := range result.Manifests {
		if !m.Hook && m.Kind != "" {
			o := &object{kind: family(m.Kind), name: m.Name, template: withinChart(m.Template)}
			r.objects, r.manifests[o] = append(r.objects, o), m
		}
	}
	return r
}
