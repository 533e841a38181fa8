package cluster

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/upgrade"
)

// This file has what is particular to a release that is synced, and so has no record.

// synced returns the objects that the Application's status lists.
func (p *plan) synced() (objects []upgrade.Object) {
	var app model.Values
	var err error
	if resource, served := p.server.resource("argoproj.io/v1alpha1", "Application"); served && p.Sync.Name != "" {
		app, err = p.get(resource, p.Sync.Namespace, p.Sync.Name)
	}
	switch sources := itemsAt(app, "spec", "sources"); {
	case err != nil:
		p.whole.doubts = append(p.whole.doubts, err)
	case app == nil:
		p.whole.doubts = append(p.whole.doubts, errUnknownPrunes)
	case len(sources) > 1 && countRendered(sources) > 1:
		p.whole.doubts = append(p.whole.doubts, errOtherSources)
		return nil
	}
	p.isListed = app != nil
	for _, r := range itemsAt(app, "status", "resources") {
		id := upgrade.ID{Group: upgrade.Text(r, "group"), Kind: upgrade.Text(r, "kind"), Namespace: upgrade.Text(r, "namespace"), Name: upgrade.Text(r, "name")}
		if r["hook"] != true {
			objects = append(objects, named(path.Join(id.Group, upgrade.Text(r, "version")), id))
		}
	}
	return objects
}

var (
	errUnknownPrunes = errors.New("what the sync would prune, since no Application of this cluster lists its objects")
	errOtherSources  = errors.New("what the sync would prune, since its Application has the objects of other sources too")
)

// countRendered counts the sources that make objects, and do not only lend their files.
func countRendered(sources []model.Values) (n int) {
	for _, source := range sources {
		if source["chart"] != nil || source["path"] != nil {
			n++
		}
	}
	return n
}

// tracked returns an object with the mark by which Argo CD knows the live one: an annotation, or else a label.
func tracked(object, live model.Values) model.Values {
	marks := []model.Path{model.Keys("metadata", "annotations", "argocd.argoproj.io/tracking-id"), model.Keys("metadata", "annotations", "argocd.argoproj.io/installation-id")}
	if mark, _ := model.Lookup(live, marks[0]); mark == nil {
		label := model.Keys("metadata", "labels", "argocd.argoproj.io/instance")
		if mark, _ = model.Lookup(live, label); mark == nil {
			label = model.Keys("metadata", "labels", "app.kubernetes.io/instance")
		}
		marks = append(marks, label)
	}
	for _, field := range marks {
		if mark, has := model.Lookup(live, field); has {
			object = model.With(object, field, mark)
		}
	}
	return object
}

// ignoredIn returns the entries of ignoreDifferences that are about an object.
func (p *plan) ignoredIn(s *step) (entries []helm.IgnoredDifference) {
	if p.Sync == nil {
		return nil
	}
	fits := func(pattern, text string) bool {
		is, _ := path.Match(pattern, text) // a malformed one fits nothing
		return is
	}
	for _, e := range p.Sync.Ignored {
		if fits(e.Group, s.Group) && fits(e.Kind, s.Kind) && (e.Name == "" || e.Name == s.Name) && (e.Namespace == "" || e.Namespace == s.Namespace) {
			entries = append(entries, e)
		}
	}
	return entries
}

// withIgnored returns a version of an object with the live values in the fields whose differences are ignored.
func (p *plan) withIgnored(s *step, object model.Values) model.Values {
	for _, e := range p.ignoredIn(s) {
		for _, pointer := range e.JSONPointers {
			field := pointerPath(s.live, pointer)
			if _, sets := model.Lookup(object, field); sets && len(field) > 0 {
				value, _ := model.Lookup(s.live, field)
				object = model.With(object, field, value)
			}
		}
	}
	return object
}

// markSynced finds the objects whose ignored differences are overwritten, since another difference starts a sync.
func (p *plan) markSynced() {
	if p.Sync == nil || !p.hasChanges() {
		return
	}
	for _, s := range p.steps {
		s.synced = s.SyncOption(p.Sync, "RespectIgnoreDifferences") != "true" && (s.SyncOption(p.Sync, "ApplyOutOfSyncOnly") != "true" || p.isChanged(s))
	}
}

// respected returns the object as a sync applies it.
func (p *plan) respected(s *step) model.Values {
	if s.live == nil || s.SyncOption(p.Sync, "RespectIgnoreDifferences") != "true" {
		return s.Tree
	}
	return p.withIgnored(s, s.Tree)
}

// ignoresMore returns what the Application ignores in an object beyond what is modelled, or nil.
func (p *plan) ignoresMore(s *step) error {
	for _, e := range p.ignoredIn(s) {
		if e.Other {
			return fmt.Errorf("which differences in a %s the Application ignores by a jq expression or a manager", s.Kind)
		}
	}
	return nil
}

// pointerPath follows a JSON pointer in a tree, and returns nil if it leads nowhere.
func pointerPath(tree model.Values, pointer string) (field model.Path) {
	for _, token := range strings.Split(pointer, "/")[1:] {
		at, _ := model.Lookup(tree, field)
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && model.TypeOf(at) == model.TypeList {
			field = field.Item(i)
		} else {
			field = field.Child(strings.NewReplacer("~1", "/", "~0", "~").Replace(token))
		}
	}
	if _, found := model.Lookup(tree, field); !found {
		return nil
	}
	return field
}
