package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"helm-tweak/model"
	"helm-tweak/model/export"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/report"
)

// completeChoices teaches the shell the flags whose values come from a list.
func completeChoices(root *cobra.Command) {
	choices := map[string][]cobra.Completion{"shell": names(export.Shells())}
	for _, rule := range check.Rules() {
		choices["ignore"] = append(choices["ignore"], cobra.CompletionWithDesc(rule.ID, rule.Doc))
	}
	for _, form := range export.Forms() {
		choices["as"] = append(choices["as"], cobra.CompletionWithDesc(string(form), form.Doc()))
	}
	for _, cmd := range append(slices.Clip(root.Commands()), root) {
		choices["output"] = names(report.Formats)
		if cmd.Name() == "explain" {
			choices["output"] = []string{"text", "json"}
		}
		for flag, words := range choices {
			// It fails only for a command without the flag.
			_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
		}
	}
}

// completeKey offers the keys of the input that the command line names so far.
func (in *input) completeKey(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	t, err := in.read(args)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return in.app.keysOf(cmd.Context(), t, typed)
}

// completeArgs offers files for FILE, its keys for KEY, and the choices for VALUE.
func (f *fileInput) completeArgs(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	switch {
	case len(args) == 0 || len(args) > 2:
		return nil, cobra.ShellCompDirectiveDefault
	case len(args) == 2 && cmd.Name() == "set":
		return f.app.choicesOf(cmd.Context(), f.target.WithFile(args[0]), args[1]), cobra.ShellCompDirectiveNoFileComp
	}
	return f.app.keysOf(cmd.Context(), f.target.WithFile(args[0]), typed)
}

// keysOf completes a path by one key. Paths need no escaping, so it joins keys with dots.
func (a *App) keysOf(ctx context.Context, t core.Target, typed string) (words []cobra.Completion, directive cobra.ShellCompDirective) {
	directive = cobra.ShellCompDirectiveNoFileComp
	level, err := a.session.ReadKey(ctx, t, typed)
	if err != nil {
		return nil, directive
	}
	entries, _ := level.Parent.Value.(model.Values)
	names := slices.Concat(level.Parent.Fields(), slices.Collect(maps.Keys(entries)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		// The shell would take a control character for the end of a word.
		if !strings.HasPrefix(name, level.Rest) || strings.ContainsFunc(name, unicode.IsControl) {
			continue
		}
		field := level.Parent.Below(model.Key(name))
		word := strings.TrimSuffix(typed, level.Rest) + name + field.Onward()
		if field.Onward() != "" {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		if doc := display.Line(ansi.Truncate(field.Doc(), longestHint, "…")); doc != "" {
			word = cobra.CompletionWithDesc(word, doc)
		}
		words = append(words, word)
	}
	return words, directive
}

const longestHint = 70

func (a *App) choicesOf(ctx context.Context, t core.Target, key string) (words []cobra.Completion) {
	level, err := a.session.ReadKey(ctx, t, key)
	if err != nil {
		return nil
	}
	for _, choice := range level.Parent.Below(model.Key(level.Rest)).Choices() {
		words = append(words, display.Line(fmt.Sprint(choice)))
	}
	return words
}
