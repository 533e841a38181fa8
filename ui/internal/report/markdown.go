package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"helm-tweak/render/check"
	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
)

// An entry is a change, and the releases that have it. It is shown as the first has it.
type entry struct {
	core.ReleaseChange
	ids []string
	// findings are those that it brings.
	findings []check.Finding
}

// Markdown writes the changes for a pull request's comment.
func Markdown(c *core.Changes) string {
	page, verdict := &block{}, cmp.Or(c.Verdict, &core.Verdict{})
	entries, causes := entriesOf(c, verdict.Findings), causesOf(verdict.Findings)
	page.add(essential, fmt.Sprintf("### %s against %s\n", Changed(c), code(c.Against)))
	table := page.frame("\n| Release | Versions | Resources | New findings | Hazards |\n|---|---|---|---|---|\n", "")
	for _, e := range entries {
		table.add(tableRow, e.row(c.Verdict != nil))
	}
	notice := page.frame("", "")
	if c.Hint != "" {
		page.add(essential, "\n> "+plain(c.Hint)+"\n")
	}
	addFindings(page, causes, len(c.Releases)+len(c.Alike) > 1)
	shown := map[string]string{}
	for _, e := range entries {
		section := page.frame("\n#### "+codes(e.ids, 12)+"\n", "")
		e.addOutline(section, c.Verdict == nil)
		e.addValues(section)
		e.addManifests(section, shown)
	}
	addAsides(page, causes, c.Skipped, c.Verdict)
	return page.fit(notice, "`helm-tweak diff` and `helm-tweak check --changed` print all.")
}

// entriesOf joins the releases whose changes differ only in their own names. Those with the gravest findings come first.
func entriesOf(c *core.Changes, findings []check.Finding) (entries []*entry) {
	known := map[string]*entry{}
	for _, r := range slices.Concat(c.Releases, c.Alike) {
		e := &entry{ReleaseChange: r, findings: slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool {
			return f.Severity == check.Info || c.Several && !slices.Contains(f.Releases, r.ID)
		})}
		if len(e.findings)+len(e.Values) == 0 && slices.ContainsFunc(c.Alike, func(same core.ReleaseChange) bool { return same.ID == r.ID }) {
			continue
		}
		signature := e.signature()
		if known[signature] == nil {
			known[signature], entries = e, append(entries, e)
		}
		known[signature].ids = append(known[signature].ids, r.ID)
	}
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return check.Compare(check.Finding{Severity: check.Worst(a.findings)}, check.Finding{Severity: check.Worst(b.findings)})
	})
	return entries
}

func (e *entry) signature() string {
	var b strings.Builder
	fmt.Fprintln(&b, e.Kind, e.Chart, e.Reason, e.Note, e.Refused, e.Drift)
	for _, f := range e.findings {
		fmt.Fprintln(&b, f.Rule, f.Severity, f.Key)
	}
	for _, r := range e.Resources {
		fmt.Fprintln(&b, r.Resource, r.Kind, r.Refused, r.Lost)
		for _, part := range partsOf(r) {
			for line := range strings.Lines(part.Hunks) {
				if line[0] == '+' || line[0] == '-' {
					b.WriteString(line)
				}
			}
		}
	}
	text := b.String()
	for _, name := range slices.SortedFunc(slices.Values([]string{e.Name, e.Namespace, e.Environment}), func(a, b string) int { return len(b) - len(a) }) {
		if name != "" {
			text = strings.ReplaceAll(text, name, "\x00")
		}
	}
	return fmt.Sprint(text, e.Values)
}

func partsOf(r core.ResourceChange) []diff.Part {
	if r.Explanation == nil {
		return []diff.Part{{Keys: r.Keys, Hunks: r.Hunks}}
	}
	return r.Explanation.Parts
}

// row is the entry's in the table. Unless it was checked, only the manifests tell of errors and hazards.
func (e *entry) row(checked bool) string {
	var own []cause
	hazards := 0
	for _, c := range causesOf(e.findings) {
		if isHazard(c.Finding) {
			hazards++
		} else {
			own = append(own, c)
		}
	}
	found := ""
	switch {
	case len(own) > 0:
		found = "**" + strings.TrimSuffix(strings.TrimPrefix(counts(own), "0 errors, "), ", 0 warnings") + "**"
	case len(e.Refused) > 0:
		found = "**" + display.Count(len(e.Refused), "error") + "**"
	case !checked || e.Kind == core.UnknownChange:
		found = "not checked"
	}
	for _, r := range e.Resources {
		if !checked {
			hazards += len(r.Refused) + len(r.Lost)
		}
	}
	cells := []string{inCell(codes(e.ids, 4)), e.versions(), e.resources(), found, ""}
	if hazards > 0 {
		cells[4] = fmt.Sprintf("**%d**", hazards)
	}
	for i, cell := range cells {
		cells[i] = cmp.Or(cell, "–")
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func (e *entry) versions() string {
	if e.Chart == nil {
		return plain(e.Version)
	}
	text := plain(fmt.Sprintf("%s %s → %s", e.Chart.Name, cmp.Or(e.Chart.From, "latest"), cmp.Or(e.Chart.To, "latest")))
	from, errFrom := semver.NewVersion(e.Chart.From)
	to, errTo := semver.NewVersion(e.Chart.To)
	switch {
	case errFrom != nil || errTo != nil:
	case to.LessThan(from):
		text += " (**downgrade**)"
	case to.Major() > from.Major():
		text += " (**major**)"
	}
	return text
}

func (e *entry) resources() string {
	var changes []diff.Change
	for _, r := range e.Resources {
		if len(partsOf(r)) > 0 {
			changes = append(changes, diff.Change{Kind: r.Kind})
		}
	}
	parts, routine := []string{diff.Summary(changes)}, len(e.Resources)-len(changes)
	switch {
	case e.Kind == core.UnknownChange && e.Error != "" && check.Worst(e.findings) == check.Error:
		return "**does not render**"
	case e.Kind == core.UnknownChange:
		return "**unknown**"
	case e.Kind != diff.Changed:
		return fmt.Sprintf("**release %s**, with %s", e.Kind, display.Count(len(e.Resources), "resource"))
	case routine > 0 && len(changes) == 0:
		parts = nil
	}
	if routine > 0 {
		parts = append(parts, fmt.Sprintf("%d only in version labels or checksums", routine))
	}
	if e.Reason != "" {
		parts = append(parts, "**maybe more**")
	}
	return strings.Join(parts, "; ")
}

// addOutline writes what a reviewer should know before the details. Its hazards are among the findings, unless nothing was checked.
func (e *entry) addOutline(section *block, withHazards bool) {
	lines := section.frame("\n", "")
	say := func(m matter, label, text string) {
		if text != "" {
			lines.add(m, "- "+label+text+"\n")
		}
	}
	if e.Kind == core.UnknownChange {
		say(warningLine, "**Unknown, not compared:** ", plain(e.Reason))
	} else {
		say(warningLine, "**Not compared in full:** ", plain(e.Reason))
	}
	for _, reason := range e.Refused {
		say(errorLine, "**Error:** ", plain(reason))
	}
	byKind, images := map[diff.Kind][]string{}, []string{}
	for _, r := range e.Resources {
		for _, reason := range slices.Concat(r.Refused, r.Lost) {
			if withHazards {
				say(errorLine, "**Hazard:** "+code(r.Resource)+" ", plain(reason))
			}
		}
		byKind[r.Kind] = append(byKind[r.Kind], r.Resource)
		for _, pair := range cmp.Or(r.Explanation, &diff.Explanation{}).Images {
			if text := imageChange(pair[0], pair[1]); !slices.Contains(images, text) {
				images = append(images, text)
			}
		}
	}
	for _, drift := range e.Drift {
		say(noteLine, "Drift: ", plain(drift))
	}
	say(entryLine, "", plain(e.Note))
	say(entryLine, "Removed: ", codes(byKind[diff.Deleted], 10))
	say(entryLine, "Added: ", codes(byKind[diff.Created], 10))
	say(entryLine, "Images: ", codes(images, 8))
}

// imageChange names a repository once if only its tag changes.
func imageChange(from, to string) string {
	short := func(image string) string {
		if name, digest, found := strings.Cut(image, "@sha256:"); found {
			return name + "@" + digest[:min(len(digest), 8)]
		}
		return image
	}
	from, to = short(from), short(to)
	if at := strings.LastIndex(from, ":"); at > 0 {
		to = strings.TrimPrefix(to, from[:at+1])
	}
	return from + " → " + to
}

func (e *entry) addValues(section *block) {
	const header = "\n| Value | Before | After |\n|---|---|---|\n"
	defaults := len(slices.DeleteFunc(slices.Clone(e.Values), func(v core.ValueChange) bool { return !v.Default }))
	own := section.frame(header, "")
	folded := section.frame("\n<details><summary>"+display.Count(defaults, "changed default")+" of the chart, behind the changes below</summary>\n"+header, "\n</details>\n")
	for _, v := range e.Values {
		row := fmt.Sprintf("| %s | %s | %s |\n", inCell(code(v.Key.String())), inCell(cmp.Or(code(v.Before), "–")), inCell(cmp.Or(code(v.After), "–")))
		if v.Default {
			folded.add(defaultRow, row)
		} else {
			own.add(valueRow, row)
		}
	}
}
