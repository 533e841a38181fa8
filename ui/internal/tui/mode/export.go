package mode

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"helm-tweak/keymap"
	"helm-tweak/model/export"
	"helm-tweak/ui/internal/core/engine"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/display"
	"helm-tweak/ui/internal/tui/pane"
	"helm-tweak/ui/internal/tui/pane/dialog"
)

// An exporter is the dialog that shows an export, and copies or writes it.
type exporter struct {
	want    engine.Export
	pending bool
	out     export.Output
	err     error
	pager   dialog.Pager
	wrapped int // the width that the pager's lines were made for
}

// Export opens the dialog.
func Export(e Editor) Effect {
	x := &exporter{want: engine.Export{Form: engine.Forms(e.Now())[0], Shell: export.Sh}}
	return All{Open{x}, x.load(e)}
}

func (x *exporter) load(e Editor) Effect {
	s, want := e.Now(), x.want
	x.pending = true
	return Ask(func(ctx context.Context, with *engine.Engine) Then {
		out, err := with.Export(ctx, s, want)
		return func() Effect {
			if want == x.want {
				x.pending, x.out, x.err, x.pager, x.wrapped = false, out, err, dialog.Pager{}, 0
			}
			return nil
		}
	})
}

// cycle returns the element that is some places from now, around the end.
func cycle[T comparable](list []T, now T, by int) T {
	return list[(slices.Index(list, now)+by+len(list))%len(list)]
}

func (x *exporter) Key(e Editor, msg tea.KeyMsg) Effect {
	switch a := dialogAction(e, msg); {
	case a == keymap.Left, msg.Type == tea.KeyShiftTab:
		x.want.Form = cycle(engine.Forms(e.Now()), x.want.Form, -1)
	case a == keymap.Right, a == keymap.Focus, a == keymap.Export:
		x.want.Form = cycle(engine.Forms(e.Now()), x.want.Form, 1)
	case a == keymap.ExportScope:
		x.want.Scope = (x.want.Scope + 1) % engine.Scope(len(scopeNames))
	case a == keymap.ExportShell:
		if x.want.Shell = cycle(export.Shells(), x.want.Shell, 1); x.want.Form != engine.Command {
			x.want.Form = export.Set
		}
	case a == keymap.Cancel:
		return Close{}
	case a == keymap.Mask:
		return Act{a}
	case a == keymap.Copy, a == keymap.Confirm, a == keymap.ExportWrite:
		return x.take(e, msg, a == keymap.ExportWrite)
	default:
		x.pager.Do(a)
		return nil
	}
	return x.load(e)
}

func (x *exporter) take(e Editor, msg tea.KeyMsg, toFile bool) Effect {
	switch {
	case x.pending:
		return Hold{Key: msg, Ready: func() bool { return !x.pending }}
	case x.err != nil:
		return Complain("there is nothing to take in this form")
	case toFile:
		_, extension := engine.About(x.want.Form)
		return Prompt("Write the export to", "export"+extension, x, x.write)
	}
	return All{Close{}, Copy(e, "the export", x.out.Text)}
}

func (x *exporter) write(name string) (Effect, error) {
	write := func() (Effect, error) { return Say("wrote %s", name), files.Writer{}.Write(name, []byte(x.out.Text)) }
	if _, err := os.Lstat(name); err != nil {
		return write()
	}
	return Question("Overwrite?", name+" exists.", Choice{"o", "overwrite it", func() Effect {
		done, err := write()
		if err != nil {
			return Complain("%v", err)
		}
		return done
	}}), nil
}

var scopeNames = []string{engine.ScopeOwn: "your values", engine.ScopeMinimal: "minimal", engine.ScopeMerged: "with defaults"}

func (x *exporter) Draw(e Editor, width, height int) (pane.Frame, []string) {
	th := e.Theme()
	width, height = min(width, 120), min(height, 40)
	var tabs []string
	for _, form := range engine.Forms(e.Now()) {
		if form == x.want.Form {
			tabs = append(tabs, th.Selected.Apply("["+string(form)+"]"))
		} else {
			tabs = append(tabs, th.Dim.Apply(string(form)))
		}
	}
	about, _ := engine.About(x.want.Form)
	if x.want.Form == export.Set || x.want.Form == engine.Command {
		about += " (" + string(x.want.Shell) + ")"
	}
	lines := append(pane.Indented(strings.Split(ansi.Wrap(strings.Join(tabs, " "), max(width-2, 1), ""), "\n")), " "+th.Dim.Apply(about), "")
	if x.wrapped != width {
		x.wrapped, x.pager.Lines = width, x.body(e, width-2)
	}
	f := frame(e, "Export")
	f.Note = scopeNames[x.want.Scope]
	body, percent, more := x.pager.View(max(height-len(lines), 1))
	if more {
		f.Note += fmt.Sprint(" · ", percent, "%")
	}
	if x.pending {
		body = []string{" " + th.Dim.Apply("Checking the export…")}
	} else if e.Masked() && x.err == nil {
		body = append(x.notes(e, width-2), " "+th.Dim.Apply("Hidden while secrets are. Copying and writing work; "+e.Keys().Key(keymap.Mask)+" shows it."))
	}
	lines = append(lines, body...)
	return f, append(lines, make([]string, max(height-len(lines), 0))...)
}

func (x *exporter) body(e Editor, width int) []string {
	if x.err != nil {
		return pane.Indented(pane.Wrap(x.err.Error(), e.Theme().Error, width, 10))
	}
	text := strings.ReplaceAll(display.Text(strings.TrimSuffix(x.out.Text, "\n")), "\t", "␉")
	if x.want.Form == export.Set {
		text = strings.ReplaceAll(text, " --set", "\n--set")
	}
	return append(x.notes(e, width), pane.Indented(strings.Split(ansi.Hardwrap(text, width, true), "\n"))...)
}

func (x *exporter) notes(e Editor, width int) []string {
	var lines []string
	for _, note := range x.out.Notes {
		lines = append(append(lines, pane.Wrap("Note: "+note, e.Theme().Warning, width, 4)...), "")
	}
	return pane.Indented(lines)
}

func (x *exporter) Hints() []Hint {
	return []Hint{{keymap.Focus, "form"}, {keymap.Copy, ""}, {keymap.ExportWrite, ""}, {keymap.ExportScope, ""}, {keymap.ExportShell, ""}, {keymap.Cancel, "close"}}
}
