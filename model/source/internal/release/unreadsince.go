package release

import (
	"slices"

	"helm-tweak/model"
)

// NamesUnreadFiles reports whether the release has values in files that cannot be read here.
func (r *Release) NamesUnreadFiles() bool {
	return !r.Decl.WholeScope && slices.ContainsFunc(r.outline().Values.Layers, model.Layer.IsStandIn)
}

// UnreadSince names the values of the release that cannot be read here, if they may
// differ from those of an earlier version. changed are the changed files that it may read.
func (r *Release) UnreadSince(before *Release, changed []string) (parts []string) {
	var asked [2][]any
	var unknown [2]map[string]string
	for i, each := range []*Release{before, r} {
		values, _ := each.Values(ChartFiles{Dir: each.Chart.Path}) // rendering it reports a fault
		unknown[i] = values.unknown
		for _, l := range values.Layers {
			if l.IsStandIn() && l.Entry != nil {
				field, _ := model.Lookup(l.Entry.Document.Values(), l.Entry.Path)
				if asked[i] = append(asked[i], field); !slices.Contains(parts, l.Part) {
					parts = append(parts, l.Part)
				}
			}
		}
	}
	// A token need not show in the manifests to have an effect, as when it is a switch.
	var keys []string
	for _, side := range unknown {
		for key := range side {
			if unknown[0][key] != unknown[1][key] && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	if slices.Sort(keys); parts == nil {
		return keys
	}
	// In a whole scope the objects tell, and the files are all of the cluster's.
	rendered := slices.Concat(before.Files(), r.Files())
	isUnread := func(file string) bool {
		return !r.Decl.WholeScope && !slices.Contains(rendered, file) && !r.InChart(file)
	}
	if model.Equal(asked[0], asked[1]) && model.Equal(before.outline().lookups.found, r.outline().lookups.found) && !slices.ContainsFunc(changed, isUnread) {
		return keys
	}
	return append(parts, keys...)
}

// NoteUnknown says that a key's value is known only at deploy time. Its text differs wherever the value may.
func (b *Builder) NoteUnknown(key model.Path, text string) {
	if b.Values.unknown == nil {
		b.Values.unknown = map[string]string{}
	}
	b.Values.unknown[key.String()] += text
}
