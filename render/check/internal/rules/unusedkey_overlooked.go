package rules

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/trial"
)

// overlooked reports whether a key is unread although the reach analysis
// cannot rule it out. That happens where a chart computes key names: one such
// lookup makes every key below it readable in principle.
//
// The key must be neither declared nor named by a template, stand in a section
// whose keys the templates name one by one, and make no difference to the output.
func (u unusedKeys) overlooked(n probe.Node) bool {
	if u.declared(n.Key) || u.vocabulary().mentioned[n.Key.String()] || !u.isSection(n.Key.Parent()) {
		return false
	}
	if u.Base.Result.Failure != nil && !u.wouldFixFailure(n) {
		return false
	}
	// A template that spells the name may reach it by a way that the analysis
	// lost, in a branch that is off. Only a key in plain view is then safe to judge.
	return (!u.isSpelt(n.Key.Last().Key()) || u.passedOver(n.Key)) && u.inert(n)
}

// isSpelt reports whether the name occurs in a template, or in a string that tpl could run.
func (u unusedKeys) isSpelt(name string) bool {
	return u.Chart.Spells(name) || slices.ContainsFunc(u.Nodes(), func(n probe.Node) bool {
		text, _ := n.Value.(string)
		return strings.Contains(text, name)
	})
}

// passedOver reports whether the render read the map around a key, but not the key.
func (u unusedKeys) passedOver(key model.Path) bool {
	trace := u.Trace()
	return trace != nil && !trace.Use(key).Read && (len(key) == 1 || trace.Use(key.Parent()).Read)
}

// inert reports whether the output is the same without the key and with another
// value. The verdict is kept whatever the value, so that typing it costs no renders.
func (u unusedKeys) inert(n probe.Node) bool {
	same := func(edit model.Edit) bool { return trial.SameButDigests(u.Base.Result, u.Probe(u.Base, edit).Result) }
	return u.cache.inert.Once(u.Trials, n.Key.String(), func() bool {
		return same(model.Delete(n.Key)) && same(model.Set(n.Key, trial.Another(n.Value)))
	})
}

// wouldFixFailure reports whether the key looks like one that a failed render misses.
func (u unusedKeys) wouldFixFailure(n probe.Node) bool {
	meant, _ := u.vocabulary().meant(u.Inputs, n)
	return len(meant) > 0 && slices.ContainsFunc(u.findings.All(), func(f *finding.Raw) bool { return f.Key.HasPrefix(meant) })
}

// isSection reports whether the map at a path is a set of settings, as opposed
// to data that the chart copies whole.
func (u unusedKeys) isSection(path model.Path) bool {
	defaults, _ := u.Default(path).(model.Values)
	named, unnamed := 0, 0
	for name := range defaults {
		if u.vocabulary().mentioned[path.Child(name).String()] {
			named++
		} else if name != "global" { // which Helm adds to every subchart
			unnamed++
		}
	}
	return named > 2*unnamed && !slices.Contains(path, model.Key("global"))
}
