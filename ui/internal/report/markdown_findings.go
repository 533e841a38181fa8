package report

import (
	"cmp"
	"fmt"
	"strings"

	"helm-tweak/model/source"
	"helm-tweak/render/check"
	"helm-tweak/render/upgrade"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
)

func isHazard(f check.Finding) bool {
	return f.Severity != check.Info && (f.Rule == upgrade.RuleUpgrade || f.Rule == upgrade.RuleDataLoss || f.Rule == upgrade.RuleAdmission) && !f.Unchecked
}

// verdictMarkdown writes a check for a job's summary.
func verdictMarkdown(v core.Verdict) string {
	page, causes := &block{}, causesOf(v.Findings)
	page.add(essential, "### "+counts(causes)+"\n")
	if v.Skipped != nil {
		page.add(essential, "\nReleases: "+Tally(v)+".\n")
	}
	notice := page.frame("", "")
	addFindings(page, causes, true)
	addAsides(page, causes, v.Untold, &v)
	return page.fit(notice, "`helm-tweak check` prints all.")
}

// addFindings lists the errors, then the hazards, then the warnings.
func addFindings(page *block, causes []cause, nameReleases bool) {
	list, causes := page.frame("\n", ""), joinAlike(causes)
	for _, c := range causes {
		if c.Severity == check.Error {
			list.add(errorLine, c.bullet("**Error:** ", nameReleases))
		}
	}
	for _, c := range causes {
		if c.Severity == check.Warning && isHazard(c.Finding) {
			list.add(errorLine, c.bullet("**Hazard:** ", nameReleases))
		}
	}
	for _, c := range causes {
		if c.Severity == check.Warning && !isHazard(c.Finding) {
			list.add(warningLine, c.bullet("**Warning:** ", nameReleases))
		}
	}
}

// joinAlike makes one item of the same mistake in several files, as each environment may have it.
func joinAlike(causes []cause) (joined []cause) {
	known := map[string]int{}
	for _, c := range causes {
		name := fmt.Sprint(c.Rule, c.Severity, c.Key, c.Message)
		if i, seen := known[name]; seen {
			joined[i].join(c.Finding)
		} else {
			known[name], joined = len(joined), append(joined, c)
		}
	}
	return joined
}

func (c cause) bullet(label string, nameReleases bool) string {
	subject := c.Key.String()
	if len(c.Key) == 0 && len(c.Targets) > 0 {
		subject = describe(check.Target{Kind: c.Targets[0].Kind, Name: c.Targets[0].Name, Template: c.Targets[0].Template})
	}
	where := []string{c.Rule}
	if place := placeOf(c.Finding); place != "" {
		where = append(where, codes(append([]string{place}, c.elsewhere...), 3))
	}
	if nameReleases && len(c.Releases) > 0 {
		where = append(where, "in "+codes(c.Releases, 3))
	}
	return fmt.Sprintf("- %s%s (%s)\n", label, strings.TrimSpace(code(subject)+" "+plain(c.Message)), strings.Join(where, ", "))
}

// addAsides folds the notes and skips, and says what was silenced. The verdict may be nil.
func addAsides(page *block, causes []cause, skips []source.Skip, v *core.Verdict) {
	fold := func(n int, noun string) *block {
		return page.frame("\n<details><summary>"+display.Count(n, noun)+"</summary>\n\n", "\n</details>\n")
	}
	var notes []string
	for _, c := range causes {
		if c.Severity == check.Info {
			notes = append(notes, c.bullet("", true))
		}
	}
	list := fold(len(notes), "note")
	for _, note := range notes {
		list.add(noteLine, note)
	}
	list = fold(len(skips), "skip")
	for _, group := range skipsByReason(skips) {
		list.add(noteLine, fmt.Sprintf("- %s: %s\n", codes(group.places, 3), plain(group.reason)))
	}
	if aside := Silenced(*cmp.Or(v, &core.Verdict{})); aside != "" {
		page.add(essential, "\n"+plain(aside)+"\n")
	}
}
