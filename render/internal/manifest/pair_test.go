package manifest

import (
	"slices"
	"strings"
	"testing"
)

func TestPair(t *testing.T) {
	whole := Criterion[string]{Key: func(s string) string { return s }}
	first := func(s string) string { return s[:1] }
	from, to := strings.Fields("a1 a2 a2 b1 c1"), strings.Fields("a2 a3 b2 b3")
	for _, c := range []struct {
		then Criterion[string]
		want []int
	}{
		{Criterion[string]{Key: first}, []int{1, 0, -1, 2, -1}},
		{Criterion[string]{Key: first, Unique: true}, []int{1, 0, -1, -1, -1}},
		{Criterion[string]{Key: first, Confirm: func(from, _ string) bool { return from != "a1" }}, []int{-1, 0, 1, 2, -1}},
	} {
		if got := Pair(from, to, whole, c.then); !slices.Equal(got, c.want) {
			t.Errorf("got %v, want %v", got, c.want)
		}
	}
}
