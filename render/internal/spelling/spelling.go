// Package spelling matches texts: against patterns, and to the word that a
// mistyped one was meant to be.
package spelling

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the words compared, as the distance costs their product.
const longest = 80

// Closest returns the one candidate nearest to word, if any is near enough to
// be a slip: another case or separator, two letters swapped, or up to two
// letters wrong, fewer in a short word.
func Closest(word string, candidates []string) (string, bool) {
	if len(word) > longest {
		return "", false
	}
	folded := fold(word)
	best, bestDistance := "", min((len(folded)+1)/4, 2)+1
	for _, candidate := range candidates {
		if candidate == word || len(candidate) > longest {
			continue
		}
		if d := distance(folded, fold(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best, best != ""
}

// Akin reports whether one name holds the other, or both begin with the same
// word, as replicas and replicaCount do.
func Akin(a, b string) bool {
	const shortest, word = 3, 6
	a, b = fold(a), fold(b)
	if len(a) > len(b) {
		a, b = b, a
	}
	return len(a) >= shortest && strings.Contains(b, a) || len(a) >= word && strings.HasPrefix(b, strings.TrimSuffix(a, "s"))
}

// Same reports whether two words differ only in case and separators.
func Same(a, b string) bool { return fold(a) == fold(b) }

func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(word))
}

// distance counts a swap of neighbours as one slip.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d == 2 && len(a) == len(b) {
		for i := range len(a) - 1 {
			if a[i] != b[i] {
				if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
					return 1
				}
				break
			}
		}
	}
	return d
}
