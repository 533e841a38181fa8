package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm-tweak/model"
)

// This file adds the facts that a container gets from elsewhere: from its pod, and from Secrets and ConfigMaps.

// inherited lists the fields of a pod's securityContext that hold for each container without its own.
var inherited = []string{"appArmorProfile", "runAsGroup", "runAsNonRoot", "runAsUser", "seLinuxOptions", "seccompProfile", "windowsOptions"}

// inherit gives each container the security settings of its pod that it does not override.
func (o *object) inherit() {
	own := slices.Clone(o.facts)
	for i, f := range own {
		at := slices.Index(f.path, model.Key("securityContext"))
		if at < 0 || at+1 == len(f.path) || f.inText || !slices.Contains(inherited, f.path[at+1].Key()) {
			continue
		}
		for _, g := range filter(o.starts, func(c fact) bool { return c.path.Parent().Parent().Equal(f.path[:at]) }) {
			o.facts[i].isPodWide = true
			setting := g.path.Join(f.path[at : at+2]...)
			if !slices.ContainsFunc(own, func(h fact) bool { return h.path.HasPrefix(setting) }) {
				for _, step := range f.path[at:] {
					g = g.below(step.Key(), model.Path{step})
				}
				g.record(f.value)
			}
		}
	}
}

// A reference fills variables from a Secret or a ConfigMap.
type reference struct {
	place  fact   // the item of env or envFrom
	source string // the id of that object
	entry  string // or "" for all of them
	prefix string
}

// noteReferences records those of an item of env or envFrom.
func (f fact) noteReferences(item model.Values) {
	text := func(path ...string) string {
		v, _ := model.Lookup(item, model.Keys(path...))
		s, _ := v.(string)
		return s
	}
	for _, source := range [][2]string{{"secret", "Secret/"}, {"configMap", "ConfigMap/"}} {
		if name := text("valueFrom", source[0]+"KeyRef", "name"); name != "" && strings.HasSuffix(f.role, "/env") {
			f.object.references = append(f.object.references, reference{place: f, source: source[1] + name, entry: text("valueFrom", source[0]+"KeyRef", "key")})
		}
		if name := text(source[0]+"Ref", "name"); name != "" && strings.HasSuffix(f.role, "/envFrom") {
			f.object.references = append(f.object.references, reference{place: f, source: source[1] + name, prefix: text("prefix")})
		}
	}
}

// variable returns the fact that a reference makes of an entry of its source.
func (r reference) variable(entry fact) (fact, bool) {
	name, f := entry.path.Last().Key(), r.place
	if len(entry.path) != 2 || entry.path[0].Key() != "data" || entry.inText || r.entry != "" && r.entry != name {
		return f, false
	}
	if r.entry == "" {
		f.label = r.prefix + name
		f.field, f.role = strings.TrimSuffix(f.field, "From")+"/"+f.label, strings.TrimSuffix(f.role, "From")
	}
	f = f.below("value", model.Keys("value"))
	f.value, f.source = entry.value, new(entry.objectField())
	return f, true
}

// resolved returns the object with the values of the variables that an output's other objects fill.
func (o *object) resolved(out *output) *object {
	var variables []fact
	var key strings.Builder
	for _, r := range o.references {
		if source := out.byID[r.source]; source != nil {
			for _, entry := range source.facts {
				if f, ok := r.variable(entry); ok && o.counts[[2]string{f.container, f.field}] == 0 {
					variables = append(variables, f)
					fmt.Fprintf(&key, "%q%q%q", f.container, f.label, f.value)
				}
			}
		}
	}
	if len(variables) == 0 {
		return o
	}
	// The same object for the same values lets a comparison pass over it.
	if o.lastKey != key.String() {
		filled := *o
		filled.facts, filled.says, filled.counts, filled.items, filled.last = slices.Clone(o.facts), maps.Clone(o.says), maps.Clone(o.counts), slices.Clone(o.items), nil
		for i := range filled.facts {
			filled.facts[i].object = &filled
		}
		for _, f := range variables {
			f.object = &filled
			f.record(f.value)
		}
		filled.items = o.items
		o.last, o.lastKey = &filled, key.String()
	}
	return o.last
}
