package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prometheus/prometheus/promql/parser"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
)

// monitoringGroup is the API group of the Prometheus Operator.
const monitoringGroup = "monitoring.coreos.com"

func queryProblem(t probe.Text, rule, where, fault string) *probe.ObjectProblem {
	if t.Secret {
		fault, _, _ = strings.Cut(fault, ":")
	}
	return &probe.ObjectProblem{ValidTexts: validIn[languagePromQL], Evidence: languagePromQL.evidence(rule), Problem: kube.Problem{Message: fmt.Sprintf("the PromQL %s breaks %s", where, fault)}}
}

// brokenQuery finds PromQL that does not parse in a PrometheusRule.
func brokenQuery(o *kube.Object, t probe.Text) *probe.ObjectProblem {
	if t.Field.Last().Key() != "expr" || !o.Is(monitoringGroup, "PrometheusRule") {
		return nil
	}
	if fault := queryFault(t.Value); fault != "" {
		return queryProblem(t, "", "in expr", fault)
	}
	return nil
}

// brokenQueriesInFile is brokenQuery for a file of rules.
func brokenQueriesInFile(t probe.Text) (objectProblems []*probe.ObjectProblem) {
	file := configIn(t, "expr", "groups", "rules")
	for group := range itemsAt(file, model.Keys("groups")) {
		if textAt(probe.ValueAt(file, group), "type") != "" { // vmalert's other languages
			continue
		}
		for _, rule := range itemsAt(file, group.Child("rules")) {
			name, query := textAt(rule, "alert")+textAt(rule, "record"), textAt(rule, "expr")
			if name == "" || query == "" {
				continue
			}
			if fault := queryFault(query); fault != "" {
				objectProblems = append(objectProblems, queryProblem(t, name, fmt.Sprintf("of the rule %s in %s", kube.Show(name), kube.FieldName(t.Field)), fault))
			}
		}
	}
	return objectProblems
}

var (
	queryString = spelling.Pattern("\"(\\\\.|[^\"\\\\])*\"|'(\\\\.|[^'\\\\])*'|`[^`]*`|#.*")
	// otherDialect matches, outside strings, a variable for a later step, or the pipeline or line filter of Loki's LogQL.
	otherDialect = spelling.Pattern(`[$|]|\{\{|\}\s*![=~]\s*""|bytes_(over_time|rate)`)
)

// queryFault says where and how a query breaks, or returns "".
func queryFault(query string) string {
	const longest = 1 << 14 // the parser's checks cost the square of the nesting
	if len(query) > longest {
		return ""
	}
	_, err := parser.NewParser(parser.Options{
		EnableExperimentalFunctions: true, ExperimentalDurationExpr: true, EnableExtendedRangeSelectors: true, EnableBinopFillModifiers: true,
	}).ParseExpr(query)
	broken, ok := errors.AsType[parser.ParseErrors](err)
	if !ok || len(broken) == 0 || otherDialect().MatchString(queryString().ReplaceAllString(query, `""`)) {
		return ""
	}
	message := broken[0].Err.Error()
	// Other versions of Prometheus, Thanos and VictoriaMetrics have other functions, so only a slip counts.
	if name, unknown := strings.CutPrefix(message, "unknown function with name "); unknown {
		near, isNear := spelling.Closest(strings.Trim(name, `"`), slices.Sorted(maps.Keys(parser.Functions)))
		if !isNear {
			return ""
		}
		message += "; did you mean " + near + "?"
	}
	before := query[:min(max(int(broken[0].PositionRange.Start), 0), len(query))]
	return fmt.Sprintf("at its line %d, column %d: %s", strings.Count(before, "\n")+1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])+1, message)
}

var bareLabelValue = spelling.Pattern(`[{,]\s*\w+\s*(?:=~|!~|!=|=)\s*([\w./-]+)\s*`)

// queryRepairs puts quotes around the label values that have none.
func queryRepairs(query string) (repairs []repair) {
	outside := queryString().ReplaceAllStringFunc(query, func(text string) string { return strings.Repeat(`"`, len(text)) })
	for _, at := range bareLabelValue().FindAllStringSubmatchIndex(outside, -1) {
		if comesNext(outside[at[1]:], ",}") {
			repairs = append(repairs, repair{"Quote the label's value", at[2], at[3], `"` + query[at[2]:at[3]] + `"`})
		}
	}
	return repairs
}
