package protocol

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"

	"helm-tweak/model"
	"helm-tweak/render/internal/merge"
)

// A Patch turns one values tree into another. It has its own encoding because
// JSON loses the difference between int64 and float64, which templates print
// differently, and gob cannot carry nil.
type Patch []byte

const (
	opEnd byte = iota
	opDelete
	opMap
	opNil
	opTrue
	opFalse
	opString
	opFloat
	opInt64
	opInt
	opList
)

// Diff returns the patch from before to after. It is empty if they are equal.
func Diff(before, after model.Values) Patch {
	if merge.Equal(before, after) {
		return nil
	}
	return Patch(nil).entries(before, after)
}

func (p Patch) entries(before, after model.Values) Patch {
	for key := range before {
		if _, kept := after[key]; !kept {
			p = append(p, opDelete).text(key)
		}
	}
	for key, v := range after {
		if old, existed := before[key]; !existed || !merge.Equal(old, v) {
			p = append(p, opMap).text(key).value(old, v)
		}
	}
	return append(p, opEnd)
}

func (p Patch) text(s string) Patch {
	return append(binary.AppendUvarint(p, uint64(len(s))), s...)
}

func (p Patch) value(old, v any) Patch {
	switch v := v.(type) {
	case nil:
		return append(p, opNil)
	case bool:
		if v {
			return append(p, opTrue)
		}
		return append(p, opFalse)
	case string:
		return append(p, opString).text(v)
	case float64:
		return binary.AppendUvarint(append(p, opFloat), math.Float64bits(v))
	case int64:
		return binary.AppendUvarint(append(p, opInt64), uint64(v))
	case int:
		return binary.AppendUvarint(append(p, opInt), uint64(v))
	case []any:
		p = binary.AppendUvarint(append(p, opList), uint64(len(v)))
		for _, item := range v {
			p = p.value(nil, item)
		}
		return p
	case model.Values:
		before, _ := old.(model.Values)
		return append(p, opMap).entries(before, v)
	}
	// Any other Go value is taken as Helm would read it from a file.
	var plain any
	if text, err := json.Marshal(v); err == nil {
		_ = json.Unmarshal(text, &plain)
	}
	return p.value(old, plain)
}

// Apply returns the patched tree, which shares what did not change.
func (p Patch) Apply(before model.Values) model.Values {
	if len(p) == 0 {
		return before
	}
	r := patchReader(p)
	return r.entries(before)
}

type patchReader []byte

func (r *patchReader) take(n uint64) []byte {
	taken := (*r)[:n]
	*r = (*r)[n:]
	return taken
}

func (r *patchReader) number() uint64 {
	n, size := binary.Uvarint(*r)
	*r = (*r)[size:]
	return n
}

func (r *patchReader) entries(before model.Values) model.Values {
	after := make(model.Values, len(before))
	maps.Copy(after, before)
	for op := r.take(1)[0]; op != opEnd; op = r.take(1)[0] {
		key := string(r.take(r.number()))
		if op == opDelete {
			delete(after, key)
		} else {
			after[key] = r.value(before[key])
		}
	}
	return after
}

func (r *patchReader) value(old any) any {
	switch op := r.take(1)[0]; op {
	case opTrue, opFalse:
		return op == opTrue
	case opString:
		return string(r.take(r.number()))
	case opFloat:
		return math.Float64frombits(r.number())
	case opInt64:
		return int64(r.number())
	case opInt:
		return int(r.number())
	case opList:
		items := make([]any, r.number())
		for i := range items {
			items[i] = r.value(nil)
		}
		return items
	case opMap:
		before, _ := old.(model.Values)
		return r.entries(before)
	}
	return nil
}
