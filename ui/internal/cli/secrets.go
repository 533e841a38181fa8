package cli

import (
	"github.com/spf13/cobra"

	"helm-tweak/render/secret"
)

// secretsFlag adds --show-secrets to a command that reports.
func (a *App) secretsFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.showSecrets, "show-secrets", false, "show passwords and the data of Secrets")
}

// errorText is an error as it may be printed.
func (a *App) errorText(err error) string {
	if a.showSecrets {
		return err.Error()
	}
	return secret.Error(err)
}
