package cli

import (
	"errors"
	"math"
	"slices"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"helm-tweak/model"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/report"
)

func compareCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare [INPUT]",
		Short: "Show the values in which a release's environments differ",
		Long:  "Show the effective values in which a release's environments differ. A list is one value.",
		Args:  between(0, 2),
	}
	output := outputFlag(cmd, "text", "json")
	a.secretsFlag(cmd)
	in := a.input(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := in.read(args)
		if err != nil {
			return err
		}
		c, err := a.session.Compare(cmd.Context(), t)
		versions := []string{"(chart version)"}
		for _, environment := range c.Environments {
			versions = append(versions, c.Versions[environment])
		}
		oneVersion := len(slices.Compact(slices.Clone(versions[1:]))) == 1
		switch {
		case err != nil:
			return err
		case output.value == "json":
			return report.WriteJSON(a.Stdout, c)
		case len(c.Rows) == 0 && oneVersion:
			return a.print("The environments have the same values.\n")
		}
		cells := [][]string{append([]string{"KEY"}, c.Environments...)}
		if !oneVersion {
			cells = append(cells, versions)
		}
		for _, row := range c.Rows {
			texts := make([]string, len(c.Environments))
			for i, environment := range c.Environments {
				if value, set := row.Values[environment]; set {
					const widest = 60
					texts[i] = ansi.Truncate(model.FormatInline(value), widest, "…")
				}
			}
			cells = append(cells, append([]string{row.Key.String()}, texts...))
		}
		return a.print(table(cells))
	}
	return cmd
}

func promoteCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "promote INPUT KEY...|--upgrade --from ENV --to ENV",
		Short:   "Give keys in one environment the values that they have in another",
		Long:    "Give keys in one environment the values that they have in another, and save.\nThe change goes into that environment's own layer, and reaches no other release.\n\nWith --upgrade, carry the chart's version instead, with the moves that it takes. The exit\nstatus is then that of migrate.\n\n" + keyHelp,
		Example: "  helm-tweak promote . image.tag --release web --from staging --to prod\n  helm-tweak promote . --upgrade --release web --from staging --to prod",
		Args:    between(1, math.MaxInt),
	}
	from := cmd.Flags().String("from", "", "the `environment` that has the values")
	to := cmd.Flags().String("to", "", "the `environment` that gets them")
	upgrade := cmd.Flags().Bool("upgrade", false, "carry the chart's version, with its moves")
	in := a.input(cmd)
	var w core.WriteOptions
	forceFlag(cmd, &w)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *from == "" || *to == "" {
			return errors.New("promote needs --from and --to")
		} else if *upgrade == (len(args) > 1) {
			return errors.New("promote takes either keys or --upgrade")
		}
		t, err := in.read(args[:1])
		if err != nil {
			return err
		}
		if *upgrade {
			m, err := a.session.PromoteUpgrade(cmd.Context(), t, *from, *to, w)
			if err != nil {
				return err
			} else if len(m.Saved) == 0 {
				defer a.say("nothing to change")
			}
			return a.reportMigrated(m, "text")
		}
		return a.done(a.session.Promote(cmd.Context(), t, args[1:], *from, *to, w))
	}
	return cmd
}

func tidyCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tidy [INPUT]",
		Short: "Drop needless overrides, and move what every environment repeats into their base",
		Long: `Drop the overrides that equal what lies beneath them, and move what every
environment repeats into the layer that they share. No release's output changes.
Without --write, print the diff of the files.`,
		Args: between(0, 2),
	}
	write := cmd.Flags().Bool("write", false, "save the changes")
	a.secretsFlag(cmd)
	in := a.input(cmd)
	var w core.WriteOptions
	forceFlag(cmd, &w)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := in.read(args)
		if err != nil {
			return err
		}
		w.DryRun = !*write
		tidied, err := a.session.Tidy(cmd.Context(), t, w)
		if err != nil {
			return err
		}
		for _, step := range tidied.Steps {
			a.say("%s", step)
		}
		a.tell(tidied.Outcome)
		switch {
		case len(tidied.Steps) == 0:
			a.say("nothing to tidy")
		case w.DryRun:
			defer a.say("%s; --write saves", display.Count(len(tidied.Steps), "change"))
		}
		return a.print(tidied.Diff)
	}
	return cmd
}
