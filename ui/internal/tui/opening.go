package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/tui/live"
	"helm-tweak/ui/internal/tui/mode"
	"helm-tweak/ui/internal/tui/pane/preview"
)

// This file chooses what the editor opens on.

// workloadRanks orders the kinds that run pods, the likeliest to be the chart's own first.
var workloadRanks = map[string]int{"Deployment": 1, "StatefulSet": 1, "DaemonSet": 2, "CronJob": 3, "Job": 4}

// mainWorkload returns the index of the workload that a chart is about, or -1:
// its own before a subchart's, and of those the one without a suffix to its name.
func mainWorkload(sections []preview.Section) int {
	var workloads []*render.Manifest
	for _, s := range sections {
		if s.Manifest != nil && workloadRanks[s.Manifest.Kind] > 0 {
			workloads = append(workloads, s.Manifest)
		}
	}
	if len(workloads) == 0 {
		return -1
	}
	main := slices.MinFunc(workloads, func(a, b *render.Manifest) int {
		return cmp.Or(
			cmp.Compare(strings.Count(a.Template, "/charts/"), strings.Count(b.Template, "/charts/")),
			cmp.Compare(workloadRanks[a.Kind], workloadRanks[b.Kind]),
			cmp.Compare(len(a.Name), len(b.Name)))
	})
	return slices.IndexFunc(sections, func(s preview.Section) bool { return s.Manifest == main })
}

// showOwn goes to the first line that the user's values reach, once the first
// trace is there, unless the user has gone somewhere since the start.
func (u *uses) showOwn() mode.Effect {
	shown := u.results.good
	if !u.opening || shown.Trace == nil {
		return nil
	}
	return mode.Work(func() mode.Then {
		lines := firstReached(shown)
		return func() mode.Effect {
			if u.opening && len(lines) > 0 {
				u.screen.preview.Show(spotsOf(shown.Result, lines)...)
			}
			u.opening = false
			return nil
		}
	})
}

// firstReached returns the first line that one of the user's values feeds or
// switches on, or none. It passes over Secrets, which nobody asked to see yet.
func firstReached(u live.Update) []render.Line {
	const mostKeys = 100 // each costs a walk of the trace
	var firsts []render.Line
	keys := 0
	for key, v := range model.Walk(u.Snapshot.User) {
		if _, isMap := v.(model.Values); key.InList() || isMap {
			continue
		}
		use := u.Trace.Use(key)
		for _, lines := range [][]render.Line{use.Lines, use.Blocks} {
			if i := slices.IndexFunc(lines, func(l render.Line) bool { return !secret.IsManifest(u.Result.Manifests[l.Manifest]) }); i >= 0 {
				firsts = append(firsts, lines[i])
			}
		}
		keys++
		if keys == mostKeys {
			break
		}
	}
	slices.SortFunc(firsts, func(a, b render.Line) int { return cmp.Or(a.Manifest-b.Manifest, a.Line-b.Line) })
	return firsts[:min(len(firsts), 1)]
}

func welcome(keys keymap.Map) mode.Notice {
	return mode.Notice{Text: fmt.Sprintf("Try: %s next mistake · %s fix · %s add a key · %s environments · %s upgrade",
		keys.Key(keymap.NextFinding), keys.Key(keymap.Fix), keys.Key(keymap.Add), keys.Key(keymap.Compare), keys.Key(keymap.Upgrade))}
}
