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

// A reporter turns the problems of one check into findings.
type reporter struct {
	trials       *probe.Trials
	rules        rules.Set
	causes       *blame.Cache
	prover       *blame.Prover
	showSecrets  bool
	placeholders []*regexp.Regexp
	findings     finding.List
	explaining   []*probe.Problem // reported, and with another field's warning to explain
	// hasUnjudged says that a problem which only its key could show to be a mistake was not traced.
	hasUnjudged bool
}

// mostLayersOfFailure bounds how many failures are set aside, one behind the
// other, to check what they keep from rendering.
const mostLayersOfFailure = 4

// reportProblems reports the problems of the checked result, and then those that a failure hides.
func (r *reporter) reportProblems() {
	o, previous := r.trials.Base, new(probe.Observation)
	for range mostLayersOfFailure {
		var resolutions []model.Edit
		for _, pr := range errorsFirst(o.Problems) {
			if previous.Shows(pr) || r.explained(pr) || r.trials.Stopped() {
				continue
			}
			resolutions = append(resolutions, r.examine(pr)...)
		}
		if resolutions == nil {
			return
		}
		previous, o = o, r.trials.Probe(o, resolutions...)
	}
}

func (r *reporter) explained(pr *probe.Problem) bool {
	return pr.Warning && slices.ContainsFunc(r.explaining, func(by *probe.Problem) bool { return by.Object == pr.Object && by.Explains.Equal(pr.Field) })
}

// examine reports a problem if it is the release's own. For a failure, it
// returns the edits that set it aside.
func (r *reporter) examine(pr *probe.Problem) []model.Edit {
	var c blame.Cause
	encrypted := blame.FollowsEncrypted(r.trials, pr)
	if !encrypted {
		c = r.causes.Find(r.trials, pr, r.findings.All())
		encrypted = r.trials.HasEncrypted() && c.IsEncrypted(pr)
	}
	switch {
	case encrypted && pr.Failure != nil && c.Resolution == nil:
		likely, _ := r.trials.StandIns()
		return likely
	case encrypted:
	case c.Untraced && (pr.NeedsKey || pr.Own || pr.In != r.trials.Base):
		r.hasUnjudged = true
	// Behind a failure the values are not quite the user's, so only what
	// clearly comes from theirs is reported.
	case pr.In != r.trials.Base && !r.isUsers(c):
		return nil
	default:
		r.report(pr, c)
	}
	if pr.Failure == nil || c.Resolution == nil {
		return nil
	}
	return []model.Edit{*c.Resolution}
}

// errorsFirst orders problems so that a warning that follows from an error finds its key taken.
func errorsFirst(problems []*probe.Problem) []*probe.Problem {
	var errors, warnings []*probe.Problem
	for _, pr := range problems {
		if pr.Warning {
			warnings = append(warnings, pr)
		} else {
			errors = append(errors, pr)
		}
	}
	return append(errors, warnings...)
}

func (r *reporter) isUsers(c blame.Cause) bool {
	value, set := model.Lookup(r.trials.User, c.Key)
	return set && len(c.Key) > 0 && !c.Indirect && model.Equal(c.Value, value)
}

func (r *reporter) report(pr *probe.Problem, c blame.Cause) {
	f, c := r.grade(pr, c)
	if _, set := r.trials.Setter(f.Key); (pr.NeedsKey || pr.Own) && !set {
		return
	}
	if pr.Explains != nil {
		r.explaining = append(r.explaining, pr)
	}
	r.setTargets(f, pr)
	if explain := r.rules.Of(pr).Explain; explain != nil {
		f.Message = explain(r.trials.Inputs, pr, c)
	}
	if pr.Failure != nil && f.Secret && !r.showSecrets { // a parser quotes what it stumbles on
		f.Message = secret.Quotations(f.Message)
	}
	r.rules.Describe(r.trials, pr, c, f)
	if c.Untraced {
		r.markUntraced(f)
	}

	// One key is one mistake, unless it is a switch or a block of text.
	text, _ := c.Value.(string)
	same := r.findings.Merge(f, len(f.Key) > 0 && !c.Indirect && !strings.Contains(strings.TrimSpace(text), "\n"))
	if same != nil {
		// A schema may allow what the server does not, so to satisfy it is not enough.
		if same.Rule == finding.RuleSchema && f.Severity == Error && f.Key.HasPrefix(same.Key) && !c.Indirect {
			same.Proposals = r.prover.Removing(pr, same.Proposals)
		}
		return
	}
	f.Proposals = r.prover.Resolving(pr, c, f.Proposals)
	if len(f.Key) > 0 {
		r.trials.Locate(&f.Finding)
	} else {
		r.locateInChart(&f.Finding, pr)
	}
	r.findings.Add(f)
}

const whyUntraced = "this release has used up the renders that a check spends on causes"

// markUntraced says that a finding lacks its key. It is no error while that key might hold what is not known here.
func (r *reporter) markUntraced(f *finding.Raw) {
	f.Message, f.Untraced = f.Message+"; its key was not traced, since "+whyUntraced, true
	if f.Severity == Error && (r.trials.HasEncrypted() || slices.ContainsFunc(r.trials.Nodes(), func(n probe.Node) bool {
		text, _ := n.Value.(string)
		return slices.ContainsFunc(r.placeholders, func(token *regexp.Regexp) bool { return token.MatchString(text) })
	})) {
		f.Severity = Warning
	}
}

// unjudgedFindings tell of what was left out for want of its key.
func (r *reporter) unjudgedFindings() []Finding {
	if !r.hasUnjudged {
		return nil
	}
	return []Finding{{Rule: RuleTemplate, Severity: Warning, File: r.trials.Chart.OnDisk(r.trials.Chart.Name() + "/Chart.yaml"),
		Message: "not checked: doubtful fields that are mistakes only if your values cause them, since " + whyUntraced + "; mend the other findings and check again"}}
}

// grade starts the finding of a problem. Where the fault is not the key's
// after all, the cause that it returns is the chart.
func (r *reporter) grade(pr *probe.Problem, c blame.Cause) (*finding.Raw, blame.Cause) {
	f := &finding.Raw{
		Finding: Finding{Rule: pr.Rule, Severity: Error, Message: pr.Message},
		Shown:   []any{pr.Value}, Indirect: c.Indirect, Mistyped: pr.Fault == kube.WrongType && model.Equal(pr.Value, c.Value),
	}
	f.Subjects = pr.Subjects
	if text, ok := pr.Value.(string); ok && (pr.Fault == kube.Dangling || pr.Rule == finding.RuleQuantity) {
		f.Subjects = []string{text}
	}
	if pr.Warning {
		f.Severity = Warning
		if c.Indirect && !pr.OnSwitch && pr.Rule != finding.RuleReference { // the user only switched on what the chart gets wrong
			f.Message += fmt.Sprintf("; the fault is in the chart's template, and %s only brings it out", c.Key)
			c = blame.Cause{}
		}
	}
	if pr.Fault == kube.Unserved && !probe.SameScalar(c.Value, pr.Value) && r.trials.Chart.AsksCluster(pr.Template(), pr.APIVersion) {
		f.Severity, c = Info, blame.Cause{}
		f.Message += "; the chart asks the cluster which APIs it has, so pass --api-versions to see what it would install"
	}
	if pr.Failure != nil && pr.Failure.Lookup {
		f.Severity, c = Warning, blame.Cause{}
	}
	f.Key = c.Key
	return f, c
}

// setTargets gives a finding its place in the output, and notes whether that is secret.
func (r *reporter) setTargets(f *finding.Raw, pr *probe.Problem) {
	switch {
	case pr.Failure == nil:
		f.Targets, f.Secret = []Target{r.trials.Base.Target(pr.Rendered, pr.Field)}, secret.IsData(pr.Kind, pr.Field) || pr.Rule == finding.RuleSecret || pr.Secret
	case pr.Manifest != nil:
		t := Target{Kind: pr.Manifest.Kind, Name: pr.Manifest.Name, Template: pr.Manifest.Template}
		if pr.In == r.trials.Base {
			t.Manifest, t.Line = pr.Manifest, pr.Failure.ManifestLine
		}
		f.Targets, f.Secret = []Target{t}, secret.IsManifest(pr.Manifest)
	case pr.Failure.Template != "":
		f.Targets = []Target{{Template: pr.Failure.Template}}
		f.InSecretTemplate = pr.Failure.Kind == render.FailureTemplate && r.trials.Chart.MakesSecret(pr.Failure.Template)
	}
}

// locateInChart points a finding without a key at the template that made it.
func (r *reporter) locateInChart(f *Finding, pr *probe.Problem) {
	name, line := r.origin(pr)
	f.File = r.trials.Chart.OnDisk(name)
	if f.File != "" && line > 0 {
		f.Line, f.Source = line, r.trials.Chart.Line(name, line)
	}
}

// origin returns the chart's file that made a problem, and the line in it or 0.
func (r *reporter) origin(pr *probe.Problem) (string, int) {
	if pr.Failure != nil && (pr.Failure.Line > 0 || pr.Manifest == nil) {
		return pr.Template(), pr.Failure.Line
	}
	if pr.In != r.trials.Base {
		return pr.Template(), 0
	}
	trace := r.trials.Trace()
	if trace == nil {
		return pr.Template(), 0
	}
	first, _ := pr.Span()
	if origin := trace.Origin(render.Line{Manifest: pr.Index, Line: first}); origin.Line > 0 {
		return origin.Template, origin.Line
	}
	return pr.Template(), 0
}

// publish returns the findings with the fixes that work
// and without their secrets.
func (r *reporter) publish() []Finding {
	redactor := sync.OnceValue(func() *secret.Redactor {
		return secret.NewRedactor(r.trials.Base.Result.Manifests, secret.Values{Merged: r.trials.User, Layers: r.trials.Layers, Defaults: r.trials.Chart.Defaults(), Facts: r.trials.Base.Result.Facts()})
	})
	findings := []Finding{}
	for _, f := range r.findings.All() {
		f.Proposals = r.prover.Harmless(f)
		findings = append(findings, published(f, redactor, r.trials.Inputs, Config{ShowSecrets: r.showSecrets, Placeholders: r.placeholders}))
	}
	return findings
}

// published returns a finding with its proposals as fixes, and without its secrets.
func published(f *finding.Raw, redactor func() *secret.Redactor, in *probe.Inputs, c Config) Finding {
	if !c.ShowSecrets {
		maskAround(f, redactor(), in, c.Placeholders)
	}
	for _, proposal := range f.Proposals {
		f.Fixes = append(f.Fixes, proposal.Fix)
	}
	return f.Finding
}
