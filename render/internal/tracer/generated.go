package tracer

import (
	"reflect"
	"slices"
	"time"

	"helm-tweak/render/internal/provenance"
)

// stableResult returns what the same call gave in the last render: the same function
// and arguments, at the same occurrence in the same file.
func stableResult(e *evaluator, f *function, args []value, first func() any) any {
	key, _ := keyOf(f, args)
	if e.occurrences == nil {
		e.occurrences = map[callKey]int{}
	}
	e.occurrences[key]++
	key.template, key.occurrence = e.run.Template, e.occurrences[key]
	v, ok := e.stable.get(key)
	if !ok {
		v = first()
		e.stable.put(key, v, 0)
	}
	return v
}

func generated(e *evaluator, v any, args []value) value {
	e.run.generates = true
	return value{v: v, tag: provenance.Mix(append(tags(args), provenance.Generated)...)}
}

func traceGenerate(e *evaluator, f *function, args []value) value {
	e.rec.consumeAll(args)
	if result, ok := e.anyResult(f, args); ok {
		return generated(e, result, args)
	}
	return generated(e, stableResult(e, f, args, func() any { return apply(e, f, args) }), args)
}

// traceCertify keeps a certificate's key when its names change, because finding
// primes takes longer than many keystrokes.
func traceCertify(e *evaluator, f *function, args []value) value {
	e.rec.consumeAll(args)
	if result, ok := e.anyResult(f, args); ok {
		return generated(e, result, args)
	}
	var made any
	key := stableResult(e, f, nil, func() any {
		made = apply(e, f, args)
		return reflect.ValueOf(made).FieldByName("Key").String()
	})
	withKey := append(slices.Clone(args), value{v: key})
	return generated(e, stableResult(e, f, withKey, func() any {
		if made != nil {
			return made
		}
		return apply(e, e.functions[f.name+"WithKey"], withKey)
	}), args)
}

// traceDate is for functions that use the clock unless they are given a time, and
// durationRound, which uses it only when it is.
func traceDate(e *evaluator, f *function, args []value) value {
	given := slices.ContainsFunc(args, func(arg value) bool {
		switch arg.v.(type) {
		case time.Time, *time.Time:
			return true
		case int, int32, int64:
			return f.name != "durationRound"
		}
		return false
	})
	if given == (f.name == "durationRound") {
		return traceGenerate(e, f, args)
	}
	return traceOpaque(e, f, args)
}
