package check

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
)

var placeholderRule = rule{
	id:  idPlaceholder,
	doc: "A declared deploy-time token keeps a field from being checked.",
	run: func(p *pass) {
		if version, ok := p.chart.VersionPlaceholder(); ok {
			p.findings = append(p.findings, &draft{Finding: Finding{
				Rule: idPlaceholder, Severity: Warning, File: version.File, Line: version.Line,
				Message: fmt.Sprintf("the chart's version is the placeholder %s, so it is rendered as %s", version.Token, p.chart.Version()),
				Source:  p.chart.line(p.chart.Name()+"/Chart.yaml", version.Line),
			}})
		}
	},
}

// suspectTexts returns the texts in which a token could have caused the symptom.
func suspectTexts(s *symptom, c cause) (texts []string) {
	if s.Fault == kube.BadKey || s.Fault == kube.Unknown {
		return []string{s.Field.Last().Key()}
	}
	for _, value := range []any{c.value, s.Value} {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// asPlaceholder restates a symptom that a declared token causes.
func (p *pass) asPlaceholder(o *observation, f *draft, s *symptom, c cause) bool {
	for _, text := range suspectTexts(s, c) {
		for _, pattern := range p.config.Placeholders {
			token := pattern.FindString(text)
			if token == "" {
				continue
			}
			// In a block or inside JSON, the token may be innocent: the symptom must go when it is filled.
			if text == c.value && (strings.Contains(strings.TrimSpace(text), "\n") || s.Rule == idEmbedded || s.Rule == idQuoting) &&
				len(p.working(o, s, c, []Fix{newFix("", false, model.Set(c.key, pattern.ReplaceAllString(text, "1")))})) == 0 {
				return false
			}
			what := "the value"
			if s.part != nil {
				what = kube.FieldName(s.Field)
			}
			f.Rule, f.Severity = idPlaceholder, Warning
			f.Message = fmt.Sprintf("%s is a placeholder, so %s is not checked and is not valid until it is filled in", bare(token), what)
			return true
		}
	}
	return false
}

var (
	tokenInside = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`__[A-Za-z]\w*__|\$\{[A-Za-z_][^{}\s]*\}|\$\(?[A-Z][A-Z0-9_]{2,}|#\{\w[\w.]*\}|<[A-Z][A-Z0-9_-]+>|@@?[A-Z]\w+@|%[A-Z]\w+%`)
	})
	tokenWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[\s"])([A-Z][A-Z0-9]+(_[A-Z0-9]+)+|CHANGEME|PLACEHOLDER|REPLACEME|TODO|TBD)($|[\s"])`)
	})
)

// tokenHint continues a message about a value that looks like an undeclared token.
func tokenHint(s *symptom, c cause) string {
	for _, text := range suspectTexts(s, c) {
		switch {
		case strings.Contains(strings.TrimSpace(text), "\n") || s.Rule == idQuoting || s.Rule == idEmbedded || s.Fault == kube.Unknown || s.Fault == kube.Duplicate:
		case s.part != nil && text == s.Value && strings.Contains(text, "{{"):
			return " (the chart does not run this value as a template)"
		case hintFor(text) != "":
			return hintFor(text)
		}
	}
	return ""
}

func hintFor(text string) string {
	if tokenInside().MatchString(text) || tokenWord().MatchString(text) {
		return " (if a pipeline fills in this token, declare it with --placeholder)"
	}
	return ""
}
