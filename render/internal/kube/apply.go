package kube

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/helm"
)

// Server-side apply first reads an object against the schema of its kind, to
// see who owns which field. That step refuses lists that a plain create takes.

// An Apply is the way in which objects reach the server.
type Apply struct {
	ServerSide bool
	// ArgoCD lets an object's sync options overrule ServerSide.
	ArgoCD bool
	// OnlyUnder, if not zero, is the version of Helm that ServerSide hangs on. It
	// may not be the one in use, so what it alone refuses is a warning.
	OnlyUnder model.Helm
	// SkipsUnknownNulls lets an unknown field pass if it is null, short of server-side apply.
	SkipsUnknownNulls bool
}

// ApplyOf returns how a release is installed.
func ApplyOf(c helm.Choice) Apply {
	a := Apply{ArgoCD: c.Apply == helm.ArgoCDClientSide || c.Apply == helm.ArgoCDServerSide}
	a.ServerSide, a.OnlyUnder = c.ServerSide()
	a.SkipsUnknownNulls = c.MaySkipUnknownNulls()
	return a
}

// refuse reports what only server-side apply refuses.
func (p *place) refuse(fault Fault, what string, related ...*place) {
	by := "server-side apply"
	if v := p.v.Apply.OnlyUnder; v != 0 {
		by = v.String() + "'s " + by
	}
	p.report(Problem{Fault: fault, Warning: p.v.Apply.OnlyUnder != 0, Message: what + ", which " + by + " refuses"}, related...)
}

// gradeUnknownNull makes a warning of an unknown field that is null, where an install may take it.
func (p *place) gradeUnknownNull(problem *Problem) {
	apply := p.v.Apply
	problem.Warning = apply.SkipsUnknownNulls && (!p.v.serverSide || apply.OnlyUnder != 0)
	if problem.Warning && p.v.serverSide {
		problem.Message += "; since it is null, only " + apply.OnlyUnder.String() + " refuses it"
	}
}

// IsServerSide reports whether an object is sent by server-side apply.
func (a Apply) IsServerSide(tree map[string]any) bool {
	annotation, _ := model.Lookup(tree, model.Keys("metadata", "annotations", "argocd.argoproj.io/sync-options"))
	text, _ := annotation.(string)
	options := strings.Split(strings.ReplaceAll(text, " ", ""), ",")
	switch {
	case !a.ArgoCD:
		return a.ServerSide
	case slices.Contains(options, "ServerSideApply=false"), slices.Contains(options, "Replace=true"):
		return false
	}
	return a.ServerSide || slices.Contains(options, "ServerSideApply=true")
}

// itemKeys returns the fields that tell apart the items of a struct's list, ""
// for a set of scalars, or nil for a list that has one owner as a whole.
func itemKeys(owner reflect.Type, field reflect.StructField) []string {
	if len(field.Index) > 1 {
		owner = owner.FieldByIndex(field.Index[:len(field.Index)-1]).Type
	}
	switch name := typeName(owner) + "." + field.Name; strings.TrimPrefix(name, "k8s.io/apimachinery/pkg/apis/") {
	case "meta/v1.ObjectMeta.Finalizers":
		return []string{""}
	case "meta/v1.ObjectMeta.OwnerReferences":
		return []string{"uid"}
	default:
		return listKeys(name)
	}
}

// checkApplied reports the items of a list that server-side apply cannot tell apart.
func checkApplied(p *place, value any, keys []string) {
	items, _ := value.([]any)
	first := map[string]*place{}
	for i, item := range items {
		at, what, id := p.item(i), "value", Show(item)
		identity, keyed := []any{item}, true
		if fields, isMap := item.(map[string]any); isMap && keys[0] != "" {
			identity, keyed = nil, false
			for _, key := range keys {
				v, given := fields[key]
				if fallback, has := keyDefault(p, key); !given && has {
					v, given = fallback, true
				}
				identity, keyed = append(identity, v), keyed || given
			}
			at, what, id = at.at(keys[0]), keys[0], Show(identity[0])
		}
		switch key := fmt.Sprintf("%#v", identity); {
		case item == nil:
			at.refuse(BadValue, at.name()+" is null")
		case !keyed:
			at.refuse(Missing, p.item(i).name()+" has no "+what)
		case first[key] != nil:
			at.refuse(Duplicate, fmt.Sprintf("%s has the %s %s twice", p.name(), what, id), first[key])
		default:
			first[key] = at
		}
	}
}

// keyDefault returns what stands for a key that an item leaves out. The schemas
// give the empty string to nearly every name, and an object reference has none.
func keyDefault(list *place, key string) (any, bool) {
	switch {
	case key == "protocol":
		return "TCP", true
	case list.step.Key() == "secrets":
		return nil, false
	}
	return "", true
}

// checkAppliedNulls reports the nulls in a custom resource that a plain create
// drops. Server-side apply keeps them, and they then fail the definition's types.
func checkAppliedNulls(root *place, s *versionSchema) {
	for field, value := range model.Walk(root.v.object.Tree) {
		top := field[0].Key()
		if value != nil || field.Last().IsIndex() || top == "metadata" || top == "status" && s.ownStatus {
			continue
		}
		if schema := schemaAt(s.structure, field); (schema.Type != "" || schema.XIntOrString) && !schema.Nullable && schema.Default.Object == nil {
			at := root
			for _, step := range field {
				at = &place{root.v, at, step}
			}
			at.refuse(BadValue, at.name()+" is null")
		}
	}
}
