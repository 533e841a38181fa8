package cli

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"helm-tweak/render"
	"helm-tweak/ui/internal/display"
)

func templateCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "template [INPUT]",
		Short: "Print the manifests, byte for byte as helm template does",
		Args:  between(0, 2),
	}
	in := a.input(cmd)
	in.opener.AsHelm = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := in.open(cmd.Context(), args)
		if err != nil {
			return err
		}
		defer s.Engine.Close()
		a.noteLimits(s.Snapshot)
		result, err := a.rendered(s.Engine.Exact(cmd.Context(), s.Snapshot))
		if err != nil {
			return err
		}
		return a.print(result.Text())
	}
	return cmd
}

// rendered passes on a good result, and turns a failed one into an error.
func (a *App) rendered(result *render.Result, err error) (*render.Result, error) {
	if err != nil {
		return nil, Failed(err)
	}
	a.sayAll(result.Notes)
	if f := result.Failure; f != nil {
		text := f.Error()
		for _, v := range f.Violations[:min(len(f.Violations), 10)] {
			if line := v.Key.String() + ": " + v.Message; !strings.Contains(text, v.Message) {
				text += "\n  " + line
			}
		}
		return nil, Failed(errors.New(text))
	}
	return result, nil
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
