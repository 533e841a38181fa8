package check

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

var quotingRule = rule{
	id:      idQuoting,
	doc:     "YAML or Helm silently changes a scalar, or its quotes are unbalanced, doubled or typographic.",
	inspect: strayQuotes,
	mend:    mendQuotes,
	run: func(p *pass) {
		for _, n := range p.writtenNodes() {
			changedScalar(p, n)
			changedKey(p, n)
			cutAtComment(p, n)
		}
		swallowedByDefault(p)
	},
}

// writtenNodes lists the user's values and, while the chart's own file is
// being edited, the defaults that show through them.
func (p *pass) writtenNodes() []node {
	nodes := p.userNodes()
	for _, layer := range p.layers {
		if layer.Defaults {
			nodes = slices.Concat(nodes, slices.DeleteFunc(nodesOf(layer.Values()), func(n node) bool { return has(p.user, n.key.UpToList()) }))
		}
	}
	return nodes
}

// misreadings returns what templates print for a scalar where that is not how it is spelt.
func misreadings(value any, spelt string) (printed []string) {
	switch v := value.(type) {
	case bool:
		if !strings.EqualFold(spelt, fmt.Sprint(v)) {
			return []string{fmt.Sprint(v)}
		}
	case float64:
		printed = []string{fmt.Sprint(v)}
		if strings.Trim(spelt, "0123456789") == "" { // through int64 or toYaml
			printed = append(printed, strconv.FormatFloat(v, 'f', -1, 64), fmt.Sprint(int64(v)))
		}
	}
	return slices.DeleteFunc(slices.Compact(printed), func(s string) bool { return s == spelt })
}

var evidenceSeed = maphash.MakeSeed()

// changedScalar finds a scalar that reaches a string of the output in another
// spelling, and confirms it by rendering with the scalar quoted.
func changedScalar(p *pass, n node) {
	if t := model.TypeOf(n.value); t != model.TypeNumber && t != model.TypeBoolean {
		return
	}
	spelt, fallback := p.spelling(n.key), valueAt(p.chart.defaults(), n.key)
	layer, _ := p.setter(n.key)
	if _, isSwitch := fallback.(bool); isSwitch && (!layer.Defaults || spelt != "NO") {
		return
	}
	for _, printed := range misreadings(n.value, spelt) {
		sightings := slices.DeleteFunc(p.sightings(printed), func(s sighting) bool {
			return s.Takes(s.field) != kube.TakesString && (s.Typed != nil || slices.Contains(s.field, model.Key("resources")))
		})
		var evidence uint64
		for _, s := range sightings {
			evidence ^= maphash.String(evidenceSeed, s.field.String()+s.value)
		}
		if len(sightings) == 0 || p.reported(n.key, Warning) {
			continue
		}
		before := len(p.findings)
		p.suspect(n, fmt.Sprint(spelt, printed, evidence), func() *Finding {
			quote := newFix("Quote it", true, model.Set(n.key, spelt))
			after := p.probe(p.base, quote.Edits...)
			f := &Finding{Rule: idQuoting, Severity: Warning, Key: n.key, Message: misread(n.value, spelt, printed)}
			for _, s := range sightings {
				if slices.ContainsFunc(s.counterparts(after), func(quoted string) bool {
					return countWord(quoted, spelt) > countWord(s.value, spelt) && matters(n, fallback, spelt, printed, s, quoted)
				}) {
					f.Targets = append(f.Targets, Target{Kind: s.Kind, Name: s.Name, Field: s.field.String()})
				}
			}
			if f.Targets == nil {
				return nil
			}
			if n.value == fallback && !layer.Defaults {
				f.Severity = Info // the chart does the same by itself
			}
			f.Fixes = p.harmless(quote)
			return f
		})
		// Remembered targets have no lines, since those move from one render to the next.
		for _, f := range p.findings[before:] {
			confirmed := f.Targets
			f.Targets = nil
			for _, s := range sightings {
				if slices.Contains(confirmed, Target{Kind: s.Kind, Name: s.Name, Field: s.field.String()}) {
					f.Targets, f.secret = append(f.Targets, p.target(s.rendered, s.field)), f.secret || s.secret
				}
			}
			f.shown = []any{spelt, printed}
		}
	}
}

// matters reports whether the other spelling can mean something else where it lands.
func matters(n node, fallback any, spelt, printed string, s sighting, quoted string) bool {
	_, isText := fallback.(string)
	name := strings.ToLower(n.key.Last().Key())
	if isText || s.field.Last().Key() == "image" || slices.Contains(s.field, model.Key("labels")) || strings.HasSuffix(name, "version") || strings.HasSuffix(name, "tag") {
		return true
	}
	// A file that the chart writes with toYaml or toJson keeps the type, so
	// only a change of the value itself counts there.
	typed := strings.Count(quoted, `"`+spelt+`"`) > strings.Count(s.value, `"`+spelt+`"`) && !strings.Contains(s.value, `"`+printed+`"`)
	_, isNumber := fallback.(float64)
	whole, fraction, _ := strings.Cut(spelt, ".")
	switch {
	case model.TypeOf(n.value) == model.TypeBoolean:
		return !typed || spelt == "NO" || len(spelt) == 1
	case strings.Contains(printed, "e+"):
		return !typed || len(spelt) > 15
	case len(whole) > 1 && whole[0] == '0':
		return !typed || len(spelt) != 4 && whole[1] != 'x' && whole[1] != 'o' // but for file modes
	case fraction != "":
		return !isNumber && whole != "0" && whole != "" && len(fraction) == 2 && fraction[0] != '0' && fraction[0] != '5' // as 3.10, unlike 2.50
	}
	return len(spelt) > 15 || spelt[0] == '+'
}

func misread(value any, spelt, printed string) string {
	if model.TypeOf(value) == model.TypeBoolean {
		return fmt.Sprintf("YAML reads %s as a boolean, so it arrives as %s", spelt, printed)
	}
	return fmt.Sprintf("Helm reads %s as a number, so it arrives as %s", spelt, printed)
}

// asChangedScalar restates a symptom whose cause is a scalar that should have
// been quoted. An error keeps the rule of the field that refuses it.
func (p *pass) asChangedScalar(f *draft, s *symptom, c cause) bool {
	if len(c.key) == 0 || s.Rule == idQuantity {
		return false
	}
	rendered, _ := s.Value.(string)
	spelt := p.spelling(c.key)
	for _, printed := range misreadings(c.value, spelt) {
		if countWord(rendered, printed) > 0 {
			f.shown = append(f.shown, spelt, printed)
			if cause := misread(c.value, spelt, printed); s.Warning {
				f.Rule, f.Message = idQuoting, cause
			} else {
				f.Message = cause + ", and " + f.Message
			}
			f.Fixes = []Fix{newFix("Quote it", true, model.Set(c.key, spelt))}
			return true
		}
	}
	return false
}

// changedKey finds a key such as on or n, which YAML turns into true or false.
func changedKey(p *pass, n node) {
	name := n.key.Last().Key()
	if name != "true" && name != "false" {
		return
	}
	f := Finding{Rule: idQuoting, Severity: Warning, Key: n.key}
	p.locate(&f)
	source := []rune(f.Source)
	spelt, _, _ := strings.Cut(string(source[min(max(f.Column-1, 0), len(source)):]), ":")
	if slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, strings.ToLower(strings.TrimSpace(spelt))) {
		f.Message = fmt.Sprintf("YAML reads the key %s as a boolean, so it arrives as %s", spelt, name)
		f.Fixes = []Fix{newFix("Quote the key", true, model.Rename(n.key, strings.TrimSpace(spelt)))}
		p.report(f)
	}
}

// cutAtComment finds a string that a template writes without quotes, so that
// YAML takes its " #" for the start of a comment.
func cutAtComment(p *pass, n node) {
	text, _ := n.value.(string)
	if !strings.Contains(text, " #") || strings.Contains(text, "\n") || strings.Contains(text, "{{") || strings.ContainsAny(text[:1], `"'`) || len(p.sightings(text)) > 0 {
		return
	}
	if slices.ContainsFunc(p.base.objects, func(o rendered) bool { return strings.Contains(o.manifest.Text+"\n", " "+text+"\n") }) {
		p.report(Finding{
			Rule: idQuoting, Severity: Warning, Key: n.key,
			Message: `the chart writes this value without quotes, so all from " #" on is lost as a comment`,
			Fixes:   p.harmless(newFix(literalQuotes, false, model.Set(n.key, strconv.Quote(text)))),
		})
	}
}

// swallowedByDefault finds a false or 0 that a template's default replaces.
func swallowedByDefault(p *pass) {
	defaulted := p.tracedSet((*render.Trace).Defaulted)
	for _, n := range p.userNodes() {
		if n.value != false && !model.Equal(n.value, 0.0) || model.Equal(n.value, valueAt(p.chart.defaults(), n.key)) {
			continue
		}
		if !defaulted(n.key) || p.reported(n.key, Warning) {
			continue
		}
		p.suspect(n, fmt.Sprint("default", p.shape()), func() *Finding {
			// As a string the value gets past default, which shows what took its place.
			spelt := fmt.Sprint(n.value)
			quote := newFix("Quote it", false, model.Set(n.key, spelt))
			changes, _ := changedLines(p.base.result, p.probe(p.base, quote.Edits...).result)
			if !slices.ContainsFunc(changes, func(c lineChange) bool {
				replaced := strings.Trim(c.before[commonPrefix(c.before, c.after):], `"' `)
				return countWord(c.after, spelt) > countWord(c.before, spelt) && replaced != ""
			}) {
				return nil
			}
			return &Finding{
				Rule: idQuoting, Severity: Warning, Key: n.key, Fixes: p.harmless(quote),
				Message: fmt.Sprintf("the chart passes this through default, which takes %s for unset and renders its own value instead", spelt),
			}
		})
	}
}

func commonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// isArgument reports whether a field is one word of a command line.
func isArgument(field model.Path) bool {
	list := kube.FieldName(field.Parent())
	return field.Last().IsIndex() && (list == "args" || list == "command")
}
