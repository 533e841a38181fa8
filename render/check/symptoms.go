package check

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
)

// mostLayersOfFailure bounds how many failures are set aside, one behind the
// other, to check what they keep from rendering.
const mostLayersOfFailure = 4

// reportSymptoms turns the symptoms of the checked result into findings, and
// then those that a failure hides.
func (p *pass) reportSymptoms() {
	o, previous := p.base, &observation{}
	for range mostLayersOfFailure {
		var cures []model.Edit
		// Errors go first, so that a warning that follows from one finds its key taken.
		symptoms := slices.Clone(o.symptoms)
		slices.SortStableFunc(symptoms, func(a, b *symptom) int { return boolOrder(a.Warning) - boolOrder(b.Warning) })
		for _, s := range symptoms {
			if previous.counts[s.id] > 0 || p.stopped() {
				continue
			}
			c := p.blame(o, s)
			// Behind a failure the values are not quite the user's, so only what
			// clearly comes from theirs is reported.
			if o != p.base && (c.indirect || !has(p.user, c.key) || len(c.key) == 0 || !model.Equal(c.value, valueAt(p.user, c.key))) {
				continue
			}
			p.reportSymptom(o, s, c)
			if s.failure != nil && c.cure != nil {
				cures = append(cures, *c.cure)
			}
		}
		if cures == nil {
			return
		}
		previous, o = o, p.probe(o, cures...)
	}
}

func boolOrder(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (p *pass) reportSymptom(o *observation, s *symptom, c cause) {
	f := &draft{Finding: Finding{Rule: s.Rule, Severity: Error, Message: s.Message, Key: c.key}, shown: []any{s.Value}, indirect: c.indirect}
	f.mistyped = s.Fault == kube.WrongType && model.Equal(s.Value, c.value)
	if s.Warning {
		f.Severity = Warning
		if c.indirect && s.Rule != idReference { // the user only switched on what the chart gets wrong
			f.Message += fmt.Sprintf("; the fault is in the chart's template, and %s only brings it out", c.key)
			f.Key, c = nil, cause{}
		}
	}
	if s.Fault == kube.Unserved && !sameScalar(c.value, s.Value) && p.chart.asksCluster(s.template(), s.APIVersion) {
		f.Severity, f.Key, c = Info, nil, cause{}
		f.Message += "; the chart asks the cluster which APIs it has, so pass --api-versions to see what it would install"
	}
	_, set := p.setter(f.Key)
	if s.needsKey && !set {
		return
	}
	switch {
	case s.part != nil:
		f.Targets, f.secret = []Target{p.target(s.rendered, s.Field)}, secret.IsData(s.Kind, s.Field)
	case s.manifest != nil:
		t := Target{Kind: s.manifest.Kind, Name: s.manifest.Name, Template: s.manifest.Template}
		if o == p.base {
			t.Manifest, t.Line = s.manifest, s.failure.ManifestLine
		}
		f.Targets, f.secret = []Target{t}, secret.IsManifest(s.manifest)
	case s.failure.Template != "":
		f.Targets = []Target{{Template: s.failure.Template}}
	}
	if s.failure != nil {
		f.Message = p.explainFailure(s, c)
		f.inSecretTemplate = s.failure.Kind == render.FailureTemplate && p.chart.makesSecret(s.failure.Template)
		if f.secret && !p.config.ShowSecrets { // a parser quotes what it stumbles on
			f.Message = secret.Quotations(f.Message)
		}
	}
	if !p.asPlaceholder(o, f, s, c) && !p.asSplitKey(f, s, c) && !p.asChangedScalar(f, s, c) {
		f.Message += tokenHint(s, c)
		f.Fixes = p.proposals(s, c)
	}
	if p.merge(f, c) {
		return
	}
	f.Fixes = p.working(o, s, c, f.Fixes)
	if p.locate(&f.Finding); len(f.Key) == 0 {
		p.locateInChart(o, &f.Finding, s)
	}
	p.findings = append(p.findings, f)
}

// merge adds the finding to an earlier one about the same mistake, if there is one.
func (p *pass) merge(f *draft, c cause) bool {
	block, _ := c.value.(string)
	// One key is one mistake, unless it is a switch or a block of text.
	single := len(f.Key) > 0 && !c.indirect && !strings.Contains(strings.TrimSpace(block), "\n")
	for _, old := range p.findings {
		if !old.Key.Equal(f.Key) || !single && old.Message != f.Message {
			continue
		}
		if old.Rule == f.Rule && old.Severity == f.Severity || old.Rule == idSchema && f.Severity == Error {
			for _, t := range f.Targets {
				if !slices.Contains(old.Targets, t) {
					old.Targets = append(old.Targets, t)
				}
			}
		}
		old.secret = old.secret || f.secret
		return true
	}
	// What goes wrong inside a value of the wrong type, or inside or around one
	// that Helm already refuses, follows from that.
	return len(f.Key) > 0 && slices.ContainsFunc(p.findings, func(old *draft) bool {
		return old.mistyped && len(old.Key) > 0 && f.Key.HasPrefix(old.Key) || old.Rule == idSchema && len(old.Key) > 0 && f.Rule != idSchema && (f.Key.HasPrefix(old.Key) || f.Key.Equal(old.Key.Parent()))
	})
}

// locateInChart points a finding without a key at the template that made it.
func (p *pass) locateInChart(o *observation, f *Finding, s *symptom) {
	name, line := s.template(), 0
	if s.failure != nil {
		line = s.failure.Line
	}
	if s.manifest != nil && line == 0 && o == p.base && p.trace() != nil {
		first, _ := s.lines()
		if origin := p.trace().Origin(render.Line{Manifest: s.index, Line: first}); origin.Line > 0 {
			name, line = origin.Template, origin.Line
		}
	}
	if f.File = p.chart.onDisk(name); f.File != "" && line > 0 {
		f.Line, f.Source = line, p.chart.line(name, line)
	}
}
