package rules

import (
	"fmt"
	"strings"

	"github.com/prometheus/alertmanager/matcher/parse"
	"github.com/prometheus/alertmanager/pkg/labels"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// brokenMatchers finds each matcher in an Alertmanager's configuration that neither of its two parsers takes.
func brokenMatchers(t probe.Text) (objectProblems []*probe.ObjectProblem) {
	config := configIn(t, "matchers", "route", "receivers")
	if config["receivers"] == nil {
		return nil
	}
	var lists []model.Path
	for route := range routesIn(config, nil) {
		lists = append(lists, route.Child("matchers"))
	}
	for rule := range itemsAt(config, model.Keys("inhibit_rules")) {
		lists = append(lists, rule.Child("source_matchers"), rule.Child("target_matchers"))
	}
	for _, list := range lists {
		for field, matcher := range itemsAt(config, list) {
			fault := matcherFault(matcher)
			if fault == "" {
				continue
			}
			text, _ := matcher.(string)
			objectProblems = append(objectProblems, &probe.ObjectProblem{
				Evidence: languageMatcher.evidence(fmt.Sprint(matcher)), Subjects: []string{text},
				Likely:  func(n probe.Node) bool { return n.Key.Last().IsIndex() && model.Equal(n.Value, matcher) },
				Problem: kube.Problem{Message: fmt.Sprintf("in %s, %s %s, so Alertmanager refuses the file", kube.FieldName(t.Field), field, fault)},
			})
		}
	}
	return objectProblems
}

func matcherFault(matcher any) string {
	const form = `name="value"`
	if !model.IsLeaf(matcher) {
		return fmt.Sprintf("is %s where a matcher is a string such as %s", kube.Show(matcher), form)
	}
	text := probe.ScalarText(matcher)
	_, classic := labels.ParseMatchers(text)
	if _, err := parse.Matchers(text); err == nil || classic == nil || strings.Contains(text, "${") || strings.Contains(text, "{{") {
		return ""
	}
	return fmt.Sprintf("is %s, which is no matcher such as %s or name=~\"regex\"", kube.Show(text), form)
}
