package spelling

import (
	"regexp"
	"sync"
)

// Pattern returns a regular expression that is compiled on first use. Every
// worker is this program too, and would otherwise compile them all as it starts.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
