package cluster

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"helm-tweak/model"
	"helm-tweak/render/secret"
	"helm-tweak/render/upgrade"
)

// This file makes hazards of what the server answers.

const causeNamespace = "namespace"

func (p *plan) missingNamespace(name string) upgrade.Hazard {
	h := upgrade.Hazard{Rule: upgrade.RuleAdmission, Grade: upgrade.Refused, Cause: causeNamespace, Standing: name == p.Namespace,
		Message: fmt.Sprintf("%s has no namespace %s", p.Client.Context, name)}
	if name == p.Namespace && !p.Reconciles {
		h.Message += "; --create-namespace creates it"
	}
	return h
}

// isOverQuota goes by the message, as Kubernetes gives this refusal no reason or cause of its own.
func isOverQuota(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota: ")
}

// refusal reports the server's refusal of an object, once for each field.
func (p *plan) refusal(s *step, err error) {
	status, _ := errors.AsType[*apierrors.StatusError](err)
	causes, first, known := causesOf(err), len(s.hazards), p.refusals(s)
	switch {
	case apierrors.IsNotFound(err):
		h := p.missingNamespace(s.Namespace)
		h.Field = model.Keys("metadata", "namespace")
		s.add(h)
	case apierrors.IsAlreadyExists(err) && s.hook != "":
		s.refuse(upgrade.RuleUpgrade, nil, "the hook %s is left from an earlier run, and its delete policy lacks before-hook-creation; delete it first", s.ID)
	case apierrors.IsConflict(err) && len(causes) > 0:
		p.conflicts(s, p.foreign(s, causes))
		return
	case len(causes) > 0:
		for _, cause := range causes {
			p.invalid(s, cause, known)
		}
	case apierrors.IsForbidden(err) && !isOverQuota(err) && s.Kind == "PersistentVolumeClaim" && len(known) > 0:
		s.refuse(upgrade.RuleUpgrade, known[0].Field, "the server refuses %s: %s", s.ID, reason(s, status))
	default:
		s.refuse(upgrade.RuleAdmission, nil, "the server refuses %s: %s", s.ID, reason(s, status))
	}
	for i := first; i < len(s.hazards); i++ {
		s.hazards[i] = p.unlessLifted(s, s.hazards[i])
	}
}

// causesOf returns the fields that the server names in an error.
func causesOf(err error) []metav1.StatusCause {
	status, _ := errors.AsType[*apierrors.StatusError](err)
	if status.ErrStatus.Details == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(status.ErrStatus.Details.Causes), func(c metav1.StatusCause) bool { return c.Field == "" || c.Field == "patch" })
}

// foreign leaves out the conflicts with Helm's own earlier patches, if it takes those over first.
func (p *plan) foreign(s *step, conflicts []metav1.StatusCause) []metav1.StatusCause {
	return slices.DeleteFunc(conflicts, func(c metav1.StatusCause) bool {
		return p.switchesMethod(s) && managerName.FindString(c.Message) == strconv.Quote(p.manager())
	})
}

// reportedAs gives the field that a manifest sets, for those that the server names in its place.
var reportedAs = map[string]model.Path{
	"spec.clusterIPs[0]":          model.Keys("spec", "clusterIP"),
	"spec.strategy.rollingUpdate": model.Keys("spec", "strategy"),
	"status.storedVersions[0]":    model.Keys("spec", "versions"),
}

// invalid reports one field. The server may name only the spec, so what is known of immutable fields narrows that.
func (p *plan) invalid(s *step, cause metav1.StatusCause, known []upgrade.Hazard) {
	field := fieldPath(s.Tree, cause.Field)
	if own, differs := reportedAs[cause.Field]; differs {
		field = own
	}
	related := slices.DeleteFunc(slices.Clone(known), func(h upgrade.Hazard) bool { return !h.Field.Overlaps(field) })
	if slices.ContainsFunc(related, isRefusal) {
		for _, h := range related {
			if isRefusal(h) && !slices.ContainsFunc(s.hazards, func(told upgrade.Hazard) bool { return told.Identity() == h.Identity() }) {
				h.Grade = upgrade.Refused
				s.hazards = append(s.hazards, h)
			}
		}
		return
	}
	rule, text := upgrade.RuleUpgrade, quoted(s, cause.Message)
	isPort := field.Last().Key() == "nodePort" || field.Last().Key() == "healthCheckNodePort"
	switch {
	case len(related) > 0:
		field = related[0].Field
	case isPort && p.isFreed(s, field):
		return
	case isPort || s.live == nil || s.hook != "":
		rule = upgrade.RuleAdmission
	}
	s.refuse(rule, field, "the server refuses the field %s of %s: %s", field, s.ID, text)
}

// isFreed reports whether a Service that is sent earlier gives up a node port.
func (p *plan) isFreed(s *step, field model.Path) bool {
	port, _ := model.Lookup(s.Tree, field)
	holds := func(service model.Values) bool {
		return slices.ContainsFunc(itemsAt(service, "spec", "ports"), func(entry model.Values) bool { return model.Equal(entry["nodePort"], port) })
	}
	return slices.ContainsFunc(p.steps[:slices.Index(p.steps, s)], func(other *step) bool {
		return other.Kind == "Service" && holds(other.live) && holds(other.deployed) && !holds(other.Tree)
	})
}

var managerName = regexp.MustCompile(`"[^"]*"`)

func (p *plan) conflicts(s *step, causes []metav1.StatusCause) {
	shown := secret.NewRedactor(nil).Object(s.live)
	for _, cause := range causes {
		h := upgrade.Hazard{Rule: upgrade.RuleUpgrade, Grade: upgrade.Refused, Field: fieldPath(s.Tree, cause.Field), Cause: "conflict"}
		inLive := fieldPath(s.live, cause.Field)
		value, _ := model.Lookup(s.live, inLive)
		visible, _ := model.Lookup(shown, inLive)
		what := "has set it"
		if model.IsLeaf(value) && model.Equal(value, visible) && spelt(value) != "a text" {
			h.Live, what = value, what+" to "+spelt(value)
		}
		h.Message = fmt.Sprintf("server-side apply refuses to change %s of %s, since %s %s; --force-conflicts overrules that", h.Field, s.ID, managerName.FindString(cause.Message), what)
		s.add(h)
	}
}

// reason returns the server's words on an object, without its name.
func reason(s *step, status *apierrors.StatusError) string {
	text := status.ErrStatus.Message
	if details := status.ErrStatus.Details; details != nil && len(details.Causes) == 1 {
		text = details.Causes[0].Message
		if at := strings.LastIndex(text, `": `); details.Causes[0].Field == "patch" && at >= 0 { // it quotes the whole live object first
			text = text[at+len(`": `):]
		}
	} else if _, rest, found := strings.Cut(text, " is forbidden: "); found {
		text = rest
	}
	return quoted(s, text)
}

// quoted returns the server's text on one short line, and without the values of a Secret.
func quoted(s *step, text string) string {
	const most = 400
	if text, _, _ = strings.Cut(text, "\n"); s.Kind == "Secret" {
		text = secret.Refusal(text, s.Tree, s.live)
	}
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most/2]+" … "+text[len(text)-most/2:], "")
	}
	return text
}

var selectorPart = regexp.MustCompile(`([\w-]+)=("(?:[^"\\]|\\.)*"|[^,]*)`)

// fieldPath reads a field as the server spells it, against the object that it
// is in: spec.ports[0].nodePort, limits[cpu], or .containers[name="web"].image.
func fieldPath(tree model.Values, text string) (field model.Path) {
	for text = strings.TrimPrefix(text, "."); text != ""; text = strings.TrimPrefix(text, ".") {
		at, _ := model.Lookup(tree, field)
		if inside, isBracket := strings.CutPrefix(text, "["); isBracket {
			inside, text, _ = strings.Cut(inside, "]")
			items, isList := at.([]any)
			i, err := strconv.Atoi(inside)
			if isList && err != nil {
				i = slices.IndexFunc(items, func(item any) bool { return isSelected(item, inside) })
			}
			switch {
			case !isList && err != nil:
				field = field.Child(inside)
			case i < 0:
				return field
			default:
				field = field.Item(i)
			}
			continue
		}
		// A key may hold dots itself, so the longest that the object has wins.
		name := text[:strings.IndexAny(text+".", ".[")]
		entries, _ := at.(model.Values)
		for key := range entries {
			if rest, fits := strings.CutPrefix(text, key); fits && len(key) > len(name) && (rest == "" || rest[0] == '.' || rest[0] == '[') {
				name = key
			}
		}
		field, text = field.Child(name), text[len(name):]
	}
	return field
}

// isSelected reports whether a list's item has the keys by which the server names one. It may lack one that has a default.
func isSelected(item any, selector string) bool {
	for _, part := range selectorPart.FindAllStringSubmatch(selector, -1) {
		if value := upgrade.At(item, part[1]); value != nil && fmt.Sprint(value) != strings.Trim(part[2], `"`) {
			return false
		}
	}
	return true
}
