package rules

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/finding"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/spelling"
	"helm-tweak/render/secret"
	"helm-tweak/render/trial"
)

var unusedKeyRule = Rule{
	ID:  finding.RuleUnusedKey,
	Doc: "The chart can never read a key, or the key has no effect.",
	Try: func(p *Pass) {
		if len(p.User) == 0 {
			return
		}
		unusedKeysOf(p).visit(nil, p.User)
		emptyMaps(p)
		switchedOff(p)
	},
}

type unusedKeys struct {
	*Pass
	vocabulary func() vocabulary // needs the analysis, which can take longer than the render
}

func unusedKeysOf(p *Pass) unusedKeys {
	return unusedKeys{p, sync.OnceValue(func() vocabulary { return p.cache.vocabularyOf(p.Inputs) })}
}

func (u unusedKeys) visit(parent model.Path, entries model.Values) {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		n := probe.Node{Key: parent.Child(name), Value: entries[name]}
		inner, isMap := n.Value.(model.Values)
		switch {
		case u.Stopped() || u.warned(n.Key) && !isMap:
		case u.isOnlyTested(n):
			u.report(warning(n.Key, fmt.Sprintf("the chart takes %s as a switch, so what this %s holds is never read", name, model.TypeOf(n.Value))))
		case u.isInUse(n.Key), u.vocabulary().reach.CanRead(n.Key) && !u.overlooked(n):
			u.visit(n.Key, inner)
		case !u.declared(n.Key):
			u.unknown(n)
		case isMap && !probe.IsEmpty(u.Default(n.Key)):
			u.visit(n.Key, inner)
		case !model.Equal(n.Value, u.Default(n.Key)):
			u.report(note(n.Key, "the chart declares "+name+", but no template reads it"))
		}
	}
}

// isInUse reports whether the render read a key that cannot be overlooked either.
// That spares a single check the analysis. Over many, one analysis costs less than their traces.
func (u unusedKeys) isInUse(key model.Path) bool {
	if u.cache.reused {
		return false
	}
	if trace := u.Trace(); trace == nil || !trace.Reads(key) {
		return false
	}
	return probe.IsEmpty(u.Default(key.Parent())) || u.declared(key) || len(key) == 1 && u.Chart.Spells(key.Last().Key())
}

// isOnlyTested reports whether a map or list stands where templates only ask for true or false.
func (u unusedKeys) isOnlyTested(n probe.Node) bool {
	if model.IsLeaf(n.Value) || model.TypeOf(u.Default(n.Key)) != model.TypeBoolean {
		return false
	}
	reads := u.vocabulary().reach.Root()
	for _, step := range n.Key {
		reads = reads.Below(step)
	}
	if !reads.Tested() || reads.Ranged() || len(reads.Names())+len(reads.LooseNames()) > 0 {
		return false
	}
	return trial.SameButDigests(u.Base.Result, u.Probe(u.Base, model.Set(n.Key, true)).Result)
}

func (u unusedKeys) declared(key model.Path) bool {
	return u.HasDefault(key) || slices.Contains(u.Chart.Schema(key.Parent()).Keys, key.Last().Key())
}

var anchor = spelling.Pattern(`(:|-)\s+&[^\s&]+(\s|$)`)

// holdsAnchor reports whether a key exists for the sake of a YAML anchor in it.
func (u unusedKeys) holdsAnchor(n probe.Node) bool {
	layer, _ := u.Setter(n.Key)
	if layer.Document == nil {
		return false
	}
	anchored := func(key model.Path) bool {
		position, _ := layer.Document.Locate(key)
		return anchor().MatchString(layer.Document.Line(position.Line))
	}
	// A parent chart may hand the key on, which then stands elsewhere in the file than its layer says.
	if regexp.MustCompile(`(?m)^\s*` + regexp.QuoteMeta(n.Key.Last().Key()) + `:[ \t]+&\S`).Match(layer.Document.Bytes()) {
		return true
	}
	for inner := range model.Walk(n.Value) {
		if anchored(n.Key.Join(inner...)) {
			return true
		}
	}
	return anchored(n.Key)
}

// masks reports whether a null takes away a weaker layer's value, which other releases may need.
func (u unusedKeys) masks(n probe.Node) bool {
	return n.Value == nil && slices.ContainsFunc(u.Layers, func(l model.Layer) bool {
		v, _ := model.Lookup(l.Values(), n.Key)
		return v != nil
	})
}

func (u unusedKeys) unknown(n probe.Node) {
	if u.holdsAnchor(n) || u.masks(n) || !u.OverBudget() && !u.inert(n) {
		return
	}
	f := warning(n.Key, fmt.Sprintf("the chart never reads %s", n.Key))
	meant, sure := u.vocabulary().meant(u.Inputs, n)
	switch {
	case meant != nil && meant.Equal(n.Key.Parent()):
		f.Message += "; what it holds belongs one level up"
	case meant != nil:
		f.Message += fmt.Sprintf("; did you mean %s?", meant)
	case n.Key[0].Key() == "global" || probe.IsEmpty(n.Value):
		f.Severity = finding.Info // globals are shared between charts, and nothing is lost with an empty value
	}
	if meant != nil {
		f.Proposals, f.Secret = []finding.Proposal{moveFix(u.Inputs, n.Key, meant, sure)}, u.takesSecret(meant)
	}
	// If the key that was meant is missed, that error and this key are one mistake.
	for _, missed := range u.findings.All() {
		if len(meant) > 0 && missed.Key.HasPrefix(meant) && !u.Sets(missed.Key) && missed.Severity == finding.Error {
			missed.Message = fmt.Sprintf("%s (%s is probably meant to be %s)", missed.Message, n.Key, meant)
			missed.Key, missed.Proposals, missed.Secret = n.Key, f.Proposals, missed.Secret || f.Secret
			u.Locate(&missed.Finding)
			return
		}
	}
	f.Proposals = append(f.Proposals, needsNoRender(finding.Propose("Remove it", false, deletion(u.Inputs, n.Key))))
	u.report(f)
}

// takesSecret reports whether a key has a secret's name or goes into a Secret, so that a value which was meant for it is one too.
func (u unusedKeys) takesSecret(key model.Path) bool {
	if secret.IsName(key.Last().Key()) {
		return true
	}
	trace := u.Trace()
	return trace != nil && len(key) > 0 && model.IsLeaf(u.Default(key)) && slices.ContainsFunc(trace.Use(key).Lines, func(l render.Line) bool {
		m := u.Base.Result.Manifests[l.Manifest]
		return secret.IsManifest(m) && slices.ContainsFunc(u.Base.Objects, func(o probe.Rendered) bool {
			first, last := o.Lines(model.Keys("metadata"))
			return o.Manifest == m && (l.Line < first || l.Line > last)
		})
	})
}

// emptyMaps finds a {} that was meant to clear a default.
func emptyMaps(p *Pass) {
	for _, n := range p.Nodes() {
		if entries, isMap := n.Value.(model.Values); !isMap || len(entries) > 0 || n.Key.InList() {
			continue
		}
		fallback, _ := p.Default(n.Key).(model.Values)
		if len(fallback) == 0 || slices.ContainsFunc(p.Chart.Subcharts(), func(sub render.Subchart) bool { return sub.Prefix.Equal(n.Key) }) {
			continue
		}
		p.report(p.judge(n, "empty", func() *finding.Raw {
			null := finding.Propose("Use null to remove the default", false, model.Set(n.Key, nil))
			// If null breaks the chart, the map is a section of settings, left empty.
			after := p.Probe(p.Base, null.Edits...)
			if p.Base.IsWorseIn(after) || trial.SameButDigests(p.Base.Result, after.Result) {
				return nil
			}
			return warning(n.Key, "{} clears nothing: Helm merges it with the chart's default, which stays", null)
		}))
	}
}

// switchedOff notes the changed values that a switch keeps from being read, once for each switch.
func switchedOff(p *Pass) {
	if p.Base.Result.Failure != nil {
		return
	}
	var switches []model.Path
	idle := map[string][]model.Path{} // by switch
	for _, n := range p.Nodes() {
		if !n.IsUnit() || model.Equal(n.Value, p.Default(n.Key)) {
			continue
		}
		off := p.cache.switches.Once(p.Trials, fmt.Sprint(n.Key, " ", p.OutputLines()), func() model.Path {
			trace := p.Trace()
			if trace == nil || trace.Reads(n.Key) {
				return nil
			}
			return trace.Use(n.Key).Switch
		})
		if len(off) == 0 || off.Equal(n.Key) || model.IsEncrypted(p.Value(off)) || p.findings.Covers(n.Key, finding.Info) {
			continue
		}
		if idle[off.String()] == nil {
			switches = append(switches, off)
		}
		idle[off.String()] = append(idle[off.String()], n.Key)
	}
	var found []*finding.Raw
	for _, off := range switches {
		f := idleNote(p, off, idle[off.String()])
		if p.Value(off) == false {
			f.Proposals = []finding.Proposal{needsNoRender(finding.Propose(fmt.Sprintf("Set %s to true", off), false, model.Set(off, true)))}
		}
		found = append(found, f)
	}
	// A note on a section silences those inside it, so the deepest go first.
	slices.SortStableFunc(found, func(a, b *finding.Raw) int { return len(b.Key) - len(a.Key) })
	p.report(found...)
}

// idleNote stands on the only key, or else on the switch if the user set it, or
// else on the section that holds the keys.
func idleNote(p *Pass, off model.Path, keys []model.Path) *finding.Raw {
	why := fmt.Sprintf("no effect while %s %s", off, stateOf(p.Value(off)))
	if len(keys) == 1 {
		return note(keys[0], fmt.Sprintf("%s has %s", keys[0].Last(), why))
	}
	section := keys[0]
	for _, key := range keys {
		for !key.HasPrefix(section) {
			section = section.Parent()
		}
	}
	f := note(section, fmt.Sprintf("%d values under %s have %s", len(keys), section, why))
	if len(section) == 0 {
		f = note(keys[0], fmt.Sprintf("%d values, such as %s, have %s", len(keys), keys[0], why))
	}
	if p.Sets(off) {
		f.Key = off
	}
	return f
}

// stateOf describes a switch without spelling a value that may be a secret.
func stateOf(value any) string {
	if _, isBool := value.(bool); isBool {
		return fmt.Sprint("is ", value)
	} else if probe.IsEmpty(value) {
		return "is empty"
	}
	return "has its present value"
}
