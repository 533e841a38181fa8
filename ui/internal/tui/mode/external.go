package mode

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/render/secret"
	"helm-tweak/ui/internal/tui/pane/field"
)

func userEditor() string {
	fallback := "vi"
	if runtime.GOOS == "windows" {
		fallback = "notepad"
	}
	return cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), fallback)
}

// editorCommand returns the user's editor, opened on a line of a file.
func editorCommand(file string, line int) (*exec.Cmd, error) {
	setting := userEditor()
	words := []string{setting}
	if _, err := exec.LookPath(setting); err != nil { // not a bare path, so it has arguments
		words, err = shell.Fields(setting, nil)
		if err != nil || len(words) == 0 {
			return nil, fmt.Errorf("cannot read the editor command %q; set $EDITOR", setting)
		}
	}
	if slices.Contains([]string{"vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "hx"}, filepath.Base(words[0])) {
		words = append(words, fmt.Sprint("+", line))
	}
	return exec.Command(words[0], append(words[1:], file)...), nil
}

// EditOutside opens the value at path in the user's editor.
func EditOutside(e Editor, path model.Path) Effect {
	if refused := sealed(e.Now(), path); refused != nil {
		return refused
	}
	return newValueField(e, path).external(e)
}

// offerExternal asks before text that no field can hold goes to the user's editor.
func (f *valueField) offerExternal(e Editor) Effect {
	why := "This text has tabs or control characters, which a field would change."
	if field.IsPlain(f.text()) {
		why = "This text is too long for a field."
	}
	return Question("Edit it outside?", why, Choice{"e", "open it in " + userEditor(), func() Effect { return f.external(e) }})
}

// external continues the text in the user's editor.
func (f *valueField) external(e Editor) Effect {
	text, line, name := f.text(), 1, "value.yaml"
	if f.area != nil {
		line = f.area.Line()
	}
	if edit, _ := f.read(f.reading); model.TypeOf(edit.Value) == model.TypeString && text != "" && f.own == nil {
		name = "value.txt"
		if key := f.path.Last().Key(); filepath.Ext(key) != "" && !strings.ContainsAny(key, `/\:`) {
			name = "value" + filepath.Ext(key) // for the editor's highlighting
		}
	}
	return outside(name, []byte(text), line, func(edited []byte) Effect {
		return f.takeBack(e, text, string(edited))
	})
}

// outside gives the user's editor a copy of a text, in a folder that only the user can enter.
func outside(name string, text []byte, line int, back func(edited []byte) Effect) Effect {
	dir, err := os.MkdirTemp("", "helm-tweak-")
	if err != nil {
		return Complain("%v", err)
	}
	file := filepath.Join(dir, name)
	cmd, err := editorCommand(file, line)
	err = errors.Join(err, os.WriteFile(file, text, 0o600))
	if err != nil {
		return Complain("%v", errors.Join(err, os.RemoveAll(dir)))
	}
	return Exec{cmd, func(err error) Then {
		data, readErr := model.ReadFile(file)
		_ = os.RemoveAll(dir)
		if err != nil || readErr != nil {
			return Just(Complain("%s: %v; nothing was changed", cmd.Args[0], cmp.Or(err, readErr)))
		}
		return func() Effect { return back(data) }
	}}
}

// takeBack commits what the user's editor made of text.
func (f *valueField) takeBack(e Editor, text, edited string) Effect {
	if !strings.HasSuffix(text, "\n") && (text != "" || strings.Count(edited, "\n") == 1) {
		edited = strings.TrimSuffix(strings.TrimSuffix(edited, "\n"), "\r") // editors end every file so
	}
	f.line, f.area, f.outside = nil, nil, edited
	if field.FitsLine(edited) && f.reading == asTyped {
		f.line = field.NewLine(edited)
	}
	return f.confirmOutside(e)
}

// confirmOutside commits text that did not come through a widget. If it does
// not parse, it is kept for another try.
func (f *valueField) confirmOutside(e Editor) Effect {
	done, err := f.confirm(e)
	switch {
	case err == nil:
		return done
	case field.FitsArea(f.text()):
		return All{Close{}, f.open(e, f.text()), refusal(e, err)}
	}
	return insist("The text cannot be used", err.Error(), chooseFirst,
		Choice{"e", "edit it again", func() Effect { return f.external(e) }},
		Choice{"d", "discard it", Just(Preview{})})
}

func chooseFirst() Effect { return Say("your text would be lost; d discards it") }

// EditFile opens a whole file in the user's editor, with its unsaved edits. What comes back is one more edit.
func EditFile(e Editor, doc *model.Document, line int) Effect {
	name := doc.Name()
	if doc.Encrypted() {
		return Complain("%v", &model.EncryptedError{File: name})
	}
	was, _ := e.Now().Files.Read(name) // a new file is empty
	var open func(text []byte, line int) Effect
	var take func(edited []byte) Effect
	open = func(text []byte, line int) Effect {
		return outside(filepath.Base(cmp.Or(name, "values.yaml")), text, line, take)
	}
	take = func(edited []byte) Effect {
		if bytes.Equal(edited, was) {
			return Say("nothing was changed")
		}
		discard := Choice{"d", "discard my text", Just(nil)}
		if now, _ := e.Now().Files.Read(name); !bytes.Equal(now, was) {
			was = now
			return insist("Changed on disk", name+" has changed meanwhile.", chooseFirst, Choice{"o", "take my text in its place", func() Effect { return take(edited) }}, discard)
		}
		next, err := e.Now().WithText(name, edited)
		if err != nil {
			if syntax, ok := errors.AsType[*model.SyntaxError](err); ok {
				line = max(syntax.Line, 1)
			}
			return insist("The text cannot be used", secret.Error(err), chooseFirst, Choice{"e", "edit it again", func() Effect { return open(edited, line) }}, discard)
		}
		return Commit{Next: next, Named: []string{name}, Done: fmt.Sprintf("took in %s; %s saves it", cmp.Or(name, "the text"), e.Keys().Key(keymap.Save))}
	}
	return open(was, line)
}
