package migrate

import (
	"cmp"
	"fmt"

	"github.com/Masterminds/semver/v3"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

// A flaw is something in a chart's output that a cluster would refuse.
type flaw struct {
	id      string // the same in both versions of a chart
	message string
	isGap   bool // something is missing, which another override may yet give
}

// newFlaw describes a flaw that a move brings about in the new chart, or returns "".
func (m *migration) newFlaw(before, after *output) string {
	return cmp.Or(m.next.newFlaws(after.result, false, before.result, m.old.render(m.old.values).result)...)
}

// newFlaws describes the flaws of a result that none of the earlier ones has.
func (s *side) newFlaws(result *render.Result, withGaps bool, earlier ...*render.Result) (messages []string) {
	found := filter(s.flawsIn(result), func(f flaw) bool { return withGaps || !f.isGap })
	if len(found) == 0 {
		return nil
	}
	known := s.flawIDs(earlier...)
	for _, f := range found {
		if !known[f.id] {
			messages, known[f.id] = append(messages, f.message), true
		}
	}
	return messages
}

func (s *side) flawIDs(results ...*render.Result) map[string]bool {
	ids := map[string]bool{}
	for _, result := range results {
		for _, f := range s.flawsIn(result) {
			ids[f.id] = true
		}
	}
	return ids
}

func (s *side) flawsIn(result *render.Result) (flaws []flaw) {
	made := map[[3]string]bool{}
	for _, m := range result.Manifests {
		if m.Broken || m.Hook || m.Kind == "" || m.Kind == "CustomResourceDefinition" {
			continue
		}
		if _, known := s.flaws[m.Text]; !known {
			s.flaws[m.Text] = flawsOf(m)
		}
		flaws = append(flaws, s.flaws[m.Text]...)
		id := [3]string{m.Kind, m.Namespace, m.Name}
		if made[id] && m.Name != "" {
			flaws = append(flaws, flaw{id: m.Kind, message: fmt.Sprintf("%s/%s is made twice", m.Kind, m.Name)})
		}
		made[id] = true
	}
	return flaws
}

func flawsOf(m *render.Manifest) (flaws []flaw) {
	// Only the form of an object is judged, and the newest cluster has the most fields.
	minor := int(semver.MustParse(render.DefaultKubeVersion).Minor())                                                   //nolint:gosec // it is a constant
	objects, _ := kube.Validate(m.Text, kube.Cluster{Minor: minor, Assumed: true, Apply: kube.Apply{ServerSide: true}}) // it is not broken
	for _, o := range objects {
		if o.MayRepeatKeys {
			flaws = append(flaws, flaw{id: family(o.Kind) + " twice", message: fmt.Sprintf("%s/%s has a key twice", o.Kind, o.Name)})
		}
		for _, p := range o.Problems {
			isGap := p.Fault == kube.Missing || p.Field.Equal(model.Keys("metadata", "name"))
			if !p.Warning && (p.Fault == kube.WrongType || p.Fault == kube.Unknown && p.Value != nil || isGap) {
				id := fmt.Sprint(family(o.Kind), p.Fault, dotted(p.Field))
				flaws = append(flaws, flaw{id, fmt.Sprintf("%s of %s/%s is not valid: %s", p.Field, o.Kind, o.Name, p.Message), isGap})
			}
		}
	}
	return flaws
}
