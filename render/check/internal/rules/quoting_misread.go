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

// claimMisread restates a symptom whose cause is a scalar that should have
// been quoted. An error keeps the rule of the field that refuses it.
func claimMisread(in *probe.Inputs, s *probe.Symptom, c blame.Cause, f *finding.Raw) bool {
	if len(c.Key) == 0 || s.Rule == finding.RuleQuantity {
		return false
	}
	rendered, _ := s.Value.(string)
	for _, m := range misreadings(in, probe.Node{Key: c.Key, Value: c.Value}) {
		if probe.CountWord(rendered, m.printed) == 0 {
			continue
		}
		if s.Warning {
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
		sightings := slices.DeleteFunc(p.Base.Sightings(m.printed), func(s probe.Sighting) bool { return !holdsText(s) })
		if len(sightings) == 0 {
			continue
		}
		var evidence uint64
		for _, s := range sightings {
			evidence ^= maphash.String(evidenceSeed, s.Field.String()+s.Value)
		}
		f := p.judge(n, fmt.Sprint(m.spelt, m.printed, evidence), func() *finding.Raw { return m.confirm(p, sightings) })
		if f == nil {
			continue
		}
		confirmed := f.Targets
		f.Targets = nil
		for _, s := range sightings {
			if slices.Contains(confirmed, lineless(s)) {
				f.Targets, f.Secret = append(f.Targets, p.Base.Target(s.Rendered, s.Field)), f.Secret || s.Secret
			}
		}
		p.report(f)
	}
}

// lineless is a target fit to be remembered, since lines move from one render to the next.
func lineless(s probe.Sighting) finding.Target {
	return finding.Target{Kind: s.Kind, Name: s.Name, Field: s.Field.String()}
}

// confirm returns the finding for the sightings that get the scalar's own
// spelling once it is quoted, and where that matters.
func (m misreading) confirm(p *Pass, sightings []probe.Sighting) *finding.Raw {
	fix := quote(m.Key, m.spelt, true)
	after := p.Probe(p.Base, fix.Edits...)
	f := warning(m.Key, m.String(), fix)
	f.Shown = []any{m.spelt, m.printed}
	for _, s := range sightings {
		if slices.ContainsFunc(s.Counterparts(after), func(quoted string) bool {
			return probe.CountWord(quoted, m.spelt) > probe.CountWord(s.Value, m.spelt) && m.matters(s, quoted)
		}) {
			f.Targets = append(f.Targets, lineless(s))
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

// holdsText reports whether a sighting's field is read as text, as far as its type is known.
func holdsText(s probe.Sighting) bool {
	return s.Takes(s.Field) == kube.TakesString || s.Typed == nil && !slices.Contains(s.Field, model.Key(quantitiesField))
}

// matters reports whether the other spelling can mean something else where it
// lands. quoted is the same field once the scalar is quoted.
func (m misreading) matters(s probe.Sighting, quoted string) bool {
	switch {
	case model.TypeOf(m.fallback) == model.TypeString, isIdentifier(s.Field):
		return true
	case model.TypeOf(m.Value) == model.TypeBoolean:
		return !m.keepsType(s.Value, quoted) || len(m.spelt) == 1 || slices.Contains(codesReadAsBooleans, m.spelt)
	}
	return m.changesNumber(m.keepsType(s.Value, quoted)) || namesVersion(m.Key.Last().Key())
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
