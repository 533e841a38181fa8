package cli

import (
	"github.com/spf13/cobra"

	"helm-tweak/render"
	"helm-tweak/ui/internal/lsp"
)

func lspCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Serve findings, completion and fixes to another editor",
		Long: `Speak the Language Server Protocol on standard input and output.
The server finds which releases an open file feeds, and is silent on every other
file. It changes no file and contacts no cluster.`,
		Args: between(0, 0),
	}
	in, f := &input{app: a}, cmd.Flags()
	f.SortFlags = false
	o := &in.target.Options
	helmFlag(cmd, &in.target.Helm)
	f.StringVar(&o.KubeVersion, "kube-version", "", "Kubernetes `version` to render and check for (default "+render.DefaultKubeVersion+")")
	f.StringSliceVarP(&o.APIVersions, "api-versions", "a", nil, "more API `versions` for Capabilities.APIVersions")
	f.StringArrayVar(&in.target.Checks.Placeholders, "placeholder", nil, "`regex` of tokens that a pipeline fills in at deploy time")
	f.DurationVar(&o.Timeout, "render-timeout", render.DefaultTimeout, "time limit of one render")
	f.BoolVar(&in.target.RunHelmfile, "run-helmfile", false, "let your helmfile evaluate templated state files, which can run programs")
	offlineFlag(f, &in.target)
	in.checkFlags(cmd)
	f.Bool("stdio", true, "use standard input and output, as it always does; some editors pass this")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := lsp.Serve(cmd.Context(), &a.session, in.target, a.Stdin, a.Stdout); err != nil {
			return Failed(err)
		}
		return nil
	}
	return cmd
}
