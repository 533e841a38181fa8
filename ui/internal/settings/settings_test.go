package settings

import (
	"reflect"
	"strings"
	"testing"

	"helm-tweak/keymap"
	"helm-tweak/ui/internal/tui/theme"
)

func TestSpellingsGiveTheSameSettings(t *testing.T) {
	const clean = "theme: light\nmouse: true\nkeys:\n  edit: y\n  quit: [Q, 1]\n"
	want := Settings{Theme: theme.Light, Mouse: true}
	want.Keys, _ = keymap.Default().Rebind(map[keymap.Action][]string{keymap.Edit: {"y"}, keymap.Quit: {"Q", "1"}})
	for _, text := range []string{
		clean, "\ufeff" + clean, "---\n" + clean, strings.TrimSpace(clean), strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.ReplaceAll(clean, "  ", "     "), `{"theme": "light", "mouse": true, "keys": {"edit": "y", "quit": ["Q", 1]}}`,
	} {
		if got, err := Parse("config.yaml", []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives other settings: %v", text, err)
		}
	}
	for _, text := range []string{"", "# nothing\n", "keys:\n"} {
		if got, err := Parse("config.yaml", []byte(text)); err != nil || !reflect.DeepEqual(got, Default()) {
			t.Errorf("%q does not give the defaults: %v", text, err)
		}
	}
}

func TestAWrongEntryNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"theme: pink":                  "config.yaml:2: no theme is called pink",
		"theme:":                       "config.yaml:2: theme has no value",
		"colour: dark":                 `config.yaml:2: no setting is called "colour"`,
		"mouse: sometimes":             "config.yaml:2: mouse is true or false",
		"keys: [a]":                    "config.yaml:2: keys is a map",
		"keys:\n  edit: i\n  save: ^S": `config.yaml:4: "^S" is not a key`,
		"mouse: true\nmouse: false":    "config.yaml:3: mouse is given twice",
		"keys: {edit: i":               "config.yaml:2",
	} {
		if _, err := Parse("config.yaml", []byte("# mine\n"+text+"\n")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v; want %q", text, err, want)
		}
	}
}
