package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"helm-tweak/render"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/core/workspace"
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

// renderedFor is rendered for a report, where a failure must not quote a secret.
func (a *App) renderedFor(s *workspace.Snapshot, result *render.Result, err error) (*render.Result, error) {
	good, err := a.rendered(result, err)
	if err != nil && result != nil && !a.showSecrets {
		err = Failed(errors.New(secret.NewRedactor(result.Manifests, s.Secrets()).Message(err.Error())))
	}
	return good, err
}
