package blame

import (
	"fmt"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
)

// A Prover keeps, of the fixes that rules propose in one check, those that work
// when they are written to the files.
type Prover struct {
	trials   *probe.Trials
	verdicts *probe.Memo[bool]
	worked   map[string]bool // by likeness
	tried    int
}

// NewProver returns the Prover of one check.
func (m *Cache) NewProver(trials *probe.Trials) *Prover {
	return &Prover{trials: trials, verdicts: &m.verdicts, worked: map[string]bool{}}
}

// Resolving keeps the fixes that resolve the problem without breaking anything else.
// Only the first can be sure, and not if the user did not write the key.
func (p *Prover) Resolving(pr *probe.Problem, c Cause, proposals []finding.Proposal) (kept []finding.Proposal) {
	_, usersKey := p.trials.Setter(c.Key)
	for i, fix := range proposals {
		if fix.LastResort && kept != nil {
			continue
		}
		// A fix that worked is trusted while its problem lasts. One that did not
		// is tried again once the object changes, as the obstacle may be gone.
		name, like := pr.ID+p.name(fix), p.likeness(pr.Rule, c.Key, i, fix)
		attempt := fmt.Sprintf("%s %p", name, pr.Object)
		worked, known := p.verdicts.Get(name)
		if !known {
			worked, known = p.verdicts.Get(attempt)
		}
		if !known {
			worked = p.trusts(like) || p.try(attempt, pr.In, fix, func(after *probe.Observation) bool { return Resolves(p.trials, pr, c, after) })
		}
		if worked {
			p.worked[like] = true
			p.verdicts.Put(p.trials, name, true)
			fix.Proven, fix.Sure = true, fix.Sure && usersKey && kept == nil
			kept = append(kept, fix)
		}
	}
	return kept
}

// Removing keeps, of the proven fixes for a mistake, those that also remove another of its problems.
func (p *Prover) Removing(pr *probe.Problem, proposals []finding.Proposal) (kept []finding.Proposal) {
	for _, fix := range proposals {
		removes := p.trials.OverBudget() || p.try("also "+pr.ID+p.name(fix), pr.In, fix, func(after *probe.Observation) bool { return pr.Outcome(after) == probe.Resolved })
		if removes {
			kept = append(kept, fix)
		}
	}
	return kept
}

// Resolves reports whether another observation has lost the problem, and has
// nothing new that is the change's doing.
func Resolves(trials *probe.Trials, pr *probe.Problem, c Cause, after *probe.Observation) bool {
	q := query{trials, pr}
	switch {
	case pr.Outcome(after) != probe.Resolved:
		return false
	case pr.Failure != nil && pr.Refused == nil: // resolving a failure brings to light what it hid
		return c.Resolution == nil || !q.after(*c.Resolution).IsWorseIn(after)
	case !pr.In.IsWorseIn(after):
		return true
	}
	// So does a value of the right type, where "false" had switched a part of the chart.
	return pr.Refused != nil && !q.after(model.Delete(pr.Refused)).IsWorseIn(after)
}

// Harmless returns a finding's fixes, without those of the unproven that do
// not apply or that bring a new problem.
func (p *Prover) Harmless(f *finding.Raw) (kept []finding.Proposal) {
	for i, fix := range f.Proposals {
		like := p.likeness(f.Rule, f.Key, i, fix)
		switch {
		case fix.Proven:
		case fix.NeedsNoRender:
			fix.Proven = p.verdicts.Once(p.trials, p.name(fix), func() bool { return p.trusts(like) || p.trials.Applies(fix.Fix) })
		default:
			fix.Proven = p.try(p.name(fix), p.trials.Base, fix, func(after *probe.Observation) bool { return !p.trials.Base.IsWorseIn(after) })
		}
		if fix.Proven {
			p.worked[like] = true
			kept = append(kept, fix)
		}
	}
	return kept
}

// try judges what a fix makes of an observation, and keeps the verdict under a name.
func (p *Prover) try(name string, o *probe.Observation, fix finding.Proposal, judge func(*probe.Observation) bool) bool {
	works, known := p.verdicts.Get(name)
	if known {
		return works
	}
	after := p.trials.AfterFix(o, fix.Fix)
	works = after != nil && judge(after)
	// An obstacle in the files, such as an alias, can go without changing the output.
	if works || after == nil || after == p.trials.Probe(o, fix.Edits...) {
		p.verdicts.Put(p.trials, name, works)
	}
	return works
}

// trusts counts a trial, and reports whether there have been so many that it
// is enough for a like fix to have worked.
func (p *Prover) trusts(like string) bool {
	p.tried++
	return p.worked[like] && (p.tried > probe.RenderBudget || p.trials.OverBudget())
}

// name identifies a fix from one check to the next.
func (p *Prover) name(fix finding.Proposal) string {
	name := fmt.Sprint(fix.NeedsNoRender, probe.Describe(fix.Edits))
	for _, e := range fix.Edits {
		name += p.layerOf(e.Path)
	}
	return name
}

// likeness is the same for the fixes of like mistakes in one file: those that
// have the same place among a rule's proposals, and do the same to their key.
func (p *Prover) likeness(rule string, key model.Path, place int, fix finding.Proposal) string {
	like := fmt.Sprint(rule, " ", place, fix.LastResort, fix.NeedsNoRender)
	for _, e := range fix.Edits {
		like += fmt.Sprint(";", e.Op, e.Name, model.TypeOf(e.Value), p.layerOf(e.Path))
		if fix.SpellsValue {
			like += model.FormatJSON(e.Value, "")
		}
		if !e.Path.Equal(key) && (e.Op != model.OpInsert || !e.Path.Parent().Equal(key.Parent())) {
			like += e.Path.String()
		}
	}
	return like
}

// layerOf identifies the layer that sets a key, since another may refuse the same edit.
func (p *Prover) layerOf(key model.Path) string {
	layer, set := p.trials.Setter(key)
	return fmt.Sprintf("%#v %t %t", layer.ID(), set, layer.Writable())
}
