package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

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
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *to == "" {
			return errors.New("migrate needs --to, with a version or a chart")
		}
		o, err := in.read()
		if err != nil {
			return err
		}
		u, err := o.PlanUpgrade(cmd.Context(), orHere(args), *to)
		if err != nil {
			return err
		}
		after, err := u.After(func(i int) bool { return u.Steps[i].Proven })
		if err != nil {
			return err
		}
		for _, m := range u.Members {
			a.noteLimits(m.Before)
		}
		r := report.MigrationOf(u, after[0].Chart.Version())
		if *write {
			if r.Saved, err = a.saveUpgrade(u, after); err != nil {
				return err
			}
		}
		if output.value == "json" {
			err = report.WriteJSON(a.Stdout, r)
		} else {
			err = a.print(r.Text())
		}
		a.sayAll(u.Notes)
		if !*write && len(after.Files().Unsaved()) > 0 {
			a.say("nothing was written; --write makes the proven changes")
		}
		if err == nil && (len(r.Refusals) > 0 || slices.ContainsFunc(u.Steps, func(s workspace.Step) bool { return s.NeedsDecision() })) {
			err = exitError{status: exitFound}
		}
		return err
	}
	return cmd
}

func (a *App) saveUpgrade(u *workspace.Upgrade, after workspace.Group) ([]string, error) {
	if len(after.Files().Unsaved()) == 0 {
		return []string{}, nil
	}
	w := workspace.New(u.Members[0].Before)
	w.Commit(after[0], nil)
	saved, err := w.Save()
	a.sayAll(saved.Notes)
	for _, file := range saved.Files {
		a.say("saved %s", file)
	}
	return saved.Files, err
}
