package cli

import (
	"github.com/spf13/cobra"
)

func moveCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "move FILE KEY NEW-KEY",
		Short: "Move a key with all below it, in a file or to another",
		Long:  "Move a key with all below it. Its comments and anchors go along.\n\n" + keyHelp,
		Example: `  helm-tweak move prod.yaml server.config configs.cm
  helm-tweak move prod.yaml resources resources --to base.yaml`,
		Args: between(3, 3),
	}
	other := cmd.Flags().String("to", "", "the values `file` to move it to, which is created if need be")
	file := a.fileInput(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.done(a.session.Move(cmd.Context(), file.target.WithFile(args[0]), args[1], args[2], *other, file.write))
	}
	return cmd
}
