package kube

import (
	"cmp"
	"fmt"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func checkDisruptionBudget(p *place, spec *policyv1.PodDisruptionBudgetSpec) {
	p.atMostOne(choice{"minAvailable", spec.MinAvailable != nil}, choice{"maxUnavailable", spec.MaxUnavailable != nil})
	checkCountOrPercent(p.at("minAvailable"), spec.MinAvailable, true)
	checkCountOrPercent(p.at("maxUnavailable"), spec.MaxUnavailable, true)
	checkSelector(p.at("selector"), spec.Selector)
}

// checkReplicaRange checks what both versions of an autoscaler's spec share.
func checkReplicaRange(p *place, target autoscalingv2.CrossVersionObjectReference, low *int32, high int32, toZero bool) {
	at := p.at("scaleTargetRef")
	checkObjectRef(at, target)
	if p.v.Minor >= 34 && target.Kind != "ReplicationController" && strings.Count(target.APIVersion, "/") != 1 {
		at.at("apiVersion").invalid("must be a group and version such as apps/v1, not %s", Show(target.APIVersion))
	}
	if !toZero || deref(low) != 0 {
		optionalAtLeast(p, "minReplicas", low, 1)
	}
	atLeast(p.at("maxReplicas"), high, 1)
	if high > 0 && high < deref(low) {
		p.at("minReplicas").report(Problem{Fault: Conflict, Message: fmt.Sprintf("minReplicas (%d) is above maxReplicas (%d)", *low, high)}, p.at("maxReplicas"))
	}
}

func checkObjectRef(p *place, ref autoscalingv2.CrossVersionObjectReference) {
	checkTypedRef(p, nil, ref.Kind, ref.Name)
	if p.v.Minor >= 34 && strings.Count(ref.APIVersion, "/") > 1 {
		p.at("apiVersion").invalid("must be a group and version such as apps/v1, not %s", Show(ref.APIVersion))
	}
}

func checkAutoscaler(p *place, spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
	toZero := false
	for i, metric := range spec.Metrics {
		checkMetric(p.at("metrics").item(i), metric)
		toZero = toZero || p.v.Minor >= 37 && (metric.Object != nil || metric.External != nil)
	}
	checkReplicaRange(p, spec.ScaleTargetRef, spec.MinReplicas, spec.MaxReplicas, toZero)
	if spec.Behavior != nil {
		checkScalingRules(p.at("behavior", "scaleUp"), spec.Behavior.ScaleUp)
		checkScalingRules(p.at("behavior", "scaleDown"), spec.Behavior.ScaleDown)
	}
}

func checkMetric(p *place, m autoscalingv2.MetricSpec) {
	sources := []choice{
		{"resource", m.Resource != nil}, {"containerResource", m.ContainerResource != nil},
		{"pods", m.Pods != nil}, {"object", m.Object != nil}, {"external", m.External != nil},
	}
	p.atMostOne(sources...)
	known := oneOf(p.at("type"), m.Type, "Resource", "ContainerResource", "Pods", "Object", "External")
	if known {
		for _, source := range sources {
			if strings.EqualFold(source.name, string(m.Type)) && !source.given {
				p.at(source.name).needed("with the type "+string(m.Type), p.at("type"))
			}
		}
	}
	usage := func(at *place, name corev1.ResourceName, target autoscalingv2.MetricTarget) {
		at.at("name").require(name != "")
		checkMetricTarget(at.at("target"), target)
		at.at("target").exactlyOne(choice{"averageUtilization", target.AverageUtilization != nil}, choice{"averageValue", target.AverageValue != nil})
	}
	custom := func(at *place, metric autoscalingv2.MetricIdentifier, target autoscalingv2.MetricTarget) {
		at.at("metric", "name").requiredName(pathSegment, "metric name", metric.Name)
		checkMetricTarget(at.at("target"), target)
		if cmp.Or(target.Value, target.AverageValue) == nil {
			at.at("target").missingOneOf(choice{name: "value"}, choice{name: "averageValue"})
		}
	}
	if s := m.Resource; s != nil {
		usage(p.at("resource"), s.Name, s.Target)
	}
	if s := m.ContainerResource; s != nil {
		usage(p.at("containerResource"), s.Name, s.Target)
		checkResourceName(p.at("containerResource", "name"), s.Name, BadValue)
		p.at("containerResource", "container").requiredName(dnsLabel, "container name", s.Container)
	}
	if s := m.Pods; s != nil {
		p.at("pods", "target", "averageValue").require(s.Target.AverageValue != nil)
		custom(p.at("pods"), s.Metric, s.Target)
	}
	if s := m.Object; s != nil {
		custom(p.at("object"), s.Metric, s.Target)
		checkObjectRef(p.at("object", "describedObject"), s.DescribedObject)
	}
	if s := m.External; s != nil {
		custom(p.at("external"), s.Metric, s.Target)
		p.at("external", "target").atMostOne(choice{"value", s.Target.Value != nil}, choice{"averageValue", s.Target.AverageValue != nil})
	}
}

func checkMetricTarget(p *place, target autoscalingv2.MetricTarget) {
	oneOf(p.at("type"), target.Type, "Utilization", "Value", "AverageValue")
	optionalAtLeast(p, "averageUtilization", target.AverageUtilization, 1)
	positive := func(at *place, quantity *resource.Quantity) {
		if quantity != nil && quantity.Sign() <= 0 {
			at.report(Problem{Rule: RuleQuantity, Message: at.name() + " must be above zero, not " + at.text()})
		}
	}
	positive(p.at("value"), target.Value)
	positive(p.at("averageValue"), target.AverageValue)
}

func checkScalingRules(p *place, rules *autoscalingv2.HPAScalingRules) {
	if rules == nil {
		return
	}
	between(p.at("stabilizationWindowSeconds"), deref(rules.StabilizationWindowSeconds), 0, 3600)
	if rules.SelectPolicy != nil {
		oneOf(p.at("selectPolicy"), *rules.SelectPolicy, "Max", "Min", "Disabled")
	}
	p.at("policies").require(rules.Policies == nil || len(rules.Policies) > 0)
	for i, policy := range rules.Policies {
		at := p.at("policies").item(i)
		oneOf(at.at("type"), policy.Type, "Pods", "Percent")
		atLeast(at.at("value"), policy.Value, 1)
		between(at.at("periodSeconds"), policy.PeriodSeconds, 1, 1800)
	}
}
