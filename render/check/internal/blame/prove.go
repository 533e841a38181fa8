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
	lab    *probe.Lab
	trials *probe.Memo[bool]
	worked map[string]bool // by likeness
	tried  int
}

// NewProver returns the Prover of one check.
func (m *Memory) NewProver(lab *probe.Lab) *Prover {
	return &Prover{lab: lab, trials: &m.trials, worked: map[string]bool{}}
}

// Curing keeps the fixes that cure the symptom without breaking anything else.
// Only the first can be sure, and not if the user did not write the key.
func (p *Prover) Curing(s *probe.Symptom, c Cause, proposals []finding.Proposal) (kept []finding.Proposal) {
	_, usersKey := p.lab.Setter(c.Key)
	for i, fix := range proposals {
		if fix.LastResort && kept != nil {
			continue
		}
		// A fix that worked is trusted while its symptom lasts. One that did not
		// is tried again once the object changes, as the obstacle may be gone.
		name, like := s.ID+p.name(fix), p.likeness(s.Rule, c.Key, i, fix)
		attempt := fmt.Sprintf("%s %p", name, s.Object)
		worked, known := p.trials.Get(name)
		if !known {
			worked, known = p.trials.Get(attempt)
		}
		if !known {
			worked = p.trusts(like) || p.try(attempt, s.In, fix, func(after *probe.Observation) bool { return Cures(p.lab, s, c, after) })
		}
		if worked {
			p.worked[like] = true
			p.trials.Put(p.lab, name, true)
			fix.Proven, fix.Sure = true, fix.Sure && usersKey && kept == nil
			kept = append(kept, fix)
		}
	}
	return kept
}

// Removing keeps, of the proven fixes for a mistake, those that also remove another of its symptoms.
func (p *Prover) Removing(s *probe.Symptom, proposals []finding.Proposal) (kept []finding.Proposal) {
	for _, fix := range proposals {
		removes := p.lab.Busy() || p.try("also "+s.ID+p.name(fix), s.In, fix, func(after *probe.Observation) bool { return s.Outcome(after) == probe.Cured })
		if removes {
			kept = append(kept, fix)
		}
	}
	return kept
}

// Cures reports whether another observation has lost the symptom, and has
// nothing new that is the change's doing.
func Cures(lab *probe.Lab, s *probe.Symptom, c Cause, after *probe.Observation) bool {
	q := inquiry{lab, s}
	switch {
	case s.Outcome(after) != probe.Cured:
		return false
	case s.Failure != nil && s.Refused == nil: // curing a failure brings to light what it hid
		return c.Cure == nil || !q.after(*c.Cure).WorsensIn(after)
	case !s.In.WorsensIn(after):
		return true
	}
	// So does a value of the right type, where "false" had switched a part of the chart.
	return s.Refused != nil && !q.after(model.Delete(s.Refused)).WorsensIn(after)
}

// Harmless returns a finding's fixes, without those of the unproven that do
// not apply or that bring a new symptom.
func (p *Prover) Harmless(f *finding.Raw) (kept []finding.Proposal) {
	for i, fix := range f.Proposals {
		like := p.likeness(f.Rule, f.Key, i, fix)
		switch {
		case fix.Proven:
		case fix.Evident:
			fix.Proven = p.trials.Once(p.lab, p.name(fix), func() bool { return p.trusts(like) || p.lab.Applies(fix.Fix) })
		default:
			fix.Proven = p.try(p.name(fix), p.lab.Base, fix, func(after *probe.Observation) bool { return !p.lab.Base.WorsensIn(after) })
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
	works, known := p.trials.Get(name)
	if known {
		return works
	}
	after := p.lab.Mended(o, fix.Fix)
	works = after != nil && judge(after)
	// An obstacle in the files, such as an alias, can go without changing the output.
	if works || after == nil || after == p.lab.Probe(o, fix.Edits...) {
		p.trials.Put(p.lab, name, works)
	}
	return works
}

// trusts counts a trial, and reports whether there have been so many that it
// is enough for a like fix to have worked.
func (p *Prover) trusts(like string) bool {
	p.tried++
	return p.worked[like] && (p.tried > probe.Plenty || p.lab.Busy())
}

// name identifies a fix from one check to the next.
func (p *Prover) name(fix finding.Proposal) string {
	name := fmt.Sprint(fix.Evident, probe.Describe(fix.Edits))
	for _, e := range fix.Edits {
		name += p.home(e.Path)
	}
	return name
}

// likeness is the same for the fixes of like mistakes in one file: those that
// have the same place among a rule's proposals, and do the same to their key.
func (p *Prover) likeness(rule string, key model.Path, place int, fix finding.Proposal) string {
	like := fmt.Sprint(rule, " ", place, fix.LastResort, fix.Evident)
	for _, e := range fix.Edits {
		like += fmt.Sprint(";", e.Op, e.Name, model.TypeOf(e.Value), p.home(e.Path))
		if fix.SpellsValue {
			like += model.FormatJSON(e.Value, "")
		}
		if !e.Path.Equal(key) && (e.Op != model.OpInsert || !e.Path.Parent().Equal(key.Parent())) {
			like += e.Path.String()
		}
	}
	return like
}

// home identifies the layer that sets a key, since another may refuse the same edit.
func (p *Prover) home(key model.Path) string {
	layer, set := p.lab.Setter(key)
	return fmt.Sprintf("%#v %t %t", layer.ID(), set, layer.Writable())
}
