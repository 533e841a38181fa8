package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"k8s.io/apimachinery/pkg/util/json"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/upgrade"
)

// A Question is a render to put before the cluster.
type Question struct {
	Result *render.Result
	Method upgrade.Method
	// Quiet has nothing sent, as while a value is being typed. Earlier answers still count.
	Quiet bool
	// NoHooks says that the render leaves out the hooks.
	NoHooks bool
	// IsUnknown, if set, reports whether a text holds what is known only at deploy time.
	IsUnknown func(text string) bool
}

// A plan is what an upgrade would do, object by object.
type plan struct {
	*asker
	Question
	steps []*step // in the order in which they are sent
	gone  []*step // that are no longer rendered
	byID  map[upgrade.ID]*step
	// crds are the definitions that are there before the first object is sent.
	crds []upgrade.Object
	// whole has what concerns no one object.
	whole step
	// upgrades says that Helm runs at all. A controller runs it only once something has changed.
	upgrades bool
	// isListed says that an Application lists the release's objects.
	isListed bool
}

// A step is one object of a plan.
type step struct {
	upgrade.Object
	resource metav1.APIResource
	served   bool
	// hook is the event that runs it, if it is one.
	hook string
	// deployed is the object as it was last sent, where that is known.
	deployed model.Values
	// attempted is the object as a later revision has it, which failed.
	attempted model.Values
	// remade says that it is deleted before it is sent, and synced that a sync overwrites its ignored differences.
	remade, synced bool
	// passed says that it is unchanged, and so not put before the server.
	passed bool
	// live is nil if it is not in the cluster, or if unread says why that is not known.
	live   model.Values
	unread error

	// stored is what a dry run made of it, and pod of its pod.
	stored, pod model.Values
	// overQuota is the hazard of a pod that does not fit beside those that run now.
	overQuota *upgrade.Hazard
	hazards   []upgrade.Hazard
	// doubts say why the server has not judged all of it.
	doubts []error
}

// plan pairs the rendered objects with those that are deployed, and reads them from the cluster.
func (r *Release) plan(ctx context.Context, q Question) *plan {
	p := &plan{asker: &asker{Release: r, ctx: ctx, quiet: q.Quiet}, Question: q, byID: map[upgrade.ID]*step{}}
	for _, o := range r.objects(q.Result.Manifests) {
		s := p.newStep(o)
		switch s.hook = p.eventOf(o); {
		case o.IsUpdated(r.Upgrade):
			s.hook, p.byID[s.ID] = "", s
		case o.Manifest.CRD:
			if r.InstallsCRDs() {
				p.crds = append(p.crds, o)
			}
			continue
		case s.hook == "":
			continue
		}
		p.steps = append(p.steps, s)
	}
	for _, o := range p.earlier() {
		old := p.newStep(o)
		if s := p.byID[old.ID]; s != nil {
			s.deployed = o.Tree
		} else if o.IsUpdated(r.Upgrade) {
			p.gone = append(p.gone, old)
		}
	}
	p.takeOtherRecords()
	p.each(slices.Concat(p.steps, p.gone), p.read)
	p.upgrades = p.Sync == nil && (!p.Reconciles || p.hasChanges())
	return p
}

func (p *plan) hasChanges() bool {
	return len(p.gone) > 0 || slices.ContainsFunc(p.steps, func(s *step) bool { return s.hook == "" && p.isChanged(s) })
}

// takeOtherRecords adds what is known from a failed revision, and from a release that is uninstalled first.
func (p *plan) takeOtherRecords() {
	if p.Last != p.Current {
		for _, o := range p.objects(p.Last.Manifests) {
			if s := p.byID[p.newStep(o).ID]; s != nil {
				s.attempted = o.Tree
			}
		}
	}
	if p.Replaced == nil {
		return
	}
	for _, o := range upgrade.Objects(p.Replaced.Manifests, p.Replaced.stored.Namespace) {
		old := p.newStep(o)
		if !o.IsUpdated(p.Upgrade) || o.IsKept() {
			continue
		}
		if p.gone = append(p.gone, old); p.byID[old.ID] != nil {
			p.byID[old.ID].remade = true
		}
	}
}

func (p *plan) each(steps []*step, work func(*step)) {
	_ = inTurn(p.ctx, len(steps), func(_ context.Context, i int) error { // the asker keeps the error
		work(steps[i])
		return nil
	})
}

// objects parses each text once.
func (r *Release) objects(manifests []*render.Manifest) (objects []upgrade.Object) {
	for _, m := range manifests {
		known, ok := r.answers.objects.Load(m.Sent())
		if !ok {
			known = upgrade.Objects([]*render.Manifest{m}, r.Namespace)
			r.answers.objects.Store(m.Sent(), known)
		}
		for _, o := range known.([]upgrade.Object) {
			o.Manifest = m
			objects = append(objects, o)
		}
	}
	return objects
}

func (p *plan) newStep(o upgrade.Object) *step {
	s := &step{Object: o, remade: o.IsRecreated(p.Upgrade)}
	if s.resource, s.served = p.server.resource(o.APIVersion, o.Kind); s.served && !s.resource.Namespaced {
		s.Namespace = ""
	}
	return s
}

// eventOf returns when an object runs as a hook in this upgrade, or "" if it does not.
func (p *plan) eventOf(o upgrade.Object) string {
	events := []string{"pre-install", "post-install"}
	switch {
	case p.Sync != nil:
		events = append(events, "pre-upgrade", "post-upgrade", "presync", "sync", "postsync")
	case p.Facts.IsUpgrade:
		events = []string{"pre-upgrade", "post-upgrade"}
	}
	named := strings.Split(strings.ToLower(strings.ReplaceAll(cmp.Or(o.Annotation("helm.sh/hook"), o.Annotation("argocd.argoproj.io/hook")), " ", "")), ",")
	if i := slices.IndexFunc(events, func(event string) bool { return slices.Contains(named, event) }); i >= 0 {
		return events[i]
	}
	return ""
}

// earlier returns the objects that the release has now. Without a record, only what they are called is known.
func (p *plan) earlier() []upgrade.Object {
	switch {
	case p.Current != nil:
		return slices.DeleteFunc(p.objects(p.Current.Manifests), func(o upgrade.Object) bool { return o.Manifest.Hook })
	case p.Sync != nil:
		return p.synced()
	case p.Unread != nil:
		return p.ownClaims()
	}
	return nil
}

// ownClaims finds the release's claims by their annotations, for a user who may not read its record.
func (p *plan) ownClaims() (claims []upgrade.Object) {
	all, _ := p.list("v1", "PersistentVolumeClaim", p.Namespace, managedBy+"=Helm") // that the record is unread is said already
	for _, claim := range all {
		if p.owns(claim) {
			claims = append(claims, named("v1", upgrade.ID{Kind: "PersistentVolumeClaim", Namespace: p.Namespace, Name: upgrade.Text(claim, "metadata", "name")}))
		}
	}
	return claims
}

// named returns an object of which nothing else is known.
func named(apiVersion string, id upgrade.ID) upgrade.Object {
	return upgrade.Object{ID: id, APIVersion: apiVersion, Manifest: &render.Manifest{Kind: id.Kind, Name: id.Name}}
}

func (p *plan) read(s *step) {
	if !s.served || s.Name == "" {
		return
	}
	s.live, s.unread = p.get(s.resource, s.Namespace, s.Name)
	if applied := upgrade.Text(s.live, "metadata", "annotations", lastApplied); p.Sync != nil && applied != "" {
		_ = json.Unmarshal([]byte(applied), &s.deployed) // what does not parse is not known
	}
}

// creates returns the step that brings an object which is not in the cluster yet, or nil.
func (p *plan) creates(id upgrade.ID) *step {
	if i := slices.IndexFunc(p.steps, func(s *step) bool { return s.ID == id && s.live == nil }); i >= 0 {
		return p.steps[i]
	}
	return nil
}

// isChanged reports whether the object is sent otherwise than it was the last time.
func (p *plan) isChanged(s *step) bool {
	switch {
	case s.hook != "", s.live == nil && s.unread == nil, p.Replaced != nil:
		return true
	case p.Sync == nil && s.deployed != nil:
		return !model.Equal(s.deployed, s.Tree)
	}
	before, after := p.sides(s)
	return !model.Equal(before, after)
}

// before returns the version of an object that an update is judged against, or nil.
func (p *plan) before(s *step) model.Values {
	if s.deployed != nil || s.live == nil {
		return s.deployed
	}
	before, _ := p.sides(s)
	return before
}

// defines reports whether an object is the definition of another's kind.
func defines(crd, o upgrade.Object) bool {
	return crd.Kind == "CustomResourceDefinition" && upgrade.Text(crd.Tree, "spec", "group") == o.Group && upgrade.Text(crd.Tree, "spec", "names", "kind") == o.Kind
}
