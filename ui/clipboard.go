package ui

import (
	"context"
	"os"
	"strings"

	"github.com/atotto/clipboard"
	"github.com/aymanbagabas/go-osc52/v2"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/workspace"
)

func (e *editor) offerCopy() {
	if e.inPreview {
		if i := e.preview.Section(); i >= 0 {
			s := e.preview.Sections()[i]
			e.copy(s.Title, strings.Join(s.Lines, "\n")+"\n")
		}
		return
	}
	live, s, path := e.live, e.ws.Now(), e.tree.Path()
	text, isString := e.tree.Value().(string)
	if !isString {
		text = strings.TrimSuffix(s.YAML(path), "\n")
	}
	e.ask("Copy", "",
		choice{"v", "the value", func() { e.copy("the value", text) }},
		choice{"p", "the path", func() { e.copy("the path", path.String()) }},
		choice{"s", "the --set flag", func() {
			e.background(func() outcome {
				var flags string
				var err error
				live.Do(func(ctx context.Context, engine *workspace.Engine) { flags, err = engine.FlagsFor(ctx, s, path) })
				if err != nil {
					return func() { e.complain("%v", err) }
				}
				return func() { e.copy("the flag", strings.TrimSuffix(flags, "\n")) }
			})
		}},
		choice{"y", "the key and value as YAML", func() {
			v, _ := model.Lookup(s.Shown(), path.UpToList())
			e.copy("the YAML", model.FormatYAML(model.With(nil, path.UpToList(), v)))
		}})
}

// osc52Limit is the most that common terminals accept, before encoding.
const osc52Limit = 74994

// copy uses the system's clipboard locally, and the terminal's over SSH or
// where the system has none.
func (e *editor) copy(what, text string) {
	remote := os.Getenv("SSH_CONNECTION") != "" || os.Getenv("SSH_TTY") != ""
	e.background(func() outcome {
		if !remote && clipboard.WriteAll(text) == nil {
			return func() { e.say("copied %s", what) }
		}
		if len(text) > osc52Limit {
			return func() {
				e.complain("%s is too large for the terminal's clipboard; %s then %s writes an export to a file",
					what, e.keys.Key(keymap.Export), e.keys.Key(keymap.ExportWrite))
			}
		}
		sequence := osc52.New(text).String()
		if os.Getenv("TMUX") != "" { // tmux takes one or passes the other on, by its settings
			sequence += osc52.New(text).Tmux().String()
		} else if os.Getenv("STY") != "" {
			sequence = osc52.New(text).Screen().String()
		}
		if _, err := os.Stdout.WriteString(sequence); err != nil {
			return func() { e.complain("cannot copy: %v", err) }
		}
		return func() { e.say("sent %s to the terminal's clipboard (OSC 52)", what) }
	})
}
