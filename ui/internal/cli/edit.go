package cli

import (
	"context"

	"github.com/spf13/cobra"
)

func editCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "helm-tweak [INPUT]",
		Short: "Edit Helm values beside a live preview",
		Long: `Edit Helm values in a tree, beside the manifests that they render to.
Mistakes show on the key that caused them, and a save changes only what you changed.

INPUT is [NAME] CHART with Helm's own flags, or a release manifest of Argo CD,
Flux, Kubeapps or k3s, or a repository, which opens on its list of releases.
CHART is a folder, an archive, repo/name, a URL or oci://. The default is the
current folder.
Edits go to the last -f file, or into the manifest.`,
		Example: `  helm-tweak demo
  helm-tweak web ./chart -f prod.yaml
  helm-tweak clusters/prod/web.yaml
  helm-tweak --live`,
		Args: between(0, 2),
	}
	in := a.input(cmd)
	in.checkFlags(cmd)
	in.upgradeFlags(cmd, "hold the release against its cluster; without INPUT, open the installed releases")
	in.liveOnly = nil // a key turns the cluster on later
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return in.edit(cmd.Context(), args, false) }
	return cmd
}

func (in *input) edit(ctx context.Context, args []string, scratch bool) error {
	t, err := in.read(args)
	if err != nil {
		return err
	}
	if t.Live && len(args) == 0 && t.Release == "" && len(t.Environments) == 0 {
		t = t.WithInstalled("")
	}
	editing, err := in.app.session.Edit(ctx, t)
	if err != nil {
		return err
	}
	defer editing.Engine.Close()
	if err := in.app.CanEdit(); err != nil {
		return err
	}
	in.app.editing.Store(true)
	defer in.app.editing.Store(false)
	return in.app.Edit(editing, scratch)
}
