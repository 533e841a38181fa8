package files

import "testing"

func TestAMergeKeepsWhatBothSidesDid(t *testing.T) {
	const a, b, c = "  - name: a\n    x: 1\n", "  - name: b\n    x: 1\n", "  - name: c # new\n    x: 1\n"
	const a2, b2 = "  - name: a\n    x: 2\n", "  - name: b\n    x: 2\n"
	list := func(items string) string { return "list:\n" + items }
	for name, m := range map[string]struct {
		base, mine, theirs, want string
		contested                bool
	}{
		"they append":                 {list(a + b), list(a + b2), list(a + b + c), list(a + b2 + c), false},
		"they insert before":          {list(a + b), list(a + b2), list(c + a + b), list(c + a + b2), false},
		"they remove another":         {list(a + b), list(a + b2), list(b), list(b2), false},
		"they reorder":                {list(a + b), list(a2 + b), list(b + a), list(b + a2), false},
		"I reorder":                   {list(a + b), list(b + a), list(a2 + b + c), list(b + a2 + c), false},
		"both append":                 {list(a), list(a + c), list(a + b), list(a + b + c), false},
		"both append the same":        {list(a), list(a + b), list(a + b + c), list(a + b + c), false},
		"I remove, they append":       {list(a + b), list(a), list(a + b + c), list(a + c), false},
		"both start the list":         {"x: 1\n", "x: 1\n" + list(a), "x: 1\n" + list(c), "x: 1\n" + list(c+a), false},
		"I remove the list":           {"x: 1\n" + list(a), "x: 1\n", "x: 1\n" + list(a+c), "x: 1\n" + list(c), false},
		"I remove the map":            {"x: 1\nm:\n  a: 1\n", "x: 1\n", "x: 1\nm:\n  a: 1\n  b: 2\n", "x: 1\nm:\n  b: 2\n", false},
		"words":                       {"args: [a, b]\n", "args: [a, x]\n", "args: [a, b, c]\n", "args: [a, x, c]\n", false},
		"an anchor":                   {"a: &v 1\nb: *v\n", "a: &v 2\nb: *v\n", "a: &v 1\nb: *v\nc: 3\n", "a: &v 2\nb: *v\nc: 3\n", false},
		"they replace what I changed": {list(a + b), list(a + b2), list(a + c), list(a + c + b2), true},
		"they change what I removed":  {list(a + b), list(a), list(a + b2), list(a), true},
		"both change one value":       {list(a), list(a2), list("  - name: a\n    x: 3\n" + c), list(a2 + c), true},
	} {
		got, contested, err := replayFile("v.yaml", []byte(m.base), []byte(m.mine), []byte(m.theirs))
		if err != nil || string(got) != m.want || len(contested) > 0 != m.contested {
			t.Errorf("%s: %v, contested %v:\n%swant\n%s", name, err, contested, got, m.want)
		}
	}
}
