package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/secret"
)

// use proposes a value, and spells it in the title.
func use(key model.Path, value any, sure bool) finding.Proposal {
	fix := finding.Propose("Use "+bare(value), sure, model.Set(key, value))
	fix.SpellsValue = true
	return fix
}

// quote proposes the text as a string.
func quote(key model.Path, text string, sure bool) finding.Proposal {
	return finding.Propose("Quote it", sure, model.Set(key, text))
}

// literalQuotes proposes quotes as a part of the value, for a template that writes none.
func literalQuotes(key model.Path, text string) finding.Proposal {
	fix := finding.Propose("Add the quotes that the chart leaves out", false, model.Set(key, strconv.Quote(text)))
	fix.LastResort = true
	return fix
}

func needsNoRender(fix finding.Proposal) finding.Proposal {
	fix.NeedsNoRender = true
	return fix
}

// fixSuggested applies the replacements that came with the problem.
func fixSuggested(_ *probe.Inputs, pr *probe.Problem, c blame.Cause) (fixes []finding.Proposal) {
	for i, suggested := range pr.Use {
		sure := pr.Sure && i == 0
		name, isText := suggested.(string)
		switch old, _ := c.Value.(string); {
		case pr.Fault == kube.BadKey && c.Key.Last() == pr.Field.Last():
			fixes = append(fixes, finding.Propose("Rename it to "+name, sure, model.Rename(c.Key, name)))
		case secret.IsData(pr.Kind, pr.Field):
			fixes = append(fixes, finding.Propose("Encode it as base64", false, model.Set(c.Key, suggested)))
		case probe.SameScalar(c.Value, pr.Value):
			fixes = append(fixes, use(c.Key, suggested, sure))
		case isText && old != "":
			// The value is a part of the field; its repair stands at the same place.
			rendered, _ := pr.Value.(string)
			if at := strings.Index(rendered, old); at >= 0 && len(name) == len(rendered) {
				fixes = append(fixes, use(c.Key, name[at:at+len(old)], sure))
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
func moveFix(in *probe.Inputs, from, to model.Path, sure bool) finding.Proposal {
	if len(from) == len(to) && from.Parent().Equal(to.Parent()) && !in.Sets(to) {
		return finding.Propose("Rename it to "+to.Last().Key(), sure, model.Rename(from, to.Last().Key()))
	}
	value := in.Value(from)
	moved, isMap := value.(model.Values)
	there, taken := probe.ValueAt(in.User, to).(model.Values)
	var edits []model.Edit
	replaces := false
	if isMap && taken {
		for key, inner := range model.Walk(moved) {
			if (probe.Node{Key: key, Value: inner}).IsUnit() {
				replaces = replaces || probe.Has(there, key)
				edits = append(edits, carry(in, from.Join(key...), to.Join(key...), inner))
			}
		}
	} else {
		replaces = in.Sets(to) && !from.HasPrefix(to)
		sure = sure && !in.Sets(to)
		edits = append(edits, carry(in, from, to, value))
	}
	// The new place comes first, so that a map that holds both is never empty.
	old := deletion(in, from)
	for to.HasPrefix(old.Path) && len(old.Path) < len(from) {
		old = model.Delete(from[:len(old.Path)+1])
	}
	if old.Op == model.OpDelete && old.Path.Equal(from) && (!isMap || !taken) { // its comment has gone along
		old = model.Take(from)
	}
	if to.HasPrefix(from) {
		edits = slices.Insert(edits, 0, old)
	} else {
		edits = append(edits, old)
	}
	title := fmt.Sprintf("Move it to %s", to)
	if to.Equal(from.Parent()) {
		title = "Move its keys one level up"
	}
	// A value in another layer is only overridden.
	own, _ := in.Setter(from)
	if other, _ := in.Setter(to); replaces && other.Name == own.Name {
		title += ", over what is there"
	}
	return finding.Propose(title, sure && !replaces, edits...)
}

// carry sets a value in its new place, with the spelling and comments that it has in the old one.
func carry(in *probe.Inputs, from, to model.Path, value any) model.Edit {
	edit := model.Set(to, value)
	if layer, ok := in.Setter(from); ok && layer.Document != nil {
		return edit.Verbatim(layer.Document, from)
	}
	return edit
}

// like makes an edit write its value as the key's file spells it.
func like(in *probe.Inputs, edit model.Edit, key model.Path) model.Edit {
	if layer, ok := in.Setter(key); ok && layer.Document != nil {
		return edit.Like(layer.Document, key)
	}
	return edit
}

// removal takes a key out of the effective values: with a null if the chart
// has a default for it.
func removal(in *probe.Inputs, key model.Path) model.Edit {
	layer, _ := in.Setter(key)
	if !key.InList() && in.Default(key) != nil && !layer.IsDefaults() {
		return model.Set(key, nil)
	}
	return deletion(in, key)
}

// deletion deletes a key together with the maps that hold nothing else.
func deletion(in *probe.Inputs, key model.Path) model.Edit {
	for len(key) > 1 && !key.InList() {
		if around, _ := probe.ValueAt(in.User, key.Parent()).(model.Values); len(around) != 1 || !in.Sets(key) {
			break
		}
		key = key.Parent()
	}
	return model.Delete(key)
}
