package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"helm-tweak/render/check"
	"helm-tweak/ui/internal/report"
	"helm-tweak/ui/internal/workspace"
)

func (a *App) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [INPUT | FILE... | DIR...]",
		Short: "Find what Helm or the cluster would refuse, and what nobody meant",
		Long: `Render the chart and report each mistake on the key that caused it.
Given release manifests or folders, check every release in them.
The exit status is 1 if there is an error, or with --strict a warning, and
otherwise 2 if a release could not be checked.`,
		Args: cobra.ArbitraryArgs,
	}
	output := cmd.Flags().StringP("output", "o", string(report.Text), "`format`: text, json, sarif or github")
	strict := cmd.Flags().Bool("strict", false, "fail on warnings too")
	fix := cmd.Flags().Bool("fix", false, "apply the fixes that have only one reading, and save")
	a.secretsFlag(cmd)
	in := a.input(cmd)
	in.checkFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		format, err := report.ParseFormat(*output)
		if err != nil {
			return err
		}
		v, err := in.check(cmd.Context(), orHere(args), *fix)
		if err != nil {
			return err
		}
		if err := report.Write(a.Stdout, format, v.findings); err != nil {
			return err
		}
		if worst := check.Worst(v.findings); worst == check.Error || *strict && worst == check.Warning {
			return exitError{status: exitFound}
		}
		if v.incomplete {
			return exitError{status: exitUsage}
		}
		return nil
	}
	return cmd
}

func (in *input) check(ctx context.Context, args []string, fix bool) (verdict, error) {
	if in.areManifests(args) {
		return in.checkReleases(ctx, args, fix)
	}
	s, err := in.open(ctx, args)
	// Nothing is wrong with a chart that only lacks its dependencies.
	if f, ok := (check.Config{ShowSecrets: in.app.showSecrets}).FromError(err); ok && !lacksDependencies(err) {
		return verdict{findings: []check.Finding{f}}, nil
	} else if err != nil {
		return verdict{}, err
	}
	defer s.Engine.Close()
	findings, err := in.app.findings(ctx, s, fix)
	return verdict{findings: findings}, err
}

func (a *App) findings(ctx context.Context, s Session, fix bool) ([]check.Finding, error) {
	if fix {
		return a.fix(ctx, s)
	}
	return s.Engine.Findings(ctx, s.Snapshot)
}

// fix applies sure fixes one at a time, since each may move or reveal others,
// saves, and returns the findings that remain.
func (a *App) fix(ctx context.Context, s Session) ([]check.Finding, error) {
	w := workspace.New(s.Snapshot)
	tried := map[string]bool{}
	var applied []string
	for {
		findings, err := s.Engine.Findings(ctx, w.Now())
		if err != nil {
			return nil, err
		}
		done := true
		for _, f := range findings {
			i := slices.IndexFunc(f.Fixes, func(fix check.Fix) bool { return fix.Sure })
			if id := f.Rule + " " + f.Key.String() + " " + f.Message; i >= 0 && !tried[id] {
				tried[id] = true
				// A flag or a pipe cannot be saved, so a fix there would not last.
				next, err := w.Now().Mend(f.Fixes[i])
				if err == nil && len(next.Released()) == 0 && w.Commit(next, f.Key) {
					applied, done = append(applied, "fixed "+cmp.Or(f.Key.String(), f.File)+": "+f.Fixes[i].Title), false
					break
				}
			}
		}
		if !done {
			continue
		}
		if len(applied) > 0 {
			if _, err := w.Save(); err != nil {
				return nil, err
			}
		}
		for _, line := range applied {
			a.say("%s", line)
		}
		return findings, nil
	}
}
