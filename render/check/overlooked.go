package check

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
)

// overlooked reports whether a key is unread although the reach analysis
// cannot rule it out. That happens where a chart computes key names: one such
// lookup makes every key below it readable in principle.
//
// The key must be neither declared nor named by a template, stand in a section
// whose keys the templates name one by one, and make no difference to the output.
func (u *unusedKeys) overlooked(n node) bool {
	parent, name := n.key.Parent(), n.key.Last().Key()
	if u.declared(n.key) || u.mentioned[n.key.String()] || !u.isSection(parent) || u.base.result.Failure != nil && !u.wouldMendFailure(n) {
		return false
	}
	// A template that spells the name may reach it by a way that the analysis
	// lost, in a branch that is off. Only a key in plain view is then safe to judge.
	if u.chart.spells(name) || slices.ContainsFunc(u.userNodes(), func(other node) bool {
		text, _ := other.value.(string)
		return strings.Contains(text, name)
	}) {
		if u.trace() == nil || u.trace().Use(n.key).Read || len(parent) > 0 && !u.trace().Use(parent).Read {
			return false
		}
	}
	return u.inert(n)
}

// inert reports whether the output is the same without the key and with another
// value. The verdict is kept whatever the value, so that typing it costs no renders.
func (u *unusedKeys) inert(n node) bool {
	return remember(u.pass, &u.trials, fmt.Sprint("inert ", n.key), func() bool {
		return sameOutput(u.base.result, u.probe(u.base, model.Delete(n.key)).result) &&
			sameOutput(u.base.result, u.probe(u.base, model.Set(n.key, another(n.value))).result)
	})
}

// another returns a value of the same type that a template would tell apart.
func another(value any) any {
	switch v := value.(type) {
	case bool:
		return !v
	case float64, int64:
		return 7.0
	case []any:
		return []any{"x1"}
	case model.Values:
		return model.Values{"x1": "x1"}
	}
	return "x1"
}

// wouldMendFailure reports whether the key looks like one that a failed render misses.
func (u *unusedKeys) wouldMendFailure(n node) bool {
	meant, _ := u.meant(n)
	return len(meant) > 0 && slices.ContainsFunc(u.findings, func(f *draft) bool { return f.Key.HasPrefix(meant) })
}

// isSection reports whether the map at a path is a set of settings, as opposed
// to data that the chart copies whole.
func (u *unusedKeys) isSection(path model.Path) bool {
	defaults, _ := valueAt(u.chart.defaults(), path).(model.Values)
	named, unnamed := 0, 0
	for name := range defaults {
		if u.mentioned[path.Child(name).String()] {
			named++
		} else if name != "global" { // which Helm adds to every subchart
			unnamed++
		}
	}
	return named > 2*unnamed && !slices.Contains(path, model.Key("global"))
}

// spells reports whether the word occurs in a template or in a string among the defaults.
func (c *chartFacts) spells(word string) bool {
	found, ok := c.words[word]
	if ok {
		return found
	}
	for _, file := range c.files() {
		found = found || strings.Contains(file.Name, "/templates/") && bytes.Contains(file.Data, []byte(word))
	}
	found = found || slices.ContainsFunc(c.defaultNodes(), func(n node) bool {
		text, _ := n.value.(string)
		return strings.Contains(text, word)
	})
	c.words[word] = found
	return found
}
