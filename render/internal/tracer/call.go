package tracer

import (
	"reflect"
	"strings"
	"text/template/parse"

	"helm-tweak/render/internal/provenance"
)

// A function is something that templates can call.
type function struct {
	name     string
	impl     any // a Go function, which also gives the signature
	params   []reflect.Type
	variadic bool
	// trace calls it and works out the reads and the result's tag.
	trace func(e *evaluator, f *function, args []value) value
}

var (
	anyType    = reflect.TypeFor[any]()
	stringType = reflect.TypeFor[string]()
)

func newFunction(name string, impl any) *function {
	t := reflect.TypeOf(impl)
	f := &function{name: name, impl: impl, variadic: t.IsVariadic(), trace: traceOpaque}
	for param := range t.Ins() {
		f.params = append(f.params, param)
	}
	if last := len(f.params) - 1; f.variadic {
		f.params[last] = f.params[last].Elem()
	}
	return f
}

func (f *function) param(i int) reflect.Type { return f.params[min(i, len(f.params)-1)] }

func (e *evaluator) call(f *function, n parse.Node, s site, dot value) value {
	switch count, want := s.count(), len(f.params); {
	case f.variadic && count < want-1:
		e.failf(n, nil, "wrong number of args for %s: want at least %d got %d", f.name, want-1, count)
	case !f.variadic && count != want:
		e.failf(n, nil, "wrong number of args for %s: want %d got %d", f.name, want, count)
	}
	if f.name == "and" || f.name == "or" {
		return shortCircuit(e, f.name == "or", s, dot)
	}
	base := len(e.stack)
	for i, arg := range s.args {
		v := e.argument(arg, f.param(i), dot)
		e.stack = append(e.stack, v)
	}
	if s.piped != nil {
		e.stack = append(e.stack, e.conform(*s.piped, f.param(len(s.args)), n))
	}
	args := e.stack[base:len(e.stack):len(e.stack)]
	e.calling, e.callee, e.arguments = n, f.name, args
	result := f.trace(e, f, args)
	e.stack = e.stack[:base]
	return result
}

// shortCircuit evaluates "or", which stops at a true operand, or "and".
func shortCircuit(e *evaluator, stopAt bool, s site, dot value) value {
	var v value
	var passed provenance.Tag
	for i := range s.count() {
		if i > 0 {
			passed = provenance.Instead(v.tag, passed)
		}
		if i < len(s.args) {
			v = e.argument(s.args[i], anyType, dot)
		} else {
			v = *s.piped
		}
		holds := e.rec.truth(v)
		if holds == stopAt {
			break
		}
	}
	if stopAt {
		v.tag = provenance.Instead(v.tag, passed)
	} else {
		v.tag = provenance.Because(v.tag, passed)
	}
	return v
}

func (e *evaluator) argument(node parse.Node, want reflect.Type, dot value) value {
	var constant any
	switch n := node.(type) {
	case *parse.NilNode:
		return e.conform(value{}, want, node)
	case *parse.StringNode:
		if want == anyType || want == stringType {
			return value{v: n.Text}
		}
		if want.Kind() == reflect.String {
			constant = n.Text
		}
	case *parse.BoolNode:
		if want == anyType || want.Kind() == reflect.Bool {
			return value{v: n.True}
		}
	case *parse.NumberNode:
		switch zero := reflect.Zero(want); {
		case want == anyType:
			return value{v: e.number(n)}
		case zero.CanInt() && n.IsInt:
			constant = n.Int64
		case zero.CanUint() && n.IsUint:
			constant = n.Uint64
		case zero.CanFloat() && n.IsFloat:
			constant = n.Float64
		}
	default:
		return e.conform(e.operand(node, site{}, dot), want, node)
	}
	if constant == nil {
		e.failf(node, nil, "expected %s; found %s", want, node)
	}
	return value{v: reflect.ValueOf(constant).Convert(want).Interface()}
}

// conform makes a value fit a parameter, or fails.
func (e *evaluator) conform(v value, want reflect.Type, n parse.Node) value {
	result := value{v: v.plain(), tag: v.tag}
	got := reflect.TypeOf(result.v)
	switch {
	case want == anyType || want == got:
	case v.form == boxed:
		e.failf(n, []value{v}, "wrong type for value; expected %s; got interface {}", want)
	case got == nil:
		switch want.Kind() {
		case reflect.Map, reflect.Slice, reflect.Pointer, reflect.Interface:
			result.v = reflect.Zero(want).Interface()
		default:
			e.failf(n, []value{v}, "invalid value; expected %s", want)
		}
	case got.AssignableTo(want):
		result.v = reflect.ValueOf(result.v).Convert(want).Interface()
	case got.Kind() == reflect.Pointer && got.Elem() == want && !reflect.ValueOf(result.v).IsNil():
		result.v = reflect.ValueOf(result.v).Elem().Interface()
	case v.form == addressed && reflect.TypeOf(v.v) == want:
		result.v = v.v
	default:
		e.failf(n, []value{v}, "wrong type for value; expected %s; got %s", want, got)
	}
	return result
}

// apply calls the Go function, with no record of what it reads.
func apply(e *evaluator, f *function, args []value) any {
	switch impl := f.impl.(type) {
	case func(string) string:
		return impl(args[0].v.(string))
	case func(int, string) string:
		return impl(args[0].v.(int), args[1].v.(string))
	case func(string, string) string:
		return impl(args[0].v.(string), args[1].v.(string))
	case func(string, string) bool:
		return impl(args[0].v.(string), args[1].v.(string))
	case func(any) bool:
		return impl(args[0].v)
	case func(...any) string:
		return impl(plain(args)...)
	case func(string, ...any) string:
		return impl(args[0].v.(string), plain(args[1:])...)
	}
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		in[i] = reflect.ValueOf(arg.v)
		if arg.v == nil {
			in[i] = reflect.Zero(f.param(i))
		}
	}
	out := reflect.ValueOf(f.impl).Call(in)
	if len(out) == 2 && !out[1].IsNil() {
		e.failf(e.calling, args, "error calling %s: %v", f.name, out[1].Interface())
	}
	return out[0].Interface()
}

func plain(args []value) []any {
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = arg.v
	}
	return values
}

// traceOpaque calls a function of which nothing special is known: it reads all of
// its arguments, and its result depends on them all.
func traceOpaque(e *evaluator, f *function, args []value) value {
	e.rec.consumeAll(args)
	return derived(e, apply(e, f, args), args)
}

// derived tags the result of a function whose arguments have been consumed.
func derived(e *evaluator, result any, args []value) value {
	if m, ok := result.(map[string]any); ok && len(m) == 0 {
		e.rec.own(m) // such as an empty lookup's, which charts fill in
	}
	var last provenance.Tag
	tagged := 0
	for _, arg := range args {
		if arg.tag != nil {
			last = arg.tag
			tagged++
		}
	}
	if tagged == 0 {
		return value{v: result}
	}
	if text, ok := result.(string); ok && strings.Contains(text, "\n") {
		inputs := make([]provenance.Input, 0, len(args))
		for _, arg := range args {
			if s, ok := arg.v.(string); ok || arg.tag != nil {
				inputs = append(inputs, provenance.Input{Text: s, Tag: arg.tag})
			}
		}
		return value{v: result, tag: provenance.Reshaped(text, inputs)}
	}
	if tagged == 1 {
		return value{v: result, tag: provenance.Mix(last)}
	}
	return value{v: result, tag: provenance.Mix(tags(args)...)}
}

func tags(args []value) []provenance.Tag {
	all := make([]provenance.Tag, len(args))
	for i, arg := range args {
		all[i] = arg.tag
	}
	return all
}
