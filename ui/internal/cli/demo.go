package cli

import (
	"cmp"
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"helm-tweak/model"
)

//go:embed all:demo
var demo embed.FS

// nextVersion turns the files of the demo's chart into those of a later one, which has other keys.
var nextVersion = strings.NewReplacer(
	"version: 1.2.0", "version: 2.0.0",
	"replicaCount", "replicas",
	"\n  host: ", "\n  domain: ", ".ingress.host", ".ingress.domain",
	"IfNotPresent\n", "Always\n",
)

func writeDemo(dir string) error {
	files, _ := fs.Sub(demo, "demo")
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	chart, _ := fs.Sub(files, "chart")
	return fs.WalkDir(chart, ".", func(name string, entry fs.DirEntry, _ error) error {
		next := filepath.Join(dir, "chart-2", name)
		if entry.IsDir() {
			return os.Mkdir(next, 0o700)
		}
		data, _ := fs.ReadFile(chart, name) // it is embedded
		return os.WriteFile(next, []byte(nextVersion.Replace(string(data))), 0o600)
	})
}

func demoCommand(a *App) *cobra.Command {
	var helm model.Helm
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Open the editor on a small repository with a few mistakes to find",
		Long:  "Open the editor on a release in three environments, with a few mistakes to find in prod\nand a newer chart to upgrade to. Its files are temporary.",
		Args:  between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := os.MkdirTemp("", "helm-tweak-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			repository := filepath.Join(dir, "bookshop")
			if err := writeDemo(repository); err != nil {
				return err
			}
			// From inside, the files have short names. Windows does not remove a folder that is in use.
			was, _ := os.Getwd()
			if err := os.Chdir(repository); err != nil {
				return err
			}
			defer func() { _ = os.Chdir(cmp.Or(was, os.TempDir())) }() // nothing is read after it
			in := a.input(&cobra.Command{})
			in.target.Helm, in.target.Environments = helm, []string{"prod"}
			return in.edit(cmd.Context(), []string{"."}, true)
		},
	}
	helmFlag(cmd, &helm)
	return cmd
}
