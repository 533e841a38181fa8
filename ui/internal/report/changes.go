package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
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

// Markdown writes the changes for a pull request's comment.
func Markdown(c *core.Changes) string {
	var b strings.Builder
	fmt.Fprintf(&b, "### %s against %s\n", Changed(c), code(c.Against))
	for _, r := range c.Releases {
		fmt.Fprintf(&b, "\n#### %s\n\n%s\n", code(r.ID), plain(Summary(r)))
		var text strings.Builder
		for _, reason := range r.Refused {
			fmt.Fprintf(&b, "\n> **Error:** %s\n", plain(reason))
		}
		for _, drift := range r.Drift {
			fmt.Fprintf(&b, "\n> **Drift:** %s\n", plain(drift))
		}
		for _, f := range r.Stranded {
			fmt.Fprintf(&b, "\n> **Warning:** %s %s\n", code(f.Key.String()), plain(f.Message))
		}
		for _, resource := range r.Resources {
			if cause := diff.Change(resource).Cause(); cause != "" {
				fmt.Fprintf(&b, "\n- %s: %s\n", code(resource.Resource), plain(cause))
			}
			for _, reason := range slices.Concat(resource.Refused, resource.Lost) {
				fmt.Fprintf(&b, "\n> **Warning:** %s: %s\n", code(resource.Resource), plain(reason))
			}
			fmt.Fprintf(&text, "--- %s\n+++ %[1]s\n%s", display.Line(resource.Resource), display.Text(resource.Hunks))
		}
		if text.Len() > 0 {
			fence := backticks(text.String(), 3)
			fmt.Fprintf(&b, "\n<details><summary>Manifests</summary>\n\n%sdiff\n%s%[1]s\n\n</details>\n", fence, text.String())
		}
	}
	if len(c.Skipped) > 0 {
		b.WriteString("\n#### Skipped\n\n")
	}
	for _, s := range c.Skipped {
		fmt.Fprintf(&b, "- %s: %s\n", code(fmt.Sprint(s.File, ":", s.Line)), plain(s.Reason))
	}
	return b.String()
}

// backticks returns a run of them that a text does not hold.
func backticks(text string, least int) string {
	run := strings.Repeat("`", least)
	for strings.Contains(text, run) {
		run += "`"
	}
	return run
}

func code(text string) string {
	run := backticks(text, 1)
	if len(run) > 1 {
		text = " " + text + " "
	}
	return run + display.Line(text) + run
}

var markup = regexp.MustCompile("[\\\\`*_<>\\[\\]#|~&!$@]")

// plain keeps a text from being read as markup, or as a mention.
func plain(text string) string {
	return markup.ReplaceAllStringFunc(display.Line(text), func(c string) string {
		if c == "@" {
			return "@&#8203;"
		}
		return `\` + c
	})
}
