package rules

import (
	"fmt"
	"maps"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

var fieldRule = Rule{
	ID:   finding.RuleField,
	Doc:  "A field is unknown, missing, out of range or in conflict with another.",
	Fix:  fixField,
	Read: droppedItems,
	Try:  missedDefinitions,
}

func fixField(in *probe.Inputs, pr *probe.Problem, c blame.Cause) (fixes []finding.Proposal) {
	// keyOf maps a field near the faulty one to its key, where the user's
	// values mirror the object.
	keyOf := func(field model.Path) (model.Path, bool) {
		for _, anchor := range slices.Concat([]model.Path{pr.Field}, pr.Related) {
			for up := range len(c.Key) {
				key := c.Key[:len(c.Key)-up]
				if probe.SharedSuffix(key, anchor) > 0 && field.HasPrefix(anchor.Parent()) {
					return key.Parent().Join(field[len(anchor)-1:]...), true
				}
			}
		}
		return nil, false
	}
	switch pr.Fault {
	case kube.Unknown:
		if to, ok := keyOf(pr.Belongs); ok {
			fixes = append(fixes, moveFix(in, c.Key, to, pr.Sure))
		}
		if to := underEmptyKey(in, c.Key); to != nil && (fixes == nil || !fixes[0].Edits[0].Path.Equal(to)) {
			fixes = append(fixes, moveFix(in, c.Key, to, false))
		}
		return append(fixes, finding.Propose("Remove "+pr.Field.Last().Key(), false, deletion(in, c.Key)))
	case kube.Conflict:
		// Helm merges maps, so a default stays beside the alternative that the
		// user gave. Of two fields that exclude each other, that default must go.
		for _, field := range slices.Concat([]model.Path{pr.Field}, pr.Related) {
			key, ok := keyOf(field)
			if !ok || in.Value(key) == nil {
				continue
			}
			siblings := len(pr.Related) == 1 && pr.Related[0].Parent().Equal(pr.Field.Parent())
			if _, set := in.Setter(key); !set && siblings && (field.Equal(pr.Field) || !model.IsLeaf(in.Value(key))) {
				fixes = slices.Insert(fixes, 0, finding.Propose("Remove the default "+key.Last().Key(), true, removal(in, key)))
			} else if field.Equal(pr.Field) {
				fixes = append(fixes, finding.Propose("Remove "+key.Last().Key(), false, removal(in, key)))
			}
		}
		return fixes
	}
	return fixSuggested(in, pr, c)
}

// droppedItems notes a list that replaces a default one without its items.
func droppedItems(in *probe.Inputs) (found []*finding.Raw) {
	for _, n := range in.Nodes() {
		list, _ := n.Value.([]any)
		if len(list) == 0 || n.Key.InList() || probe.HoldsEncrypted(list) {
			continue
		}
		defaults, _ := in.Default(n.Key).([]any)
		name := func(item any) any { return probe.ValueAt(item, model.Keys("name")) }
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
			edits = append(edits, model.Insert(n.Key.Item(i), item))
		}
		message := fmt.Sprintf("Helm replaces lists whole, so this one drops %d of the chart's %d default items", len(dropped), len(defaults))
		found = append(found, note(n.Key, message, finding.Propose("Keep the default items too", false, edits...)))
	}
	return found
}

// missedDefinitions notes the custom resources whose definition could not be had, once for each reason.
func missedDefinitions(p *Pass) {
	kinds := map[string][]string{}
	for _, o := range p.Base.Objects {
		if err := p.MissedDefinition(o); err != nil && !slices.Contains(kinds[err.Error()], o.Kind) {
			kinds[err.Error()] = append(kinds[err.Error()], o.Kind)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(kinds)) {
		p.report(note(nil, fmt.Sprintf("not checked: the fields of any %s, since %s", kube.Either(kinds[reason]), reason)))
	}
}
