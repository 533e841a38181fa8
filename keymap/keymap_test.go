package keymap

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestTheDefaultsCouldBeWrittenInSettings(t *testing.T) {
	all := map[Action][]string{}
	for _, b := range defaults {
		if _, twice := all[b.Action]; twice {
			t.Errorf("%s has two rows", b.Action)
		}
		all[b.Action] = b.Keys
	}
	if _, err := Default().Rebind(all); err != nil {
		t.Error(err)
	}
}

func TestRebindTakesAKeyFromItsOwner(t *testing.T) {
	m, err := Default().Rebind(map[Action][]string{Edit: {"j", "space"}, Remove: {}})
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]Action{"j": Edit, " ": Edit, "down": Down, "e": "", "D": ""} {
		if got := m.Lookup(key, Tree, Moving, Anywhere); got != want {
			t.Errorf("%q does %q; want %q", key, got, want)
		}
	}
	if got := Default().Binding(Down).Keys; !slices.Equal(got, []string{"j", "down"}) {
		t.Errorf("the defaults changed: %v", got)
	}
}

func TestRebindRefuses(t *testing.T) {
	for want, changes := range map[string]map[Action][]string{
		"no action is called": {"sav": {"w"}},
		"is not a key":        {Save: {"control+s"}},
		"given to both":       {Edit: {"i"}, Save: {"i"}},
		"types text":          {Confirm: {"x"}},
		"quit without a key":  {Quit: {}},
	} {
		_, err := Default().Rebind(changes)
		if bad, ok := errors.AsType[*Error](err); !ok || !strings.Contains(bad.Problem, want) || changes[bad.Action] == nil {
			t.Errorf("%v gives %v; want %q", changes, err, want)
		}
	}
}

func TestNoTwoActionsShareAKey(t *testing.T) {
	for i, a := range defaults {
		for _, b := range defaults[:i] {
			for _, key := range a.Keys {
				if overlap(a.Scope, b.Scope) && slices.Contains(b.Keys, key) {
					t.Errorf("%s is the key of both %s and %s", key, b.Action, a.Action)
				}
			}
		}
	}
}
