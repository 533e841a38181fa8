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
	"helm-tweak/render/shape"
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
	in.opener.Charts.Fetcher.Offline, in.app.Stdin = true, nil // a tab waits for neither
	s, err := in.open(cmd.Context(), args)
	return keysOf(cmd.Context(), s, err, typed)
}

// completeArgs offers files for FILE, its keys for KEY, and the choices for VALUE.
func (f *fileInput) completeArgs(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 || len(args) > 2 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	f.opener.Charts.Fetcher.Offline = true
	s, err := f.openFile(cmd.Context(), args[0])
	if len(args) == 2 && cmd.Name() == "set" {
		return choicesOf(cmd.Context(), s, err, args[1]), cobra.ShellCompDirectiveNoFileComp
	}
	return keysOf(cmd.Context(), s, err, typed)
}

// keysOf completes a path by one key. Paths need no escaping, so it joins keys with dots.
func keysOf(ctx context.Context, s core.Session, err error, typed string) (words []cobra.Completion, directive cobra.ShellCompDirective) {
	directive = cobra.ShellCompDirectiveNoFileComp
	if err != nil {
		return nil, directive
	}
	defer s.Engine.Close()
	level := readPath(ctx, s, typed)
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

func choicesOf(ctx context.Context, s core.Session, err error, key string) (words []cobra.Completion) {
	if err != nil {
		return nil
	}
	defer s.Engine.Close()
	level := readPath(ctx, s, key)
	for _, choice := range level.Parent.Below(model.Key(level.Rest)).Choices() {
		words = append(words, display.Line(fmt.Sprint(choice)))
	}
	return words
}

// readPath follows a typed path as far as the chart shows it to have levels.
// Each probe may show one more.
func readPath(ctx context.Context, s core.Session, typed string) shape.Reading {
	book := s.Engine.Shapes(s.Snapshot)
	defer book.Close()
	for probed := -1; ; {
		level := book.At(s.Snapshot.Shown(), nil).Read(typed)
		if len(level.Parent.Key) <= probed || !s.Snapshot.HasChart() {
			return level
		}
		probed = len(level.Parent.Key)
		first, _, _ := strings.Cut(strings.ReplaceAll(level.Rest, "[", "."), ".")
		if probed > 0 {
			_ = book.Probe(ctx, s.Snapshot.User, level.Parent.Key) // without it, the other sources still speak
		} else if first != level.Rest {
			_ = book.Probe(ctx, s.Snapshot.User, model.Keys(first))
		}
	}
}
