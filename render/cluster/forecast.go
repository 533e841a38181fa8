package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/release/common"

	"helm-tweak/model"
	"helm-tweak/render/upgrade"
)

// A Forecast is what the cluster would make of a render.
type Forecast struct {
	Hazards []upgrade.Hazard
	// Accepted are the objects that it takes, with their pods.
	Accepted []upgrade.ID
}

// Forecast sends the upgrade's requests as dry runs, and adds what no single
// one can show. What it could not find out is a hazard too. Its error is the context's.
func (r *Release) Forecast(ctx context.Context, q Question) (f Forecast, err error) {
	p := r.plan(ctx, q)
	p.checkRecord()
	p.each(p.steps, func(s *step) {
		p.try(s)
		p.tryPod(s)
		p.drift(s)
		p.passwords(s)
	})
	p.addUpQuotas()
	p.checkLosses()
	for _, s := range slices.Concat([]*step{&p.whole}, p.steps, p.gone) {
		if s.Name != "" && s.served && len(s.doubts) == 0 && !slices.ContainsFunc(s.hazards, isRefusal) {
			f.Accepted = append(f.Accepted, s.ID)
		}
		for _, h := range s.hazards {
			// A namespace that is missing refuses every object.
			if h.Cause != causeNamespace || !slices.ContainsFunc(f.Hazards, func(known upgrade.Hazard) bool { return known.Message == h.Message }) {
				f.Hazards = append(f.Hazards, h)
			}
		}
	}
	f.Hazards = append(f.Hazards, p.unchecked()...)
	return f, ctx.Err()
}

func (s *step) add(h upgrade.Hazard) {
	h.Object = s.Object
	s.hazards = append(s.hazards, h)
}

func isRefusal(h upgrade.Hazard) bool {
	return h.Grade > upgrade.Notable && (h.Rule == upgrade.RuleUpgrade || h.Rule == upgrade.RuleAdmission)
}

func (s *step) isRefused() bool { return slices.ContainsFunc(s.hazards, isRefusal) }

func (s *step) refuse(rule string, field model.Path, format string, args ...any) {
	s.add(upgrade.Hazard{Rule: rule, Grade: upgrade.Refused, Field: field, Message: fmt.Sprintf(format, args...)})
}

// checkRecord finds what Helm refuses before it sends anything.
func (p *plan) checkRecord() {
	refuse := func(format string, args ...any) {
		p.whole.add(upgrade.Hazard{Rule: upgrade.RuleUpgrade, Grade: upgrade.Refused, Standing: true, Message: fmt.Sprintf(format, args...)})
	}
	switch last := p.Last; {
	case p.Sync != nil || p.Unread != nil:
	case last == nil && !p.Install:
		refuse("%s has no release %s in the namespace %s; --install installs it", p.Client.Context, p.Name, p.Namespace)
	case last == nil:
		p.checkHome()
	case last.Status.IsPending() && !p.Reconciles:
		refuse("revision %d is %s, and Helm upgrades nothing meanwhile; if no Helm is at work on it, helm rollback frees it", last.Number, last.Status)
	case p.Current.Status != common.StatusDeployed && !slices.Contains([]common.Status{common.StatusFailed, common.StatusSuperseded}, last.Status) && !p.Reconciles:
		refuse("revision %d is %s and none is deployed, so Helm has nothing to upgrade; uninstall the release first", last.Number, last.Status)
	case p.Replace && !p.Reconciles && p.Method.Apply.ServerSide:
		refuse("Helm does not replace objects under server-side apply; leave out --force-replace, or add --server-side=false")
	}
	if p.Current == nil {
		return
	}
	for _, o := range p.earlier() {
		if _, served := p.server.resource(o.APIVersion, o.Kind); !served && !p.server.hasFailed(o.APIVersion) {
			refuse("revision %d has %s as %s, which %s no longer serves, so Helm cannot read it; the plugin helm-mapkubeapis mends such a record", p.Current.Number, o.ID, o.APIVersion, p.Client.Context)
		}
	}
}

// checkHome refuses an install whose record would have no namespace, even if the chart renders that.
func (p *plan) checkHome() {
	home := cmp.Or(p.StorageNamespace, p.Namespace)
	namespaces, _ := p.server.resource("v1", "Namespace")
	if found, err := p.get(namespaces, "", home); found == nil && err == nil && (!p.CreateNamespace || home != p.Namespace) {
		p.whole.add(p.missingNamespace(home))
	}
}

// checkLosses reports what goes with the objects that are deleted, as they are in the cluster.
func (p *plan) checkLosses() {
	var arrivals []upgrade.Object
	for _, s := range p.steps {
		if s.deployed == nil && s.live == nil {
			arrivals = append(arrivals, s.Object)
		}
		if old := s.Object; s.live != nil && s.hook == "" {
			old.Tree = p.before(s)
			s.hazards = append(s.hazards, upgrade.UpdateLosses(old, s.Object, p.Upgrade)...)
		}
	}
	for _, s := range p.gone {
		if s.live != nil {
			s.Tree = s.live
		}
		if s.live != nil || s.unread != nil {
			s.hazards = upgrade.Losses(s.Object, arrivals, p.Upgrade, false)
		}
	}
}

// unchecked says what the server was not asked, once for each kind of reason.
func (p *plan) unchecked() (hazards []upgrade.Hazard) {
	say := func(grade upgrade.Grade, format string, args ...any) {
		hazards = append(hazards, upgrade.Hazard{Rule: upgrade.RuleAdmission, Grade: grade, Standing: true, Unchecked: true, Message: "not checked: " + fmt.Sprintf(format, args...)})
	}
	if p.Unread != nil {
		say(upgrade.Risky, "the stored values and what the upgrade would change or delete, since %v; the live objects stand in for the record", p.Unread)
	}
	if len(p.denied) > 0 {
		say(upgrade.Risky, "what lookup would find, since you may not %s", some(p.denied))
	}
	var rights, reasons []string
	objects := map[string][]string{}
	for _, s := range slices.Concat(p.steps, []*step{&p.whole}) {
		for _, doubt := range s.doubts {
			reason := doubt.Error()
			if denied, is := errors.AsType[*Denied](doubt); is {
				rights, reason = append(rights, denied.Right), ""
			}
			if !errors.Is(doubt, errNotAsked) && !errors.Is(doubt, errNoRecord) {
				reasons = append(reasons, reason)
			}
			if s != &p.whole {
				objects[reason] = append(objects[reason], s.String())
			}
		}
	}
	slices.Sort(reasons)
	for _, reason := range slices.Compact(reasons) {
		switch {
		case reason == "":
			say(upgrade.Risky, "what the server says of %s, since you may not %s", cmp.Or(some(objects[reason]), "the release"), every(rights))
		case objects[reason] == nil:
			say(upgrade.Notable, "%s", reason)
		default:
			say(upgrade.Notable, "what the server says of %s, since %s", some(objects[reason]), reason)
		}
	}
	if err := p.whyLost(); err != nil {
		say(upgrade.Risky, "what the server says, since %v", err)
	}
	return hazards
}

func every(names []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
}

// some lists the first few names, and counts the rest.
func some(names []string) string {
	const most = 3
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// Dropped returns the warning on stored values that an upgrade with some others would not keep, if there are any.
func (r *Release) Dropped(user, effective model.Values) []upgrade.Hazard {
	if r.Current == nil {
		return nil
	}
	var keys []string
	h := upgrade.Hazard{Rule: upgrade.RuleDataLoss, Grade: upgrade.Risky, Standing: true}
	for key, stored := range model.Walk(r.Current.Values) {
		now, _ := model.Lookup(effective, key)
		if isUnit := model.TypeOf(stored) != model.TypeMap && !key.InList(); isUnit && !speaksOf(user, key) && !model.Equal(now, stored) {
			if keys = append(keys, key.String()); h.Key == nil {
				h.Key = slices.Clone(key)
			}
		}
	}
	if keys == nil {
		return nil
	}
	h.Message = fmt.Sprintf("the upgrade drops what revision %d stores for %s, as Helm does once any value is given; --reset-then-reuse-values keeps it, and --reset-values says that you mean it", r.Current.Number, some(keys))
	return []upgrade.Hazard{h}
}

// speaksOf reports whether values set a key, or put something other than a map above it.
func speaksOf(values model.Values, key model.Path) bool {
	for n := range key {
		if value, isSet := model.Lookup(values, key[:n+1]); !isSet || model.TypeOf(value) != model.TypeMap {
			return isSet
		}
	}
	return true
}
