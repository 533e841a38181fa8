package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"helm-tweak/model"
	"helm-tweak/render/upgrade"
)

// This file decides which objects go before the server, and what stands in where they cannot.

var (
	errNoRecord     = errors.New("the record cannot be read")
	errUnknownValue = errors.New("it holds a value that is known only at deploy time")
	errNewKind      = errors.New("the upgrade brings its definition")
	errNewNamespace = errors.New("the upgrade creates its namespace")
	errNewRole      = errors.New("the upgrade creates the role that it grants")
	errNoDiscovery  = errors.New("the server of its API does not answer")
)

// try finds out whether the cluster would take an object.
func (p *plan) try(s *step) {
	differing, _, _ := p.drifted(s)
	switch {
	case !s.served:
		p.unserved(s)
	case s.unread != nil:
		p.judgeHere(s, s.unread)
	case !p.mayAdopt(s):
	case !p.isChanged(s) && len(differing) == 0 && (!p.upgrades || !p.Replace) && (!p.isServerSide(s) || p.ForceConflicts || !p.hasOtherManager(s)):
		s.passed = true
	case p.IsUnknown != nil && p.IsUnknown(s.Manifest.Text):
		s.doubts = append(s.doubts, errUnknownValue)
	case p.Unread != nil && s.live != nil && s.hook == "":
		p.judgeHere(s, errNoRecord)
	default:
		p.send(s)
	}
}

func (p *plan) send(s *step) {
	r, err := p.request(s)
	switch {
	case err != nil:
		s.refuse(upgrade.RuleUpgrade, nil, "no patch can be made for %s: %s", s.ID, quoted(s, err.Error()))
		return
	case r.body == nil:
		return
	}
	if s.stored, err = p.dryRun(r); p.switchesMethod(s) && apierrors.IsConflict(err) && len(p.foreign(s, causesOf(err))) == 0 {
		r.force = true
		s.stored, err = p.dryRun(r)
	}
	isRemade := s.live != nil && r.verb == "create" && (s.hook == "" || isReplacedHook(s))
	if err == nil {
		p.checkStored(s, r)
	}
	if err == nil || isRemade && (apierrors.IsAlreadyExists(err) || isOverQuota(err)) {
		return
	}
	if doubt := p.excuse(s, r, err); doubt != nil {
		p.judgeHere(s, doubt)
	} else {
		p.refusal(s, err)
	}
}

// isReplacedHook reports whether the hook of an earlier run is deleted first, as it is by default.
func isReplacedHook(s *step) bool {
	policy := s.Annotation("helm.sh/hook-delete-policy") + s.Annotation("argocd.argoproj.io/hook-delete-policy")
	return policy == "" || strings.Contains(strings.ToLower(strings.ReplaceAll(policy, "-", "")), "beforehookcreation")
}

// judgeHere applies what is known of the server's rules to an object that it has not judged.
func (p *plan) judgeHere(s *step, why error) {
	if s.unread == nil || s.deployed == nil || p.isChanged(s) || !errors.Is(why, errNotAsked) {
		s.doubts = append(s.doubts, why)
	}
	for _, h := range p.refusals(s) {
		if h.Grade == upgrade.Risky {
			h.Grade = upgrade.Refused
		}
		s.hazards = append(s.hazards, p.unlessLifted(s, h))
	}
}

// refusals are those of the immutable fields, but where the cluster has the new value already.
func (p *plan) refusals(s *step) []upgrade.Hazard {
	before, after := p.before(s), s.Object
	if before == nil || s.hook != "" || s.remade || s.live == nil && s.unread == nil {
		return nil
	}
	after.Tree = p.respected(s)
	live, next := p.sides(s)
	return slices.DeleteFunc(upgrade.Refusals(before, after, p.Method), func(h upgrade.Hazard) bool {
		has, _ := model.Lookup(live, h.Field)
		wants, _ := model.Lookup(next, h.Field)
		return live != nil && model.Equal(has, wants)
	})
}

// unserved judges an object whose kind the cluster does not have.
func (p *plan) unserved(s *step) {
	own := p.definitionOf(s)
	switch {
	case p.server.hasFailed(s.APIVersion):
		s.doubts = append(s.doubts, errNoDiscovery)
	case s.APIVersion == "" || s.Kind == "": // which is a finding by itself
	case slices.ContainsFunc(p.crds, func(crd upgrade.Object) bool { return defines(crd, s.Object) }),
		own != nil && (p.Sync != nil || strings.HasPrefix(s.hook, "post") || s.hook != "" && own.hook != ""):
		s.doubts = append(s.doubts, errNewKind)
	case own != nil:
		s.refuse(upgrade.RuleUpgrade, model.Keys("kind"), "the chart renders %s beside its definition, but Helm needs every kind to be served before it sends anything; install the definition first", s.ID)
	default:
		s.refuse(upgrade.RuleAdmission, model.Keys("apiVersion"), "%s does not serve %s in %s, so %s cannot be sent", p.Client.Context, s.Kind, s.APIVersion, s.ID)
	}
}

// definitionOf returns the step that brings or changes the definition of an object's kind, or nil.
func (p *plan) definitionOf(s *step) *step {
	if i := slices.IndexFunc(p.steps, func(crd *step) bool { return defines(crd.Object, s.Object) && p.isChanged(crd) }); i >= 0 {
		return p.steps[i]
	}
	return nil
}

// mayAdopt refuses an object that is new to the release, and in the cluster as another's.
func (p *plan) mayAdopt(s *step) bool {
	isKnown := s.deployed != nil && s.deployed["apiVersion"] == s.APIVersion
	if s.live == nil || s.hook != "" || s.remade || isKnown || p.TakeOwnership || p.owns(s.live) {
		return true
	}
	owner := "no Helm release"
	if name := upgrade.Text(s.live, "metadata", "annotations", ownerName); name != "" {
		owner = fmt.Sprintf("the release %s in %s", name, upgrade.Text(s.live, "metadata", "annotations", ownerNamespace))
	}
	s.refuse(upgrade.RuleUpgrade, model.Keys("metadata", "name"), "%s exists and belongs to %s, so Helm refuses to take it; choose another name, or pass --take-ownership", s.ID, owner)
	return false
}

// excuse returns why an error is not the answer that the real upgrade would get, or nil if it is.
func (p *plan) excuse(s *step, r request, err error) error {
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus {
		return err
	}
	details := status.ErrStatus.Details
	switch {
	case apierrors.IsForbidden(err):
		return p.missingRight(s, r)
	case apierrors.IsNotFound(err) && details != nil && details.Kind == "namespaces":
		if p.creates(upgrade.ID{Kind: "Namespace", Name: s.Namespace}) != nil || p.CreateNamespace && s.Namespace == p.Namespace {
			return errNewNamespace
		}
	case apierrors.IsNotFound(err) && s.Group == rbacGroup:
		return errNewRole
	case r.resource.Name == s.resource.Name && (p.definitionOf(s) != nil || p.UpgradeCRDs && slices.ContainsFunc(p.crds, func(crd upgrade.Object) bool { return defines(crd, s.Object) })):
		if !apierrors.IsConflict(err) {
			return errNewKind
		}
	}
	return nil
}

const rbacGroup = "rbac.authorization.k8s.io"

// missingRight returns the right that the user lacks for a request, or nil.
func (p *plan) missingRight(s *step, r request) error {
	verbs := []string{r.verb}
	if r.verb == "patch" && s.live == nil {
		verbs = append(verbs, "create")
	}
	for _, verb := range verbs {
		name := r.name
		if r.verb == "create" {
			name = ""
		}
		if allowed, err := p.may(verb, r.resource, r.namespace, name); err != nil {
			return err
		} else if !allowed {
			return &Denied{right(verb, r.resource, r.namespace)}
		}
	}
	if r.resource.Group != rbacGroup {
		return nil
	}
	// To grant a right takes holding it, or one of these.
	verb, role := "escalate", r.resource
	if kind := upgrade.Text(s.Tree, "roleRef", "kind"); kind != "" {
		verb = "bind"
		role, _ = p.server.resource(rbacGroup+"/v1", kind)
	}
	if allowed, _ := p.may(verb, role, r.namespace, ""); !allowed {
		return &Denied{right(verb, role, r.namespace)}
	}
	return nil
}

// governing are the kinds that decide what a cluster admits.
var governing = []string{
	"ResourceQuota", "LimitRange", "Namespace", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
	"ValidatingWebhookConfiguration", "MutatingWebhookConfiguration",
}

// unlessLifted makes a warning of a refusal that the real upgrade might not meet.
func (p *plan) unlessLifted(s *step, h upgrade.Hazard) upgrade.Hazard {
	unless := func(format string, args ...any) upgrade.Hazard {
		h.Grade, h.Message = min(h.Grade, upgrade.Risky), fmt.Sprintf("unless "+format, args...)+": "+h.Message
		return h
	}
	switch {
	case h.Rule == upgrade.RuleUpgrade && p.switchesMethod(s) && dropsField(s): // which the dry run leaves in place
		return unless("the switch to server-side apply avoids it")
	case h.Rule == upgrade.RuleUpgrade && p.ignoresMore(s) != nil && s.SyncOption(p.Sync, "RespectIgnoreDifferences") == "true":
		return unless("the Application ignores that difference")
	case h.Rule != upgrade.RuleAdmission || len(h.Field) > 0:
		return h
	}
	for _, other := range slices.Concat(p.steps, p.gone) {
		isNear := other.Namespace == s.Namespace || other.Namespace == "" && (other.Kind != "Namespace" || other.Name == s.Namespace)
		if other != s && other.live != nil && other.hook == "" && isNear && slices.Contains(governing, other.Kind) && (p.byID[other.ID] == nil || p.changesRules(other)) {
			return unless("the change to %s in this upgrade lifts it", other.ID)
		}
	}
	return h
}

// changesRules reports whether more of an object changes than the labels that name the chart's version.
func (p *plan) changesRules(s *step) bool {
	before, after := p.sides(s)
	return slices.ContainsFunc(model.Differences(before, after), func(field model.Path) bool {
		return field[0].Key() != "metadata" || s.Kind == "Namespace" && field.Last().Key() != "helm.sh/chart" && field.Last().Key() != "app.kubernetes.io/version"
	})
}

func dropsField(s *step) bool {
	return slices.ContainsFunc(model.Differences(s.deployed, s.Tree), func(field model.Path) bool {
		_, stays := model.Lookup(s.Tree, field)
		return !stays
	})
}

// newerRules notes the admission rules that the unchanged objects have never met, where Helm sends those too.
func (p *plan) newerRules() {
	isSent := func(s *step) bool { return s.passed && p.isServerSide(s) }
	if p.Current == nil || !p.hasChanges() || !slices.ContainsFunc(p.steps, isSent) {
		return
	}
	var names []string
	for _, kind := range []string{"ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration"} {
		rules, _ := p.list("admissionregistration.k8s.io/v1", kind, "", "") // few who deploy may list them
		for _, rule := range rules {
			meta := decode[metav1.PartialObjectMetadata](rule)
			if !meta.CreationTimestamp.Time.Before(p.Current.Created) && !p.owns(rule) {
				names = append(names, meta.Name)
			}
		}
	}
	if names != nil {
		p.whole.doubts = append(p.whole.doubts, fmt.Errorf("the unchanged objects, which server-side apply sends too, against the admission rules that came after revision %d: %s", p.Current.Number, some(names)))
	}
}
