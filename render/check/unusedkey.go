package check

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/internal/spelling"
)

var unusedKeyRule = rule{
	id:  idUnusedKey,
	doc: "The chart can never read a key, or the key has no effect.",
	run: func(p *pass) {
		if len(p.user) == 0 {
			return
		}
		if reach := p.chart.Reach(p.user); reach != p.chart.vocabulary.reach {
			p.chart.vocabulary = newVocabulary(p.chart, reach)
		}
		u := unusedKeys{p, p.chart.vocabulary}
		u.visit(nil, p.user)
		emptyMaps(p)
		switchedOff(p)
	},
}

type unusedKeys struct {
	*pass
	vocabulary
}

func (u *unusedKeys) visit(parent model.Path, entries model.Values) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		n := node{parent.Child(name), entries[name]}
		inner, isMap := n.value.(model.Values)
		switch {
		case u.stopped() || u.reported(n.key, Warning) && !isMap:
		case u.reach.CanRead(n.key) && !u.overlooked(n):
			u.visit(n.key, inner)
		case !u.declared(n.key):
			u.unknown(n)
		case isMap && !isEmpty(valueAt(u.chart.defaults(), n.key)):
			u.visit(n.key, inner)
		case !model.Equal(n.value, valueAt(u.chart.defaults(), n.key)):
			u.report(Finding{Rule: idUnusedKey, Severity: Info, Key: n.key, Message: "the chart declares " + name + ", but no template reads it"})
		}
	}
}

func (u *unusedKeys) declared(key model.Path) bool {
	return has(u.chart.defaults(), key) || slices.Contains(u.chart.Schema(key.Parent()).Keys, key.Last().Key())
}

var anchor = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(:|-)\s+&[^\s&]+(\s|$)`) })

// holdsAnchor reports whether a key exists for the sake of a YAML anchor in it.
func (u *unusedKeys) holdsAnchor(n node) bool {
	layer, _ := u.setter(n.key)
	if layer.Document == nil {
		return false
	}
	anchored := func(key model.Path) bool {
		position, _ := layer.Document.Locate(key)
		return anchor().MatchString(layer.Document.Line(position.Line))
	}
	for inner := range model.Walk(n.value) {
		if anchored(n.key.Join(inner...)) {
			return true
		}
	}
	return anchored(n.key)
}

func (u *unusedKeys) unknown(n node) {
	if u.holdsAnchor(n) || len(u.probes) < plentyOfRenders && !u.inert(n) {
		return
	}
	f := Finding{Rule: idUnusedKey, Severity: Warning, Key: n.key, Message: fmt.Sprintf("the chart never reads %s", n.key)}
	meant, sure := u.meant(n)
	if meant != nil {
		if meant.Equal(n.key.Parent()) {
			f.Message += "; what it holds belongs one level up"
		} else {
			f.Message += fmt.Sprintf("; did you mean %s?", meant)
		}
		f.Fixes = u.harmless(u.moveFix(n.key, meant, sure))
	} else if n.key[0].Key() == "global" || isEmpty(n.value) {
		f.Severity = Info // globals are shared between charts, and nothing is lost with an empty value
	}
	f.Fixes = append(f.Fixes, newFix("Remove it", false, u.deletion(n.key)))
	// If the key that was meant is missed, that error and this key are one mistake.
	for _, missed := range u.findings {
		if len(meant) > 0 && missed.Key.HasPrefix(meant) && !has(u.user, missed.Key) && missed.Severity == Error {
			missed.Message = fmt.Sprintf("%s (%s is probably meant to be %s)", missed.Message, n.key, meant)
			missed.Key, missed.Fixes = n.key, f.Fixes[:len(f.Fixes)-1]
			u.locate(&missed.Finding)
			return
		}
	}
	u.report(f)
}

// meant returns the key that an unknown one was probably meant to be, and
// whether that is the only reading.
func (u *unusedKeys) meant(n node) (model.Path, bool) {
	parent, name := n.key.Parent(), n.key.Last().Key()
	known := slices.DeleteFunc(slices.Clone(u.known()), func(key model.Path) bool { return key.HasPrefix(n.key) })
	siblings := slices.Clone(u.chart.Schema(parent).Keys)
	for _, key := range known {
		if len(key) > len(parent) && key.HasPrefix(parent) {
			siblings = append(siblings, key[len(parent)].Key())
		}
	}
	slices.Sort(siblings)
	siblings = slices.Compact(siblings)

	if dotted := parent.Join(model.Keys(strings.Split(name, ".")...)...); slices.ContainsFunc(known, dotted.Equal) {
		return dotted, true
	}
	near, isNear := spelling.Closest(name, siblings)
	if isNear && spelling.Same(name, near) {
		return parent.Child(near), true
	}
	for _, sub := range u.chart.Subcharts() {
		if sub.Prefix.Parent().Equal(parent) && sub.Name == name {
			return sub.Prefix, false // it goes by an alias
		}
		isSwitch := model.TypeOf(n.value) == model.TypeBoolean && slices.Contains([]string{"enabled", "enable", "install", "create", "deploy"}, name)
		if sub.Prefix.Equal(parent) && isSwitch && len(sub.Conditions) > 0 {
			return sub.Conditions[0], near == sub.Conditions[0].Last().Key()
		}
	}
	if isNear {
		_, another := spelling.Closest(name, slices.DeleteFunc(siblings, func(s string) bool { return s == near }))
		return parent.Child(near), !another && sameType(n.value, valueAt(u.chart.defaults(), parent.Child(near)))
	}
	// Nearly every section has a switch, so that alone does not show where a map belongs.
	inner, _ := n.value.(model.Values)
	if onlySwitch := len(inner) == 1 && inner["enabled"] != nil; len(inner) > 0 && !onlySwitch && !slices.ContainsFunc(slices.Collect(maps.Keys(inner)), func(s string) bool { return !slices.Contains(siblings, s) }) {
		return append(model.Path{}, parent...), false // a level too many, as for a parent chart
	}
	if moved := u.elsewhere(n, known); moved != nil {
		return moved, false
	}
	akin := slices.DeleteFunc(siblings, func(s string) bool {
		return !spelling.Akin(name, s) || has(u.user, parent.Child(s)) || !sameType(n.value, valueAt(u.chart.defaults(), parent.Child(s)))
	})
	if len(akin) == 0 {
		return nil, false
	}
	return parent.Child(slices.MinFunc(akin, func(a, b string) int { return len(a) - len(b) })), false
}

func sameType(value, fallback any) bool {
	return fallback == nil || model.TypeOf(value) == model.TypeOf(fallback)
}

// elsewhere returns the one known key that is the given one with levels added or left out.
func (u *unusedKeys) elsewhere(n node, known []model.Path) (best model.Path) {
	bestDistance, ties := 3, 0
	for _, key := range known {
		if key.Last() != n.key.Last() || !sameType(n.value, valueAt(u.chart.defaults(), key)) {
			continue
		}
		short, long := key, n.key
		if len(short) > len(long) {
			short, long = long, short
		}
		rest := short
		for _, step := range long {
			if len(rest) > 0 && rest[0] == step {
				rest = rest[1:]
			}
		}
		switch distance := len(long) - len(short); {
		case len(rest) > 0 || key.Equal(best):
		case distance < bestDistance:
			best, bestDistance, ties = key, distance, 0
		case distance == bestDistance:
			ties++
		}
	}
	if ties > 2 {
		return nil
	}
	return best
}

// A vocabulary is the keys that a chart knows.
type vocabulary struct {
	reach     *render.Reach
	mentioned map[string]bool     // the paths that its templates name
	known     func() []model.Path // those, its defaults and its conditions, outside lists
}

func newVocabulary(chart *chartFacts, reach *render.Reach) vocabulary {
	keys := reach.Mentioned()
	v := vocabulary{reach: reach, mentioned: map[string]bool{}}
	for _, key := range keys {
		v.mentioned[key.String()] = true
	}
	v.known = sync.OnceValue(func() []model.Path {
		for _, n := range chart.defaultNodes() {
			keys = append(keys, n.key)
		}
		for _, sub := range chart.Subcharts() {
			keys = append(keys, sub.Conditions...)
		}
		return slices.DeleteFunc(keys, func(key model.Path) bool { return len(key.UpToList()) < len(key) })
	})
	return v
}

// emptyMaps finds a {} that was meant to clear a default.
func emptyMaps(p *pass) {
	for _, n := range p.userNodes() {
		fallback, _ := valueAt(p.chart.defaults(), n.key).(model.Values)
		if entries, isMap := n.value.(model.Values); !isMap || len(entries) > 0 || len(fallback) == 0 || len(n.key.UpToList()) < len(n.key) {
			continue
		}
		if slices.ContainsFunc(p.chart.Subcharts(), func(sub render.Subchart) bool { return sub.Prefix.Equal(n.key) }) {
			continue
		}
		p.suspect(n, "empty", func() *Finding {
			null := newFix("Use null to remove the default", false, model.Set(n.key, nil))
			// If null breaks the chart, the map is a section of settings, left empty.
			if after := p.probe(p.base, null.Edits...); p.base.worsens(after) || sameOutput(p.base.result, after.result) {
				return nil
			}
			return &Finding{
				Rule: idUnusedKey, Severity: Warning, Key: n.key, Fixes: []Fix{null},
				Message: "{} clears nothing: Helm merges it with the chart's default, which stays",
			}
		})
	}
}

// switchedOff notes the changed values that a switch keeps from being read.
func switchedOff(p *pass) {
	for _, n := range p.userNodes() {
		_, isList := n.value.([]any)
		if !isList && !model.IsLeaf(n.value) || len(n.key.UpToList()) < len(n.key) || model.Equal(n.value, valueAt(p.chart.defaults(), n.key)) {
			continue
		}
		if p.base.result.Failure != nil {
			return
		}
		off := remember(p, &p.switches, fmt.Sprint(n.key, " ", p.shape()), func() model.Path {
			if p.trace() == nil {
				return nil
			}
			return p.trace().Use(n.key).Switch
		})
		if len(off) == 0 || off.Equal(n.key) {
			continue
		}
		f := Finding{Rule: idUnusedKey, Severity: Info, Key: n.key}
		f.Message = fmt.Sprintf("%s has no effect while %s %s", n.key.Last(), off, stateOf(p.value(off)))
		if p.value(off) == false {
			f.Fixes = []Fix{newFix(fmt.Sprintf("Set %s to true", off), false, model.Set(off, true))}
		}
		p.report(f)
	}
}

// stateOf describes a switch without spelling a value that may be a secret.
func stateOf(value any) string {
	if _, isBool := value.(bool); isBool {
		return fmt.Sprint("is ", value)
	} else if isEmpty(value) {
		return "is empty"
	}
	return "has its present value"
}
