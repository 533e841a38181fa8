package rules

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/trial"
)

var quotingRule = Rule{
	ID:         finding.RuleQuoting,
	Doc:        "YAML or Helm silently changes a scalar, or its quotes are unbalanced, doubled or typographic.",
	Inspect:    firstOf(strayQuotes, flagWithValue),
	Fix:        fixQuotes,
	Reclassify: reclassifyMisread,
	Try: func(p *Pass) {
		for _, n := range p.Written() {
			misreadScalar(p, n)
			p.report(misreadKey(p.Inputs, n.Key), cutAtComment(p.Base, n))
		}
		swallowedByDefault(p)
		vanishingValues(p)
	},
}

// misreadKey finds a key such as on or n, which YAML turns into true or false.
func misreadKey(in *probe.Inputs, key model.Path) *finding.Raw {
	name := key.Last().Key()
	if name != "true" && name != "false" {
		return nil
	}
	at := finding.Finding{Key: key}
	in.Locate(&at)
	source := []rune(at.Source)
	spelt, _, _ := strings.Cut(string(source[min(max(at.Column-1, 0), len(source)):]), ":")
	spelt = strings.TrimSpace(spelt)
	if !slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, strings.ToLower(spelt)) {
		return nil
	}
	return warning(key, fmt.Sprintf("YAML reads the key %s as a boolean, so it arrives as %s", spelt, name),
		needsNoRender(finding.Propose("Quote the key", true, model.Rename(key, spelt))))
}

// cutAtComment finds a string that a template writes without quotes, so that
// YAML takes its " #" for the start of a comment.
func cutAtComment(o *probe.Observation, n probe.Node) *finding.Raw {
	text, _ := n.Value.(string)
	if !strings.Contains(text, " #") || strings.Contains(text, "\n") || strings.Contains(text, "{{") || strings.ContainsAny(text[:1], `"'`) {
		return nil
	}
	written := slices.ContainsFunc(o.Objects, func(r probe.Rendered) bool { return strings.Contains(r.Manifest.Text+"\n", " "+text+"\n") })
	if !written || len(o.Matches(text)) > 0 {
		return nil
	}
	return warning(n.Key, `the chart writes this value without quotes, so all from " #" on is lost as a comment`, literalQuotes(n.Key, text))
}

// swallowedByDefault finds a false or 0 that a template's default replaces.
func swallowedByDefault(p *Pass) {
	defaulted := p.Traced((*render.Trace).Defaulted)
	for _, n := range p.Nodes() {
		if n.Value != false && !model.Equal(n.Value, 0.0) || model.Equal(n.Value, p.Default(n.Key)) || !defaulted(n.Key) || p.warned(n.Key) {
			continue
		}
		p.report(p.judge(n, fmt.Sprint("default", p.OutputLines()), func() *finding.Raw {
			// As a string the value gets past default, which shows what took its place.
			spelt := fmt.Sprint(n.Value)
			fix := quote(n.Key, spelt, false)
			changes, _ := trial.ChangedLines(p.Base.Result, p.Probe(p.Base, fix.Edits...).Result)
			if !slices.ContainsFunc(changes, func(c trial.LineChange) bool {
				replaced := strings.Trim(c.Before[commonPrefix(c.Before, c.After):], `"' `)
				return probe.CountWord(c.After, spelt) > probe.CountWord(c.Before, spelt) && replaced != ""
			}) {
				return nil
			}
			return warning(n.Key, fmt.Sprintf("the chart passes this through default, which takes %s for unset and renders its own value instead", spelt), fix)
		}))
	}
}

func commonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
