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
	// KnowsEarlier says that the cluster has shown which objects the release has now.
	KnowsEarlier bool
}

// Forecast sends the upgrade's requests as dry runs, and adds what no single
// one can show. What it could not find out is a hazard too. Its error is the context's.
func (r *Release) Forecast(ctx context.Context, q Question) (f Forecast, err error) {
	p := r.plan(ctx, q)
	p.checkRecord()
	p.each(p.steps, func(s *step) {
		p.try(s)
		p.tryPod(s)
		p.tryClaims(s)
		p.drift(s)
	})
	p.newerRules()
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
	f.KnowsEarlier = r.Current != nil || r.Replaced != nil || r.Unread != nil || p.isListed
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
	if records, _ := storage(); !p.Reconciles && p.Sync == nil && p.Unread == nil {
		if allowed, err := p.may("create", records, p.Namespace, ""); err == nil && !allowed {
			p.whole.doubts = append(p.whole.doubts, &Denied{right("create", records, p.Namespace)})
		}
	}
	if p.Current == nil {
		return
	}
	if p.Last != p.Current && !p.Last.Status.IsPending() {
		p.whole.add(upgrade.Hazard{Rule: upgrade.RuleDrift, Standing: true,
			Message: fmt.Sprintf("revision %d is %s, and may have changed some objects; the upgrade starts from revision %d", p.Last.Number, p.Last.Status, p.Current.Number)})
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
