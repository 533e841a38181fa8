package rules

import (
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
)

// The faults of the manifest itself come from package source.
func releaseRule(s Settings) Rule {
	return Rule{
		ID:  finding.RuleRelease,
		Doc: "A GitOps manifest does not pass its values to Helm as intended, or its tool changes one unasked.",
		Try: func(p *Pass) {
			postRendered(p)
			if kube.ApplyOf(s.Helm).ArgoCD && s.Sync != nil {
				regenerated(p, s.Sync)
			}
		},
	}
}

func postRendered(p *Pass) {
	for _, f := range p.findings.All() {
		if len(f.Targets) > 0 && rewrittenAt(f.Targets[0]) {
			f.Message += "; post-rendering changed this field, which Helm had rendered otherwise"
		}
	}
	for i, m := range p.Base.Result.Manifests {
		for _, scalar := range m.Retyped() {
			reportRetyped(p, i, scalar)
		}
	}
}

// reportRetyped reports a change to manifest i that nobody asked the post-renderer for.
func reportRetyped(p *Pass, i int, s render.Retyped) {
	m, known := p.Base.Result.Manifests[i], p.findings.All()
	if slices.ContainsFunc(known, func(f *finding.Raw) bool {
		return slices.ContainsFunc(f.Targets, func(t finding.Target) bool { return t.Manifest == m && t.Line == s.Line })
	}) {
		return
	}
	f := warning(nil, fmt.Sprintf("post-rendering turns the bare %s into the string %q, though no patch asks for it; the template should quote it", s.Spelling, s.After))
	f.Rule, f.Secret, f.Shown = p.rule, secret.IsManifest(m), []any{s.Spelling, s.After}
	f.Targets = []finding.Target{{Kind: m.Kind, Name: m.Name, Field: s.Field.String(), Template: m.Template, Manifest: m, Line: s.Line}}
	if model.TypeOf(s.Before) != model.TypeString && takesString(p.Base, m, s.Field) {
		f.Severity = finding.Info // a string is the only thing that could be meant
	}
	trace := p.Trace()
	if trace != nil {
		origin := trace.Origin(render.Line{Manifest: i, Line: s.Line})
		f.File, f.Line = p.Chart.OnDisk(origin.Template), origin.Line
		if len(origin.Keys) > 0 && probe.ScalarText(p.Value(origin.Keys[0])) == s.Spelling {
			f.Key = origin.Keys[0]
			p.Locate(&f.Finding)
		}
	}
	if same := slices.IndexFunc(known, func(g *finding.Raw) bool { return g.Message == f.Message && g.File == f.File && g.Line == f.Line }); same >= 0 {
		known[same].Targets = append(known[same].Targets, f.Targets...)
	} else {
		p.findings.Add(f)
	}
}

func takesString(o *probe.Observation, m *render.Manifest, field model.Path) bool {
	return slices.ContainsFunc(o.Objects, func(r probe.Rendered) bool {
		return r.Manifest == m && field.HasPrefix(r.Root) && r.Takes(field[len(r.Root):]) == kube.TakesString
	})
}

// rewrittenAt reports whether a target's field is not as Helm rendered it.
func rewrittenAt(t finding.Target) bool {
	if t.Manifest == nil || t.Manifest.Original() == nil || t.Field == "" {
		return false
	}
	before, errBefore := model.ParseDocument("", []byte(t.Manifest.Original().Text))
	after, errAfter := model.ParseDocument("", []byte(t.Manifest.Text))
	if errBefore != nil || errAfter != nil {
		return false
	}
	field, err := model.Resolver{Values: after.Values()}.Resolve(t.Field)
	return err == nil && !model.Equal(probe.ValueAt(before.Values(), field), probe.ValueAt(after.Values(), field))
}
