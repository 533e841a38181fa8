package cli

import (
	"github.com/spf13/cobra"
)

func schemaCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema [INPUT]",
		Short: "Print what may stand under each key as a JSON Schema, for any editor",
		Long: `Print what may stand under each key as a JSON Schema. With it, an editor that
uses yaml-language-server completes and documents a values file.

It refuses only keys that the chart's own schema or the cluster would refuse.`,
		Example: `  helm-tweak schema ./chart > values.schema.local.json
  # then, as the first line of prod.yaml:
  # yaml-language-server: $schema=values.schema.local.json`,
		Args: between(0, 2),
	}
	in := a.input(cmd)
	in.crdsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := in.read(args)
		if err != nil {
			return err
		}
		data, err := a.session.Schema(cmd.Context(), t)
		if err != nil {
			return err
		}
		return a.print(string(data) + "\n")
	}
	return cmd
}
