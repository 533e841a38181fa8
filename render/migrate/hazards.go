package migrate

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
	"helm-tweak/render/upgrade"
)

// A Hazard is something that an upgrade in place would do to a resource.
type Hazard struct {
	Resource string `json:"resource"` // Kind/name
	Message  string `json:"message"`
	// Grave says that the upgrade would fail, or leave data behind.
	Grave bool `json:"grave"`
}

func (h Hazard) String() string { return strings.TrimPrefix(h.Resource+": "+h.Message, ": ") }

// Hazards returns those of the upgrade from the Earlier values to the Layers as they are.
func (u Upgrade) Hazards(ctx context.Context) ([]Hazard, error) {
	user, err := u.Layers.Merge()
	if err != nil {
		return nil, err
	}
	rendered := func(chart, other *render.Chart, values model.Values) (*render.Result, error) {
		s, err := newSide(ctx, chart, other, u.Options, values)
		if err != nil {
			return nil, err
		}
		defer s.close()
		s.values = values
		s.learnDemands()
		return s.render(values).result, s.err
	}
	before, err := rendered(u.From, u.To, u.Earlier)
	if err != nil {
		return nil, err
	}
	after, err := rendered(u.To, u.From, user)
	if err != nil {
		return nil, err
	}
	plan := Plan{Hazards: u.hazards(before, after)}
	plan.hide(secret.NewRedactor(slices.Concat(before.Manifests, after.Manifests), secret.Values{Merged: user, Layers: u.Layers, Facts: before.Facts()}))
	return plan.Hazards, nil
}

// hazards lists the grave ones first.
func (u Upgrade) hazards(before, after *render.Result) []Hazard {
	found := changedDefinitions(u.From, u.To)
	if before.Failure != nil || after.Failure != nil {
		return append(found, Hazard{Message: "the resources were not compared, because one version does not render"})
	}
	side := func(r *render.Result) upgrade.Side {
		return upgrade.Side{Manifests: r.Manifests, Name: u.Options.ReleaseName, Namespace: cmp.Or(u.Options.Namespace, render.DefaultNamespace)}
	}
	lost := map[string]bool{}
	for _, h := range upgrade.Compare(side(before), side(after), u.Method) {
		resource := h.Object.Kind + "/" + h.Object.Name
		found, lost[resource] = append(found, Hazard{resource, h.Message, h.Grade != upgrade.Notable}), lost[resource] || h.Rule == upgrade.RuleDataLoss
	}
	olds, news := installed(before), installed(after)
	pairs := pair(olds.objects, news.objects)
	for _, o := range olds.objects {
		m, twin := olds.manifests[o], news.manifests[pairs[o.id()]]
		h := Hazard{Resource: m.Kind + "/" + m.Name, Message: "the new version does not make it"}
		if twin != nil {
			h.Message = fmt.Sprintf("%s/%s takes its place", twin.Kind, twin.Name)
		}
		if twin == nil && !lost[h.Resource] || twin != nil && (twin.Name != m.Name || twin.Kind != m.Kind) {
			found = append(found, h)
		}
	}
	slices.SortStableFunc(found, func(a, b Hazard) int { return ordinal(b.Grave) - ordinal(a.Grave) })
	return slices.Compact(found)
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

// changedDefinitions lists the CRDs under crds/ that are new or differ. Helm installs those once, and never upgrades them.
func changedDefinitions(from, to *render.Chart) (found []Hazard) {
	old, next := definitionFiles(from), definitionFiles(to)
	isShared := func(others []string) func(string) bool {
		return func(text string) bool { return slices.Contains(others, text) }
	}
	was := specsIn(slices.DeleteFunc(slices.Clone(old), isShared(next)))
	now := specsIn(slices.DeleteFunc(slices.Clone(next), isShared(old)))
	for _, name := range sortedKeys(now) {
		h := Hazard{Resource: "CustomResourceDefinition/" + name, Message: "it has changed under crds/, which Helm never upgrades; apply it yourself, unless your controller does", Grave: true}
		if was[name] == nil {
			h.Message = "it is new under crds/, which Helm installs only with a new release; apply it yourself, unless your controller does"
		}
		if !model.Equal(was[name], now[name]) {
			found = append(found, h)
		}
	}
	return found
}

var definitionFile = regexp.MustCompile(`^[^/]+(?:/charts/[^/]+)*/crds/.*\.(?:ya?ml|json)$`)

func definitionFiles(c *render.Chart) (texts []string) {
	for _, f := range c.Files() {
		if definitionFile.MatchString(f.Name) {
			texts = append(texts, string(f.Data))
		}
	}
	return texts
}

// specsIn returns the spec of each definition in some files, by its name.
func specsIn(texts []string) model.Values {
	specs := model.Values{}
	for _, text := range texts {
		docs, _ := model.ParseDocuments("crds", []byte(text)) // check reports one that does not parse
		for _, doc := range docs {
			if name, _ := model.Lookup(doc.Values(), model.Keys("metadata", "name")); doc.Values()["kind"] == "CustomResourceDefinition" {
				specs[fmt.Sprint(name)] = doc.Values()["spec"]
			}
		}
	}
	return specs
}
