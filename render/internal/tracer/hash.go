package tracer

import (
	"fmt"
	"hash/maphash"
	"math"
	"math/bits"

	"helm-tweak/model/helm"
)

// maxNesting is far past any real value, so a walk that reaches it has met a
// map that contains itself.
const maxNesting = 2000

var seed = maphash.MakeSeed()

func combine(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd1b54a32d192ed03)
	return high ^ low
}

// A hasher sums up values, types included, since templates can tell them apart.
type hasher struct {
	endless bool
	// builtin is set after meeting .Chart or .Files, which are constant at their
	// own locations and are not looked into.
	builtin bool
	// contexts leaves templateKey out of the charts' dots.
	contexts bool
}

func fingerprint(v any, d depth, contexts bool) uint64 {
	h := hasher{contexts: contexts}
	sum := h.sum(v, d, 0)
	if h.endless {
		return 0
	}
	return sum | 2
}

func (h *hasher) sum(v any, d depth, level int) uint64 {
	h.endless = h.endless || level > maxNesting
	if h.endless {
		return 0
	}
	switch v := v.(type) {
	case nil:
		return 1
	case string:
		return combine(2, maphash.String(seed, v))
	case bool:
		return combine(3, maphash.Comparable(seed, v))
	case float64:
		return combine(4, maphash.Comparable(seed, math.Float64bits(v)))
	case int64:
		return combine(5, maphash.Comparable(seed, v))
	case int:
		return combine(6, maphash.Comparable(seed, v))
	case []any:
		sum := maphash.Comparable(seed, v == nil)
		for _, item := range v {
			sum = combine(sum, h.sum(item, everything, level+1))
		}
		return combine(7, sum)
	case map[string]any:
		return combine(8, h.entries(v, d, level))
	}
	if m, typed := asMap(v); typed {
		return combine(9, h.entries(m, d, level))
	}
	if helm.IsCapabilities(v) {
		return combine(10, maphash.Comparable(seed, v))
	}
	if helm.IsConstant(v) {
		h.builtin = true
		return 11
	}
	return maphash.String(seed, fmt.Sprintf("%T %#v", v, v))
}

func (h *hasher) entries(m map[string]any, d depth, level int) uint64 {
	sum := maphash.Comparable(seed, m == nil)
	switch d {
	case surface:
		return sum
	case emptiness:
		return sum + uint64(min(len(m), 1))
	}
	isContext := helm.IsCapabilities(m["Capabilities"])
	for name, v := range m {
		if h.contexts && isContext && name == templateKey {
			continue
		}
		entry := maphash.String(seed, name)
		if d == everything {
			entry = combine(entry, h.sum(v, d, level+1))
		}
		sum += entry
	}
	return sum
}
