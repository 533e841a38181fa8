package rules

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/trial"
)

// generatedEntries returns those of a Secret that hold a random string or a new certificate.
func generatedEntries(o probe.Rendered) (fields []model.Path) {
	if o.Kind != "Secret" || o.Manifest.Hook || !o.Manifest.HasGenerated() {
		return nil
	}
	for _, t := range o.Texts() {
		first, last := o.Lines(t.Field)
		for line := first; line <= last && t.Secret; line++ {
			if o.Manifest.Generated(line) {
				fields = append(fields, t.Field)
				break
			}
		}
	}
	return fields
}

// mayIgnore reports whether ignoreDifferences may cover an entry of a Secret.
func mayIgnore(sync *helm.Sync, secret, entry string) bool {
	covers := func(pointer string) bool {
		return slices.Contains([]string{"/data", "/data/" + entry, "/stringData", "/stringData/" + entry}, pointer)
	}
	return slices.ContainsFunc(sync.Ignored, func(d helm.IgnoredDifference) bool {
		return (d.Kind == "Secret" || d.Kind == "*") && (d.Name == "" || d.Name == secret) && (d.Other || slices.ContainsFunc(d.JSONPointers, covers))
	})
}

// regenerated finds the Secrets whose data Argo CD would change with each render, since lookup finds nothing there.
func regenerated(p *Pass, sync *helm.Sync) {
	for _, o := range p.Base.Objects {
		fields := slices.DeleteFunc(generatedEntries(o), func(field model.Path) bool { return mayIgnore(sync, o.Name, field.Last().Key()) })
		if len(fields) == 0 || p.Base.Result.Failure != nil {
			continue
		}
		var names []string
		f := warning(nil, "")
		for _, field := range fields {
			names, f.Targets = append(names, field.Last().Key()), append(f.Targets, p.Base.Target(o, field))
		}
		f.Message = fmt.Sprintf("Argo CD renders without lookup, so the Secret %s gets a new %s with every render, and a sync replaces the old; "+
			"give a fixed one, or list it under ignoreDifferences", o.Name, strings.Join(names, ", "))
		trace := p.Trace()
		if trace == nil {
			return
		}
		origin := trace.Origin(render.Line{Manifest: o.Index, Line: f.Targets[0].Line})
		f.Key = p.cache.switches.Once(p.Trials, fmt.Sprint("generated ", o.Name, fields[0], p.OutputLines()), func() model.Path { return keyThatFixes(p, o, fields[0], origin) })
		// Where one key leaves several Secrets to chance, they are one mistake.
		if i := slices.IndexFunc(p.findings.All(), func(old *finding.Raw) bool { return old.Rule == p.rule && len(f.Key) > 0 && old.Key.Equal(f.Key) }); i >= 0 {
			p.findings.All()[i].Targets = append(p.findings.All()[i].Targets, f.Targets...)
			continue
		}
		if f.Key == nil {
			if f.File = p.Chart.OnDisk(origin.Template); f.File != "" {
				f.Line = origin.Line
			}
		}
		p.report(f)
	}
}

// keyThatFixes returns an empty key that, once it is given, leaves an entry no longer to chance, or nil.
// One that fills the entry comes before one that does away with the Secret.
func keyThatFixes(p *Pass, secret probe.Rendered, field model.Path, origin render.Origin) (found model.Path) {
	const mostTries = 8
	keys := slices.DeleteFunc(slices.Concat(origin.Keys, origin.Switches), func(key model.Path) bool { return p.Value(key) != nil && p.Value(key) != "" })
	// Its name may change with the key, so it is known by its template.
	count := func(o *probe.Observation) (has, generated int) {
		for _, other := range o.Objects {
			if other.Manifest.Template != secret.Manifest.Template || !probe.Has(other.Tree, field) {
				continue
			}
			if has++; slices.ContainsFunc(generatedEntries(other), field.Equal) {
				generated++
			}
		}
		return has, generated
	}
	had, before := count(p.Base)
	for _, key := range keys[:min(len(keys), mostTries)] {
		after := p.Probe(p.Base, model.Set(key, trial.Word))
		switch has, generated := count(after); {
		case after.Result.Failure != nil || generated >= before:
		case has == had:
			return key
		case found == nil:
			found = key
		}
	}
	return found
}
