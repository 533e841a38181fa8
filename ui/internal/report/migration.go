package report

import (
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/migrate"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
)

// A Migration is what upgrades ask of some releases.
type Migration struct {
	// From and To are those of the first upgrade.
	From     string           `json:"from"`
	To       string           `json:"to"`
	Changes  []workspace.Step `json:"changes"`
	Kept     int              `json:"kept"`
	Unread   []model.Path     `json:"unread,omitempty"`
	Refusals []string         `json:"refusals"`
	Hazards  []migrate.Hazard `json:"hazards"`
	Notes    []migrate.Note   `json:"notes"`
	Saved    []string         `json:"saved,omitempty"`
	// Upgrades has the versions of each declared release.
	Upgrades []VersionChange `json:"upgrades,omitempty"`
}

// A VersionChange is a release's old and new version.
type VersionChange struct {
	Release string `json:"release"`
	From    string `json:"from"`
	To      string `json:"to"`
}

// MigrationOf joins what the members' plans say. Where there are several, it names the release.
func MigrationOf(upgrades ...*workspace.Upgrade) Migration {
	r := Migration{Changes: []workspace.Step{}, Refusals: []string{}, Hazards: []migrate.Hazard{}, Notes: []migrate.Note{}}
	for _, u := range upgrades {
		r.Changes = append(r.Changes, u.Steps...)
		for _, m := range u.Members {
			r.add(m, len(upgrades) > 1 || len(u.Members) > 1)
		}
	}
	return r
}

func (r *Migration) add(m workspace.Upgraded, named bool) {
	name := ""
	if named {
		name = m.Before.Declared.FullID + ": "
	}
	from, to := m.Versions()
	if r.From == r.To { // a member that has the version already says little
		r.From, r.To = from, to
	}
	if m.Before.Declared != nil {
		r.Upgrades = append(r.Upgrades, VersionChange{m.Before.Declared.FullID, from, to})
	}
	r.Kept += m.Plan.Kept
	for _, key := range m.Plan.Unread {
		if !slices.ContainsFunc(r.Unread, key.Equal) {
			r.Unread = append(r.Unread, key)
		}
	}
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

// UnreadText says which overrides no version reads, or is empty.
func (r Migration) UnreadText() string {
	var names []string
	for _, key := range r.Unread {
		names = append(names, key.String())
	}
	switch {
	case len(names) == 0:
		return ""
	case r.From == r.To:
		return fmt.Sprintf("%s does not read %s; if the values are those of an earlier version, migrate --changed carries them", r.To, strings.Join(names, ", "))
	}
	return "neither version reads " + strings.Join(names, ", ")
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
			for i := 1; i < len(s.Candidates); i++ {
				fmt.Fprintf(&b, "%12sor %s: %s\n", "", display.Line(s.Choosing(i).Target()), display.Line(s.Candidates[i].Effect))
			}
			if len(s.Releases) < len(r.Upgrades) && len(s.Releases) > 0 {
				fmt.Fprintf(&b, "%12sin %s\n", "", display.Line(display.Some(s.Releases)))
			}
		}
		if count > 0 {
			b.WriteString("\n")
		}
		return count
	}
	section("Optional:", func(s workspace.Step) bool { return !s.IsSettled() && !s.NeedsDecision() })
	proven = section("Proven:", func(s workspace.Step) bool { return s.Proven })
	section("Answered already:", func(s workspace.Step) bool { return s.Follows != "" })
	questions = section("For you to decide:", func(s workspace.Step) bool { return s.NeedsDecision() })
	for _, h := range r.Hazards {
		fmt.Fprintf(&b, "%s: %s\n", map[bool]string{true: "warning", false: "note"}[h.Grave], display.Line(h.String()))
	}
	if text := r.UnreadText(); text != "" {
		fmt.Fprintf(&b, "warning: %s\n", display.Line(text))
	}
	for _, reason := range r.Refusals {
		fmt.Fprintf(&b, "error: the new version refuses the values: %s\n", display.Line(reason))
	}
	fmt.Fprintf(&b, "%s to %s: %s kept, %s proven, %d to decide\n", r.From, r.To, display.Count(r.Kept, "override"), display.Count(proven, "change"), questions)
	return b.String()
}
