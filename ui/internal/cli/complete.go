package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"helm-tweak/model"
	"helm-tweak/model/export"
	"helm-tweak/render/check"
	"helm-tweak/ui/internal/project"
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
	return keysOf(s, err, typed)
}

// completeArgs offers files for FILE, and then its keys for KEY.
func (f *fileInput) completeArgs(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	f.opener.Charts.Fetcher.Offline = true
	s, err := f.openFile(cmd.Context(), args[0])
	return keysOf(s, err, typed)
}

// keysOf completes a path by one key. Paths need no escaping, so it joins keys with dots.
func keysOf(s project.Session, err error, typed string) (words []cobra.Completion, directive cobra.ShellCompDirective) {
	directive = cobra.ShellCompDirectiveNoFileComp
	if err != nil {
		return nil, directive
	}
	defer s.Engine.Close()
	var visit func(prefix string, tree model.Values)
	visit = func(prefix string, tree model.Values) {
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			word := prefix + key
			inner, isMap := tree[key].(model.Values)
			if isMap {
				word += "."
			}
			switch {
			case strings.ContainsFunc(key, func(r rune) bool { return r < ' ' }): // the shell would take it for the end of a word
			case isMap && strings.HasPrefix(typed, word):
				visit(word, inner)
			case strings.HasPrefix(word, typed):
				words = append(words, word)
				if isMap {
					directive |= cobra.ShellCompDirectiveNoSpace
				}
			}
		}
	}
	visit("", s.Snapshot.Shown())
	return words, directive
}
