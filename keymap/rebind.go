package keymap

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An Error is a binding that cannot work.
type Error struct {
	Action  Action
	Problem string
}

func (e *Error) Error() string { return e.Problem }

// Rebind returns the table with other keys for some actions. An empty list
// unbinds one. A key that is bound anew leaves the action that had it by
// default; giving one key to two actions is an *Error.
func (m Map) Rebind(changes map[Action][]string) (Map, error) {
	next := Map{m.Bindings()}
	for _, action := range slices.Sorted(maps.Keys(changes)) {
		i := slices.IndexFunc(next.bindings, func(b Binding) bool { return b.Action == action })
		if i < 0 {
			return m, &Error{action, fmt.Sprintf("no action is called %q; `helm-tweak keys` lists them", action)}
		}
		scope := next.bindings[i].Scope
		for _, key := range changes[action] {
			if problem := unusable(key, scope); problem != "" {
				return m, &Error{action, problem}
			}
			for j, other := range next.bindings {
				if j == i || !overlap(scope, other.Scope) {
					continue
				}
				if slices.Contains(changes[other.Action], key) {
					return m, &Error{action, fmt.Sprintf("%s is given to both %s and %s", key, action, other.Action)}
				}
				next.bindings[j].Keys = slices.DeleteFunc(slices.Clone(other.Keys), func(k string) bool { return k == key })
			}
		}
		next.bindings[i].Keys = changes[action]
	}
	for _, needed := range []Action{Quit, Confirm, Cancel} {
		if next.Key(needed) != "" {
			continue
		}
		culprit := needed
		for action, keys := range changes {
			if slices.Contains(keys, m.Key(needed)) {
				culprit = action
			}
		}
		return m, &Error{culprit, fmt.Sprintf("this leaves %s without a key; give it another", needed)}
	}
	return next, nil
}

// overlap reports whether two scopes listen at the same time.
func overlap(a, b Scope) bool {
	everywhere := func(s Scope) bool { return s == Anywhere || s == Moving }
	return a == b || a != Field && b != Field && (everywhere(a) || everywhere(b))
}

var namedKey = regexp.MustCompile(`^(space|enter|tab|shift\+tab|esc|backspace|delete|insert|f([1-9]|1\d|20)|` +
	`(ctrl\+)?((shift\+)?(up|down|left|right|home|end)|pgup|pgdown)|ctrl\+[a-hj-ln-z@\\\]^_])$`)

func unusable(key string, scope Scope) string {
	bare := strings.TrimPrefix(key, "alt+")
	r, size := utf8.DecodeRuneInString(bare)
	printable := size > 0 && size == len(bare) && unicode.IsPrint(r) && r != ' '
	switch {
	case !printable && !namedKey.MatchString(bare):
		return fmt.Sprintf("%q is not a key; write one character, or a name such as ctrl+w, alt+x, enter, space or f2", key)
	case scope == Field && bare == key && (printable || key == "space"):
		return fmt.Sprintf("%s types text in a field; choose a key with ctrl or alt", key)
	}
	return ""
}
