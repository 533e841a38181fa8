package rules

import (
	"fmt"
	"iter"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
)

// A Cache carries what rules found out by rendering from one check of a chart to the next.
type Cache struct {
	verdicts   probe.Memo[*finding.Raw]  // on values that look wrong
	inert      probe.Memo[bool]          // whether a key makes no difference
	switches   probe.Memo[model.Path]    // the switch that keeps a key from being read, or the key that keeps a secret from being generated
	zeros      probe.Memo[[]finding.Raw] // those that a condition drops
	alerts     probe.Memo[bool]          // whether the defaults print a line of the notes
	oversized  probe.Memo[[]string]      // the definitions of a file that are too large to apply
	vocabulary vocabulary                // by the last reach analysis
	reused     bool                      // a check has ended
}

// EndCheck ends a check, and forgets what it did not use.
func (m *Cache) EndCheck() {
	m.reused = true
	m.verdicts.EndCheck()
	m.inert.EndCheck()
	m.switches.EndCheck()
	m.zeros.EndCheck()
	m.alerts.EndCheck()
	m.oversized.EndCheck()
}

// A Pass is one rule's turn in one check.
type Pass struct {
	*probe.Trials
	rule     string
	cache    *Cache
	findings *finding.List
}

// report adds the findings that are not nil. One that has a key and no line yet
// is placed where its key is written, and stays silent if a finding as grave
// already stands on that key or above it.
func (p *Pass) report(findings ...*finding.Raw) {
	for _, f := range findings {
		if f == nil || f.Line == 0 && p.findings.Covers(f.Key, f.Severity) {
			continue
		}
		f.Rule = p.rule
		if f.Line == 0 {
			p.Locate(&f.Finding)
		}
		p.findings.Add(f)
	}
}

// changedTexts yields the strings that the user wrote and that are not the chart's defaults.
func (p *Pass) changedTexts() iter.Seq2[model.Path, string] {
	return func(yield func(model.Path, string) bool) {
		for _, n := range p.Nodes() {
			if text, _ := n.Value.(string); text != "" && p.Default(n.Key) != n.Value && !yield(n.Key, text) {
				return
			}
		}
	}
}

// feeds reports whether the trace ties a key to the lines of a match.
func (p *Pass) feeds(key model.Path, match probe.Match) bool {
	trace := p.Trace()
	if trace == nil {
		return false
	}
	first, last := match.Lines(match.Field)
	return slices.ContainsFunc(trace.Use(key).Lines, func(l render.Line) bool { return l.Manifest == match.Index && first <= l.Line && l.Line <= last })
}

// withTargets gives a finding the places where its value was seen, or returns nil if there are none.
func (p *Pass) withTargets(f *finding.Raw, matches []probe.Match) *finding.Raw {
	for _, match := range matches {
		f.Targets, f.Secret = append(f.Targets, p.Base.Target(match.Rendered, match.Field)), f.Secret || match.Secret
	}
	if f.Targets == nil {
		return nil
	}
	return f
}

// warned reports whether a warning on the key would stay silent.
func (p *Pass) warned(key model.Path) bool { return p.findings.Covers(key, finding.Warning) }

// judge returns a copy of the verdict on a value that looks wrong in itself, or
// nil. Judging renders, so the verdict is kept for as long as the value, the
// evidence and the number of documents stay the same.
func (p *Pass) judge(n probe.Node, evidence string, decide func() *finding.Raw) *finding.Raw {
	name := fmt.Sprintf("%s\x00%v\x00%d\x00%s", n.Key, n.Value, len(p.Base.Result.Manifests), evidence)
	verdict := p.cache.verdicts.Once(p.Trials, name, decide)
	if verdict == nil {
		return nil
	}
	return new(*verdict)
}

func warning(key model.Path, message string, fixes ...finding.Proposal) *finding.Raw {
	return &finding.Raw{Finding: finding.Finding{Severity: finding.Warning, Key: key, Message: message}, Proposals: fixes}
}

func note(key model.Path, message string, fixes ...finding.Proposal) *finding.Raw {
	f := warning(key, message, fixes...)
	f.Severity = finding.Info
	return f
}
