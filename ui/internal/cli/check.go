package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/report"
)

func checkCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [INPUT | FILE... | DIR...]",
		Short: "Find what Helm or the cluster would refuse, and what nobody meant",
		Long: `Render the chart and report each mistake on the key that caused it.
Given release manifests or folders, check every release in them.
The exit status is 1 if there is an error, or with --strict a warning or a skip, and
otherwise 2 if a release could not be checked.`,
		Args: cobra.ArbitraryArgs,
	}
	output := cmd.Flags().StringP("output", "o", string(report.Text), "`format`: text, json, sarif, github, gitlab, junit or markdown")
	var o core.CheckOptions
	cmd.Flags().BoolVar(&o.Strict, "strict", false, "fail on warnings and skips too")
	changed := cmd.Flags().Bool("changed", false, "report only what the working tree brings, against a git revision")
	against := cmd.Flags().String("against", "HEAD", "the git `revision` of --changed; main... is where this branch left main")
	cmd.Flags().BoolVar(&o.WriteBaseline, "write-baseline", false, "accept today's findings, so that later checks report only others")
	cmd.Flags().BoolVar(&o.NoBaseline, "no-baseline", false, "report the accepted findings too")
	cmd.Flags().BoolVar(&o.Fix, "fix", false, "apply the fixes that have only one reading, and save")
	forceFlag(cmd, &o.WriteOptions)
	a.secretsFlag(cmd)
	in := a.input(cmd)
	in.checkFlags(cmd)
	in.upgradeFlags(cmd, "ask the cluster whether the upgrade would go through; nothing is changed")
	for _, other := range []string{"changed", "no-baseline"} {
		cmd.MarkFlagsMutuallyExclusive("write-baseline", other)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		format, err := report.ParseFormat(*output)
		if err != nil {
			return err
		}
		t, err := in.read(args)
		if err != nil {
			return err
		}
		switch {
		case t.Live && o.Fix:
			return errors.New("--fix does not go with --live; run it first without, or take the cluster's fixes in the editor")
		case t.Live && o.WriteBaseline:
			return errors.New("--write-baseline does not go with --live, since a baseline holds only what the files show")
		case cmd.Flags().Changed("against") && !*changed:
			return errors.New("--against goes with --changed")
		case *changed && *against == "":
			return errors.New("--against is empty; give a revision, such as main... or HEAD")
		case *changed:
			o.Against = *against
		}
		v, err := a.session.Check(cmd.Context(), t, o)
		if err != nil {
			return err
		}
		a.tell(v.Fixed)
		if err := report.Write(a.Stdout, format, v); err != nil {
			return err
		}
		a.sayVerdict(v, format)
		if v.Fails() {
			return exitError{status: exitFound}
		}
		if v.Incomplete || v.Checked == 0 && len(v.Unexcused) > 0 && !*changed {
			return exitError{status: exitUsage}
		}
		return nil
	}
	return cmd
}

// sayVerdict says what a format has no place for.
func (a *App) sayVerdict(v core.Verdict, format report.Format) {
	if v.Hint != "" {
		a.say("%s", v.Hint)
	}
	if aside := report.Silenced(v); aside != "" && format != report.Text && (format != report.JSON || v.Baseline.Written) {
		a.say("%s", aside)
	}
	if v.Skipped != nil && format != report.Text && format != report.JSON {
		a.say("%s", report.Tally(v))
	}
}
