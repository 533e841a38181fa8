package check

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/kube"
)

var typeRule = rule{
	id:      idType,
	doc:     "A value has the wrong type for its field, or for what the template does with it.",
	inspect: printedByGo,
	mend:    mendType,
	run: func(p *pass) {
		stringSwitches(p)
		printedLists(p)
	},
}

// goFormatting matches what Go prints for a map, a nil and a mismatched verb,
// but not the map types of Go source or documentation.
var goFormatting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bmap\[(\]|[^\s\[\]:"']+:)|<nil>|%![a-zA-Z]\(`)
})

func printedByGo(_ *kube.Object, t text) *sign {
	if !strings.Contains(t.value, "map[") && !strings.Contains(t.value, "<nil>") && !strings.Contains(t.value, "%!") {
		return nil
	}
	s := &sign{printed: goFormatting().FindString(t.value)}
	for line := range strings.Lines(t.value) {
		if strings.Contains(line, s.printed) {
			s.evidence += line
		}
	}
	switch name := kube.FieldName(t.field); {
	case s.printed == "":
		return nil
	case s.printed[0] == 'm':
		s.Message = "a map is printed into " + name + " as map[...], where the chart expects text"
	case s.printed[0] == '<':
		s.Message = "a missing value is printed into " + name + " as <nil>"
	default:
		s.Message = "a value that is not of the type the chart expects is printed into " + name + " as " + s.printed + "...)"
	}
	return s
}

func mendType(p *pass, s *symptom, c cause) []Fix {
	want := s.Want
	if s.printed != "" {
		want = kube.String
	}
	return p.conversions(c.key, want)
}

// conversions returns the ways to give the value at a key another shape.
func (p *pass) conversions(key model.Path, want kube.Shape) (fixes []Fix) {
	value := p.value(key)
	add := func(title string, sure bool, value any) {
		fixes = append(fixes, newFix(title, sure, model.Set(key, value)))
	}
	text, isText := value.(string)
	entries, isMap := value.(model.Values)
	list, isList := value.([]any)
	if named, ok := namedValues(list); ok && want == kube.Map {
		add("Make it a map of names to values", true, named)
		return fixes
	}
	if len(list) == 1 && want != kube.List {
		fixes = append(fixes, newFix("Take the item out of its list", want == kube.Map, p.like(model.Set(key, list[0]), key.Item(0))))
	}
	switch want {
	case kube.String:
		switch {
		case isMap || isList:
			extension := path.Ext(key.Last().Key())
			isYAML, isJSON := extension == ".yaml" || extension == ".yml", extension == ".json"
			if !isYAML {
				add("Write it as a string of JSON", isJSON, model.FormatJSON(value, ""))
			}
			if !isJSON {
				add("Write it as a string of YAML", isYAML, model.FormatYAML(value))
			}
		case isText:
			add(literalQuotes, false, strconv.Quote(text))
		case value != nil:
			add("Quote it", true, p.spelling(key))
			add(literalQuotes, false, strconv.Quote(p.spelling(key)))
		}
	case kube.Integer, kube.Number, kube.Boolean:
		if edit := model.SetTyped(key, text, false); isText && model.TypeOf(edit.Value) != model.TypeString && edit.Value != nil {
			fixes = append(fixes, newFix("Remove the quotes", true, edit))
		} else if number := strings.TrimSuffix(strings.TrimSuffix(text, "s"), "%"); isText {
			if n, err := strconv.Atoi(number); err == nil {
				add("Use "+number, false, float64(n))
			}
		}
	case kube.List:
		if isList || value == nil {
			break
		}
		// A map of names to values, as for env, or one item without its dash.
		var pairs []any
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if model.IsLeaf(entries[name]) {
				pairs = append(pairs, model.Values{"name": name, "value": p.spelling(key.Child(name))})
			}
		}
		add("Make it a list of one item", !strings.ContainsAny(text, ", "), []any{value})
		if len(pairs) > 0 && len(pairs) == len(entries) && entries["name"] == nil {
			add("Make it a list of names and values", true, pairs)
		}
	case kube.Map:
		if edit, err := model.SetYAML(key, text); isText && err == nil && model.TypeOf(edit.Value) == model.TypeMap {
			fixes = append(fixes, newFix("Write it as a map", true, edit))
		} else if isText && text != "" && key.Last().IsIndex() {
			add("Make it the name in a map", false, model.Values{"name": text})
		}
		merged := model.Values{}
		for _, item := range list {
			entries, _ := item.(model.Values)
			maps.Copy(merged, entries)
		}
		if len(list) > 1 && len(merged) >= len(list) {
			add("Merge the items into one map", true, merged)
		}
	}
	return fixes
}

// namedValues turns a list in the form of a container's env into a map.
func namedValues(list []any) (model.Values, bool) {
	named := model.Values{}
	for _, item := range list {
		entries, _ := item.(model.Values)
		if name, ok := entries["name"].(string); ok && len(entries) == 2 && entries["value"] != nil {
			named[name] = entries["value"]
		}
	}
	return named, len(list) > 0 && len(named) == len(list)
}

// stringSwitches finds a string such as "false" that a template tests for
// truth, and that therefore switches its feature on.
func stringSwitches(p *pass) {
	tested := p.tracedSet((*render.Trace).Conditions)
	for _, n := range p.userNodes() {
		text, _ := n.value.(string)
		if !slices.Contains([]string{"false", "no", "off"}, strings.ToLower(text)) || p.reported(n.key, Warning) {
			continue
		}
		// Where the default is a string, the chart means it as one.
		switch valueAt(p.chart.defaults(), n.key).(type) {
		case string:
			continue
		case bool:
		default:
			if !strings.EqualFold(text, "false") || !tested(n.key) {
				continue
			}
		}
		p.suspect(n, "switch", func() *Finding {
			edit := model.Set(n.key, false)
			after := p.probe(p.base, edit)
			changes, same := changedLines(p.base.result, after.result)
			// If the text is printed somewhere, the condition only asks whether there is any.
			printed := func(o *observation) int { return strings.Count(o.result.Text(), text) }
			onlyQuotes := func(c lineChange) bool { return strings.Contains(c.before, text) }
			if _, isBool := valueAt(p.chart.defaults(), n.key).(bool); after.result.Failure != nil && p.base.result.Failure == nil ||
				same && !slices.ContainsFunc(changes, func(c lineChange) bool { return !onlyQuotes(c) }) ||
				!isBool && printed(after) < printed(p.base) && lineCount(p.base.result)-lineCount(after.result) <= 3 {
				return nil
			}
			return &Finding{
				Rule: idType, Severity: Warning, Key: n.key,
				Message: fmt.Sprintf("%s is a string, and a template takes any string but the empty one as true", kube.Show(text)),
				Fixes:   []Fix{newFix("Use the boolean false", true, edit)},
			}
		})
	}
}

// printedLists finds a list that a template prints as Go does, as in [a b].
func printedLists(p *pass) {
	for _, n := range p.userNodes() {
		list, _ := n.value.([]any)
		if _, wantsText := valueAt(p.chart.defaults(), n.key).(string); len(list) < 2 && (len(list) == 0 || !wantsText) {
			continue
		}
		if targets := p.targetsHolding(fmt.Sprint(list)); len(targets) > 0 {
			p.report(Finding{
				Rule: idType, Severity: Warning, Key: n.key, Targets: targets,
				Message: "this list is printed as [a b], with brackets and without commas, where the chart expects text",
			})
		}
	}
}
