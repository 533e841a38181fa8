package kube

import corev1 "k8s.io/api/core/v1"

func checkScheduling(p *place, spec *corev1.PodSpec) {
	checkLabels(p.at("nodeSelector"), spec.NodeSelector)
	for i, toleration := range spec.Tolerations {
		checkToleration(p.at("tolerations").item(i), toleration)
	}
	spreads := seen{}
	for i, spread := range spec.TopologySpreadConstraints {
		at := p.at("topologySpreadConstraints").item(i)
		atLeast(at.at("maxSkew"), spread.MaxSkew, 1)
		optionalAtLeast(at, "minDomains", spread.MinDomains, 1)
		at.at("topologyKey").require(spread.TopologyKey != "")
		known := oneOf(at.at("whenUnsatisfiable"), spread.WhenUnsatisfiable, "DoNotSchedule", "ScheduleAnyway")
		if known && spread.TopologyKey != "" {
			spreads.add(at.at("topologyKey"), "constraint", spread.TopologyKey+", "+string(spread.WhenUnsatisfiable))
		}
		if spread.MinDomains != nil && spread.WhenUnsatisfiable != corev1.DoNotSchedule {
			at.at("minDomains").forbid("unless whenUnsatisfiable is DoNotSchedule", at.at("whenUnsatisfiable"))
		}
		checkSelector(at.at("labelSelector"), spread.LabelSelector)
		checkLabelKeys(at, "matchLabelKeys", spread.MatchLabelKeys, spread.LabelSelector != nil)
	}
	affinity, at := deref(spec.Affinity), p.at("affinity")
	if node := affinity.NodeAffinity; node != nil {
		checkNodeSelector(at.at("nodeAffinity", requiredTerms), node.RequiredDuringSchedulingIgnoredDuringExecution)
		for i, term := range node.PreferredDuringSchedulingIgnoredDuringExecution {
			preferred := at.at("nodeAffinity", preferredTerms).item(i)
			between(preferred.at("weight"), term.Weight, 1, 100)
			checkNodeTerm(preferred.at("preference"), term.Preference, false)
		}
	}
	if pods := affinity.PodAffinity; pods != nil {
		checkPodAffinity(at.at("podAffinity"), *pods)
	}
	if pods := affinity.PodAntiAffinity; pods != nil {
		checkPodAffinity(at.at("podAntiAffinity"), corev1.PodAffinity(*pods))
	}
}

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

func checkToleration(p *place, t corev1.Toleration) {
	exists := t.Operator == corev1.TolerationOpExists
	if t.Key != "" {
		p.at("key").qualified(RuleField, "taint key", t.Key)
	} else if !exists {
		p.at("key").needed("unless the operator is Exists", p.at("operator"))
	}
	if exists && t.Value != "" {
		p.at("value").forbid("with the operator Exists", p.at("operator"))
	} else if t.Operator == "" || t.Operator == corev1.TolerationOpEqual {
		p.at("value").named(RuleField, labelValue, "taint value", t.Value)
	}
	if t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
		p.at("tolerationSeconds").forbid("unless the effect is NoExecute", p.at("effect"))
	}
}

func checkNodeSelector(p *place, s *corev1.NodeSelector) {
	if s == nil {
		return
	}
	p.at("nodeSelectorTerms").require(len(s.NodeSelectorTerms) > 0)
	for i, term := range s.NodeSelectorTerms {
		checkNodeTerm(p.at("nodeSelectorTerms").item(i), term, true)
	}
}

func checkNodeTerm(p *place, term corev1.NodeSelectorTerm, required bool) {
	for i, e := range term.MatchExpressions {
		at := p.at("matchExpressions").item(i)
		at.at("operator").require(e.Operator != "")
		if !required || p.v.Minor < 33 {
			e.Values = make([]string, len(e.Values)) // any text is accepted
		}
		checkRequirement(at, e.Key, string(e.Operator), e.Values)
	}
	for i, e := range term.MatchFields {
		at := p.at("matchFields").item(i)
		oneOf(at.at("key"), e.Key, "metadata.name")
		oneOf(at.at("operator"), e.Operator, "In", "NotIn")
		if len(e.Values) != 1 {
			at.at("values").invalid("must hold exactly one node name")
		} else {
			at.at("values").item(0).named(RuleName, dnsSubdomain, "node name", e.Values[0])
		}
	}
}

func checkPodAffinity(p *place, affinity corev1.PodAffinity) {
	for i, term := range affinity.RequiredDuringSchedulingIgnoredDuringExecution {
		checkPodTerm(p.at(requiredTerms).item(i), term)
	}
	for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		at := p.at(preferredTerms).item(i)
		between(at.at("weight"), term.Weight, 1, 100)
		checkPodTerm(at.at("podAffinityTerm"), term.PodAffinityTerm)
	}
}

func checkPodTerm(p *place, term corev1.PodAffinityTerm) {
	checkSelector(p.at("labelSelector"), term.LabelSelector)
	checkSelector(p.at("namespaceSelector"), term.NamespaceSelector)
	for i, namespace := range term.Namespaces {
		p.at("namespaces").item(i).named(RuleName, dnsLabel, "namespace", namespace)
	}
	p.at("topologyKey").require(term.TopologyKey != "")
	if term.TopologyKey != "" {
		p.at("topologyKey").qualified(RuleLabel, "label key", term.TopologyKey)
	}
	checkLabelKeys(p, "matchLabelKeys", term.MatchLabelKeys, term.LabelSelector != nil)
	checkLabelKeys(p, "mismatchLabelKeys", term.MismatchLabelKeys, term.LabelSelector != nil)
}

func checkLabelKeys(p *place, name string, keys []string, hasSelector bool) {
	if len(keys) > 0 && !hasSelector {
		p.at(name).forbid("without a labelSelector", p.at("labelSelector"))
	}
	for i, key := range keys {
		p.at(name).item(i).qualified(RuleLabel, "label key", key)
	}
}
