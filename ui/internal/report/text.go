package report

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
)

const (
	mostTargets = 3   // listed under one finding
	sourceWidth = 120 // characters of a source line that are shown
)

func text(run core.Verdict) string {
	var b strings.Builder
	causes := causesOf(run.Findings)
	for _, c := range causes {
		b.WriteString(c.text() + "\n")
	}
	for _, group := range skipsByReason(run.Untold) {
		b.WriteString(display.Line(group.places[0]+": skipped: "+group.reason) + "\n")
		if len(group.places) > 1 {
			b.WriteString(display.Line("  also: "+display.Some(group.places[1:])) + "\n")
		}
	}
	b.WriteString(counts(causes) + ".\n")
	if aside := Silenced(run); aside != "" {
		b.WriteString(display.Line(aside) + "\n")
	}
	if run.Skipped != nil {
		b.WriteString(Tally(run) + "\n")
	}
	return b.String()
}

func counts(causes []cause) string {
	n := map[check.Severity]int{}
	for _, c := range causes {
		n[c.Severity]++
	}
	summary := display.Count(n[check.Error], "error") + ", " + display.Count(n[check.Warning], "warning")
	if n[check.Error]+n[check.Warning] == 0 {
		summary = "No errors or warnings"
	}
	if n[check.Info] > 0 {
		summary += ", " + display.Count(n[check.Info], "note")
	}
	return summary
}

func (c cause) text() string {
	var b strings.Builder
	line := func(format string, args ...any) { b.WriteString(display.Line(fmt.Sprintf(format, args...)) + "\n") }
	line("%s%s: %s [%s]", position(c.Finding), c.Severity, c.Message, c.Rule)
	if source, caret := excerpt(c.Source, c.Column); c.Line > 0 && source != "" {
		gutter := fmt.Sprintf("%4d", c.Line)
		line("%s | %s", gutter, source)
		if c.Column > 0 {
			line("%*s | %*s^", len(gutter), "", caret, "")
		}
	} else if source != "" {
		line("     | %s", source)
	}
	if len(c.elsewhere) > 0 {
		line("  also: %s", display.Some(c.elsewhere))
	}
	if c.Release != "" {
		line("  release: %s", reached(c.Finding))
	}
	if len(c.Key) > 0 {
		line("  key: %s", c.Key)
	}
	for _, t := range c.Targets[:min(len(c.Targets), mostTargets)] {
		if t.Kind != "" && t.Template != "" {
			line("  in:  %s (%s)", describe(t), t.Template)
		} else {
			line("  in:  %s", describe(t))
		}
	}
	if more := len(c.Targets) - mostTargets; more > 0 {
		line("       and %s", display.Count(more, "more place"))
	}
	for _, fix := range c.Fixes {
		line("  fix: %s", fix.Title)
	}
	return b.String()
}

func position(f check.Finding) string {
	switch {
	case f.File == "":
		return ""
	case f.Line == 0:
		return f.File + ": "
	case f.Column == 0:
		return fmt.Sprintf("%s:%d: ", f.File, f.Line)
	}
	return fmt.Sprintf("%s:%d:%d: ", f.File, f.Line, f.Column)
}

// excerpt returns the part of a line around a column, which may be all of a
// one-line JSON file, and how many cells stand before that column in it.
func excerpt(source string, column int) (shown string, cells int) {
	runes := []rune(display.Line(source))
	at := min(max(column-1, 0), len(runes))
	if start := at - sourceWidth/3; len(runes) > sourceWidth && start > 0 {
		runes, at = append([]rune("…"), runes[start:]...), at-start+1
	}
	if len(runes) > sourceWidth {
		runes = append(runes[:sourceWidth], '…')
	}
	return string(runes), ansi.StringWidth(string(runes[:at]))
}
