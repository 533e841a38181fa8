package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"helm-tweak/model"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/report"
)

// group opens the one release of the input that has several environments.
func (in *input) group(ctx context.Context, args []string) (workspace.Group, error) {
	o, err := in.read()
	if err != nil {
		return nil, err
	}
	app, err := o.App(orHere(args))
	if err != nil {
		return nil, err
	}
	g, err := o.OpenGroup(ctx, app, files.Open(files.Read))
	in.app.noteGroup(g)
	return g, err
}

func (a *App) noteGroup(g workspace.Group) {
	for _, s := range g {
		a.noteLimits(s)
		if !s.HasChart() {
			a.say("the chart of %s cannot be had here, so its defaults are left out", s.Declared.FullID)
		}
	}
}

type comparedRow struct {
	Key    model.Path   `json:"key"`
	Values model.Values `json:"values"`
}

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
		g, err := in.group(cmd.Context(), args)
		if err != nil {
			return err
		}
		rows, cells, hidden := []comparedRow{}, [][]string{append([]string{"KEY"}, g.Environments()...)}, g.Hidden()
		for _, row := range slices.DeleteFunc(g.Rows(), func(row workspace.Row) bool { return row.Repeated }) {
			values, texts := model.Values{}, make([]string, len(g))
			for i, cell := range row.Cells {
				if !a.showSecrets {
					cell.Value = hidden(i, row.Key, cell.Value)
				}
				if cell.Set {
					const widest = 60
					values[g[i].Environment()], texts[i] = cell.Value, ansi.Truncate(model.FormatInline(cell.Value), widest, "…")
				}
			}
			rows, cells = append(rows, comparedRow{row.Key, values}), append(cells, append([]string{row.Key.String()}, texts...))
		}
		switch {
		case output.value == "json":
			return report.WriteJSON(a.Stdout, struct {
				Environments []string      `json:"environments"`
				Rows         []comparedRow `json:"rows"`
			}{g.Environments(), rows})
		case len(rows) == 0:
			return a.print("The environments have the same values.\n")
		}
		return a.print(table(cells))
	}
	return cmd
}

func promoteCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "promote INPUT KEY... --from ENV --to ENV",
		Short:   "Give keys in one environment the values that they have in another",
		Long:    "Give keys in one environment the values that they have in another, and save.\nThe change goes into that environment's own layer, and reaches no other release.\n\n" + keyHelp,
		Example: "  helm-tweak promote . image.tag --release web --from staging --to prod",
		Args:    between(2, math.MaxInt),
	}
	from := cmd.Flags().String("from", "", "the `environment` that has the values")
	to := cmd.Flags().String("to", "", "the `environment` that gets them")
	in := a.input(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *from == "" || *to == "" {
			return errors.New("promote needs --from and --to")
		}
		g, err := in.group(cmd.Context(), args[:1])
		if err != nil {
			return err
		}
		return a.amend(g, func(g workspace.Group) (workspace.Group, error) { return promote(g, args[1:], *from, *to) })
	}
	return cmd
}

func promote(g workspace.Group, keys []string, from, to string) (workspace.Group, error) {
	i, errFrom := g.Index(from)
	j, errTo := g.Index(to)
	if err := cmp.Or(errFrom, errTo); err != nil {
		return nil, err
	}
	known := model.Merge(g[j].Shown(), g[i].Shown())
	for _, text := range keys {
		key, err := model.Resolver{Values: known}.Resolve(text)
		if err != nil {
			return nil, err
		}
		if _, exists := model.Lookup(known, key); !exists {
			return nil, fmt.Errorf("neither %s nor %s has the key %s", from, to, key)
		}
		g, err = g.Promote(key, i, j)
		if err != nil {
			return nil, err
		}
	}
	return g, nil
}

// amend makes a change to a group's files as they are when their locks are held, and saves it.
func (a *App) amend(g workspace.Group, change func(workspace.Group) (workspace.Group, error)) error {
	saved, err := workspace.New(g[0]).Amend(func(s *workspace.Snapshot) (*workspace.Snapshot, error) {
		next, err := g.On(s.Files)
		if err == nil {
			next, err = change(next)
		}
		if err != nil {
			return nil, err
		}
		return next[0], nil
	})
	a.sayAll(saved.Notes)
	for _, file := range saved.Files {
		a.say("saved %s", file)
	}
	if err == nil && len(saved.Files) == 0 {
		a.say("nothing to change")
	}
	return err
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
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o, err := in.read()
		if err != nil {
			return err
		}
		apps, skipped, err := o.Apps(orHere(args))
		if err != nil {
			return err
		}
		for _, s := range skipped {
			a.say("%s:%d: skipped: %s", s.File, s.Line, s.Reason)
		}
		state, count := files.Open(files.Read), 0
		var before, last workspace.Group
		for i, app := range apps {
			a.progress(fmt.Sprintf("tidying %d of %d: %s", i+1, len(apps), app[0].ID))
			g, err := o.OpenGroup(cmd.Context(), app, state)
			if err != nil {
				a.say("skipped: %s", a.errorText(err))
				continue
			}
			a.noteGroup(g)
			tidied, done := g.Tidy()
			a.sayAll(done)
			before, last, state, count = append(before, g...), tidied, tidied.Files(), count+len(done)
		}
		switch {
		case last == nil:
			return exitError{status: exitUsage}
		case count == 0:
			a.say("nothing to tidy")
			return nil
		case !*write:
			defer a.say("%s; --write saves", display.Count(count, "change"))
			return a.print(before.Review(state, !a.showSecrets))
		}
		saved, err := workspace.New(last[0]).Save()
		a.sayAll(saved.Notes)
		for _, file := range saved.Files {
			a.say("saved %s", file)
		}
		return err
	}
	return cmd
}
