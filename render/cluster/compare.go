package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/upgrade"
)

// A Comparison is what is deployed beside what is rendered, in a form that can be compared.
type Comparison struct {
	Before, After []*render.Manifest
	// Doubts say what it leaves out.
	Doubts []string
}

// Compare pairs a render with the stored manifest. For a controller, and where
// the record cannot be read, it pairs it with the live objects.
func (r *Release) Compare(ctx context.Context, q Question) (c Comparison, err error) {
	if r.Current != nil {
		c.Before = slices.DeleteFunc(slices.Clone(r.Current.Manifests), func(m *render.Manifest) bool { return m.Hook && q.NoHooks })
	}
	c.After = slices.DeleteFunc(slices.Clone(q.Result.Manifests), func(m *render.Manifest) bool { return m.CRD && r.Sync == nil })
	if !r.Reconciles && r.Unread == nil {
		return c, nil
	}
	// Hooks are gone once they have run, so only a record can show how they were.
	isKept := func(m *render.Manifest) bool { return m.Hook && r.Current != nil }
	c.Before = slices.DeleteFunc(c.Before, func(m *render.Manifest) bool { return !isKept(m) })
	c.After = slices.DeleteFunc(c.After, func(m *render.Manifest) bool { return !isKept(m) })
	p := r.plan(ctx, q)
	doubts := p.whole.doubts
	if r.Unread != nil {
		doubts = append(doubts, fmt.Errorf("what is no longer rendered, since %w", r.Unread))
	}
	p.markSynced()
	for _, s := range p.steps {
		switch before, after := p.sides(s); {
		case s.hook != "":
		case s.unread != nil:
			doubts = append(doubts, fmt.Errorf("%s, since %w", s.ID, s.unread))
		case !model.Equal(before, after):
			c.Before, c.After = appendObject(c.Before, s, before), appendObject(c.After, s, after)
			doubts = append(doubts, p.ignoresMore(s))
		}
	}
	for _, s := range p.gone {
		shape := model.Values{"apiVersion": true, "kind": true, "metadata": model.Values{"name": true, "namespace": true}}
		if s.live != nil && p.byID[s.ID] == nil {
			c.Before = appendObject(c.Before, s, project(s.live, shape, s.Tree, s.deployed).(model.Values))
		}
	}
	for _, doubt := range doubts {
		if doubt != nil && !slices.Contains(c.Doubts, doubt.Error()) {
			c.Doubts = append(c.Doubts, doubt.Error())
		}
	}
	return c, errors.Join(ctx.Err(), p.whyLost())
}

func appendObject(manifests []*render.Manifest, s *step, object model.Values) []*render.Manifest {
	if object == nil {
		return manifests
	}
	for _, name := range []string{ownerName, ownerNamespace} {
		object = model.Without(object, model.Keys("metadata", "annotations", name))
	}
	if model.IsLeaf(upgrade.At(object, "metadata", "annotations")) {
		object = model.Without(object, model.Keys("metadata", "annotations"))
	}
	return append(manifests, s.Manifest.WithObject(s.Kind, s.Name, string(YAML(object))))
}
