package mode

import (
	"context"
	"os"
	"strings"

	"github.com/atotto/clipboard"
	"github.com/aymanbagabas/go-osc52/v2"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/core/engine"
)

// OfferCopy asks which form of the key at path to copy.
func OfferCopy(e Editor, path model.Path) Effect {
	s := e.Now()
	value, _ := model.Lookup(s.Basis(), path)
	text, isString := value.(string)
	if !isString {
		text = strings.TrimSuffix(s.YAML(path), "\n")
	}
	flag := Ask(func(ctx context.Context, with *engine.Engine) Then {
		flags, err := with.FlagsFor(ctx, s, path)
		if err != nil {
			return Just(Complain("%v", err))
		}
		return func() Effect { return Copy(e, "the flag", strings.TrimSuffix(flags, "\n")) }
	})
	return Question("Copy", "",
		Choice{"v", "the value", Just(Copy(e, "the value", text))},
		Choice{"p", "the path", Just(Copy(e, "the path", path.String()))},
		Choice{"s", "the --set flag", Just(flag)},
		Choice{"y", "the key and value as YAML", func() Effect {
			v, _ := model.Lookup(s.Shown(), path.UpToList())
			return Copy(e, "the YAML", model.FormatYAML(model.With(nil, path.UpToList(), v)))
		}})
}

// osc52Limit is the most that common terminals accept, before encoding.
const osc52Limit = 74994

// Copy uses the system's clipboard locally, and the terminal's over SSH or
// where the system has none.
func Copy(e Editor, what, text string) Effect {
	keys, remote := e.Keys(), os.Getenv("SSH_CONNECTION") != "" || os.Getenv("SSH_TTY") != ""
	return Work(func() Then {
		copied := !remote && clipboard.WriteAll(text) == nil
		switch {
		case copied:
			return Just(Say("copied %s", what))
		case len(text) > osc52Limit:
			return Just(Complain("%s is too large for the terminal's clipboard; %s then %s writes an export to a file",
				what, keys.Key(keymap.Export), keys.Key(keymap.ExportWrite)))
		}
		sequence := osc52.New(text).String()
		if os.Getenv("TMUX") != "" { // tmux takes one or passes the other on, by its settings
			sequence += osc52.New(text).Tmux().String()
		} else if os.Getenv("STY") != "" {
			sequence = osc52.New(text).Screen().String()
		}
		if _, err := os.Stdout.WriteString(sequence); err != nil {
			return Just(Complain("cannot copy: %v", err))
		}
		return Just(Say("sent %s to the terminal's clipboard (OSC 52)", what))
	})
}
