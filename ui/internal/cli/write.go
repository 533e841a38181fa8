package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"helm-tweak/ui/internal/core"
)

// forceFlag adds --force to a command that writes.
func forceFlag(cmd *cobra.Command, w *core.WriteOptions) {
	cmd.Flags().BoolVar(&w.Force, "force", false, "write even if that changes, or may change, other releases; never for a secret")
}

func refusalText(r core.Refusal) error {
	if r.CanOverrule() {
		return fmt.Errorf("%w; nothing was written, and --force overrules this", r)
	}
	return fmt.Errorf("%w; nothing was written", r)
}

// tell says what an operation has done to the files.
func (a *App) tell(o core.Outcome) {
	a.sayAll(o.Notes)
	for _, file := range o.Saved {
		a.say("saved %s", file)
	}
}

// done is tell for a command that is there to change something.
func (a *App) done(o core.Outcome, err error) error {
	if a.tell(o); err == nil && len(o.Saved) == 0 {
		a.say("nothing to change")
	}
	return err
}
