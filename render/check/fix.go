package check

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
)

// proposals returns the fixes that the symptom's rule can think of.
func (p *pass) proposals(s *symptom, c cause) []Fix {
	i := slices.IndexFunc(p.rules, func(r *rule) bool { return r.id == s.Rule })
	if len(c.key) == 0 || p.rules[i].mend == nil {
		return nil
	}
	return p.rules[i].mend(p, s, c)
}

// working keeps the fixes that are seen to cure the symptom without breaking
// anything else. A fix to what the user did not write is never sure.
func (p *pass) working(o *observation, s *symptom, c cause, fixes []Fix) []Fix {
	_, usersKey := p.setter(c.key)
	works := func(fix Fix) bool {
		if len(p.probes) > plentyOfRenders && p.proven[s.Rule+fix.Title] {
			return true
		}
		after := p.probe(o, fix.Edits...)
		if o.outcome(s, after) != cured {
			return false
		}
		// Curing a failure brings to light what it hid, and that is not the fix's doing.
		if s.failure != nil && s.key == nil {
			return c.cure == nil || !p.probe(o, *c.cure).worsens(after)
		}
		// So does a value of the right type, where "false" had switched a part of the chart.
		return !o.worsens(after) || s.key != nil && !p.probe(o, model.Delete(s.key)).worsens(after)
	}
	var kept []Fix
	for _, fix := range fixes {
		if fix.Title == literalQuotes && kept != nil {
			continue
		}
		// A fix that worked is trusted while its symptom lasts. One that did not
		// is tried again once the object changes, as the obstacle may be gone.
		name := fmt.Sprint(s.id, describeEdits(fix.Edits), usersKey)
		if _, worked := p.trials.get(name); worked || remember(p, &p.trials, fmt.Sprintf("%s %p", name, s.document), func() bool { return works(fix) }) {
			if !p.stopped() {
				p.proven[s.Rule+fix.Title] = true
				p.trials.put(name, true)
			}
			fix.Sure = fix.Sure && usersKey && kept == nil
			kept = append(kept, fix)
		}
	}
	return kept
}

// literalQuotes is the title of a fix that is only offered if no plainer one works.
const literalQuotes = "Add the quotes that the chart leaves out"

// harmless keeps the fixes that bring no new symptom.
func (p *pass) harmless(fixes ...Fix) []Fix {
	return slices.DeleteFunc(fixes, func(fix Fix) bool {
		return !remember(p, &p.trials, describeEdits(fix.Edits), func() bool { return !p.base.worsens(p.probe(p.base, fix.Edits...)) })
	})
}

func newFix(title string, sure bool, edits ...model.Edit) Fix {
	return Fix{Title: title, Sure: sure, Edits: edits}
}

// mendSuggested applies the replacements that came with the problem.
func mendSuggested(_ *pass, s *symptom, c cause) (fixes []Fix) {
	for i, use := range s.Use {
		sure := s.Sure && i == 0
		name, isText := use.(string)
		switch old, _ := c.value.(string); {
		case s.Fault == kube.BadKey && c.key.Last() == s.Field.Last():
			fixes = append(fixes, newFix("Rename it to "+name, sure, model.Rename(c.key, name)))
		case secret.IsData(s.Kind, s.Field):
			fixes = append(fixes, newFix("Encode it as base64", false, model.Set(c.key, use)))
		case sameScalar(c.value, s.Value):
			fixes = append(fixes, newFix("Use "+bare(use), sure, model.Set(c.key, use)))
		case isText && old != "":
			// The value is a part of the field; its repair stands at the same place.
			rendered, _ := s.Value.(string)
			if at := strings.Index(rendered, old); at >= 0 && len(name) == len(rendered) {
				part := name[at : at+len(old)]
				fixes = append(fixes, newFix("Use "+bare(part), sure, model.Set(c.key, part)))
			}
		}
	}
	return fixes
}

// bare spells a value for a fix's title.
func bare(value any) string {
	shown := kube.Show(value)
	if text, ok := value.(string); ok && text != "" && shown == `"`+text+`"` {
		return text
	}
	return shown
}

// moveFix moves a key with its value, merging it into what is there.
func (p *pass) moveFix(from, to model.Path, sure bool) Fix {
	if len(from) == len(to) && from.Parent().Equal(to.Parent()) && !has(p.user, to) {
		return newFix("Rename it to "+to.Last().Key(), sure, model.Rename(from, to.Last().Key()))
	}
	value := p.value(from)
	moved, isMap := value.(model.Values)
	there, taken := valueAt(p.user, to).(model.Values)
	var edits []model.Edit
	if isMap && taken {
		for key, inner := range model.Walk(moved) {
			if _, isList := inner.([]any); len(key.UpToList()) == len(key) && (isList || model.IsLeaf(inner)) {
				sure = sure && !has(there, key)
				edits = append(edits, p.like(model.Set(to.Join(key...), inner), from.Join(key...)))
			}
		}
	} else {
		sure = sure && !has(p.user, to)
		edits = append(edits, p.like(model.Set(to, value), from))
	}
	// The new place comes first, so that a map that holds both is never empty.
	old := p.deletion(from)
	for to.HasPrefix(old.Path) && len(old.Path) < len(from) {
		old = model.Delete(from[:len(old.Path)+1])
	}
	if to.HasPrefix(from) {
		edits = slices.Insert(edits, 0, old)
	} else {
		edits = append(edits, old)
	}
	if to.Equal(from.Parent()) {
		return newFix("Move its keys one level up", sure, edits...)
	}
	return newFix(fmt.Sprintf("Move it to %s", to), sure, edits...)
}

// like makes an edit write its value as the key's file spells it.
func (p *pass) like(edit model.Edit, key model.Path) model.Edit {
	if layer, ok := p.setter(key); ok && layer.Document != nil {
		return edit.Like(layer.Document, key)
	}
	return edit
}

// removal takes a key out of the effective values: with a null if the chart
// has a default for it.
func (p *pass) removal(key model.Path) model.Edit {
	layer, _ := p.setter(key)
	if len(key.UpToList()) == len(key) && valueAt(p.chart.defaults(), key) != nil && !layer.Defaults {
		return model.Set(key, nil)
	}
	return p.deletion(key)
}

// deletion deletes a key together with the maps that hold nothing else.
func (p *pass) deletion(key model.Path) model.Edit {
	for len(key) > 1 && len(key.UpToList()) == len(key) {
		if around, _ := valueAt(p.user, key.Parent()).(model.Values); len(around) != 1 || !has(p.user, key) {
			break
		}
		key = key.Parent()
	}
	return model.Delete(key)
}
