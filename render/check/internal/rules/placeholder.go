package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
)

func placeholderRule(declared tokens) Rule {
	return Rule{
		ID:       finding.RulePlaceholder,
		Doc:      "A declared deploy-time token or an encrypted value keeps a field from being checked.",
		Suppress: declared.suppress,
		Read:     func(in *probe.Inputs) []*finding.Raw { return append(versionToken(in), encryptedValues(in)...) },
	}
}

func versionToken(in *probe.Inputs) []*finding.Raw {
	chart := in.Chart
	token, ok := chart.VersionPlaceholder()
	if !ok {
		return nil
	}
	f := warning(nil, fmt.Sprintf("the chart's version is the placeholder %s, so it is rendered as %s", token.Token, chart.Version()))
	f.File, f.Line, f.Source = token.File, token.Line, token.Text
	return []*finding.Raw{f}
}

// encryptedValues notes each layer that gives the release values which SOPS has encrypted.
func encryptedValues(in *probe.Inputs) (found []*finding.Raw) {
	for _, layer := range in.Layers {
		if !layer.Encrypted {
			continue
		}
		var lines []int
		for key, value := range model.Walk(layer.Values()) {
			if probe.IsEncrypted(value) && value == in.Value(key) {
				position, _ := layer.Document.Locate(key)
				lines = append(lines, position.Line)
			}
		}
		if len(lines) == 0 {
			continue
		}
		f := note(nil, fmt.Sprintf("not checked: the %d values that SOPS has encrypted in this file, and what depends on them", len(lines)))
		if len(lines) == 1 {
			f.Message = "not checked: the value that SOPS has encrypted in this file, and what depends on it"
		}
		f.File, f.Line = layer.Document.Name(), slices.Min(lines)
		found = append(found, f)
	}
	return found
}

// tokens match what a pipeline fills in at deploy time.
type tokens []*regexp.Regexp

// suppress restates a problem that a declared token causes.
func (declared tokens) suppress(trials *probe.Trials, pr *probe.Problem, c blame.Cause, f *finding.Raw) bool {
	for _, text := range suspectTexts(pr, c) {
		i := slices.IndexFunc(declared, func(pattern *regexp.Regexp) bool { return pattern.FindString(text) != "" })
		if i < 0 {
			continue
		}
		// The token may be innocent, so the problem must go when it is filled in.
		if text == c.Value && isInside(pr, text) {
			filled := trials.Probe(pr.In, model.Set(c.Key, declared[i].ReplaceAllString(text, "1")))
			if !blame.Resolves(trials, pr, c, filled) {
				return false
			}
		}
		what := "the value"
		if pr.Failure == nil {
			what = kube.FieldName(pr.Field)
		}
		f.Rule, f.Severity = finding.RulePlaceholder, finding.Warning
		f.Message = fmt.Sprintf("%s is a placeholder, so %s is not checked and is not valid until it is filled in", bare(declared[i].FindString(text)), what)
		return true
	}
	return false
}

// isInside reports whether a problem is about some part of a text, not about the text as a whole.
func isInside(pr *probe.Problem, text string) bool {
	return strings.Contains(strings.TrimSpace(text), "\n") || pr.ValidTexts != nil || pr.Rule == finding.RuleQuoting
}

// suspectTexts returns the texts in which a token could have caused the problem.
func suspectTexts(pr *probe.Problem, c blame.Cause) (texts []string) {
	if pr.Fault == kube.BadKey || pr.Fault == kube.Unknown {
		return []string{pr.Field.Last().Key()}
	}
	for _, value := range []any{c.Value, pr.Value} {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

var (
	tokenInside = spelling.Pattern(`__[A-Za-z]\w*__|\$\{[A-Za-z_][^{}\s]*\}|\$\(?[A-Z][A-Z0-9_]{2,}|#\{\w[\w.]*\}|<[A-Z][A-Z0-9_-]+>|@@?[A-Z]\w+@|%[A-Z]\w+%`)
	tokenWord   = spelling.Pattern(`(^|[\s"])([A-Z][A-Z0-9]+(_[A-Z0-9]+)+|CHANGEME|PLACEHOLDER|REPLACEME|TODO|TBD)($|[\s"])`)
)

// problemHint continues a message about a value that looks like an undeclared token.
func problemHint(pr *probe.Problem, c blame.Cause) string {
	for _, text := range suspectTexts(pr, c) {
		switch {
		case isInside(pr, text) || pr.Fault == kube.Unknown || pr.Fault == kube.Duplicate:
		case pr.Failure == nil && text == pr.Value && strings.Contains(text, "{{"):
			return " (the chart does not run this value as a template)"
		case TokenHint(text) != "":
			return TokenHint(text)
		}
	}
	return ""
}

// TokenHint continues a message about a text that looks like an undeclared token, or is "".
func TokenHint(text string) string {
	if tokenInside().MatchString(text) || tokenWord().MatchString(text) {
		return " (if a pipeline fills in this token, declare it with --placeholder)"
	}
	return ""
}
