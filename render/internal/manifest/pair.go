package manifest

// A Criterion is one way to tell that two manifests are versions of one object.
type Criterion[T any] struct {
	// Key is the same for both.
	Key func(T) string
	// Unique refuses a key that several counterparts have. Without it, they are taken in order.
	Unique bool
	// Confirm, if set, may refuse a pair.
	Confirm func(from, to T) bool
}

// Pair returns, for each manifest in from, the index of its counterpart in to,
// or -1. None is used twice. Each criterion pairs what those before it left.
func Pair[T any](from, to []T, criteria ...Criterion[T]) []int {
	pairs, taken := make([]int, len(from)), make([]bool, len(to))
	for i := range pairs {
		pairs[i] = -1
	}
	for _, c := range criteria {
		free := map[string][]int{}
		for j, m := range to {
			if !taken[j] {
				key := c.Key(m)
				free[key] = append(free[key], j)
			}
		}
		for i, m := range from {
			if pairs[i] >= 0 || len(free) == 0 {
				continue
			}
			key := c.Key(m)
			if found := free[key]; len(found) > 0 && (!c.Unique || len(found) == 1) && (c.Confirm == nil || c.Confirm(m, to[found[0]])) {
				pairs[i], taken[found[0]], free[key] = found[0], true, found[1:]
			}
		}
	}
	return pairs
}
