package cli

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

func (a *App) editCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "helm-tweak [NAME] [CHART]",
		Short: "Edit Helm values beside a live preview",
		Long: `Edit Helm values in a tree, beside the manifests that they render to.
Mistakes show on the key that caused them, and a save changes only what you changed.

CHART is a folder or an archive; the default is the current folder.
Edits go to the last -f file.`,
		Example: `  helm-tweak demo
  helm-tweak web ./chart -f prod.yaml`,
		Args: between(0, 2),
	}
	in := a.input(cmd)
	in.checkFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error { return in.edit(args, false) }
	return cmd
}

func (in *input) edit(args []string, scratch bool) error {
	in.editing = true
	session, err := in.open(args)
	if err != nil {
		return err
	}
	defer session.Engine.Close()
	if err := in.app.CanEdit(); err != nil {
		return err
	}
	session.Scratch = scratch
	return in.app.Edit(session)
}

//go:embed all:demo
var demo embed.FS

func (a *App) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Open the editor on a small chart with a few mistakes to find",
		Long:  "Open the editor on a small chart with a few mistakes to find. Its files are temporary.",
		Args:  between(0, 0),
		RunE: func(*cobra.Command, []string) error {
			dir, err := os.MkdirTemp("", "helm-tweak-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			files, _ := fs.Sub(demo, "demo")
			if err := os.CopyFS(dir, files); err != nil {
				return err
			}
			in := a.input(&cobra.Command{})
			in.files = []string{filepath.Join(dir, "prod.yaml")}
			return in.edit([]string{"web", filepath.Join(dir, "chart")}, true)
		},
	}
}
