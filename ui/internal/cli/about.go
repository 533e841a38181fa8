package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"helm-tweak/keymap"
	"helm-tweak/render"
	"helm-tweak/ui/internal/settings"
)

// version is set by the linker in a release. Otherwise Go derives one from git.
var version string

func versionCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print this program's version, and those of Helm and Kubernetes inside it",
		Args:  between(0, 0),
		RunE: func(*cobra.Command, []string) error {
			build, _ := debug.ReadBuildInfo()
			var helm []string
			for _, dep := range build.Deps {
				if strings.HasPrefix(dep.Path, "helm.sh/helm/") {
					helm = append(helm, dep.Version)
				}
			}
			return a.print(fmt.Sprintf("helm-tweak %s (Helm %s, Kubernetes %s)\n", cmp.Or(version, build.Main.Version), strings.Join(helm, " and "), render.DefaultKubeVersion))
		},
	}
}

func keysCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use:   "keys",
		Short: "List the editor's actions and their keys, with your settings applied",
		Args:  between(0, 0),
		RunE: func(*cobra.Command, []string) error {
			prefs, err := settings.Load()
			if err != nil {
				return err
			}
			var text strings.Builder
			if path, err := settings.Path(); err == nil {
				fmt.Fprintf(&text, "Settings: %s\n", path)
			}
			table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
			var scope keymap.Scope
			for _, b := range prefs.Keys.Bindings() {
				if b.Scope != scope {
					scope = b.Scope
					fmt.Fprintf(table, "\n%s\n", scope)
				}
				fmt.Fprintf(table, "  %s\t%s\t%s\n", b.Action, strings.Join(b.Keys, " "), b.Help)
			}
			return cmp.Or(table.Flush(), a.print(text.String()))
		},
	}
}
