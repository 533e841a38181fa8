package core

import (
	"context"
	"testing"
)

func TestACacheForgetsWhatWasAskedForLongestAgo(t *testing.T) {
	var c cache[string, string]
	loaded := ""
	ask := func(keys ...string) {
		for _, key := range keys {
			if _, err := c.get(t.Context(), key, func(context.Context) (string, error) { loaded += key + " "; return key, nil }); err != nil {
				t.Fatal(err)
			}
		}
	}
	ask("aa", "bb", "cc", "aa")
	c.trim(5, func(v string) int { return len(v) })
	if ask("aa", "bb", "cc"); loaded != "aa bb cc bb " {
		t.Errorf("loaded %s", loaded)
	}
}
