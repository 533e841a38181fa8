package mode

import (
	"context"
	"fmt"
	"os/exec"

	tea "github.com/charmbracelet/bubbletea"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/workspace"
)

// An Effect is something for the editor to do. Nil is nothing.
type Effect interface{ effect() }

// Then is what background work wants done on the editor's goroutine, which is
// the only place where it may touch a mode. As an effect, it is decided only
// when its turn comes.
type Then func() Effect

type (
	// All is several effects, in order.
	All []Effect
	// Open gives a mode the keyboard.
	Open struct{ Mode Mode }
	// Close gives it back to the panes.
	Close struct{}
	// While is an effect that lapses if the mode has ended.
	While struct {
		Mode   Mode
		Effect Effect
	}
	// A Notice is a message that stays until the next key.
	Notice struct {
		Text string
		Bad  bool
	}
	// Preview renders the values with edits that are still being typed, or with none.
	Preview struct{ Change workspace.Change }
	// Commit makes a snapshot the present one, as one step of undo.
	Commit struct {
		Next *workspace.Snapshot
		Key  model.Path // where the cursor goes
		// Edit is the one whose side effects are told, if it has a path. Done is
		// said if it has none, and Same if nothing changed.
		Edit       model.Edit
		Done, Same string
		// Again, if set, makes the same change to another snapshot, should the gate refuse this one.
		Again func(*workspace.Snapshot) (*workspace.Snapshot, error)
		// Named is a file that the user has pointed at, whatever else reads it.
		Named []string
		// Undoes says that it takes back an earlier change, and Judged that the gate has had its say.
		Undoes, Judged bool
	}
	// DropKeys forgets the keys that wait, which were not typed for the question that follows.
	DropKeys struct{}
	// Changed brings the screen up to the present snapshot.
	Changed struct{ Key model.Path }
	// Switch shows another release, on the same files. Alike says that it is the
	// same one in another environment, so that the panes stay where they are.
	Switch struct {
		To    *workspace.Snapshot
		Alike bool
		// Anew says that it brings files of its own, in place of those that are open.
		Anew bool
	}
	// Select puts the cursor on a key, or on its nearest parent.
	Select struct{ Key model.Path }
	// Type puts text into the open field, as a paste does.
	Type struct{ Text string }
	// Unfold opens the map or list at the cursor.
	Unfold struct{}
	// Act does what a key does outside any mode.
	Act struct{ Action keymap.Action }
	// Hold makes later keys wait until Ready is true. Before them it does Then,
	// and presses Key again, if there are such.
	Hold struct {
		Key   tea.KeyMsg
		Then  Then
		Ready func() bool
		// Abandon, if set, lets cancelling end the wait, and is called then.
		Abandon func()
	}
	// Learn finds out where a key lands, which completes its shape, and goes on.
	Learn struct {
		Key  model.Path
		Then Then
		// Landing asks for that even where a schema has said what may be typed.
		Landing bool
	}
	// Work runs in the background and ends by itself.
	Work func() Then
	// Await is Work that may wait for ever.
	Await func() Then
	// Ask is Work that needs the engine.
	Ask func(context.Context, *engine.Engine) Then
	// Run hands Bubble Tea a command.
	Run struct{ Cmd tea.Cmd }
	// Exec gives a program the terminal.
	Exec struct {
		Cmd  *exec.Cmd
		Done func(error) Then
	}
)

func (All) effect()      {}
func (Open) effect()     {}
func (Close) effect()    {}
func (While) effect()    {}
func (Notice) effect()   {}
func (Preview) effect()  {}
func (Commit) effect()   {}
func (DropKeys) effect() {}
func (Changed) effect()  {}
func (Switch) effect()   {}
func (Select) effect()   {}
func (Type) effect()     {}
func (Unfold) effect()   {}
func (Act) effect()      {}
func (Hold) effect()     {}
func (Learn) effect()    {}
func (Then) effect()     {}
func (Work) effect()     {}
func (Await) effect()    {}
func (Ask) effect()      {}
func (Run) effect()      {}
func (Exec) effect()     {}

// Say returns a notice.
func Say(format string, args ...any) Effect { return Notice{Text: fmt.Sprintf(format, args...)} }

// Complain returns a notice of something that failed.
func Complain(format string, args ...any) Effect {
	return Notice{Text: fmt.Sprintf(format, args...), Bad: true}
}

// Just returns the Then of an effect that is known already.
func Just(effect Effect) Then { return func() Effect { return effect } }
