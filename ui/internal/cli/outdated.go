package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/report"
)

func outdatedCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "outdated [PATH...]",
		Short: "List the releases whose charts have newer versions, and what each would take",
		Long: `List the releases whose charts have newer versions. For the latest, count the moves that
migrate would make, the questions that it would leave, and the hazards of an upgrade in place.
Pre-releases are left out, unless the release has one.`,
		Args: cobra.ArbitraryArgs,
	}
	noPlan := cmd.Flags().Bool("no-plan", false, "list only the versions, and render nothing")
	output := outputFlag(cmd, "text", "json")
	in := a.input(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := in.read(args)
		if err != nil {
			return err
		}
		o, err := a.session.Outdated(cmd.Context(), t, !*noPlan)
		if err != nil {
			return err
		}
		if output.value == "json" {
			return report.WriteJSON(a.Stdout, o)
		}
		rows, text := [][]string{{"ID", "CURRENT", "LATEST", "NEWER", "MOVES", "QUESTIONS", "HAZARDS"}}, ""
		for _, r := range o.Releases {
			row := []string{r.ID, r.Current, r.Latest, fmt.Sprint(len(r.Newer)), "", "", ""}
			if r.Dependency != "" {
				row[0] += " (" + r.Dependency + ")"
			}
			if r.Effort != nil {
				row[4], row[5], row[6] = fmt.Sprint(r.Moves), fmt.Sprint(r.Questions), fmt.Sprint(r.Hazards)
			}
			rows = append(rows, row)
		}
		for i := 0; i < len(rows) && *noPlan; i++ {
			rows[i] = rows[i][:4]
		}
		if len(o.Releases) > 0 {
			text = table(rows) + "\n"
		}
		for _, s := range o.Skipped {
			text += display.Line(fmt.Sprintf("%s:%d: skipped: %s", s.File, s.Line, s.Reason)) + "\n"
		}
		return a.print(text + fmt.Sprintf("%d behind, %d up to date, skipped %d\n", len(o.Releases), o.Current, len(o.Skipped)))
	}
	return cmd
}
