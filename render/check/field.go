package check

import (
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
)

var fieldRule = rule{
	id:   idField,
	doc:  "A field is unknown, missing, out of range or in conflict with another.",
	mend: mendField,
	run:  droppedItems,
}

func mendField(p *pass, s *symptom, c cause) (fixes []Fix) {
	// keyOf maps a field near the faulty one to its key, where the user's
	// values mirror the object.
	keyOf := func(field model.Path) (model.Path, bool) {
		for _, anchor := range slices.Concat([]model.Path{s.Field}, s.Related) {
			for up := range len(c.key) {
				key := c.key[:len(c.key)-up]
				if sharedSuffix(key, anchor) > 0 && field.HasPrefix(anchor.Parent()) {
					return key.Parent().Join(field[len(anchor)-1:]...), true
				}
			}
		}
		return nil, false
	}
	switch s.Fault {
	case kube.Unknown:
		if to, ok := keyOf(s.Belongs); ok {
			fixes = append(fixes, p.moveFix(c.key, to, s.Sure))
		}
		return append(fixes, newFix("Remove "+s.Field.Last().Key(), false, p.deletion(c.key)))
	case kube.Conflict:
		// Helm merges maps, so a default stays beside the alternative that the
		// user gave. Of two fields that exclude each other, that default must go.
		for _, field := range slices.Concat([]model.Path{s.Field}, s.Related) {
			key, ok := keyOf(field)
			if !ok || p.value(key) == nil {
				continue
			}
			siblings := len(s.Related) == 1 && s.Related[0].Parent().Equal(s.Field.Parent())
			if _, set := p.setter(key); !set && siblings && (field.Equal(s.Field) || !model.IsLeaf(p.value(key))) {
				fixes = slices.Insert(fixes, 0, newFix("Remove the default "+key.Last().Key(), true, p.removal(key)))
			} else if field.Equal(s.Field) {
				fixes = append(fixes, newFix("Remove "+key.Last().Key(), false, p.removal(key)))
			}
		}
		return fixes
	}
	return mendSuggested(p, s, c)
}

// droppedItems notes a list that replaces a default one without its items.
func droppedItems(p *pass) {
	for _, n := range p.userNodes() {
		list, _ := n.value.([]any)
		if len(list) == 0 || len(n.key.UpToList()) < len(n.key) {
			continue
		}
		defaults, _ := valueAt(p.chart.defaults(), n.key).([]any)
		name := func(item any) any { return valueAt(item, model.Keys("name")) }
		dropped := slices.DeleteFunc(slices.Clone(defaults), func(old any) bool {
			return slices.ContainsFunc(list, func(item any) bool {
				return model.Equal(item, old) || name(old) != nil && model.Equal(name(item), name(old))
			})
		})
		// One unnamed item for another is a plain change, as of an access mode.
		if len(dropped) == 0 || len(defaults) == 1 && name(defaults[0]) == nil {
			continue
		}
		var edits []model.Edit
		for i, item := range dropped {
			edits = append(edits, model.Insert(n.key.Item(i), item))
		}
		p.report(Finding{
			Rule: idField, Severity: Info, Key: n.key,
			Message: fmt.Sprintf("Helm replaces lists whole, so this one drops %d of the chart's %d default items", len(dropped), len(defaults)),
			Fixes:   []Fix{newFix("Keep the default items too", false, edits...)},
		})
	}
}
