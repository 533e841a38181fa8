package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"helm-tweak/render/diff"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/safe"
	"helm-tweak/ui/internal/theme"
)

func (a *App) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [INPUT]",
		Short: "Show what the working tree changes in the manifests, against a git revision",
		Long: `Show, for each resource, what the chart and values in the working tree change
against a git revision. Generated values and key order are not changes.
Standard output is a unified diff; the summary and warnings go to standard error.`,
		Args: between(0, 2),
	}
	against := cmd.Flags().String("against", "HEAD", "the git `revision` to compare with")
	exitCode := cmd.Flags().Bool("exit-code", false, "exit with 1 if there are changes")
	a.secretsFlag(cmd)
	in := a.input(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := in.open(cmd.Context(), args)
		if err != nil {
			return err
		}
		defer s.Engine.Close()
		a.noteLimits(s.Snapshot)
		before, err := s.Snapshot.At(*against)
		if err != nil {
			return err
		}
		now, err := s.Engine.Confirm(cmd.Context(), s.Snapshot)
		now, err = a.renderedFor(s.Snapshot, now, err)
		if err == nil && before != nil {
			_, err = s.Engine.Confirm(cmd.Context(), before)
		}
		if err != nil {
			return err
		}
		options := diff.Options{ShowSecrets: a.showSecrets, Values: []secret.Values{s.Snapshot.Secrets()}}
		changes, err := s.Engine.Changes(cmd.Context(), before, now, options)
		if err != nil && before != nil && !a.showSecrets {
			err = errors.New(secret.NewVeil(now.Manifests, before.Secrets()).Message(err.Error()))
		}
		if err != nil {
			return Failed(err)
		}
		for _, c := range changes {
			if err := a.printChange(c); err != nil {
				return err
			}
		}
		for _, c := range changes {
			for _, reason := range c.Refused {
				a.say("%s: %s", c.Resource, reason)
			}
		}
		fmt.Fprintf(a.Stderr, "Against %s: %s\n", safe.Line(*against), diff.Summary(changes))
		if *exitCode && len(changes) > 0 {
			return exitError{status: exitFound}
		}
		return nil
	}
	return cmd
}

func (a *App) printChange(c diff.Change) error {
	from, to := "a/"+safe.Line(c.Resource), "b/"+safe.Line(c.Resource)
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
	for line := range strings.Lines(safe.Text(c.Hunks)) {
		fmt.Fprintln(&b, th.DiffLine(line).Apply(strings.TrimSuffix(line, "\n")))
	}
	_, err := fmt.Fprint(a.Stdout, b.String())
	return err
}
