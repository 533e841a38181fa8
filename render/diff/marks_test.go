package diff

import (
	"maps"
	"strings"
	"testing"
)

func TestMarks(t *testing.T) {
	lines := func(words string) string { return strings.ReplaceAll(words, " ", "\n") + "\n" }
	for now, want := range map[string]Marks{
		"a b c":    {},
		"a x c":    {2: Added},
		"x b y":    {1: Added, 3: Added},
		"a b xc":   {3: Added},
		"a bx c":   {2: Added},
		"a b c d":  {4: Added},
		"a b  c":   {3: Added},
		"a c":      {2: RemovedAbove},
		"a b":      {2: RemovedAbove},
		"b c":      {1: RemovedAbove},
		"a b b c ": {3: Added, 5: Added},
	} {
		if got := marks(lines("a b c"), lines(now)); !maps.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", now, got, want)
		}
	}
}
