package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/report"
)

func migrateCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate [INPUT] --to VERSION|CHART",
		Short: "Carry the values to another version of the chart",
		Long: `Find what each override did in the chart's present version, and the key that does
the same in another. --write makes the changes that a render has proven, and sets the
version in a release's manifest. INPUT may also be a values file, with --chart.
The exit status is 1 while an override needs a decision, or the new chart refuses the values.`,
		Example: `  helm-tweak migrate apps/web/release.yaml --to 4.0.0 --write
  helm-tweak migrate ./old-chart -f values.yaml --to ./new-chart`,
		Args: between(0, 2),
	}
	to := cmd.Flags().String("to", "", "a `version` of the chart, or a chart's folder, archive or address")
	write := cmd.Flags().Bool("write", false, "make the proven changes, and save")
	output := outputFlag(cmd, "text", "json")
	in := a.input(cmd)
	var w core.WriteOptions
	forceFlag(cmd, &w)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *to == "" {
			return errors.New("migrate needs --to, with a version or a chart")
		}
		t, err := in.read(args)
		if err != nil {
			return err
		}
		w.DryRun = !*write
		m, err := a.session.Migrate(cmd.Context(), t, *to, w)
		if err != nil {
			return err
		}
		a.tell(m.Outcome)
		r := report.MigrationOf(m.Upgrade)
		r.Saved = m.Saved
		if output.value == "json" {
			err = report.WriteJSON(a.Stdout, r)
		} else {
			err = a.print(r.Text())
		}
		a.sayAll(m.Upgrade.Notes)
		if m.Refused != nil {
			a.say("--write would be refused: %v", m.Refused)
		} else if len(m.Files.Unsaved()) > 0 {
			a.say("nothing was written; --write makes the proven changes")
		}
		if err == nil && (len(r.Refusals)+len(m.Refused) > 0 || slices.ContainsFunc(m.Upgrade.Steps, workspace.Step.NeedsDecision)) {
			err = exitError{status: exitFound}
		}
		return err
	}
	return cmd
}
