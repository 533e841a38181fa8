package cli

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"helm-tweak/model"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/workspace"
	"helm-tweak/ui/internal/display"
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
		return file.change(cmd.Context(), args[0], args[1], func(s core.Session, key model.Path) model.Edit {
			text := args[2]
			edit := model.SetTyped(key, text, false)
			if *asString {
				return model.Set(key, text)
			}
			if model.TypeOf(edit.Value) != model.TypeString && s.Engine.WantsString(cmd.Context(), s.Snapshot, key) {
				return model.SetTyped(key, text, true)
			}
			if read := model.FormatInline(edit.Value); model.TypeOf(edit.Value) != model.TypeString && model.IsLeaf(edit.Value) && read != strings.TrimSpace(text) {
				a.say("Helm reads %s as %s; pass --string to keep it as text", text, read)
			}
			return edit
		})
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
		return file.change(cmd.Context(), args[0], args[1], func(s core.Session, key model.Path) model.Edit {
			if _, set := s.Snapshot.Layers.Setter(key); !set {
				a.say("%s does not set %s; nothing to do", args[0], key)
			}
			return model.Delete(key)
		})
	}
	return cmd
}

// A fileInput is the input of the commands that change one file.
type fileInput struct{ *input }

func (a *App) fileInput(cmd *cobra.Command) *fileInput {
	f := &fileInput{input: a.input(&cobra.Command{})}
	cmd.Flags().StringVar(&f.opener.Charts.Override, "chart", "", "the `chart` whose keys, types and default lists apply")
	offlineFlag(cmd.Flags(), &f.opener.Charts)
	cmd.ValidArgsFunction = f.completeArgs
	releaseFlags(cmd.Flags(), &f.opener)
	helmFlag(cmd, &f.opener.Helm)
	return f
}

// change makes one edit in the file as it is when its lock is held, and saves it.
func (f *fileInput) change(ctx context.Context, file, key string, edit func(core.Session, model.Path) model.Edit) error {
	if info, err := os.Stat(file); file == "-" || err == nil && !info.Mode().IsRegular() && (!info.IsDir() || f.opener.Release == "" && len(f.opener.Environments) == 0) {
		return fmt.Errorf("%s is not a file that can be saved", file)
	}
	s, err := f.openFile(ctx, file)
	if err != nil {
		return err
	}
	defer s.Engine.Close()
	path, err := s.Engine.Resolver(ctx, s.Snapshot).Resolve(key)
	if err != nil {
		return err
	}
	e, note := edit(s, path), ""
	saved, err := workspace.New(s.Snapshot).Amend(func(before *workspace.Snapshot) (*workspace.Snapshot, error) {
		after, err := before.Apply(e)
		if err == nil {
			note = workspace.SideEffects(before, after, e)
		}
		return after, err
	})
	if err == nil && note != "" {
		f.app.say("%s", note)
	}
	for _, file := range saved.Files {
		// A manifest that was read by itself does not know who else has its files.
		if r := s.Snapshot.Declared; r != nil && !r.Declares(file) && !strings.Contains(note, "this reaches") && len(r.Sharing(file)) > 0 {
			f.app.say("this reaches %s too, through %s", display.Some(r.Sharing(file)), file)
		}
	}
	f.app.sayAll(saved.Notes)
	return err
}

func (f *fileInput) openFile(ctx context.Context, file string) (core.Session, error) {
	o, err := f.read()
	if err != nil {
		return core.Session{}, err
	}
	return o.OpenFile(ctx, file)
}
