package kube

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

func checkRole(p *place, rules []rbacv1.PolicyRule, namespaced bool) {
	for i, rule := range rules {
		at := p.at("rules").item(i)
		switch {
		case len(rule.NonResourceURLs) == 0:
			at.at("apiGroups").require(len(rule.APIGroups) > 0)
			at.at("resources").require(len(rule.Resources) > 0)
		case namespaced:
			at.at("nonResourceURLs").forbid("in a Role, only in a ClusterRole")
		case len(rule.APIGroups)+len(rule.Resources)+len(rule.ResourceNames) > 0:
			at.at("nonResourceURLs").forbid("in a rule that names resources", at.at("apiGroups"), at.at("resources"))
		}
	}
}

func checkClusterRole(p *place, role *rbacv1.ClusterRole) {
	checkRole(p, role.Rules, false)
	if rule, at := role.AggregationRule, p.at("aggregationRule", "clusterRoleSelectors"); rule != nil {
		at.require(len(rule.ClusterRoleSelectors) > 0)
		for i := range rule.ClusterRoleSelectors {
			checkSelector(at.item(i), &rule.ClusterRoleSelectors[i])
		}
	}
}

func checkBinding(p *place, ref rbacv1.RoleRef, subjects []rbacv1.Subject, namespaced bool) {
	kinds := []string{"ClusterRole"}
	if namespaced {
		kinds = append(kinds, "Role")
	}
	oneOf(p.at("roleRef", "apiGroup"), ref.APIGroup, "", rbacv1.GroupName)
	oneOf(p.at("roleRef", "kind"), ref.Kind, kinds...)
	p.at("roleRef", "name").optionalName(pathSegment, "role name", ref.Name)
	for i, subject := range subjects {
		at := p.at("subjects").item(i)
		known := oneOf(at.at("kind"), subject.Kind, rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind)
		if !known {
			continue
		}
		if subject.Kind != rbacv1.ServiceAccountKind {
			oneOf(at.at("apiGroup"), subject.APIGroup, "", rbacv1.GroupName)
			continue
		}
		at.at("name").optionalName(dnsSubdomain, "ServiceAccount name", subject.Name)
		at.at("namespace").require(namespaced || subject.Namespace != "")
		if subject.APIGroup != "" {
			at.at("apiGroup").forbid("for a ServiceAccount", at.at("kind"))
		}
	}
}

// validating returns the fields that a mutating webhook shares with a validating one.
func validating(hook admissionv1.MutatingWebhook) admissionv1.ValidatingWebhook {
	return admissionv1.ValidatingWebhook{
		Name: hook.Name, ClientConfig: hook.ClientConfig, Rules: hook.Rules,
		NamespaceSelector: hook.NamespaceSelector, ObjectSelector: hook.ObjectSelector,
		SideEffects: hook.SideEffects, TimeoutSeconds: hook.TimeoutSeconds,
		AdmissionReviewVersions: hook.AdmissionReviewVersions, MatchConditions: hook.MatchConditions,
	}
}

func checkWebhooks(p *place, hooks []admissionv1.ValidatingWebhook) {
	names := seen{}
	for i, hook := range hooks {
		at := p.at("webhooks").item(i)
		valid := at.at("name").requiredName(dnsSubdomain, "webhook name", hook.Name)
		if valid && strings.Count(hook.Name, ".") < 2 {
			at.at("name").report(Problem{Rule: RuleName, Message: Show(hook.Name) + " is not a valid webhook name: it needs three parts, as in check.example.com"})
		}
		names.add(at.at("name"), "webhook name", hook.Name)
		oneOf(at.at("sideEffects"), deref(hook.SideEffects), "None", "NoneOnDryRun")
		if hook.TimeoutSeconds != nil {
			between(at.at("timeoutSeconds"), *hook.TimeoutSeconds, 1, 30)
		}
		checkSelector(at.at("namespaceSelector"), hook.NamespaceSelector)
		checkSelector(at.at("objectSelector"), hook.ObjectSelector)
		checkWebhookClient(at.at("clientConfig"), hook.ClientConfig)
		versions, known := at.at("admissionReviewVersions"), seen{}
		for j, version := range hook.AdmissionReviewVersions {
			versions.item(j).named(RuleField, serviceName, "API version", version)
			known.add(versions.item(j), "version", version)
		}
		versions.require(len(hook.AdmissionReviewVersions) > 0)
		if len(hook.AdmissionReviewVersions) > 0 && known["v1"] == nil && known["v1beta1"] == nil && !versions.faulty() {
			versions.invalid("must include v1 or v1beta1")
		}
		for j, rule := range hook.Rules {
			checkWebhookRule(at.at("rules").item(j), rule)
		}
		conditions := seen{}
		for j, condition := range hook.MatchConditions {
			name := at.at("matchConditions").item(j).at("name")
			name.qualified(RuleName, "condition name", condition.Name)
			conditions.add(name, "condition name", condition.Name)
			name.parent.at("expression").require(strings.TrimSpace(condition.Expression) != "")
		}
	}
}

func checkWebhookClient(p *place, client admissionv1.WebhookClientConfig) {
	p.exactlyOne(choice{"service", client.Service != nil}, choice{"url", client.URL != nil})
	if client.URL != nil {
		if u, err := url.Parse(*client.URL); err != nil || u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery+u.Fragment != "" {
			p.at("url").invalid("must be an https URL without a user, query or fragment")
		}
	}
	s, at := client.Service, p.at("service")
	if s == nil {
		return
	}
	at.at("name").require(s.Name != "")
	at.at("namespace").require(s.Namespace != "")
	if s.Port != nil {
		checkPort(at.at("port"), *s.Port)
	}
	path := deref(s.Path)
	if path == "" || path == "/" {
		return
	}
	absolute := checkAbsolutePath(at.at("path"), path)
	if absolute {
		for part := range strings.SplitSeq(strings.TrimSuffix(path[1:], "/"), "/") {
			if reason := dnsSubdomain.fault(part); reason != "" {
				at.at("path").invalid("has the invalid part %s: %s", Show(part), reason)
			}
		}
	}
}

func checkWebhookRule(p *place, rule admissionv1.RuleWithOperations) {
	alone := func(name string, count int, wildcard bool) {
		p.at(name).require(count > 0)
		if wildcard && count > 1 {
			p.at(name).invalid(`cannot hold anything besides "*"`)
		}
	}
	alone("operations", len(rule.Operations), slices.Contains(rule.Operations, admissionv1.OperationAll))
	alone("apiGroups", len(rule.APIGroups), slices.Contains(rule.APIGroups, "*"))
	alone("apiVersions", len(rule.APIVersions), slices.Contains(rule.APIVersions, "*"))
	p.at("resources").require(len(rule.Resources) > 0)
	for i, version := range rule.APIVersions {
		p.at("apiVersions").item(i).require(version != "")
	}
	for i, resource := range rule.Resources {
		at := p.at("resources").item(i)
		at.require(resource != "")
		if resource != "" && resource != "*/*" && slices.Contains(rule.Resources, "*/*") {
			at.report(Problem{Fault: Conflict, Message: fmt.Sprintf(`%s cannot be listed besides "*/*"`, Show(resource))})
		}
	}
}
