package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"helm-tweak/model/export"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/engine"
)

func exportCommand(a *App) *cobra.Command {
	var long strings.Builder
	long.WriteString("Print your layers merged, without the chart's defaults, in one of these forms:\n")
	for _, form := range export.Forms() {
		fmt.Fprintf(&long, "\n  %-18s %s", form, form.Doc())
	}
	doc, _ := engine.About(engine.Command)
	fmt.Fprintf(&long, "\n  %-18s %s (with --live)", engine.Command, doc)
	cmd := &cobra.Command{
		Use:   "export [INPUT] --as FORM",
		Short: "Print the values in the form that another tool takes",
		Long:  long.String(),
		Args:  between(0, 2),
	}
	form := cmd.Flags().String("as", string(export.Values), "the `form` to print")
	shell := cmd.Flags().String("shell", string(export.Sh), "the `shell` that the form set is quoted for: "+join(export.Shells()))
	minimal := cmd.Flags().Bool("minimal", false, "leave out what equals a default")
	merged := cmd.Flags().Bool("merged", false, "include the chart's defaults")
	cmd.MarkFlagsMutuallyExclusive("minimal", "merged")
	in := a.input(cmd)
	in.upgradeFlags(cmd, "take the values that the cluster stores, by the rules of helm upgrade")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request := engine.Export{Form: export.Form(*form), Shell: export.Shell(*shell)}
		switch {
		case !slices.Contains(export.Forms(), request.Form) && request.Form != engine.Command:
			return fmt.Errorf("--as %s is not a form; choose from %s", *form, join(export.Forms()))
		case !slices.Contains(export.Shells(), request.Shell):
			return fmt.Errorf("--shell %s is not a shell; choose from %s", *shell, join(export.Shells()))
		case request.Shell != export.Sh && request.Form != export.Set && request.Form != engine.Command:
			return fmt.Errorf("--shell quotes the form set, not %s; add --as set", *form)
		case *minimal:
			request.Scope = engine.ScopeMinimal
		case *merged:
			request.Scope = engine.ScopeMerged
		}
		t, err := in.read(args)
		if err != nil {
			return err
		}
		if len(args) == 0 && len(t.Values)+len(t.Flags) > 0 && request.Scope == engine.ScopeOwn && t.Kind == core.ManifestInput {
			t = t.WithoutChart() // turning flags into a file needs none
		}
		out, err := a.session.Export(cmd.Context(), t, request)
		if err != nil {
			return err
		}
		a.sayAll(out.Notes)
		return a.print(out.Text)
	}
	return cmd
}

func names[T ~string](list []T) []string {
	words := make([]string, len(list))
	for i, name := range list {
		words[i] = string(name)
	}
	return words
}

func join[T ~string](list []T) string { return strings.Join(names(list), ", ") }
