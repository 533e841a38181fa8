package cli

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"helm-tweak/ui/internal/core"
)

const keyHelp = `KEY needs no escaping: the longest key that exists wins, and under annotations,
labels or a selector the rest is one key. Where it could be read in two ways,
spell it out: a["x.io/y"], a."x.io/y", a.x\.io/y or list[0].`

func setCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set FILE KEY VALUE",
		Short: "Set one key in a values file or release manifest, and leave the rest of it alone",
		Long: "Set one key in a file and leave the rest of it alone.\n\n" + keyHelp + `

VALUE is read as YAML, unless its destination needs a string.`,
		Example: `  helm-tweak set prod.yaml podAnnotations.prometheus.io/port 9090
  helm-tweak set prod.yaml image.tag 1.10 --chart ./chart`,
		Args: between(3, 3),
	}
	asString := cmd.Flags().Bool("string", false, "take VALUE as a string, exactly as given")
	file := a.fileInput(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.done(a.session.Set(cmd.Context(), file.target.WithFile(args[0]), args[1], core.Value{Text: args[2], IsString: *asString}, file.write))
	}
	return cmd
}

var negativeNumber = regexp.MustCompile(`^-\.?\d`)

// protectValue lets the VALUE of set begin with a dash, as -1 and --verbose do,
// by moving the flags in front of a "--".
func protectValue(set *cobra.Command, args []string) []string {
	if len(args) == 0 || args[0] != set.Name() {
		return args
	}
	flags, words := args[:1:1], []string{"--"}
	for i := 1; i < len(args); i++ {
		name, _, inline := strings.Cut(strings.TrimPrefix(args[i], "--"), "=")
		known := set.Flags().Lookup(name)
		switch {
		case args[i] == "--":
			return append(append(flags, words...), args[i+1:]...)
		case known != nil && strings.HasPrefix(args[i], "--") && known.NoOptDefVal == "" && !inline && i+1 < len(args):
			flags, i = append(flags, args[i], args[i+1]), i+1
		case !strings.HasPrefix(args[i], "-") || negativeNumber.MatchString(args[i]) || known == nil && len(words) == 3:
			words = append(words, args[i])
		default:
			flags = append(flags, args[i])
		}
	}
	return append(flags, words...)
}

func unsetCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unset FILE KEY",
		Short: "Remove one key or list item from a file",
		Long:  "Remove one key or list item from a file, so that the chart's default applies again.\n\n" + keyHelp,
		Args:  between(2, 2),
	}
	file := a.fileInput(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.done(a.session.Unset(cmd.Context(), file.target.WithFile(args[0]), args[1], file.write))
	}
	return cmd
}

// A fileInput is the input of the commands that change one file.
type fileInput struct {
	*input
	write core.WriteOptions
}

func (a *App) fileInput(cmd *cobra.Command) *fileInput {
	f := &fileInput{input: a.input(&cobra.Command{})}
	cmd.Flags().StringVar(&f.target.ChartOverride, "chart", "", "the `chart` whose keys, types and default lists apply")
	offlineFlag(cmd.Flags(), &f.target)
	cmd.ValidArgsFunction = f.completeArgs
	releaseFlags(cmd.Flags(), &f.target)
	helmFlag(cmd, &f.target.Helm)
	forceFlag(cmd, &f.write)
	return f
}
