package rules

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/blame"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/spelling"
)

var setFlagRule = Rule{
	ID:         finding.RuleSetFlag,
	Doc:        "Helm reads a --set flag otherwise than it looks.",
	Reclassify: reclassifyFlag,
	Try: func(p *Pass) {
		for _, m := range misreadLists(p.Inputs) {
			if !m.onlyExplains && !slices.ContainsFunc(p.findings.All(), func(f *finding.Raw) bool { return f.Key.Equal(m.Key) }) {
				p.report(m.Raw)
			}
		}
		cutValues(p)
		droppedBackslashes(p)
	},
}

// An assignment is one KEY=VALUE of a flag, as it is typed.
type assignment struct {
	key   model.Path // of the list, if the value is one
	name  string
	value string
}

// assignments splits a flag of --set's syntax at the commas where Helm does. Helm's parser gives each part's key.
func assignments(layer model.Layer) (found []assignment) {
	f := layer.Flag
	if f == nil || f.Edit != nil || f.Kind != model.FlagSet && f.Kind != model.FlagString {
		return nil
	}
	start, inList := 0, false
	for i := 0; i <= len(f.Arg); i++ {
		switch {
		case i == len(f.Arg) || f.Arg[i] == ',' && !inList:
			name, value, _ := strings.Cut(f.Arg[start:i], "=")
			start = i + 1
			flag, err := model.NewFlagWithHelm(f.Helm, model.FlagString, name+"=x", nil)
			if err != nil {
				continue
			}
			for key, leaf := range model.Walk(model.Layer{Flag: flag}.Values()) {
				if leaf == "x" && !slices.ContainsFunc(f.Released, key.HasPrefix) {
					found = append(found, assignment{key, name, value})
				}
			}
		case f.Arg[i] == '\\' && i+1 < len(f.Arg):
			i++
		case f.Arg[i] == '{' && i > 0 && strings.Index(f.Arg[start:], "=") == i-1-start:
			inList = true
		case f.Arg[i] == '}':
			inList = false
		}
	}
	return found
}

// A misreadList is the finding on a list that a flag made, with the item that nobody meant.
type misreadList struct {
	*finding.Raw
	item model.Path
	// onlyExplains marks one that may be meant, unless it brings a problem.
	onlyExplains bool
}

// misreadLists finds the {} and [] that are no empty list, and the index that leaves a hole.
func misreadLists(in *probe.Inputs) (found []misreadList) {
	var all []assignment
	for _, layer := range in.Layers {
		all = append(all, assignments(layer)...)
	}
	for _, a := range all {
		if a.value == "{}" && model.Equal(probe.ValueAt(in.User, a.key), []any{""}) {
			empty, title := any([]any{}), "Make it an empty list"
			message := fmt.Sprintf("--set reads {} as a list of one empty string; write --set-json '%s=[]' for an empty list", a.name)
			if model.TypeOf(in.Default(a.key)) == model.TypeMap {
				empty, title = nil, "Use null to remove the default"
				message = fmt.Sprintf("--set reads {} as a list of one empty string; write %s=null to remove the default", a.name)
			}
			found = append(found, misreadList{Raw: warning(a.key, message, finding.Propose(title, true, model.Set(a.key, empty))), item: a.key.Item(0)})
		}
		if m, ok := bracketedList(in, a); ok {
			found = append(found, m)
		}
		for i, step := range a.key {
			key := a.key[:i:i]
			list, _ := probe.ValueAt(in.User, key).([]any)
			if step.Index() <= 0 || step.Index() >= len(list) || slices.ContainsFunc(found, func(m misreadList) bool { return m.Key.Equal(key) }) {
				continue
			}
			hole := slices.Index(list[:step.Index()], nil)
			if _, given := in.Setter(key.Item(hole)); hole >= 0 && !given && !slices.ContainsFunc(all, func(b assignment) bool { return b.key.Equal(key.Item(hole)) }) {
				found = append(found, misreadList{Raw: listWithHole(in, key, list, hole), item: key.Item(hole)})
			}
		}
	}
	return found
}

func listWithHole(in *probe.Inputs, key model.Path, list []any, hole int) *finding.Raw {
	f := warning(key, fmt.Sprintf("--set gives a later item of this list and leaves item %d null", hole))
	defaults, _ := in.Default(key).([]any)
	if hole >= len(defaults) || slices.ContainsFunc(in.Layers, func(l model.Layer) bool { return l.Document != nil && !l.IsDefaults() && l.Sets(key) }) {
		f.Proposals = []finding.Proposal{finding.Propose("Close the gap", false, model.Set(key, slices.DeleteFunc(slices.Clone(list), func(item any) bool { return item == nil })))}
		return f
	}
	f.Message = fmt.Sprintf("--set with an index replaces the chart's list instead of changing it, and leaves item %d null", hole)
	filled := slices.Clone(defaults)
	for i, item := range list {
		old, wasMap := probe.ValueAt(defaults, model.Path{model.Index(i)}).(model.Values)
		switch entries, isMap := item.(model.Values); {
		case item == nil:
		case i >= len(defaults):
			filled = append(filled, item)
		case wasMap && isMap:
			filled[i] = model.Merge(old, entries)
		default:
			filled[i] = item
		}
	}
	f.Proposals = []finding.Proposal{finding.Propose("Keep the chart's other items", true, model.Set(key, filled))}
	return f
}

// reclassifyFlag restates a problem that follows from an item that a flag made unasked. The finding keeps its rule.
func reclassifyFlag(in *probe.Inputs, pr *probe.Problem, c blame.Cause, f *finding.Raw) bool {
	if len(c.Key) == 0 {
		return false
	}
	for _, m := range misreadLists(in) {
		if c.Key.HasPrefix(m.item) || c.Key.Equal(m.Key) {
			consequence := pr.Message
			if pr.Refused != nil {
				consequence = f.Message
			}
			f.Key, f.Message, f.Proposals = m.Key, m.Message+"; as it is, "+consequence, m.Proposals
			return true
		}
	}
	return false
}

// cutValues finds a value with commas and equals problems in it, whose rest Helm takes for keys that the chart does not have.
func cutValues(p *Pass) {
	for _, layer := range p.Layers {
		parts := assignments(layer)
		for i, a := range parts {
			text, isText := probe.ValueAt(p.User, a.key).(string)
			fallback, _ := p.Default(a.key).(string)
			if i+1 == len(parts) || !isText || !strings.Contains(text, "=") && !strings.ContainsAny(fallback, ",=") {
				continue
			}
			f, whole := warning(a.key, ""), text
			var edits []model.Edit
			for _, rest := range parts[i+1:] {
				stray := strayKey(p, rest.key)
				if stray == nil {
					break
				}
				whole += "," + rest.name + "=" + rest.value
				if !slices.ContainsFunc(f.OtherKeys, stray.Equal) {
					f.OtherKeys, edits = append(f.OtherKeys, stray), append(edits, model.Delete(stray))
				}
			}
			if edits == nil {
				continue
			}
			f.Message = fmt.Sprintf(`the comma ends this value, and Helm takes %s for a key, which the chart never reads; write \, for a comma in a value`, parts[i+1].name)
			f.Proposals = []finding.Proposal{finding.Propose("Make the rest part of the value", true, append([]model.Edit{model.Set(a.key, whole)}, edits...)...)}
			p.report(f)
		}
	}
}

// strayKey returns the top of a key that the chart has no use for and that is no slip for another, or nil.
func strayKey(p *Pass, key model.Path) model.Path {
	top, u := key[:1:1], unusedKeysOf(p)
	n := probe.Node{Key: top, Value: p.Value(top)}
	if u.declared(top) || u.vocabulary().reach.CanRead(top) && !u.overlooked(n) {
		return nil
	}
	if _, slip := spelling.Closest(top[0].Key(), namesUnder(p.Inputs, nil, u.vocabulary().known())); slip {
		return nil
	}
	return top
}
