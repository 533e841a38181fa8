package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"helm-tweak/ui/internal/display"
)

func templateCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "template [INPUT]",
		Short: "Print the manifests, byte for byte as helm template does",
		Args:  between(0, 2),
	}
	in := a.input(cmd)
	in.upgradeFlags(cmd, "render as helm upgrade would in the cluster")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := in.read(args)
		if err != nil {
			return err
		}
		text, err := a.session.Template(cmd.Context(), t)
		if err != nil {
			return err
		}
		return a.print(text)
	}
	return cmd
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// print writes data: exactly to a pipe, and with control characters as symbols
// to a terminal.
func (a *App) print(text string) error {
	if isTerminal(a.Stdout) {
		text = display.Text(text)
	}
	_, err := io.WriteString(a.Stdout, text)
	return err
}
