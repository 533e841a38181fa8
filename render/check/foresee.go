package check

import (
	"context"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/fields"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
	"helm-tweak/render/upgrade"
)

// An Upgrade is the step from an earlier version of a release to the one that is checked.
type Upgrade struct {
	// User and Defaults are the earlier values.
	User, Defaults model.Values
	// Hazards are those of the checked result, and Judge gives those of any other.
	Hazards []upgrade.Hazard
	Judge   blame.Judge
}

var severities = map[upgrade.Grade]Severity{upgrade.Notable: Info, upgrade.Risky: Warning, upgrade.Refused: Error}

// Foresee makes findings of an upgrade's hazards, each on the key that brings it.
// The result must have been rendered from the stack.
func (c *Checker) Foresee(ctx context.Context, stack model.Stack, result *render.Result, u Upgrade) ([]Finding, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	in, err := probe.NewInputs(c.chart, stack.Layers)
	if err != nil || len(u.Hazards) == 0 {
		return nil, err
	}
	trace, err := c.renderer.Trace(ctx, result)
	if err != nil {
		return nil, err
	}
	f := forecast{in: in, stack: stack, result: result, trace: trace, change: blame.NewChange(ctx, c.renderer, u.Judge, in, u.User, u.Defaults)}
	var list finding.List
	for _, h := range u.Hazards {
		if raw := f.explain(h); list.Merge(raw, false) == nil {
			list.Add(raw)
		}
	}
	redactor := sync.OnceValue(func() *secret.Redactor {
		return secret.NewRedactor(result.Manifests, secret.Values{Merged: in.User, Layers: in.Layers, Defaults: in.Chart.Defaults(), Facts: result.Facts()}, secret.Values{Merged: u.User, Defaults: u.Defaults})
	})
	var findings []Finding
	for _, raw := range list.All() {
		findings = append(findings, published(raw, redactor, in, c.config))
	}
	sortByPlace(findings, stack.Layers)
	return findings, f.change.Err()
}

// A forecast finds the keys behind the hazards of one result.
type forecast struct {
	in     *probe.Inputs
	stack  model.Stack
	result *render.Result
	trace  *render.Trace
	change *blame.Change
}

func (f forecast) explain(h upgrade.Hazard) *finding.Raw {
	raw := &finding.Raw{NamesKeysOnly: h.Key != nil, Finding: Finding{Rule: h.Rule, Severity: severities[h.Grade], Message: h.Message, Key: h.Key}, Secret: secret.IsData(h.Object.Kind, h.Field)}
	suspects := f.place(raw, h)
	rendered := probe.ValueAt(h.Object.Tree, h.Field)
	// The key whose value stands in the field, or would if it had one.
	own := slices.IndexFunc(suspects, func(key model.Path) bool {
		value := f.in.Value(key)
		return probe.SameScalar(value, rendered) || raw.Secret && h.Standing && (value == nil || value == "") && isSecretKey(key)
	})
	if !h.Standing && h.Key == nil {
		if revert, enough, found := f.change.Find(h, suspects); found {
			raw.Key = revert.Path
			if enough && h.Grade != upgrade.Notable {
				f.propose(raw, "Go back to ", "Write the earlier value, which is secret", revert)
			}
		}
	}
	if own >= 0 && raw.Key == nil {
		raw.Key = suspects[own]
	}
	if own >= 0 && h.Live != nil {
		if edit := model.Set(suspects[own], h.Live); f.change.Without(h, edit) {
			f.propose(raw, "Take the cluster's ", "Write the cluster's value, which is secret", edit)
		}
	}
	if len(raw.Key) > 0 {
		f.in.Locate(&raw.Finding)
	} else if m := h.Object.Manifest; m != nil {
		raw.File = f.in.Chart.OnDisk(m.Template)
	}
	return raw
}

func isSecretKey(key model.Path) bool {
	return secret.IsName(key.Last().Key()) || key.Last().Key() == "value" && len(key) > 1 && secret.IsName(key.Parent().Last().Key())
}

// place gives a finding its target, and returns the keys that feed the hazard's field.
func (f forecast) place(raw *finding.Raw, h upgrade.Hazard) (keys []model.Path) {
	m := h.Object.Manifest
	if m == nil {
		return nil
	}
	t := Target{Kind: h.Object.Kind, Name: h.Object.Name, Field: h.Field.String(), Template: m.Template}
	if i := slices.Index(f.result.Manifests, m); i >= 0 {
		first, last := fields.Parse(m.Text).Lines(h.Object.Root.Join(h.Field...))
		t.Manifest, t.Line = m, max(first, 1)
		for line := t.Line; line <= last && len(h.Field) > 0; line++ {
			keys = append(keys, f.trace.Origin(render.Line{Manifest: i, Line: line}).Keys...)
		}
	}
	raw.Targets = []Target{t}
	return keys
}

// propose offers an edit that was seen to work, if the files take it.
func (f forecast) propose(raw *finding.Raw, verb, discreet string, edit model.Edit) {
	fix := finding.Propose("Remove it again", false, edit)
	if edit.Op == model.OpSet {
		fix.Title, fix.SpellsValue = "Go back to the earlier value", model.IsLeaf(edit.Value)
		if fix.SpellsValue {
			fix.Discreet = discreet
			fix.Title, raw.Shown = verb+kube.Show(edit.Value), append(raw.Shown, edit.Value)
		}
	}
	if _, err := fix.Apply(f.stack); err == nil {
		raw.Proposals = append(raw.Proposals, fix)
	}
}

// An Outlook is what an upgrade adds to the findings of a release.
type Outlook struct {
	Findings []Finding
	Silenced []Silenced
	// Accepted are the objects that a cluster is known to take, with their pods.
	Accepted []upgrade.ID
	// KnowsEarlier says that a cluster has shown which objects the release has now.
	KnowsEarlier bool
}

// Losses returns the part about lost data that some findings do not tell already.
func (o Outlook) Losses(told []Finding) Outlook {
	isOther := func(f Finding) bool {
		return f.Rule != upgrade.RuleDataLoss || slices.ContainsFunc(told, func(known Finding) bool { return known.Message == f.Message })
	}
	return Outlook{
		Findings: slices.DeleteFunc(slices.Clone(o.Findings), isOther),
		Silenced: slices.DeleteFunc(slices.Clone(o.Silenced), func(s Silenced) bool { return isOther(s.Finding) }),
	}
}

// FromHazard returns the finding of a hazard that stands on no key.
func FromHazard(h upgrade.Hazard, file string) Finding {
	return Finding{Rule: h.Rule, Severity: severities[h.Grade], File: file, Message: h.Message}
}

// NotForeseen returns the outlook that says why there is none. The release may be nil.
func (c Config) NotForeseen(r *source.Release, severity Severity, reason string) Outlook {
	f := Finding{Rule: upgrade.RuleUpgrade, Severity: severity, Message: "not checked as an upgrade: " + reason, Unchecked: true}
	if r != nil {
		f.File, f.Line = r.File, r.Line
	}
	var o Outlook
	o.Findings, o.Silenced = c.Sift([]Finding{f}, Subject{Release: r, Read: model.ReadFile})
	return o
}

// serverRules are those that say what a server would refuse in one object.
var serverRules = []string{
	finding.RuleAnnotation, finding.RuleField, finding.RuleLabel, finding.RulePodSecurity, finding.RuleQuantity, finding.RuleReference, finding.RuleType,
}

// Over joins the outlook with the findings of the result that is on show. A refusal that they explain
// already is left out, and an error of theirs that the cluster has refuted becomes a warning.
func (o Outlook) Over(findings []Finding, result *render.Result) []Finding {
	all := slices.Clone(findings)
	isInDoubt := func(t Target) bool {
		return !slices.ContainsFunc(o.Accepted, func(id upgrade.ID) bool { return id.Kind == t.Kind && id.Name == t.Name })
	}
	for i, f := range all {
		if f.Severity == Error && slices.Contains(serverRules, f.Rule) && len(f.Targets) > 0 && !slices.ContainsFunc(f.Targets, isInDoubt) {
			all[i].Severity, all[i].Message = Warning, f.Message+"; this cluster takes it all the same"
		}
	}
	own := all
	for _, f := range o.Findings {
		if f.Severity != Error || !slices.ContainsFunc(own, func(known Finding) bool { return known.Severity == Error && explains(known, f) }) {
			all = append(all, retargeted(f, result))
		}
	}
	slices.SortStableFunc(all, finding.Compare)
	return all
}

// explains reports whether a finding is about the key or the field for which a cluster refuses an object.
func explains(known, refusal Finding) bool {
	if len(known.Key) > 0 && len(refusal.Key) > 0 {
		return known.Key.Overlaps(refusal.Key)
	}
	return slices.ContainsFunc(known.Targets, func(a Target) bool {
		return slices.ContainsFunc(refusal.Targets, func(b Target) bool {
			return a.Kind == b.Kind && a.Name == b.Name && (strings.HasPrefix(a.Field, b.Field) || strings.HasPrefix(b.Field, a.Field))
		})
	})
}

// retargeted points a finding at the manifests of another render of the same values, if there is one.
func retargeted(f Finding, result *render.Result) Finding {
	if result == nil {
		return f
	}
	f.Targets = slices.Clone(f.Targets)
	for i, t := range f.Targets {
		f.Targets[i].Manifest = nil
		for _, m := range result.Manifests {
			if t.Manifest != nil && m.Template == t.Template && m.Kind == t.Manifest.Kind && m.Name == t.Manifest.Name {
				f.Targets[i].Manifest = m
			}
		}
	}
	return f
}
