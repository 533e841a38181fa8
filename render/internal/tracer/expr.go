package tracer

import (
	"reflect"
	"strings"
	"text/template/parse"

	"helm-tweak/model"
	"helm-tweak/render/internal/provenance"
)

// A value is what an expression gives, and where it came from.
type value struct {
	v    any
	tag  provenance.Tag
	form form
}

// A form keeps the two distinctions that Go's executor draws by reflection and
// that an interface value loses.
type form uint8

const (
	ordinary form = iota
	// boxed is a nil that was found in a map or list. Its fields are errors,
	// whereas those of a pipeline's nil are nil: hence the idiom (.a).b.
	boxed
	// addressed is a struct held by pointer so that its pointer methods can be
	// called, as with .Capabilities.KubeVersion.
	addressed
	// unfinished is the result of a command that has yet to return.
	unfinished
)

func (v value) plain() any {
	if v.form == addressed {
		return reflect.ValueOf(v.v).Elem().Interface()
	}
	return v.v
}

func reflected(r reflect.Value, t provenance.Tag) value {
	switch {
	case r.Kind() == reflect.Struct && r.CanAddr():
		return value{r.Addr().Interface(), t, addressed}
	case r.Kind() == reflect.Interface && r.IsNil():
		return value{nil, t, boxed}
	}
	return value{v: r.Interface(), tag: t}
}

// A site is the arguments that a command offers to its first word.
type site struct {
	args  []parse.Node
	piped *value
}

func (s site) count() int {
	if s.piped != nil {
		return len(s.args) + 1
	}
	return len(s.args)
}

func (e *evaluator) pipeline(p *parse.PipeNode, dot value) value {
	var v value
	for i, cmd := range p.Cmds {
		s, previous := site{args: cmd.Args[1:]}, v
		if i > 0 {
			s.piped = &previous
		}
		if e.lenient {
			v = e.operandOrBlank(cmd.Args[0], s, dot)
		} else {
			v = e.operand(cmd.Args[0], s, dot)
		}
		if v.form == boxed {
			v.form = ordinary
		}
	}
	for _, declared := range p.Decl {
		if p.IsAssign {
			e.assign(declared, v)
		} else {
			e.variables = append(e.variables, variable{declared.Ident[0], v})
		}
	}
	return v
}

func (e *evaluator) variable(name string) *value {
	for i := len(e.variables) - 1; i >= e.floor; i-- {
		if e.variables[i].name == name {
			return &e.variables[i].value
		}
	}
	return nil
}

func (e *evaluator) declared(n *parse.VariableNode) *value {
	v := e.variable(n.Ident[0])
	if v == nil {
		e.failf(n, nil, "undefined variable: %s", n.Ident[0])
	}
	return v
}

func (e *evaluator) assign(n *parse.VariableNode, v value) { *e.declared(n) = v }

func (e *evaluator) operand(node parse.Node, s site, dot value) value {
	switch n := node.(type) {
	case *parse.IdentifierNode:
		return e.call(e.functions[n.Ident], n, s, dot)
	case *parse.FieldNode:
		return e.fields(dot, n.Ident, n, s, dot)
	case *parse.ChainNode:
		return e.fields(e.operand(n.Node, site{}, dot), n.Field, n, s, dot)
	case *parse.VariableNode:
		if len(n.Ident) > 1 {
			return e.fields(*e.declared(n), n.Ident[1:], n, s, dot)
		}
	}
	if s.count() > 0 {
		e.failf(node, nil, "can't give argument to non-function %s", node)
	}
	switch n := node.(type) {
	case *parse.VariableNode:
		return *e.declared(n)
	case *parse.PipeNode:
		return e.pipeline(n, dot)
	case *parse.DotNode:
		return dot
	case *parse.StringNode:
		return value{v: n.Text}
	case *parse.BoolNode:
		return value{v: n.True}
	case *parse.NumberNode:
		return value{v: e.number(n)}
	}
	e.failf(node, nil, "%s is not a command", node)
	return value{}
}

// number types a constant by its spelling, as Go does.
func (e *evaluator) number(n *parse.NumberNode) any {
	marks := ".eEpP"
	if text := strings.ToLower(n.Text); strings.HasPrefix(text, "0x") {
		marks = "pP"
	} else if text[0] == '\'' {
		marks = ""
	}
	switch {
	case n.IsComplex:
		return n.Complex128
	case n.IsFloat && strings.ContainsAny(n.Text, marks):
		return n.Float64
	case !n.IsInt && n.IsUint:
		e.failf(n, nil, "%s overflows int", n.Text)
	}
	return int(n.Int64)
}

func (e *evaluator) fields(v value, names []string, n parse.Node, s site, dot value) value {
	for _, name := range names[:len(names)-1] {
		v = e.field(v, name, n, site{}, dot)
	}
	return e.field(v, names[len(names)-1], n, s, dot)
}

func (e *evaluator) field(of value, name string, n parse.Node, s site, dot value) value {
	if of.v == nil {
		if of.form == boxed {
			e.failf(n, []value{of}, "nil pointer evaluating interface {}.%s", name)
		}
		return value{tag: provenance.Child(of.tag, model.Key(name))}
	}
	m, isMap := asMap(of.v)
	if _, untyped := of.v.(map[string]any); isMap && (untyped || !e.methods[name]) {
		if s.count() > 0 {
			e.failf(n, nil, "%s is not a method but has arguments", name)
		}
		v, _ := e.rec.entry(m, of.tag, name)
		if v.v == nil {
			v.form = boxed
		}
		return v
	}
	r := reflect.ValueOf(of.v)
	if method := r.MethodByName(name); method.IsValid() {
		return e.method(of, name, method, n, s, dot)
	}
	var found reflect.Value
	r = reflect.Indirect(r)
	switch r.Kind() {
	case reflect.Invalid:
		e.failf(n, []value{of}, "nil pointer evaluating %T.%s", of.v, name)
	case reflect.Struct:
		if f, ok := r.Type().FieldByName(name); ok && f.IsExported() {
			found = r.FieldByIndex(f.Index)
		}
	case reflect.Map:
		if key := reflect.ValueOf(name); r.Type().Key() == key.Type() {
			found = r.MapIndex(key)
			if !found.IsValid() {
				found = reflect.Zero(r.Type().Elem())
			}
		}
	}
	if !found.IsValid() {
		e.failf(n, []value{of}, "can't evaluate field %s in type %T", name, of.plain())
	}
	if s.count() > 0 {
		e.failf(n, nil, "%s has arguments but cannot be invoked as function", name)
	}
	return reflected(found, of.tag)
}

func (e *evaluator) method(of value, name string, method reflect.Value, n parse.Node, s site, dot value) value {
	f := newFunction(name, method.Interface())
	f.trace = func(e *evaluator, f *function, args []value) value {
		if m, ok := asMap(of.v); ok && name == "AsMap" && len(m) > 0 {
			return value{v: m, tag: of.tag}
		}
		receiver := e.rec.consume(of)
		result := traceOpaque(e, f, args)
		result.tag = provenance.Mix(receiver, result.tag)
		return result
	}
	return e.call(f, n, s, dot)
}
