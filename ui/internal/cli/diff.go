package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"helm-tweak/model"
	"helm-tweak/render/diff"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/report"
	"helm-tweak/ui/internal/tui/theme"
)

func diffCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [INPUT]",
		Short: "Show what the working tree changes in the manifests, against a git revision",
		Long: `Show, for each resource, what the chart and values in the working tree change
against a git revision. Generated values and key order are not changes.
Given a folder, show that for every release that the change reaches. One
whose change cannot be rendered is listed as unknown, with the reason.
With --against-helm, show what moving from Helm 3 to Helm 4 changes, and which
values are behind that.
Standard output is a unified diff; the summary and warnings go to standard error.`,
		Args: between(0, 2),
	}
	against := cmd.Flags().String("against", "HEAD", "the git `revision` to compare with; main... is where this branch left main")
	var againstHelm model.Helm
	addVersionFlag(cmd, &againstHelm, "against-helm", "compare with this `version` of Helm, 3 or 4, instead")
	exitCode := cmd.Flags().Bool("exit-code", false, "exit with 1 if there are changes, or may be")
	output := outputFlag(cmd, "text", "json", "markdown")
	a.secretsFlag(cmd)
	in := a.input(cmd)
	in.checkFlags(cmd)
	in.upgradeFlags(cmd, "compare with what is deployed instead")
	cmd.MarkFlagsMutuallyExclusive("against", "against-helm", "live")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := in.read(args)
		if err != nil {
			return err
		}
		var c *core.Changes
		if t.Live {
			c, err = a.session.DiffLive(cmd.Context(), t)
		} else if againstHelm != 0 {
			c, err = a.session.DiffHelm(cmd.Context(), t, againstHelm)
		} else if output.value == "markdown" {
			c, err = a.session.Review(cmd.Context(), t, *against)
		} else {
			c, err = a.session.Diff(cmd.Context(), t, *against)
		}
		if err != nil {
			return err
		}
		if c.Hint != "" {
			a.say("%s", c.Hint)
		}
		switch output.value {
		case "json":
			err = report.WriteJSON(a.Stdout, c)
		case "markdown":
			err = a.print(report.Markdown(c))
		default:
			err = a.printChanges(c)
		}
		switch {
		case err != nil:
			return err
		case c.Incomplete && !c.Failed:
			return exitError{status: exitUsage}
		case c.Failed, *exitCode && len(c.Releases) > 0:
			return exitError{status: exitFound}
		}
		return nil
	}
	return cmd
}

func (a *App) printChanges(d *core.Changes) error {
	for _, r := range d.Releases {
		for _, c := range r.Resources {
			if d.Several {
				c.Resource = r.ID + "/" + c.Resource
			}
			if err := a.printChange(c); err != nil {
				return err
			}
			for _, reason := range slices.Concat(c.Refused, c.Lost) {
				a.say("%s: %s", c.Resource, reason)
			}
			if cause := diff.Change(c).Cause(); cause != "" {
				a.say("%s: %s", c.Resource, cause)
			}
		}
		for _, drift := range r.Drift {
			a.say("%s: drift: %s", r.ID, drift)
		}
		for _, reason := range r.Refused {
			a.say("%s: would be refused: %s", r.ID, reason)
		}
	}
	summary := diff.Summary(nil)
	for _, r := range d.Releases {
		summary = report.Summary(r)
		if d.Several {
			fmt.Fprintln(a.Stderr, display.Line(r.ID+": "+summary))
		}
	}
	for _, s := range d.Skipped {
		fmt.Fprintln(a.Stderr, display.Line(fmt.Sprintf("%s:%d: skipped: %s", s.File, s.Line, s.Reason)))
	}
	if d.Several {
		summary = fmt.Sprintf("%s, skipped %d", report.Changed(d), len(d.Skipped))
	}
	fmt.Fprintln(a.Stderr, display.Line("Against "+d.Against+": "+summary))
	return nil
}

func (a *App) printChange(c core.ResourceChange) error {
	from, to := "a/"+display.Line(c.Resource), "b/"+display.Line(c.Resource)
	switch c.Kind {
	case diff.Created:
		from = "/dev/null"
	case diff.Deleted:
		to = "/dev/null"
	}
	heading := "--- " + from + "\n+++ " + to + "\n"
	if !isTerminal(a.Stdout) || os.Getenv("NO_COLOR") != "" {
		return a.print(heading + c.Hunks)
	}
	th := theme.New(theme.Auto)
	var b strings.Builder
	for line := range strings.Lines(heading) {
		fmt.Fprintln(&b, th.Strong.Apply(strings.TrimSuffix(line, "\n")))
	}
	for line := range strings.Lines(display.Text(c.Hunks)) {
		fmt.Fprintln(&b, th.DiffLine(line).Apply(strings.TrimSuffix(line, "\n")))
	}
	_, err := fmt.Fprint(a.Stdout, b.String())
	return err
}
