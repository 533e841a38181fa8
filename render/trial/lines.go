package trial

import (
	"slices"
	"strings"

	"helm-tweak/render"
	"helm-tweak/render/internal/spelling"
)

// A LineChange is one line that differs between two renders.
type LineChange struct{ Before, After string }

// ChangedLines compares two renders line by line, leaving out generated values
// and digests, which only follow other changes. It reports false if lines came or went.
func ChangedLines(a, b *render.Result) (changes []LineChange, sameShape bool) {
	if len(a.Manifests) != len(b.Manifests) {
		return nil, false
	}
	for i, m := range a.Manifests {
		if m.Text == b.Manifests[i].Text {
			continue
		}
		before, after := strings.Split(m.Text, "\n"), strings.Split(b.Manifests[i].Text, "\n")
		if len(before) != len(after) {
			return nil, false
		}
		for j := range before {
			if before[j] != after[j] && !m.Generated(j+1) && !onlyDigestsDiffer(before[j], after[j]) {
				changes = append(changes, LineChange{before[j], after[j]})
			}
		}
	}
	return changes, true
}

// hexWord matches a digest, even one that a chart has cut short for a name.
var hexWord = spelling.Pattern(`\b[0-9a-f]{8,}\b`)

// onlyDigestsDiffer reports whether two lines are the same but for hexadecimal
// words of one length. Two words of digits alone are numbers.
func onlyDigestsDiffer(a, b string) bool {
	return slices.Equal(hexWord().Split(a, -1), hexWord().Split(b, -1)) &&
		slices.EqualFunc(hexWord().FindAllString(a, -1), hexWord().FindAllString(b, -1), func(x, y string) bool {
			return x == y || len(x) == len(y) && strings.ContainsAny(x+y, "abcdef")
		})
}

// LineCount counts the lines of all manifests.
func LineCount(r *render.Result) (lines int) {
	for _, m := range r.Manifests {
		lines += 1 + strings.Count(m.Text, "\n")
	}
	return lines
}

// linesDifferByDigests reports whether two texts are the same line for line, but for digests.
func linesDifferByDigests(a, b string) bool {
	return slices.EqualFunc(strings.Split(a, "\n"), strings.Split(b, "\n"), func(x, y string) bool { return x == y || onlyDigestsDiffer(x, y) })
}
