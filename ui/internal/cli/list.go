package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"helm-tweak/model/source"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/report"
)

// A formatFlag is -o, where that takes one of a few words.
type formatFlag struct {
	value   string
	choices []string
}

func outputFlag(cmd *cobra.Command, choices ...string) *formatFlag {
	f := &formatFlag{choices[0], choices}
	cmd.Flags().VarP(f, "output", "o", "`format`: "+strings.Join(choices, ", "))
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag is there
	return f
}

func (f *formatFlag) String() string { return f.value }
func (f *formatFlag) Type() string   { return "string" }

func (f *formatFlag) Set(value string) error {
	if !slices.Contains(f.choices, value) {
		return fmt.Errorf("choose from %s", strings.Join(f.choices, ", "))
	}
	f.value = value
	return nil
}

type listedRelease struct {
	ID          string      `json:"id"`
	Name        string      `json:"name"`
	Namespace   string      `json:"namespace,omitempty"`
	Environment string      `json:"environment,omitempty"`
	Source      source.Tool `json:"source"`
	Helm        int         `json:"helm"`
	HelmGuessed bool        `json:"helmGuessed,omitempty"`
	HelmReason  string      `json:"helmReason"`
	Chart       struct {
		Name    string `json:"name"`
		Version string `json:"version,omitempty"`
	} `json:"chart"`
	source.Place
	Layers []source.Place `json:"layers"`
}

func listCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [PATH...]",
		Short: "List the releases of a repository, and what cannot be evaluated",
		Long:  "List the releases that files and folders declare, or the environments of a chart.\nNo chart is fetched.",
		Args:  cobra.ArbitraryArgs,
	}
	output := outputFlag(cmd, "text", "json")
	in := a.input(cmd)
	in.clusterFlags(cmd, "list the releases that are installed in the cluster instead")
	in.liveOnly.BoolVarP(&in.target.AllNamespaces, "all-namespaces", "A", false, "with --live: list those of every namespace")
	cmd.Flags().AddFlagSet(in.liveOnly)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := in.read(args)
		if err != nil {
			return err
		}
		switch {
		case t.Live && len(args) > 0:
			return errors.New("list --live lists a cluster, and takes no path; -n names a namespace")
		case t.Live:
			return a.listInstalled(cmd, t, output.value == "json")
		}
		found, err := a.session.List(cmd.Context(), t)
		if err != nil {
			return err
		}
		list := struct {
			Releases []listedRelease `json:"releases"`
			Skipped  []source.Skip   `json:"skipped"`
		}{[]listedRelease{}, found.Skipped}
		rows := [][]string{{"ID", "ENVIRONMENT", "CHART", "VERSION", "SOURCE", "HELM", "FILE"}}
		for _, r := range found.Releases {
			l := listedRelease{ID: r.FullID, Name: r.Name, Namespace: r.Namespace, Environment: r.Environment, Source: r.Tool, Place: source.Place{File: r.File, Line: r.Line}}
			l.Chart.Name, l.Chart.Version = r.ChartName()
			l.Helm, l.HelmGuessed, l.HelmReason = r.Helm.Version.Major(), r.Helm.Guess, r.Helm.Why
			if output.value == "json" {
				l.Layers = r.Places()
			}
			list.Releases = append(list.Releases, l)
			rows = append(rows, []string{l.ID, l.Environment, l.Chart.Name, l.Chart.Version, string(l.Source), strings.TrimPrefix(r.Helm.String(), "Helm "), fmt.Sprint(l.File, ":", l.Line)})
		}
		if output.value == "json" {
			return report.WriteJSON(a.Stdout, list)
		}
		text := table(rows) + "\n"
		for _, s := range list.Skipped {
			text += display.Line(fmt.Sprintf("%s:%d: skipped: %s", s.File, s.Line, s.Reason)) + "\n"
		}
		return a.print(text + fmt.Sprintf("%s, skipped %d\n", display.Count(len(list.Releases), "release"), len(list.Skipped)))
	}
	return cmd
}

// table aligns rows, with a dash for an empty cell.
func table(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			row[i] = display.Line(cmp.Or(row[i], "-"))
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			b.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
		}
		b.WriteString(row[len(row)-1] + "\n")
	}
	return b.String()
}
