package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/check/internal/rules"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
)

// A diagnosis turns the symptoms of one check into findings.
type diagnosis struct {
	lab          *probe.Lab
	rules        rules.Set
	causes       *blame.Memory
	prover       *blame.Prover
	showSecrets  bool
	placeholders []*regexp.Regexp
	findings     finding.List
	explaining   []*probe.Symptom // reported, and with another field's warning to explain
}

// mostLayersOfFailure bounds how many failures are set aside, one behind the
// other, to check what they keep from rendering.
const mostLayersOfFailure = 4

// reportSymptoms reports the symptoms of the checked result, and then those that a failure hides.
func (d *diagnosis) reportSymptoms() {
	o, previous := d.lab.Base, new(probe.Observation)
	for range mostLayersOfFailure {
		var cures []model.Edit
		for _, s := range errorsFirst(o.Symptoms) {
			if previous.Shows(s) || d.explained(s) || d.lab.Stopped() {
				continue
			}
			cures = append(cures, d.examine(s)...)
		}
		if cures == nil {
			return
		}
		previous, o = o, d.lab.Probe(o, cures...)
	}
}

func (d *diagnosis) explained(s *probe.Symptom) bool {
	return s.Warning && slices.ContainsFunc(d.explaining, func(by *probe.Symptom) bool { return by.Object == s.Object && by.Explains.Equal(s.Field) })
}

// examine reports a symptom if it is the release's own. For a failure, it
// returns the edits that set it aside.
func (d *diagnosis) examine(s *probe.Symptom) []model.Edit {
	var c blame.Cause
	encrypted := blame.FollowsCipher(d.lab, s)
	if !encrypted {
		c = d.causes.Find(d.lab, s, d.findings.All())
		encrypted = d.lab.Sealed() && c.IsCipher(s)
	}
	switch {
	case encrypted && s.Failure != nil && c.Cure == nil:
		likely, _ := d.lab.StandIns()
		return likely
	case encrypted:
	// Behind a failure the values are not quite the user's, so only what
	// clearly comes from theirs is reported.
	case s.In != d.lab.Base && !d.isUsers(c):
		return nil
	default:
		d.report(s, c)
	}
	if s.Failure == nil || c.Cure == nil {
		return nil
	}
	return []model.Edit{*c.Cure}
}

// errorsFirst orders symptoms so that a warning that follows from an error finds its key taken.
func errorsFirst(symptoms []*probe.Symptom) []*probe.Symptom {
	var errors, warnings []*probe.Symptom
	for _, s := range symptoms {
		if s.Warning {
			warnings = append(warnings, s)
		} else {
			errors = append(errors, s)
		}
	}
	return append(errors, warnings...)
}

func (d *diagnosis) isUsers(c blame.Cause) bool {
	value, set := model.Lookup(d.lab.User, c.Key)
	return set && len(c.Key) > 0 && !c.Indirect && model.Equal(c.Value, value)
}

func (d *diagnosis) report(s *probe.Symptom, c blame.Cause) {
	f, c := d.grade(s, c)
	if _, set := d.lab.Setter(f.Key); (s.NeedsKey || s.Own) && !set {
		return
	}
	if s.Explains != nil {
		d.explaining = append(d.explaining, s)
	}
	d.aim(f, s)
	if explain := d.rules.Of(s).Explain; explain != nil {
		f.Message = explain(d.lab.Inputs, s, c)
	}
	if s.Failure != nil && f.Secret && !d.showSecrets { // a parser quotes what it stumbles on
		f.Message = secret.Quotations(f.Message)
	}
	d.rules.Word(d.lab, s, c, f)

	// One key is one mistake, unless it is a switch or a block of text.
	text, _ := c.Value.(string)
	same := d.findings.Absorb(f, len(f.Key) > 0 && !c.Indirect && !strings.Contains(strings.TrimSpace(text), "\n"))
	if same != nil {
		// A schema may allow what the server does not, so to satisfy it is not enough.
		if same.Rule == finding.RuleSchema && f.Severity == Error && f.Key.HasPrefix(same.Key) && !c.Indirect {
			same.Proposals = d.prover.Removing(s, same.Proposals)
		}
		return
	}
	f.Proposals = d.prover.Curing(s, c, f.Proposals)
	if len(f.Key) > 0 {
		d.lab.Locate(&f.Finding)
	} else {
		d.locateInChart(&f.Finding, s)
	}
	d.findings.Add(f)
}

// grade starts the finding of a symptom. Where the fault is not the key's
// after all, the cause that it returns is the chart.
func (d *diagnosis) grade(s *probe.Symptom, c blame.Cause) (*finding.Raw, blame.Cause) {
	f := &finding.Raw{
		Finding: Finding{Rule: s.Rule, Severity: Error, Message: s.Message},
		Shown:   []any{s.Value}, Indirect: c.Indirect, Mistyped: s.Fault == kube.WrongType && model.Equal(s.Value, c.Value),
	}
	f.Subjects = s.Subjects
	if text, ok := s.Value.(string); ok && (s.Fault == kube.Dangling || s.Rule == finding.RuleQuantity) {
		f.Subjects = []string{text}
	}
	if s.Warning {
		f.Severity = Warning
		if c.Indirect && !s.OnSwitch && s.Rule != finding.RuleReference { // the user only switched on what the chart gets wrong
			f.Message += fmt.Sprintf("; the fault is in the chart's template, and %s only brings it out", c.Key)
			c = blame.Cause{}
		}
	}
	if s.Fault == kube.Unserved && !probe.SameScalar(c.Value, s.Value) && d.lab.Chart.AsksCluster(s.Template(), s.APIVersion) {
		f.Severity, c = Info, blame.Cause{}
		f.Message += "; the chart asks the cluster which APIs it has, so pass --api-versions to see what it would install"
	}
	f.Key = c.Key
	return f, c
}

// aim gives a finding its place in the output, and notes whether that is secret.
func (d *diagnosis) aim(f *finding.Raw, s *probe.Symptom) {
	switch {
	case s.Failure == nil:
		f.Targets, f.Secret = []Target{d.lab.Base.Target(s.Rendered, s.Field)}, secret.IsData(s.Kind, s.Field) || s.Rule == finding.RuleSecret || s.Secret
	case s.Manifest != nil:
		t := Target{Kind: s.Manifest.Kind, Name: s.Manifest.Name, Template: s.Manifest.Template}
		if s.In == d.lab.Base {
			t.Manifest, t.Line = s.Manifest, s.Failure.ManifestLine
		}
		f.Targets, f.Secret = []Target{t}, secret.IsManifest(s.Manifest)
	case s.Failure.Template != "":
		f.Targets = []Target{{Template: s.Failure.Template}}
		f.InSecretTemplate = s.Failure.Kind == render.FailureTemplate && d.lab.Chart.MakesSecret(s.Failure.Template)
	}
}

// locateInChart points a finding without a key at the template that made it.
func (d *diagnosis) locateInChart(f *Finding, s *probe.Symptom) {
	name, line := d.origin(s)
	f.File = d.lab.Chart.OnDisk(name)
	if f.File != "" && line > 0 {
		f.Line, f.Source = line, d.lab.Chart.Line(name, line)
	}
}

// origin returns the chart's file that made a symptom, and the line in it or 0.
func (d *diagnosis) origin(s *probe.Symptom) (string, int) {
	if s.Failure != nil && (s.Failure.Line > 0 || s.Manifest == nil) {
		return s.Template(), s.Failure.Line
	}
	if s.In != d.lab.Base {
		return s.Template(), 0
	}
	trace := d.lab.Trace()
	if trace == nil {
		return s.Template(), 0
	}
	first, _ := s.Span()
	if origin := trace.Origin(render.Line{Manifest: s.Index, Line: first}); origin.Line > 0 {
		return origin.Template, origin.Line
	}
	return s.Template(), 0
}

// publish returns the findings that are not ignored, with the fixes that work
// and without their secrets.
func (d *diagnosis) publish(ignores func(Finding) bool) []Finding {
	redactor := sync.OnceValue(func() *secret.Redactor {
		return secret.NewRedactor(d.lab.Base.Result.Manifests, secret.Values{Merged: d.lab.User, Layers: d.lab.Layers, Defaults: d.lab.Chart.Defaults()})
	})
	findings := []Finding{}
	for _, f := range d.findings.All() {
		if ignores(f.Finding) {
			continue
		}
		f.Proposals = d.prover.Harmless(f)
		if !d.showSecrets {
			maskAround(f, redactor(), d.lab.Inputs, d.placeholders)
		}
		for _, proposal := range f.Proposals {
			f.Fixes = append(f.Fixes, proposal.Fix)
		}
		findings = append(findings, f.Finding)
	}
	return findings
}
