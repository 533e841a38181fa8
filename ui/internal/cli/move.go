package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"helm-tweak/model"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/workspace"
)

func moveCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "move FILE KEY NEW-KEY",
		Short: "Move a key with all below it, in a file or to another",
		Long:  "Move a key with all below it. Its comments and anchors go along.\n\n" + keyHelp,
		Example: `  helm-tweak move prod.yaml server.config configs.cm
  helm-tweak move prod.yaml resources resources --to base.yaml`,
		Args: between(3, 3),
	}
	other := cmd.Flags().String("to", "", "the values `file` to move it to, which is created if need be")
	file := a.fileInput(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		across := *other != "" && files.RealPath(*other) != files.RealPath(args[0])
		s, err := file.openBoth(cmd.Context(), args[0], *other, across)
		if err != nil {
			return err
		}
		defer s.Engine.Close()
		var keys [2]model.Path
		for i, text := range args[1:] {
			keys[i], err = s.Engine.Resolver(cmd.Context(), s.Snapshot).Resolve(text)
			if err != nil {
				return err
			}
		}
		saved, err := workspace.New(s.Snapshot).Amend(func(now *workspace.Snapshot) (*workspace.Snapshot, error) {
			if across {
				return now.After(now.Stack().Transfer(keys[0], keys[1], 0, 1))
			}
			if _, set := now.Layers.Setter(keys[0]); !set {
				return nil, fmt.Errorf("%s does not set %s", args[0], keys[0])
			}
			edits, err := now.Stack().Relocate(keys[0], keys[1])
			if err != nil {
				return nil, err
			}
			return now.After(now.Stack().ApplyFix(edits...))
		})
		a.sayAll(saved.Notes)
		return err
	}
	return cmd
}

// openBoth opens a file, or with across two values files as the layers of one release.
func (f *fileInput) openBoth(ctx context.Context, file, other string, across bool) (core.Session, error) {
	if !across {
		return f.openFile(ctx, file)
	}
	o, err := f.read()
	if err != nil {
		return core.Session{}, err
	}
	return o.OpenFiles(ctx, file, other)
}
