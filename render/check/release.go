package check

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/secret"
)

// The rules of a release that cannot be read.
const (
	RuleRelease = finding.RuleRelease
	RuleChart   = finding.RuleChart
	RuleSyntax  = finding.RuleSyntax
)

// The rules of what cannot be checked before it is deployed, and of a template that fails.
const (
	RulePlaceholder = finding.RulePlaceholder
	RuleTemplate    = finding.RuleTemplate
)

// RuleUnusedKey is the rule of a key that nothing reads, whatever its value.
const RuleUnusedKey = finding.RuleUnusedKey

// ForRelease completes the findings of a result that was rendered from a
// manifest's layers. It adds the manifest's own faults, points findings on its
// parameters to their lines, and calls nothing an error that values which
// cannot be read here may yet fix.
func (c Config) ForRelease(findings []Finding, result *render.Result, r *source.Release, layers model.Layers, faults []source.Fault) []Finding {
	var all []Finding
	for _, fault := range faults {
		all = append(all, c.fromFault(fault))
	}
	own := len(all)
	for _, f := range findings {
		// What follows from a fault in the manifest stays silent.
		if len(f.Key) > 0 && slices.ContainsFunc(all[:own], func(fault Finding) bool {
			return fault.Key.Equal(f.Key) && (f.Severity != Error || fault.Rule == RuleRelease && fault.Severity == Error)
		}) {
			continue
		}
		// Quotes in a parameter's name are as grave as what they lead to.
		if i := slices.IndexFunc(all[:own], func(fault Finding) bool {
			return fault.Rule == RuleRelease && len(f.Key) > 0 && fault.Key.HasPrefix(f.Key) && strings.ContainsAny(f.Key.Last().Key(), `"'`)
		}); i >= 0 {
			if f.Severity == Error && all[i].Severity != Error {
				all[i].Severity, all[i].Targets = Error, f.Targets
				all[i].Message += "; as it is, the result is refused"
			}
			continue
		}
		setter, set := layers.Setter(f.Key)
		set = set && len(f.Key) > 0
		if set && layers[setter].Entry != nil {
			c.place(&f, *layers[setter].Entry, strings.Contains(f.Source, secret.Mask))
		}
		if failure := result.Failure; failure != nil && failure.Kind == render.FailurePostRender && f.Rule == finding.RuleTemplate && len(f.Key) == 0 {
			f.Rule, f.File, f.Line = RuleRelease, r.File, r.Line
		}
		for i, l := range slices.Backward(layers) {
			if l.IsStandIn() && l.Document != nil && f.Severity == Error && f.Rule != RuleRelease && (!set || setter <= i) {
				f.Rule, f.Severity, f.Fixes = finding.RulePlaceholder, Warning, nil
				f.Message = fmt.Sprintf("unless %s mends it: %s", l.Part, f.Message)
			}
		}
		all = append(all, f)
	}
	slices.SortStableFunc(all, finding.Compare)
	return all
}

// Stranded returns the warning on a key that a new version of the chart has left without effect.
func Stranded(key model.Path, layers model.Layers, message string) Finding {
	f := Finding{Rule: finding.RuleStranded, Severity: Warning, Key: key, Message: message}
	switch i, set := layers.Setter(key); {
	case !set:
	case layers[i].Entry != nil:
		at := layers[i].Entry.Position()
		f.File, f.Line, f.Column = layers[i].Entry.Document.Name(), at.Line, at.Column
	case layers[i].Document != nil:
		at, _ := layers[i].Document.Locate(key)
		f.File, f.Line, f.Column = layers[i].Document.Name(), at.Line, at.Column
	}
	return f
}

// WithStranded adds such warnings to findings, in place of those that only call the same keys unused.
func WithStranded(findings, stranded []Finding) []Finding {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		return f.Rule == finding.RuleUnusedKey && slices.ContainsFunc(stranded, func(s Finding) bool { return s.Key.Overlaps(f.Key) })
	})
	findings = append(findings, stranded...)
	slices.SortStableFunc(findings, finding.Compare)
	return findings
}

func (c Config) fromFault(fault source.Fault) Finding {
	f := Finding{Rule: RuleRelease, Severity: Error, Message: fault.Message, Key: fault.Key}
	switch fault.Grade {
	case source.Suspect:
		f.Severity = Warning
	case source.Unchecked:
		f.Rule, f.Severity = finding.RulePlaceholder, Warning
	case source.Optional:
		f.Rule, f.Severity = finding.RulePlaceholder, Info
	case source.Refused:
	}
	kind, _ := fault.Place.Document.Values()["kind"].(string)
	hidden := !c.ShowSecrets && f.Rule == RuleRelease && (secret.IsName(fault.Key.Last().Key()) || strings.HasPrefix(kind, "Secret") || fault.Place.Path.Last().IsIndex() && kind == "Kustomization")
	c.place(&f, fault.Place, hidden)
	if hidden && fault.Quoted != "" {
		f.Message = strings.Replace(f.Message, fault.Quoted, "$"+secret.Mask, 1)
	}
	for _, fix := range fault.Fixes {
		f.Fixes = append(f.Fixes, Fix{Title: fix.Title, Edits: fix.Edits, Sure: fix.Sure, In: fault.Place.Document})
	}
	return f
}

// place points a finding to a field of a manifest.
func (c Config) place(f *Finding, at model.Entry, hidden bool) {
	position := at.Position()
	f.File, f.Line, f.Column = at.Document.Name(), position.Line, position.Column
	f.Source = at.Document.Line(position.Line)
	if c.ShowSecrets {
		return
	}
	// A flow list may hold other parameters on the same line, whose values may be secrets.
	if hidden || at.Document.Values()["kind"] == "Secret" || strings.Count(f.Source, "value:")+strings.Count(f.Source, `"value"`) > 1 {
		runes := []rune(f.Source)
		column := min(max(f.Column-1, 0), len(runes))
		name, _, _ := strings.Cut(string(runes[column:]), ":")
		if at.Path.Last().IsIndex() {
			name = ""
		}
		f.Source = strings.Repeat(" ", column) + strings.TrimPrefix(name+": ", ": ") + secret.Mask
	}
	f.Source = secret.Text(f.Source)
}
