package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/report"
)

func migrateCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate [INPUT] --to VERSION|CHART | --changed",
		Short: "Carry the values to another version of the chart",
		Long: `Find what each override did in the chart's present version, and the key that does
the same in another. --write makes the changes that a render has proven, and sets the
version in a release's manifest. With --env, the other environments stay as they are.
With --changed, the version has been set already, and the old one is taken from git.
INPUT may also be a values file, with --chart.
The exit status is 1 while an override needs a decision, or the new chart refuses the values.`,
		Example: `  helm-tweak migrate . --release web --env staging --to 4.0.0 --write
  helm-tweak migrate . --changed --against main --write
  helm-tweak migrate ./old-chart -f values.yaml --to ./new-chart`,
		Args: between(0, 2),
	}
	to := cmd.Flags().String("to", "", "a `version` of the chart, or a chart's folder, archive or address")
	changed := cmd.Flags().Bool("changed", false, "carry the values of each release whose chart differs from a git revision")
	against := cmd.Flags().String("against", "HEAD", "the git `revision` of --changed")
	write := cmd.Flags().Bool("write", false, "make the proven changes, and save")
	output := outputFlag(cmd, "text", "json")
	in := a.input(cmd)
	var w core.WriteOptions
	forceFlag(cmd, &w)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *to == "" && !*changed:
			return errors.New("migrate needs --to, with a version or a chart, or --changed")
		case *to != "" && *changed:
			return errors.New("--changed takes the new version from the files, so it does not go with --to")
		case cmd.Flags().Changed("against") && !*changed:
			return errors.New("--against goes with --changed")
		}
		t, err := in.read(args)
		if err != nil {
			return err
		}
		var m core.Migrated
		if w.DryRun = !*write; *changed {
			m, err = a.session.MigrateChanged(cmd.Context(), t, *against, w)
		} else {
			m, err = a.session.Migrate(cmd.Context(), t, *to, w)
		}
		if err != nil {
			return err
		}
		if len(m.Upgrades)+len(m.Skipped) == 0 {
			a.say("no release has another chart than at %s; --against names another revision", *against)
		}
		return a.reportMigrated(m, output.value)
	}
	return cmd
}

func (a *App) reportMigrated(m core.Migrated, format string) (err error) {
	a.tell(m.Outcome)
	all := report.MigrationOf(m.Upgrades...)
	if all.Saved = m.Saved; format == "json" {
		err = report.WriteJSON(a.Stdout, all)
	}
	for _, u := range m.Upgrades {
		r, title := report.MigrationOf(u), ""
		if len(m.Upgrades) > 1 {
			var ids []string
			for _, change := range r.Upgrades {
				ids = append(ids, change.Release)
			}
			title = "== " + display.Line(display.Some(ids)) + "\n"
		}
		if format != "json" && err == nil {
			err = a.print(title + r.Text())
		}
		a.sayAll(u.Notes)
	}
	for _, s := range m.Skipped {
		a.say("%s:%d: skipped: %s", s.File, s.Line, s.Reason)
	}
	if m.Refused != nil {
		a.say("--write would be refused: %v", m.Refused)
	} else if len(m.Files.Unsaved()) > 0 {
		a.say("nothing was written; --write makes the proven changes")
	}
	if err == nil && (len(all.Refusals)+len(m.Refused)+len(m.Skipped) > 0 || slices.ContainsFunc(all.Changes, workspace.Step.NeedsDecision)) {
		err = exitError{status: exitFound}
	}
	return err
}
