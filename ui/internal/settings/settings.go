// Package settings reads the user's one configuration file.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"helm-tweak/keymap"
	"helm-tweak/model"
	"helm-tweak/ui/internal/tui/theme"
)

// Settings are the user's preferences.
type Settings struct {
	Keys        keymap.Map
	Theme       theme.Name
	Mouse       bool
	HideSecrets bool
}

// Default returns the settings of someone without a file.
func Default() Settings { return Settings{Keys: keymap.Default(), Theme: theme.Auto} }

// Path returns where the file is looked for.
func Path() (string, error) {
	if path := os.Getenv("HELM_TWEAK_CONFIG"); path != "" {
		return path, nil
	}
	// Terminal tools are expected to honour the XDG variable on every system.
	dir, err := os.Getenv("XDG_CONFIG_HOME"), error(nil)
	if dir == "" {
		dir, err = os.UserConfigDir()
	}
	return filepath.Join(dir, "helm-tweak", "config.yaml"), err
}

// Load reads the file, if there is one. NO_COLOR overrides its theme.
func Load() (Settings, error) {
	s := Default()
	if path, err := Path(); err == nil {
		data, err := model.ReadFile(path)
		if err == nil {
			s, err = Parse(path, data)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return s, err
		}
	}
	if os.Getenv("NO_COLOR") != "" {
		s.Theme = theme.Mono
	}
	return s, nil
}

// Parse reads settings. An error names the line of the wrong entry.
func Parse(name string, data []byte) (Settings, error) {
	s := Default()
	doc, err := model.ParseDocument(name, data)
	if err != nil {
		return s, err
	}
	wrong := func(p model.Path, format string, args ...any) error {
		at, _ := doc.Locate(p)
		return fmt.Errorf("%s:%d: %s", name, at.Line, fmt.Sprintf(format, args...))
	}
	if twice := doc.Duplicates(); len(twice) > 0 {
		return s, wrong(twice[0].Path, "%s is given twice; the first is on line %d", twice[0].Path, twice[0].First.Line)
	}
	for _, key := range doc.Keys(nil) {
		p, value, ok := model.Keys(key), doc.Values()[key], true
		switch key {
		case "theme":
			if value == nil {
				return s, wrong(p, "theme has no value; choose from %v", theme.Names)
			}
			if s.Theme = theme.Name(fmt.Sprint(value)); !slices.Contains(theme.Names, s.Theme) {
				return s, wrong(p, "no theme is called %v; choose from %v", value, theme.Names)
			}
		case "mouse":
			s.Mouse, ok = value.(bool)
		case "hide-secrets":
			s.HideSecrets, ok = value.(bool)
		case "keys":
			if value != nil && model.TypeOf(value) != model.TypeMap {
				return s, wrong(p, "keys is a map from actions to keys, such as `save: ctrl+w`")
			}
			if s.Keys, err = s.Keys.Rebind(bindings(doc, p)); err != nil {
				if bad, ok := errors.AsType[*keymap.Error](err); ok {
					p = p.Child(string(bad.Action))
				}
				return s, wrong(p, "%v", err)
			}
		default:
			return s, wrong(p, "no setting is called %q; there are theme, mouse, hide-secrets and keys", key)
		}
		if !ok {
			return s, wrong(p, "%s is true or false", key)
		}
	}
	return s, nil
}

// bindings reads the keys as they are spelt: to YAML, y and n are booleans.
func bindings(doc *model.Document, p model.Path) map[keymap.Action][]string {
	changes := map[keymap.Action][]string{}
	for _, action := range doc.Keys(p) {
		paths := []model.Path{p.Child(action)}
		value, _ := model.Lookup(doc.Values(), paths[0])
		if list, ok := value.([]any); ok {
			paths = nil
			for i := range list {
				paths = append(paths, p.Child(action).Item(i))
			}
		}
		keys := []string{}
		for _, at := range paths {
			v, _ := model.Lookup(doc.Values(), at)
			key, isString := v.(string)
			if !isString {
				spelt, _ := doc.Scalar(at)
				key = spelt.Text
			}
			keys = append(keys, key)
		}
		changes[keymap.Action(action)] = keys
	}
	return changes
}
