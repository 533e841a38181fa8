package check

import (
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
)

// reportPostRendering tells what a post-renderer broke from what the values or
// the chart did, and reports the changes that nobody asked it for.
func reportPostRendering(p *pass) {
	for _, f := range p.findings {
		if len(f.Targets) > 0 && rewrittenAt(f.Targets[0]) {
			f.Message += "; post-rendering changed this field, which Helm had rendered otherwise"
		}
	}
	for i, m := range p.base.result.Manifests {
		for _, s := range m.Retyped() {
			target := Target{Kind: m.Kind, Name: m.Name, Field: s.Field.String(), Template: m.Template, Manifest: m, Line: s.Line}
			if slices.ContainsFunc(p.findings, func(f *draft) bool {
				return slices.ContainsFunc(f.Targets, func(t Target) bool { return t.Manifest == m && t.Line == s.Line })
			}) {
				continue
			}
			f := &draft{Finding: Finding{Rule: RuleRelease, Severity: Warning, Targets: []Target{target}}, secret: secret.IsManifest(m), shown: []any{s.Spelling, s.After}}
			f.Message = fmt.Sprintf("post-rendering turns the bare %s into the string %q, though no patch asks for it; the template should quote it", s.Spelling, s.After)
			if model.TypeOf(s.Before) != model.TypeString && p.WantsString(m, s.Line) {
				f.Severity = Info // a string is the only thing that could be meant
			}
			if trace := p.trace(); trace != nil {
				origin := trace.Origin(render.Line{Manifest: i, Line: s.Line})
				f.File, f.Line = p.chart.onDisk(origin.Template), origin.Line
				if len(origin.Keys) > 0 && scalarText(p.value(origin.Keys[0])) == s.Spelling {
					f.Key = origin.Keys[0]
					p.locate(&f.Finding)
				}
			}
			if same := slices.IndexFunc(p.findings, func(g *draft) bool { return g.Message == f.Message && g.File == f.File && g.Line == f.Line }); same >= 0 {
				p.findings[same].Targets = append(p.findings[same].Targets, target)
			} else {
				p.findings = append(p.findings, f)
			}
		}
	}
}

// rewrittenAt reports whether a target's field is not as Helm rendered it.
func rewrittenAt(t Target) bool {
	if t.Manifest == nil || t.Manifest.Original() == nil || t.Field == "" {
		return false
	}
	before, errBefore := model.ParseDocument("", []byte(t.Manifest.Original().Text))
	after, errAfter := model.ParseDocument("", []byte(t.Manifest.Text))
	if errBefore != nil || errAfter != nil {
		return false
	}
	field, err := model.Resolver{Values: after.Values()}.Resolve(t.Field)
	return err == nil && !model.Equal(valueAt(before.Values(), field), valueAt(after.Values(), field))
}
