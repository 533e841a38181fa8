package rules

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
	"helm-tweak/render/trial"
)

// probeName is the key of a map that stands in for a list, as the index of its first item would.
const probeName = "x1probe"

// asName matches probeName where it begins a word, as in a flag, a variable or
// a map key. After a name, as in data-0, an index numbers things on purpose.
var asName = spelling.Pattern(`(^|[\s"'{,;])(--?|-D)?(?i:` + probeName + `)`)

// listsForMaps finds a list where the chart ranges over a map, so that its
// indexes are printed as names.
func listsForMaps(p *Pass) {
	for _, n := range p.Nodes() {
		list, _ := n.Value.([]any)
		if len(list) == 0 || !mayBeMap(p.Inputs, n.Key) || p.Base.Result.Failure != nil ||
			slices.ContainsFunc(p.findings.All(), func(f *finding.Raw) bool { return len(f.Key) > 0 && f.Key.Overlaps(n.Key) }) {
			continue
		}
		// The verdict does not hang on the items, so typing one costs no renders.
		f := p.judge(probe.Node{Key: n.Key}, "list for map", func() *finding.Raw {
			after := p.Probe(p.Base, model.Set(n.Key, model.Values{probeName: list[0]}))
			indexed := func(line string) bool {
				line = strings.NewReplacer(probeName, "0", strings.ToUpper(probeName), "0").Replace(strings.TrimSpace(line))
				return len(p.Base.Matches(line)) > 0
			}
			for _, landing := range trial.Find(after.Result, probeName) {
				for line := range strings.Lines(landing.Text) {
					if asName().MatchString(line) && indexed(line) {
						return indexesAsNames(n.Key)
					}
				}
			}
			if hasIndexKey(p.Base, after) {
				return indexesAsNames(n.Key)
			}
			return nil
		})
		if f != nil {
			f.Proposals = append(flagsToMap(n.Key, list), conversions(p.Inputs, n.Key, kube.Map)...)
		}
		p.report(f)
	}
}

// mayBeMap reports whether the chart declares a key as a map, or with no value.
func mayBeMap(in *probe.Inputs, key model.Path) bool {
	return model.TypeOf(in.Default(key)) == model.TypeMap || in.HasDefault(key) && in.Default(key) == nil
}

func indexesAsNames(key model.Path) *finding.Raw {
	return warning(key, "this is a list where the chart goes through a map, so the indexes 0, 1, … take the place of names")
}

// hasIndexKey reports whether a map has the key 0 where another render has probeName.
func hasIndexKey(base, after *probe.Observation) bool {
	for _, o := range after.Objects {
		for _, t := range o.Texts() {
			if t.Field.Last().Key() == probeName && slices.ContainsFunc(base.Objects, func(r probe.Rendered) bool {
				return r.Kind == o.Kind && r.Name == o.Name && probe.Has(r.Tree, t.Field.Parent().Child("0"))
			}) {
				return true
			}
		}
	}
	return false
}

// flagsToMap reads items such as --name=value as the entries of a map.
func flagsToMap(key model.Path, list []any) []finding.Proposal {
	entries := model.Values{}
	for _, item := range list {
		text, _ := item.(string)
		if name, value, ok := strings.Cut(strings.TrimLeft(text, "-"), "="); ok && name != "" {
			entries[name] = value
		}
	}
	if len(entries) != len(list) {
		return nil
	}
	return []finding.Proposal{finding.Propose("Make it a map of names to values", true, model.Set(key, entries))}
}
