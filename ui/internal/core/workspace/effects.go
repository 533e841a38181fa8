package workspace

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/ui/internal/display"
)

// SideEffects says what an edit did beyond the obvious, or returns "".
func SideEffects(before, after *Snapshot, e model.Edit) string {
	var notes []string
	for _, effect := range []func(before, after *Snapshot, e model.Edit) string{hidden, inLayers, unflagged, overriddenGlobal, underUnread, inIgnored} {
		if note := effect(before, after, e); note != "" {
			notes = append(notes, note)
		}
	}
	return strings.Join(notes, "; ")
}

// Hider names the stronger layer that hides what the chosen one has at p, or returns "".
func (s *Snapshot) Hider(p model.Path) string {
	if i, ok := s.Layers.Hider(s.Target, p); ok && s.Chosen {
		return s.Layers[i].String()
	}
	return ""
}

func hidden(before, after *Snapshot, e model.Edit) string {
	isChosen := func(l model.Layer) bool { return l.ID() == after.Layers[after.Target].ID() }
	if !after.Chosen || !slices.ContainsFunc(ChangedLayers(before, after), isChosen) {
		return ""
	}
	p := e.Path
	if e.Op == model.OpRename {
		p = p.Parent().Child(e.Name)
	}
	// Maps merge, so what is hidden is one of the values inside.
	for rest, v := range model.Walk(e.Value) {
		if model.IsLeaf(v) && after.Hider(e.Path.Join(rest...)) != "" {
			p = e.Path.Join(rest...)
			break
		}
	}
	if hider := after.Hider(p); hider != "" && (model.TypeOf(e.Value) != model.TypeMap || !p.Equal(e.Path)) {
		return fmt.Sprintf("changed in %s, but %s is stronger and hides %s", after.Layers[after.Target], hider, p.UpToList())
	}
	return ""
}

func inLayers(before, after *Snapshot, e model.Edit) string {
	unit := e.Path.UpToList()
	for i, l := range after.Layers {
		if l.Document == nil || i >= len(before.Layers) || before.Layers[i].Document == nil || before.Layers[i].ID() != l.ID() {
			continue
		}
		was := before.Layers[i].Values()
		changed := model.Differences(was, l.Values())
		var aliases []string
		for _, p := range changed {
			if !p.Overlaps(e.Path) && before.Layers[i].Document.IsShared(p) && l.Document.IsShared(p) {
				aliases = append(aliases, p.String())
			}
		}
		if len(aliases) > 0 && e.Op == model.OpSet {
			return fmt.Sprintf("%s holds an anchor, so %s changed too: %s", e.Path, display.Count(len(aliases), "other value"), strings.Join(aliases, ", "))
		}
		_, had := model.Lookup(was, unit)
		_, existed := model.Lookup(before.Effective(), unit.Item(0))
		if len(changed) > 0 && e.Path.InList() && !had && existed {
			return fmt.Sprintf("copied the whole list %s into %s, because Helm replaces lists", unit, l.Name)
		}
	}
	return ""
}

func unflagged(before, after *Snapshot, e model.Edit) string {
	switch unit := e.Path.UpToList(); {
	case parameterCount(after) < parameterCount(before) && e.Op != model.OpDelete:
		return fmt.Sprintf("%s moved from a parameter, which cannot hold this, to %s", unit, after.Layers[after.Target])
	case len(after.Files.Released()) > len(before.Files.Released()):
		return fmt.Sprintf("%s is no longer taken from its --set flag; leave that off your next helm command", unit)
	}
	return ""
}

func parameterCount(s *Snapshot) (n int) {
	for _, l := range s.Layers {
		if l.Flag != nil && l.Flag.Edit == nil {
			n++
		}
	}
	return n
}

func overriddenGlobal(_, after *Snapshot, e model.Edit) string {
	at := slices.Index(e.Path, model.Key("global"))
	if at <= 0 || e.Op != model.OpSet || !model.IsLeaf(e.Value) {
		return ""
	}
	if got, _ := model.Lookup(after.Basis(), e.Path); !model.Equal(got, e.Value) {
		return fmt.Sprintf("this has no effect: Helm gives the subchart %s instead", e.Path[at:])
	}
	return ""
}

func underUnread(_, after *Snapshot, e model.Edit) string {
	if e.Op != model.OpSet || !slices.ContainsFunc(Units(e.Path, e.Value), func(p model.Path) bool { return !after.Knows(p) }) {
		return ""
	}
	for _, l := range slices.Backward(after.Layers) {
		if l.IsStandIn() && l.Document != nil {
			return fmt.Sprintf("%s is stronger and cannot be read here, so it may override this", l.Part)
		}
	}
	return ""
}

func inIgnored(before, after *Snapshot, _ model.Edit) string {
	for _, l := range ChangedLayers(before, after) {
		if l.Ignored && after.Declared != nil {
			return "git ignores " + l.File()
		}
	}
	return ""
}

// ChangedLayers names the layers whose own values differ between two snapshots.
func ChangedLayers(before, after *Snapshot) []model.Layer {
	var changed []model.Layer
	for _, l := range after.Layers {
		same := func(old model.Layer) bool { return old.ID() == l.ID() && model.Equal(old.Values(), l.Values()) }
		if (l.Document != nil || l.Entry != nil) && !slices.ContainsFunc(before.Layers, same) {
			changed = append(changed, l)
		}
	}
	return changed
}
