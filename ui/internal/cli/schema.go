package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"helm-tweak/render/shape"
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
		s, err := in.open(cmd.Context(), args)
		if err != nil {
			return err
		}
		defer s.Engine.Close()
		book := s.Engine.Shapes(s.Snapshot)
		defer book.Close()
		a.progress("trying the chart's keys")
		err = book.Survey(cmd.Context(), s.Snapshot.User, nil)
		a.progress("")
		if errors.Is(err, shape.ErrUnfinished) {
			a.say("%v, so the schema lacks the Kubernetes types of some", err)
		} else if err != nil {
			return err
		}
		data, err := book.JSONSchema()
		if err != nil {
			return err
		}
		return a.print(string(data) + "\n")
	}
	return cmd
}
