package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"helm-tweak/model"
	"helm-tweak/model/helm"
)

// A versionFlag holds a major version of Helm, or zero.
type versionFlag model.Helm

func addVersionFlag(cmd *cobra.Command, v *model.Helm, name, usage string) {
	cmd.Flags().Var((*versionFlag)(v), name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions([]string{"3", "4"}, cobra.ShellCompDirectiveNoFileComp)) // the flag is there
}

func helmFlag(cmd *cobra.Command, v *model.Helm) {
	addVersionFlag(cmd, v, "helm", "the `version` of Helm to follow, 3 or 4 (default: the configured one, the calling one, the controller's, or 3)")
}

func (f *versionFlag) String() string { return strconv.Itoa(int(*f)) }
func (f *versionFlag) Type() string   { return "string" }

func (f *versionFlag) Set(text string) error {
	v, err := helm.Parse(text)
	*f = versionFlag(v)
	return err
}
