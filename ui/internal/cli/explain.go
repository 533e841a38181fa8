package cli

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/report"
)

func explainCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [INPUT] (--key KEY | --line N)",
		Short: "Show what a key takes and the lines that it feeds, or the keys behind a line",
		Long:  "Show what a key takes and the lines that it feeds, or the keys behind a line.\nThe key need not be set. Lines are counted in the output of template.\n\n" + keyHelp,
		Args:  between(0, 2),
	}
	key := cmd.Flags().String("key", "", "the values `key` to explain")
	line := cmd.Flags().Int("line", 0, "the `number` of the line to explain")
	output := cmd.Flags().StringP("output", "o", "text", "`format`: text or json")
	a.secretsFlag(cmd)
	in := a.input(cmd)
	in.crdsFlag(cmd)
	_ = cmd.RegisterFlagCompletionFunc("key", in.completeKey) // the flag exists
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		byKey := cmd.Flags().Changed("key")
		if byKey == cmd.Flags().Changed("line") {
			return errors.New("give either --key KEY or --line N")
		}
		if *output != "text" && *output != "json" {
			return fmt.Errorf("-o %s is not a format; choose text or json", *output)
		}
		t, err := in.read(args)
		if err != nil {
			return err
		}
		asJSON := *output == "json"
		t.ShowSecrets = t.ShowSecrets || asJSON // programs read the JSON
		if byKey {
			answer, err := a.session.ExplainKey(cmd.Context(), t, *key)
			return printAnswer(a, answer, err, asJSON, report.Key)
		}
		answer, err := a.session.ExplainLine(cmd.Context(), t, *line)
		return printAnswer(a, answer, err, asJSON, report.Line)
	}
	return cmd
}

func printAnswer[T core.KeyAnswer | core.LineAnswer](a *App, answer T, err error, asJSON bool, text func(T) string) error {
	switch {
	case err != nil:
		return err
	case asJSON:
		return json.NewEncoder(a.Stdout).Encode(answer)
	}
	return a.print(display.Text(text(answer)))
}
