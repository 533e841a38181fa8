package ui

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"mvdan.cc/sh/v3/shell"

	"helm-tweak/model"
	"helm-tweak/ui/internal/pane/field"
)

// editorCommand returns the user's editor, opened on a line of a file.
func editorCommand(file string, line int) (*exec.Cmd, error) {
	fallback := "vi"
	if runtime.GOOS == "windows" {
		fallback = "notepad"
	}
	setting := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), fallback)
	words := []string{setting}
	if _, err := exec.LookPath(setting); err != nil { // not a bare path, so it has arguments
		if words, err = shell.Fields(setting, nil); err != nil || len(words) == 0 {
			return nil, fmt.Errorf("cannot read the editor command %q; set $EDITOR", setting)
		}
	}
	if slices.Contains([]string{"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "hx"}, filepath.Base(words[0])) {
		words = append(words, fmt.Sprint("+", line))
	}
	return exec.Command(words[0], append(words[1:], file)...), nil
}

// openExternal continues the text in the user's editor, in a folder that only
// the user can enter.
func (f *valueField) openExternal() {
	text, line, name := f.text(), 1, "value.yaml"
	if f.area != nil {
		line = f.area.Line()
	}
	if edit, _ := f.read(f.reading); model.TypeOf(edit.Value) == model.TypeString && text != "" {
		if name = "value.txt"; filepath.Ext(f.path.Last().Key()) != "" && !strings.ContainsAny(f.path.Last().Key(), `/\:`) {
			name = "value" + filepath.Ext(f.path.Last().Key()) // for the editor's highlighting
		}
	}
	dir, err := os.MkdirTemp("", "helm-tweak-")
	if err != nil {
		f.complain("%v", err)
		return
	}
	file := filepath.Join(dir, name)
	cmd, err := editorCommand(file, line)
	if err = errors.Join(err, os.WriteFile(file, []byte(text), 0o600)); err != nil {
		f.complain("%v", errors.Join(err, os.RemoveAll(dir)))
		return
	}
	f.away.Store(true)
	f.run(tea.ExecProcess(cmd, func(err error) tea.Msg {
		f.away.Store(false)
		data, readErr := model.ReadFile(file)
		_ = os.RemoveAll(dir)
		return outcome(func() {
			if f.resumed(); err != nil || readErr != nil {
				f.complain("%s: %v; nothing was changed", cmd.Args[0], cmp.Or(err, readErr))
				return
			}
			edited := string(data)
			if !strings.HasSuffix(text, "\n") && (text != "" || strings.Count(edited, "\n") == 1) {
				edited = strings.TrimSuffix(strings.TrimSuffix(edited, "\n"), "\r") // editors end every file so
			}
			f.line, f.area, f.outside = nil, nil, edited
			if field.FitsLine(edited) && f.reading == asTyped {
				f.line = field.NewLine(edited)
			}
			f.confirmOutside()
		})
	}))
}

// confirmOutside commits text that did not come through a widget. If it does
// not parse, it is kept for another try.
func (f *valueField) confirmOutside() {
	if f.mode = nil; f.confirm() {
		return
	}
	problem := f.notice
	if field.FitsArea(f.text()) {
		f.open(f.text())
		f.notice = problem
		return
	}
	f.notice = notice{}
	f.ask("The text cannot be used", problem.text,
		choice{"e", "edit it again", f.openExternal},
		choice{"d", "discard it", func() { f.submit() }})
}

// resumed restores what another program may have switched off.
func (e *editor) resumed() {
	if e.mouse {
		e.run(tea.EnableMouseCellMotion)
	}
}
