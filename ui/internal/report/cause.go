package report

import (
	"cmp"
	"fmt"
	"slices"

	"helm-tweak/render/check"
	"helm-tweak/render/upgrade"
)

// A cause is a finding with the others that the same edit would mend, or that say the same.
type cause struct {
	check.Finding
	// elsewhere are the other places that have it.
	elsewhere []string
}

// causesOf joins findings, gravest first. Those on one line are joined across releases, whatever
// objects they name, but for lost data. Those that are on no value of the user's, and notes, are joined if they say the same.
func causesOf(findings []check.Finding) (causes []cause) {
	byLine, byMessage := map[string][]int{}, map[string]int{}
	for _, f := range findings {
		kind := fmt.Sprint(f.Rule, "\x00", f.Severity, "\x00", f.Key, "\x00")
		line, message := fmt.Sprint(kind, f.File, "\x00", f.Line), kind+f.Message
		i, joins := byMessage[message]
		joins = joins && (f.Severity == check.Info || !f.Own || f.Unchecked || len(f.Key) == 0 && f.Line == f.Home.Line)
		for _, other := range byLine[line] {
			inSameRelease := slices.ContainsFunc(f.Releases, func(id string) bool { return slices.Contains(causes[other].Releases, id) })
			if !joins && len(f.Key) > 0 && f.Line > 0 && len(f.Releases) > 0 && !inSameRelease && f.Rule != upgrade.RuleDataLoss {
				i, joins = other, true
			}
		}
		if !joins {
			byLine[line], byMessage[message], causes = append(byLine[line], len(causes)), len(causes), append(causes, cause{Finding: f})
			continue
		}
		causes[i].join(f)
	}
	slices.SortStableFunc(causes, func(a, b cause) int { return check.Compare(a.Finding, b.Finding) })
	return causes
}

func (c *cause) join(f check.Finding) {
	for _, id := range f.Releases {
		if !slices.Contains(c.Releases, id) {
			c.Releases = append(slices.Clip(c.Releases), id)
		}
	}
	c.Release = cmp.Or(c.Release, f.Release)
	if place := placeOf(f); place != "" && place != placeOf(c.Finding) && !slices.Contains(c.elsewhere, place) {
		c.elsewhere = append(c.elsewhere, place)
	}
}

func placeOf(f check.Finding) string {
	if f.Line == 0 || f.File == "" {
		return f.File
	}
	return fmt.Sprint(f.File, ":", f.Line)
}
