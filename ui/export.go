package ui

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
	"helm-tweak/ui/internal/pane"
	"helm-tweak/ui/internal/pane/dialog"
	"helm-tweak/ui/internal/safe"
	"helm-tweak/ui/internal/workspace"
)

// An exporter is the dialog that shows an export, and copies or writes it.
type exporter struct {
	*editor
	want    workspace.Export
	pending bool
	out     export.Output
	err     error
	pager   dialog.Pager
	wrapped int // the width that the pager's lines were made for
}

func (e *editor) openExport() {
	x := &exporter{editor: e, want: workspace.Export{Form: export.Values, Shell: export.Sh}}
	e.mode = x
	x.load()
}

func (x *exporter) load() {
	live, s, want := x.live, x.ws.Now(), x.want
	x.pending = true
	x.background(func() outcome {
		var out export.Output
		var err error
		live.Do(func(ctx context.Context, engine *workspace.Engine) { out, err = engine.Export(ctx, s, want) })
		return func() {
			if want == x.want {
				x.pending, x.out, x.err, x.pager, x.wrapped = false, out, err, dialog.Pager{}, 0
			}
		}
	})
}

// cycle returns the element that is some places from now, around the end.
func cycle[T comparable](list []T, now T, by int) T {
	return list[(slices.Index(list, now)+by+len(list))%len(list)]
}

func (x *exporter) key(msg tea.KeyMsg) {
	was := x.want
	switch a := x.dialogAction(msg); {
	case a == keymap.Cancel:
		x.mode = nil
	case a == keymap.Left, msg.Type == tea.KeyShiftTab:
		x.want.Form = cycle(export.Forms(), was.Form, -1)
	case a == keymap.Right, a == keymap.Focus, a == keymap.Export:
		x.want.Form = cycle(export.Forms(), was.Form, 1)
	case a == keymap.ExportScope:
		x.want.Scope = (was.Scope + 1) % workspace.Scope(len(scopeNames))
	case a == keymap.ExportShell:
		x.want.Form, x.want.Shell = export.Set, cycle(export.Shells(), was.Shell, 1)
	case a == keymap.Mask:
		x.setMasked(!x.masked)
	case a != keymap.Copy && a != keymap.Confirm && a != keymap.ExportWrite:
		x.pager.Do(a)
	case x.pending:
		x.hold(msg, func() bool { return !x.pending })
	case x.err != nil:
		x.complain("there is nothing to take in this form")
	case a == keymap.ExportWrite:
		x.prompt("Write the export to", "export"+was.Form.Extension(), x.write)
	default:
		x.mode = nil
		x.copy("the export", x.out.Text)
	}
	if x.want != was {
		x.load()
	}
}

func (x *exporter) write(name string) error {
	write := func() error {
		err := workspace.WriteFile(name, []byte(x.out.Text))
		if err == nil {
			x.say("wrote %s", name)
		}
		return err
	}
	if _, err := os.Lstat(name); err != nil {
		return write()
	}
	x.ask("Overwrite?", name+" exists.", choice{"o", "overwrite it", func() {
		if err := write(); err != nil {
			x.complain("%v", err)
		}
	}})
	return nil
}

var scopeNames = []string{workspace.ScopeOwn: "your values", workspace.ScopeMinimal: "minimal", workspace.ScopeMerged: "with defaults"}

func (x *exporter) draw(width, height int) (pane.Frame, []string) {
	width, height = min(width, 120), min(height, 40)
	var tabs []string
	for _, form := range export.Forms() {
		if form == x.want.Form {
			tabs = append(tabs, x.theme.Selected.Apply("["+string(form)+"]"))
		} else {
			tabs = append(tabs, x.theme.Dim.Apply(string(form)))
		}
	}
	about := x.want.Form.Doc()
	if x.want.Form == export.Set {
		about += " (" + string(x.want.Shell) + ")"
	}
	lines := append(indented(strings.Split(ansi.Wrap(strings.Join(tabs, " "), max(width-2, 1), ""), "\n")), " "+x.theme.Dim.Apply(about), "")
	if x.wrapped != width {
		x.wrapped, x.pager.Lines = width, x.body(width-2)
	}
	frame := x.frame("Export")
	frame.Note = scopeNames[x.want.Scope]
	body, percent, more := x.pager.View(max(height-len(lines), 1))
	if more {
		frame.Note += fmt.Sprint(" · ", percent, "%")
	}
	if x.pending {
		body = []string{" " + x.theme.Dim.Apply("Checking the export…")}
	} else if x.masked && x.err == nil {
		body = append(x.notes(width-2), " "+x.theme.Dim.Apply("Hidden while secrets are. Copying and writing work; "+x.keys.Key(keymap.Mask)+" shows it."))
	}
	lines = append(lines, body...)
	return frame, append(lines, make([]string, max(height-len(lines), 0))...)
}

func (x *exporter) body(width int) []string {
	if x.err != nil {
		return indented(pane.Wrap(x.err.Error(), x.theme.Error, width, 10))
	}
	text := strings.ReplaceAll(safe.Text(strings.TrimSuffix(x.out.Text, "\n")), "\t", "␉")
	if x.want.Form == export.Set {
		text = strings.ReplaceAll(text, " --set", "\n--set")
	}
	return append(x.notes(width), indented(strings.Split(ansi.Hardwrap(text, width, true), "\n"))...)
}

func (x *exporter) notes(width int) []string {
	var lines []string
	for _, note := range x.out.Notes {
		lines = append(append(lines, pane.Wrap("Note: "+note, x.theme.Warning, width, 4)...), "")
	}
	return indented(lines)
}

func (x *exporter) hints() []hint {
	return []hint{{keymap.Focus, "form"}, {keymap.Copy, ""}, {keymap.ExportWrite, ""}, {keymap.ExportScope, ""}, {keymap.ExportShell, ""}, {keymap.Cancel, "close"}}
}
