package render

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/internal/merge"
	"helm-tweak/render/internal/spelling"
)

// MayDifferByHelm reports whether one version of Helm could render the chart with
// these values and the other refuse it, or take another branch. It is a quick look at the known causes,
// which spares most releases a second render.
func (c *Chart) MayDifferByHelm(user model.Values) bool {
	return len(nulls(user)) > 0 || c.differsByHelm()
}

func (c *Chart) findHelmDifference() bool {
	members := c.members()
	hasSchema := slices.ContainsFunc(members, func(m merge.Member) bool { return len(m.Chart.Schema) > 0 })
	tested := sync.OnceValue(func() map[string]bool { return testedKeys(members) })
	return slices.ContainsFunc(members, func(m merge.Member) bool {
		return !helm.TakenAlike(m.Chart) || slices.ContainsFunc(nulls(m.Chart.Values), func(p model.Path) bool {
			return hasSchema || tested()[m.Prefix.Join(p...).String()] || slices.ContainsFunc(members, func(sub merge.Member) bool {
				key := m.Prefix.Join(p...)
				if len(sub.Prefix) <= len(m.Prefix) || !key.HasPrefix(sub.Prefix) {
					return false
				}
				inner := key[len(sub.Prefix):]
				covered, _ := model.Lookup(sub.Chart.Values, inner)
				return covered != nil || len(inner) == 0
			})
		})
	})
}

var hasKeyCall = spelling.Pattern(`^\$?\.Values((?:\.\w+)*) +"([^"]+)"`)

// testedKeys are the paths of the values that templates name to hasKey, which tells a default of null from none.
func testedKeys(members []merge.Member) map[string]bool {
	keys := map[string]bool{}
	for _, m := range members {
		for _, f := range m.Chart.Templates {
			for _, rest := range bytes.Split(f.Data, []byte("hasKey "))[1:] {
				if call := hasKeyCall().FindSubmatch(rest); call != nil {
					steps := append(strings.Split(string(call[1]), ".")[1:], string(call[2]))
					keys[m.Prefix.Join(model.Keys(steps...)...).String()] = true
				}
			}
		}
	}
	return keys
}

// nulls lists the keys that are null, outside lists.
func nulls(values model.Values) (keys []model.Path) {
	for p, v := range model.Walk(values) {
		if v == nil && !p.InList() {
			keys = append(keys, slices.Clone(p))
		}
	}
	return keys
}
