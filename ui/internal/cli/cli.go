// Package cli is the command line. It reads snapshots and sends edits, and
// leaves the screen to whoever calls it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"slices"
	"sync/atomic"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/display"
)

// Exit statuses.
const (
	exitFound = 1 // an error was found or the render failed
	exitUsage = 2 // wrong usage or unreadable input
)

// An App is the program's surroundings.
type App struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// CanEdit says why the editor cannot start, or returns nil.
	CanEdit func() error
	// Edit runs the editor. Scratch values are not worth a draft.
	Edit func(e *core.Editing, scratch bool) error

	showsProgress atomic.Bool
	showSecrets   bool
	editing       atomic.Bool // the screen is the editor's
	session       core.Session
}

// An exitError ends the program with a status, and a message unless err is nil.
type exitError struct {
	status int
	err    error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }

// Run carries out a command line and returns the exit status.
func (a *App) Run(ctx context.Context, args []string) (status int) {
	// Helm logs warnings, some with values in them, to both of these.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	log.SetOutput(io.Discard)
	defer func() {
		if r := recover(); r != nil {
			status = a.fail(exitError{exitFound, fmt.Errorf("internal error: %v", r)})
		}
	}()
	root := a.Command()
	a.session.Progress, a.session.Notice = a.progress, func(text string) { a.say("%s", text) }
	defer a.session.Close()
	a.sayAll(files.Recover())
	if slices.Equal(args, []string{"--version"}) { // with a value, it is Helm's flag for the chart's
		args = []string{"version"}
	}
	root.SetArgs(protectValue(setCommand(a), args))
	return a.fail(root.ExecuteContext(ctx))
}

func (a *App) fail(err error) int {
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[exitError](err)
	if _, failed := errors.AsType[*core.Failure](err); !ok && failed {
		exit = exitError{exitFound, err}
	} else if refusal, refused := errors.AsType[core.Refusal](err); !ok && refused {
		exit = exitError{exitUsage, refusalText(refusal)}
	} else if !ok {
		exit = exitError{exitUsage, err}
	}
	if exit.err != nil {
		a.say("%s", a.errorText(exit.err))
	}
	return exit.status
}

// say writes a diagnostic.
func (a *App) say(format string, args ...any) {
	a.progress("")
	if !a.editing.Load() {
		fmt.Fprintln(a.Stderr, "helm-tweak: "+display.Text(fmt.Sprintf(format, args...)))
	}
}

func (a *App) sayAll(notes []string) {
	for _, note := range notes {
		a.say("%s", note)
	}
}

// progress replaces the line of progress on a terminal. An empty one removes it.
func (a *App) progress(what string) {
	wasShown := a.showsProgress.Swap(what != "")
	if a.editing.Load() || !isTerminal(a.Stderr) || !wasShown && what == "" {
		return
	}
	const narrowest = 79
	fmt.Fprint(a.Stderr, "\r"+ansi.EraseEntireLine+ansi.Truncate(display.Line(what), narrowest, "…"))
}

// Command returns the tree of commands.
func (a *App) Command() *cobra.Command {
	root := editCommand(a)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(demoCommand(a), templateCommand(a), checkCommand(a), exportCommand(a),
		diffCommand(a), explainCommand(a), setCommand(a), unsetCommand(a), moveCommand(a), schemaCommand(a), keysCommand(a), versionCommand(a))
	root.AddCommand(listCommand(a), compareCommand(a), promoteCommand(a), tidyCommand(a), migrateCommand(a), outdatedCommand(a))
	root.AddCommand(lspCommand(a))
	if plugin := os.Getenv("HELM_PLUGIN_NAME"); plugin != "" {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "helm " + plugin}
	}
	completeChoices(root)
	return root
}

// between accepts from least to most arguments, and shows the usage otherwise.
func between(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("wrong number of arguments (%d); usage: %s", len(args), cmd.UseLine())
		}
		return nil
	}
}

// Failed marks an error as a failure of the run rather than of its input.
func Failed(err error) error { return exitError{exitFound, err} }
