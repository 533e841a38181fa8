//go:build integration

package differential

import (
	"os"
	"strings"
)

// Full reports whether $HELM_TWEAK_FULL asks for whole sweeps, and not the seeded samples that CI runs.
func Full() bool { return os.Getenv("HELM_TWEAK_FULL") != "" }

// BadValues returns wrong values to put in the place of one: other types, bad
// names, numbers out of range, and empty and over-long strings.
func BadValues(value any) []any {
	switch v := value.(type) {
	case string:
		return []any{
			"", "Bad_Name!", "has space", "-dash-", "a/b/c", "../up", "9lives", strings.ToUpper(v), v + "x",
			strings.Repeat("a", 64), strings.Repeat("a", 300), 123.0, true, []any{"a"}, map[string]any{"a": "b"}, nil,
		}
	case float64, int64:
		return []any{-1.0, 0.0, 2.0, 101.0, 70000.0, 99999999999.0, 1.5, "abc", "5", "", true, []any{1.0}, nil}
	case bool:
		return []any{!v, "yes please", 2.0, nil}
	case []any:
		bad := []any{"text", 5.0, map[string]any{"a": "b"}, []any{}, []any{"Bad Item"}, []any{5.0}, []any{map[string]any{"name": "Bad_Name"}}, []any{map[string]any{}}, nil}
		if len(v) > 0 {
			bad = append(bad, append([]any{v[0]}, v...))
		}
		return bad
	case map[string]any:
		return []any{
			"text", 5.0, []any{"a"}, map[string]any{}, map[string]any{"bad key!": "x"}, map[string]any{"a": 5.0},
			map[string]any{"a": "bad value!"}, map[string]any{"a": map[string]any{"b": "c"}}, nil,
		}
	}
	return []any{"Bad_Name!", -1.0, true, []any{"a"}, map[string]any{"a": "b"}}
}
