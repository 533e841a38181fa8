package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/workspace"
)

// Line writes where a line comes from.
func Line(l core.LineAnswer) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d: %s\ntemplate: %s\n", l.Line, strings.TrimSpace(l.Text), l.Template)
	if l.At > 0 {
		fmt.Fprintf(&b, "printed at: %s:%d\n", l.PrintedBy, l.At)
	}
	for _, key := range l.Keys {
		fmt.Fprintf(&b, "key: %s\n", key)
	}
	if len(l.Keys) == 0 {
		b.WriteString("no value makes this line\n")
	}
	for _, key := range l.Switches {
		fmt.Fprintf(&b, "switched on by: %s\n", key)
	}
	return b.String()
}

// Key writes what a key takes and what it does.
func Key(k core.KeyAnswer) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n", k.Key, model.FormatInline(k.Value))
	if k.Doc != "" {
		fmt.Fprintf(&b, "  %s\n", k.Doc)
	}
	for _, s := range k.Layers {
		fmt.Fprintf(&b, "%s: %s\n", s.Place(), model.FormatInline(s.Value))
	}
	for i, n := range k.Lines {
		fmt.Fprintf(&b, "line %d: %s\n", n, strings.TrimSpace(k.Texts[i]))
	}
	if len(k.Lines) == 0 {
		fmt.Fprintln(&b, workspace.WhyUnused(render.Use{Read: k.Read, Switch: k.Switch}))
		for _, l := range k.Lands {
			fmt.Fprintln(&b, strings.TrimSpace("would land in "+l.Kind+" "+l.Field))
		}
	}
	if k.Value == nil && k.Summary != "" || len(k.Choices) > 0 && k.Type != "boolean" {
		fmt.Fprintf(&b, "takes: %s\n", k.Summary)
	}
	for _, f := range k.Fields {
		const widest = 100
		fmt.Fprintln(&b, ansi.Truncate(strings.TrimSpace(fmt.Sprintf("field %s (%s) %s", f.Key, cmp.Or(f.Summary, "any"), f.Doc)), widest, "…"))
	}
	for _, example := range k.Examples {
		fmt.Fprintf(&b, "example:\n  %s\n", strings.ReplaceAll(example, "\n", "\n  "))
	}
	return b.String()
}
