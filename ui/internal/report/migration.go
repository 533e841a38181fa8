package report

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/render/migrate"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// A Migration is what an upgrade asks of some releases.
type Migration struct {
	From     string           `json:"from"`
	To       string           `json:"to"`
	Changes  []workspace.Step `json:"changes"`
	Kept     int              `json:"kept"`
	Refusals []string         `json:"refusals"`
	Hazards  []migrate.Hazard `json:"hazards"`
	Notes    []migrate.Note   `json:"notes"`
	Saved    []string         `json:"saved,omitempty"`

	releases int
}

// MigrationOf joins what the members' plans say. Where there are several, it names the release.
func MigrationOf(u *workspace.Upgrade) Migration {
	from, to := u.Versions()
	r := Migration{
		From: from, To: to, Changes: append([]workspace.Step{}, u.Steps...),
		Refusals: []string{}, Hazards: []migrate.Hazard{}, Notes: []migrate.Note{}, releases: len(u.Members),
	}
	for _, m := range u.Members {
		name := ""
		if len(u.Members) > 1 {
			name = m.Before.Declared.FullID + ": "
		}
		r.Kept += m.Plan.Kept
		for _, reason := range m.Plan.Refusals {
			r.Refusals = append(r.Refusals, name+reason)
		}
		for _, h := range m.Plan.Hazards {
			h.Resource = name + h.Resource
			r.Hazards = append(r.Hazards, h)
		}
		for _, note := range m.Plan.Notes {
			if !slices.Contains(r.Notes, note) {
				r.Notes = append(r.Notes, note)
			}
		}
	}
	return r
}

// Text writes the chart's notes first, so that what is to be done ends the page.
func (r Migration) Text() string {
	var b strings.Builder
	for _, note := range r.Notes {
		fmt.Fprintf(&b, "From %s:\n", note.Source)
		for line := range strings.Lines(note.Text + "\n") {
			b.WriteString(strings.TrimRight("  "+line, " \n") + "\n")
		}
		b.WriteString("\n")
	}
	var proven, questions int
	section := func(title string, wanted func(workspace.Step) bool) (count int) {
		for _, s := range r.Changes {
			if !wanted(s) {
				continue
			}
			if count++; count == 1 {
				b.WriteString(title + "\n")
			}
			fmt.Fprintf(&b, "  %-9s %s\n%12s%s\n", s.Kind, display.Line(s.Title()), "", display.Line(s.Message))
			if len(s.Releases) < r.releases && len(s.Releases) > 0 {
				fmt.Fprintf(&b, "%12sin %s\n", "", display.Line(display.Some(s.Releases)))
			}
		}
		if count > 0 {
			b.WriteString("\n")
		}
		return count
	}
	section("Optional:", func(s workspace.Step) bool { return !s.Proven && !s.NeedsDecision() })
	proven = section("Proven:", func(s workspace.Step) bool { return s.Proven })
	questions = section("For you to decide:", func(s workspace.Step) bool { return s.NeedsDecision() })
	for _, h := range r.Hazards {
		fmt.Fprintf(&b, "%s: %s\n", map[bool]string{true: "warning", false: "note"}[h.Grave], display.Line(h.String()))
	}
	for _, reason := range r.Refusals {
		fmt.Fprintf(&b, "error: the new version refuses the values: %s\n", display.Line(reason))
	}
	fmt.Fprintf(&b, "%s to %s: %s kept, %s proven, %d to decide\n", r.From, r.To, display.Count(r.Kept, "override"), display.Count(proven, "change"), questions)
	return b.String()
}
