package rules

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// A misreading is a plain scalar that templates print otherwise than it is spelt.
type misreading struct {
	probe.Node
	fallback       any // the chart's default
	spelt, printed string
}

func misreadings(in *probe.Inputs, n probe.Node) (found []misreading) {
	if t := model.TypeOf(n.Value); t != model.TypeNumber && t != model.TypeBoolean {
		return nil
	}
	spelt := in.Spelling(n.Key)
	var forms []string
	switch v := n.Value.(type) {
	case bool:
		if !strings.EqualFold(spelt, fmt.Sprint(v)) {
			forms = []string{fmt.Sprint(v)}
		}
	case float64:
		forms = []string{fmt.Sprint(v)}
		if strings.Trim(spelt, "0123456789") == "" { // through int64 or toYaml
			forms = append(forms, strconv.FormatFloat(v, 'f', -1, 64), fmt.Sprint(int64(v)))
		}
	}
	for _, printed := range slices.Compact(forms) {
		if printed != spelt {
			found = append(found, misreading{n, in.Default(n.Key), spelt, printed})
		}
	}
	return found
}

func (m misreading) String() string {
	if model.TypeOf(m.Value) == model.TypeBoolean {
		return fmt.Sprintf("YAML reads %s as a boolean, so it arrives as %s", m.spelt, m.printed)
	}
	return fmt.Sprintf("Helm reads %s as a number, so it arrives as %s", m.spelt, m.printed)
}

// reclassifyMisread restates a problem whose cause is a scalar that should have
// been quoted. An error keeps the rule of the field that refuses it.
func reclassifyMisread(in *probe.Inputs, pr *probe.Problem, c blame.Cause, f *finding.Raw) bool {
	if len(c.Key) == 0 || pr.Rule == finding.RuleQuantity {
		return false
	}
	rendered, _ := pr.Value.(string)
	for _, m := range misreadings(in, probe.Node{Key: c.Key, Value: c.Value}) {
		if probe.CountWord(rendered, m.printed) == 0 {
			continue
		}
		if pr.Warning {
			f.Rule, f.Message = finding.RuleQuoting, m.String()
		} else {
			f.Message = m.String() + ", and " + f.Message
		}
		f.Shown, f.Proposals = append(f.Shown, m.spelt, m.printed), []finding.Proposal{quote(c.Key, m.spelt, true)}
		return true
	}
	return false
}

var evidenceSeed = maphash.MakeSeed()

// misreadScalar finds a scalar that reaches a string of the output in another
// spelling, and confirms it by rendering with the scalar quoted.
func misreadScalar(p *Pass, n probe.Node) {
	for _, m := range misreadings(p.Inputs, n) {
		if m.isSwitch(p) || p.warned(n.Key) {
			return
		}
		matches := slices.DeleteFunc(p.Base.Matches(m.printed), func(match probe.Match) bool { return !holdsText(match) })
		if len(matches) == 0 {
			continue
		}
		var evidence uint64
		for _, match := range matches {
			evidence ^= maphash.String(evidenceSeed, match.Field.String()+match.Value)
		}
		f := p.judge(n, fmt.Sprint(m.spelt, m.printed, evidence), func() *finding.Raw { return m.confirm(p, matches) })
		if f == nil {
			continue
		}
		confirmed := f.Targets
		f.Targets = nil
		for _, match := range matches {
			if slices.Contains(confirmed, withoutLines(match)) {
				f.Targets, f.Secret = append(f.Targets, p.Base.Target(match.Rendered, match.Field)), f.Secret || match.Secret
			}
		}
		p.report(f)
	}
}

// withoutLines is a target fit to be remembered, since lines move from one render to the next.
func withoutLines(match probe.Match) finding.Target {
	return finding.Target{Kind: match.Kind, Name: match.Name, Field: match.Field.String()}
}

// confirm returns the finding for the matches that get the scalar's own
// spelling once it is quoted, and where that matters.
func (m misreading) confirm(p *Pass, matches []probe.Match) *finding.Raw {
	fix := quote(m.Key, m.spelt, true)
	after := p.Probe(p.Base, fix.Edits...)
	f := warning(m.Key, m.String(), fix)
	f.Shown = []any{m.spelt, m.printed}
	for _, match := range matches {
		if slices.ContainsFunc(match.Counterparts(after), func(quoted string) bool {
			return probe.CountWord(quoted, m.spelt) > probe.CountWord(match.Value, m.spelt) && m.matters(match, quoted)
		}) {
			f.Targets = append(f.Targets, withoutLines(match))
		}
	}
	if f.Targets == nil {
		return nil
	}
	if layer, _ := p.Setter(m.Key); m.Value == m.fallback && !layer.IsDefaults() {
		f.Severity = finding.Info // the chart does the same by itself
	}
	return f
}

// isSwitch reports whether the chart means the key as a boolean. In the chart's
// own file the default is the scalar in question, so there the trace decides
// about a spelling that is also a word.
func (m misreading) isSwitch(p *Pass) bool {
	if model.TypeOf(m.fallback) != model.TypeBoolean {
		return false
	}
	layer, _ := p.Setter(m.Key)
	return !layer.IsDefaults() || !slices.Contains(codesReadAsBooleans, m.spelt) || p.Traced((*render.Trace).Conditions)(m.Key)
}

// holdsText reports whether a match's field is read as text, as far as its type is known.
func holdsText(match probe.Match) bool {
	return match.Takes(match.Field) == kube.TakesString || match.Typed == nil && !slices.Contains(match.Field, model.Key(quantitiesField))
}

// matters reports whether the other spelling can mean something else where it
// lands. quoted is the same field once the scalar is quoted.
func (m misreading) matters(match probe.Match, quoted string) bool {
	switch {
	case model.TypeOf(m.fallback) == model.TypeString, isIdentifier(match.Field):
		return true
	case model.TypeOf(m.Value) == model.TypeBoolean:
		return !m.keepsType(match.Value, quoted) || len(m.spelt) == 1 || slices.Contains(codesReadAsBooleans, m.spelt)
	}
	return m.changesNumber(m.keepsType(match.Value, quoted)) || namesVersion(m.Key.Last().Key())
}

// isIdentifier reports whether Kubernetes compares a field letter by letter:
// an image's reference, or a label.
func isIdentifier(field model.Path) bool {
	return field.Last().Key() == "image" || slices.Contains(field, model.Key("labels"))
}

// keepsType reports whether the scalar lands in a file that tells numbers and
// booleans from strings, as one written with toYaml or toJson does. Only a
// change of the value itself counts there.
func (m misreading) keepsType(text, quoted string) bool {
	return strings.Count(quoted, `"`+m.spelt+`"`) > strings.Count(text, `"`+m.spelt+`"`) && !strings.Contains(text, `"`+m.printed+`"`)
}

// exactDigits is how many digits a float64 always holds.
const exactDigits = 15

// changesNumber reports whether a reader takes the printed number for another
// than the one spelt. A typed reader parses it as a number.
func (m misreading) changesNumber(typed bool) bool {
	whole, fraction, _ := strings.Cut(m.spelt, ".")
	switch {
	case strings.Contains(m.printed, "e+"):
		return !typed || len(m.spelt) > exactDigits
	case len(whole) > 1 && whole[0] == '0':
		baseIsMeant := len(m.spelt) == len("0644") || whole[1] == 'x' || whole[1] == 'o'
		return !typed || !baseIsMeant
	case fraction != "":
		return model.TypeOf(m.fallback) != model.TypeNumber && looksLikeVersion(whole, fraction)
	}
	return len(m.spelt) > exactDigits || m.spelt[0] == '+'
}

// looksLikeVersion tells 3.10 from amounts such as 2.50, 0.10 and 1.00.
func looksLikeVersion(whole, fraction string) bool {
	return whole != "" && whole != "0" && len(fraction) == 2 && fraction[0] != '0' && fraction[0] != '5'
}
