// Package ui is the program: it joins the command line to the editor's screen.
package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
	"golang.org/x/term"

	"helm-tweak/render"
	"helm-tweak/ui/internal/cli"
	"helm-tweak/ui/internal/core"
	"helm-tweak/ui/internal/noquery"
	"helm-tweak/ui/internal/settings"
	"helm-tweak/ui/internal/tui"
)

// Main runs a command line and returns the exit status. In a worker process,
// it serves renders and never returns.
func Main(args []string) int {
	noquery.Restore()
	render.RunWorker()
	app := cli.App{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, CanEdit: needTerminal, Edit: edit}
	return app.Run(context.Background(), args)
}

func needTerminal() error {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) || os.Getenv("TERM") == "dumb" {
		return errors.New("the editor needs a terminal; in a script or pipe, use template, check, export or set")
	}
	return nil
}

func edit(editing *core.Editing, scratch bool) error {
	prefs, err := settings.Load()
	if err != nil {
		return err
	}
	// The widgets draw their cursor in reverse video, which is no colour.
	lipgloss.SetColorProfile(termenv.ANSI)
	e := tui.New(editing, prefs, scratch)
	defer e.Close()

	ctx, stop := untilSignal(e.Away)
	defer stop()
	program := tea.NewProgram(e, tea.WithAltScreen(), tea.WithFPS(120), tea.WithContext(ctx), tea.WithoutSignalHandler())
	_, err = program.Run()
	kept, drafted := "", e.KeepDraft()
	if drafted {
		kept = "; your unsaved edits will be offered at the next start"
	}
	switch {
	case e.Crash() != nil:
		return cli.Failed(fmt.Errorf("internal error: %v%s", e.Crash(), kept))
	case ctx.Err() != nil:
		return cli.Failed(fmt.Errorf("stopped by a signal%s", kept))
	case err != nil:
		return cli.Failed(fmt.Errorf("%w%s", err, kept))
	}
	return nil
}

// untilSignal returns a context that a closed terminal or a signal ends, so
// that Bubble Tea restores the terminal. While another program has the
// terminal, ctrl+c is that program's.
func untilSignal(away func() bool) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		for s := range signals {
			if s != os.Interrupt || !away() {
				cancel()
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
	}
}
