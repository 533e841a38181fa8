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
	line := func(format string, args ...any) { b.WriteString(display.Line(fmt.Sprintf(format, args...)) + "\n") }
	counts := map[check.Severity]int{}
	for _, f := range run.Findings {
		counts[f.Severity]++
		line("%s%s: %s [%s]", position(f), f.Severity, f.Message, f.Rule)
		if source, caret := excerpt(f.Source, f.Column); f.Line > 0 && source != "" {
			gutter := fmt.Sprintf("%4d", f.Line)
			line("%s | %s", gutter, source)
			if f.Column > 0 {
				line("%*s | %*s^", len(gutter), "", caret, "")
			}
		} else if source != "" {
			line("     | %s", source)
		}
		if f.Release != "" {
			line("  release: %s", reached(f))
		}
		if len(f.Key) > 0 {
			line("  key: %s", f.Key)
		}
		for _, t := range f.Targets[:min(len(f.Targets), mostTargets)] {
			if t.Kind != "" && t.Template != "" {
				line("  in:  %s (%s)", describe(t), t.Template)
			} else {
				line("  in:  %s", describe(t))
			}
		}
		if more := len(f.Targets) - mostTargets; more > 0 {
			line("       and %s", display.Count(more, "more place"))
		}
		for _, fix := range f.Fixes {
			line("  fix: %s", fix.Title)
		}
		line("")
	}
	for _, s := range run.Untold {
		line("%s:%d: skipped: %s", s.File, s.Line, s.Reason)
	}
	summary := display.Count(counts[check.Error], "error") + ", " + display.Count(counts[check.Warning], "warning")
	if counts[check.Error]+counts[check.Warning] == 0 {
		summary = "No errors or warnings"
	}
	if counts[check.Info] > 0 {
		summary += ", " + display.Count(counts[check.Info], "note")
	}
	line("%s.", summary)
	if run.Skipped != nil {
		line("%s", Tally(run))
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
