package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/spelling"
	"helm-tweak/render/trial"
)

var noEffectRule = Rule{
	ID:      finding.RuleNoEffect,
	Doc:     "The chart reads a value, yet the value cannot do what it says.",
	Examine: shadowedVariables,
	Relate:  earlyReferences,
	Fix:     fixOrder,
	Try: func(p *Pass) {
		stuckSwitches(p)
		droppedZeros(p)
		unrunTemplates(p)
	},
}

// stuckSwitches finds a false that default turns into true.
func stuckSwitches(p *Pass) {
	defaulted := p.Traced((*render.Trace).Defaulted)
	for _, n := range p.Nodes() {
		if n.Value != false || p.Default(n.Key) == false || !defaulted(n.Key) || p.warned(n.Key) {
			continue
		}
		p.report(p.judge(n, fmt.Sprint("stuck", p.OutputLines()), func() *finding.Raw {
			trace := p.Trace()
			if trace == nil {
				return nil
			}
			if use := trace.Use(n.Key); len(use.Blocks)+len(use.Lines) == 0 || !trial.SameButDigests(p.Base.Result, p.Probe(p.Base, model.Set(n.Key, true)).Result) {
				return nil
			}
			return warning(n.Key, "the chart tests this through default, which takes false for unset, so it stays switched on")
		}))
	}
}

// whenAbsent says what Kubernetes makes of the fields of workloads whose absence does not mean 0.
var whenAbsent = map[string]string{
	"replicas": "1 pod runs", "parallelism": "1 pod runs", "backoffLimit": "it is 6", "revisionHistoryLimit": "it is 10",
	"successfulJobsHistoryLimit": "it is 3", "failedJobsHistoryLimit": "it is 1", "terminationGracePeriodSeconds": "it is 30",
	"ttlSecondsAfterFinished": "the Job is kept", "runAsUser": "the image's user or the pod's applies",
}

// droppedZeros finds a 0 that a condition takes for unset, so that its field is left out.
func droppedZeros(p *Pass) {
	tested := p.Traced((*render.Trace).Conditions)
	var zeros []model.Path
	for _, n := range p.Nodes() {
		if model.Equal(n.Value, 0.0) && !model.Equal(n.Value, p.Default(n.Key)) && tested(n.Key) {
			zeros = append(zeros, n.Key)
		}
	}
	if zeros == nil {
		return
	}
	for _, f := range p.cache.zeros.Once(p.Trials, fmt.Sprint(p.OutputLines(), zeros), func() []finding.Raw { return fieldsOfZeros(p, zeros) }) {
		p.report(&f)
	}
}

// fieldsOfZeros renders once, with a number of its own for each zero, and looks for those among the new fields.
func fieldsOfZeros(p *Pass, zeros []model.Path) (found []finding.Raw) {
	const first = 7001
	user := model.Clone(p.User)
	for i, key := range zeros {
		if around, isMap := probe.ValueAt(user, key.Parent()).(model.Values); isMap {
			around[key.Last().Key()] = float64(first + i)
		}
	}
	before := map[[2]string]model.Values{}
	for _, o := range p.Base.Objects {
		before[[2]string{o.Kind, o.Name}] = o.Tree
	}
	for _, o := range p.Render(user).Objects {
		old, existed := before[[2]string{o.Kind, o.Name}]
		if o.Pod == nil || !existed {
			continue
		}
		for field, value := range model.Walk(o.Tree) {
			number, _ := value.(int64)
			result, i := whenAbsent[field.Last().Key()], int(number-first)
			if result != "" && i >= 0 && i < len(zeros) && probe.ValueAt(old, field) == nil {
				message := fmt.Sprintf("the chart takes 0 for unset and leaves %s out of the %s %s, so %s", field.Last(), o.Kind, o.Name, result)
				found = append(found, *warning(zeros[i], message, quote(zeros[i], "0", false)))
			}
		}
	}
	return found
}

var (
	// helmAction matches an action that reads one of Helm's objects, or calls a template by name.
	helmAction = spelling.Pattern(`[\s({$-]\.(Release\.(Name|Namespace|Service|Revision)|Chart\.[A-Z]|Capabilities\.|Files\.Get|Values\.(\w+))|\b(?:include|template)\s+("[^"]+")`)
	// escapedAction matches the ways to keep braces from tpl.
	escapedAction = spelling.Pattern("\\{\\{-?\\s*(print\\w*\\s+)?[`\"]")
)

// isForHelm reports whether an action is one for this chart. Grafana has .Values too, and Alertmanager has template.
func isForHelm(p *Pass, action string) bool {
	switch parts := helmAction().FindStringSubmatch(action); {
	case parts == nil:
		return false
	case parts[3] != "":
		return p.HasDefault(model.Keys(parts[3])) || p.Sets(model.Keys(parts[3]))
	case parts[4] != "":
		return p.Chart.Spells("define " + parts[4])
	}
	return true
}

// unrunTemplates finds a Helm expression that reaches the output as it is.
func unrunTemplates(p *Pass) {
	braced := sync.OnceValue(func() []probe.Match {
		return p.Base.Texts(func(text string) bool { return strings.Contains(text, "{{") && helmAction().MatchString(text) })
	})
	for key, text := range p.changedTexts() {
		if !strings.Contains(text, "{{") || !helmAction().MatchString(text) || len(braced()) == 0 || escapedAction().MatchString(text) || p.warned(key) {
			continue
		}
		for _, action := range templateAction().FindAllString(text, -1) {
			if !isForHelm(p, action) {
				continue
			}
			// Another key may hold the same action, so the whole line must have come through.
			lines := strings.Split(text, "\n")
			line := lines[max(slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, action) }), 0)]
			matches := slices.DeleteFunc(slices.Clone(braced()), func(match probe.Match) bool {
				return !strings.Contains(match.Value, strings.TrimSpace(line)) || isNestedValue(match) || !p.feeds(key, match)
			})
			f := warning(key, fmt.Sprintf("the chart does not run this value as a template, so %s arrives as it is written", action))
			f.Shown = []any{action}
			p.report(p.withTargets(f, matches))
			break
		}
	}
}

// isNestedValue reports whether a string is among the values of another release.
func isNestedValue(match probe.Match) bool {
	return slices.ContainsFunc(match.Field, func(step model.Step) bool {
		name := step.Key()
		return match.Typed == nil && slices.Contains(nestedValuesFields, name) || fileLanguages[path.Ext(name)] == languageYAML && strings.Contains(name, nestedValuesFields[0])
	})
}
