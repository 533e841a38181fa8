package report

import (
	"cmp"
	"fmt"
	"strings"

	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
)

// Summary says in one line what happens to a release.
func Summary(c core.ReleaseChange) string {
	var parts []string
	if c.Kind != diff.Changed && c.Kind != core.UnknownChange {
		parts = append(parts, "release "+string(c.Kind))
	}
	if c.Chart != nil {
		parts = append(parts, fmt.Sprintf("chart %s %s → %s", c.Chart.Name, cmp.Or(c.Chart.From, "latest"), cmp.Or(c.Chart.To, "latest")))
	}
	if len(c.Stranded) > 0 {
		parts = append(parts, display.Count(len(c.Stranded), "override")+" stranded")
	}
	changes := make([]diff.Change, len(c.Resources))
	for i, r := range c.Resources {
		changes[i] = diff.Change(r)
	}
	switch {
	case c.Kind == core.UnknownChange:
		return strings.Join(append(parts, "unknown, not compared: "+c.Reason), "; ")
	case c.Reason != "" && len(changes) == 0:
		return strings.Join(append(parts, "not compared: "+c.Reason), "; ")
	}
	if parts = append(parts, diff.Summary(changes)); c.Reason != "" {
		parts = append(parts, "not compared in full: "+c.Reason)
	}
	if len(c.Drift) > 0 {
		parts = append(parts, fmt.Sprint(len(c.Drift), " drifted"))
	}
	if len(c.Refused) > 0 {
		parts = append(parts, display.Count(len(c.Refused), "new error"))
	}
	return strings.TrimSuffix(strings.Join(append(parts, c.Note), "; "), "; ")
}

// Changed counts the releases that change, and those of which that is not known.
func Changed(c *core.Changes) string {
	unknown := 0
	for _, r := range c.Releases {
		if r.Kind == core.UnknownChange {
			unknown++
		}
	}
	text := display.Count(len(c.Releases)-unknown, "release") + " changed"
	if unknown > 0 {
		text += fmt.Sprintf(", %d unknown", unknown)
	}
	return text
}
