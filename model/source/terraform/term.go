package terraform

import (
	"maps"
	"reflect"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"helm-tweak/model"
)

// A term is an expression, with all that it takes to evaluate it.
type term struct {
	expr  hclsyntax.Expression
	scope *scope
}

// A scope is the place where expressions stand.
type scope struct {
	module *module
	file   *file
	// owner is the address of the definition, such as local.labels.
	owner string
	// bound has each, count, iterators and the variables of a template.
	bound   map[string]binding
	results map[hclsyntax.Expression]result
}

// A binding is a value that lies at a path in a term, if that is known.
type binding struct {
	value cty.Value
	from  term
	path  model.Path
	// isPair says that the path leads to its attribute "value".
	isPair bool
}

type result struct {
	value cty.Value
	fault *hcl.Diagnostic
}

func (s *scope) with(name string, b binding) *scope {
	inner := &scope{module: s.module, file: s.file, owner: s.owner, bound: map[string]binding{}}
	maps.Copy(inner.bound, s.bound)
	inner.bound[name] = b
	return inner
}

func (s *scope) in(f *file, owner string) *scope {
	return &scope{module: s.module, file: f, owner: owner, bound: s.bound}
}

func (t term) at(expr hclsyntax.Expression) term { return term{expr, t.scope} }

func (t term) start() int { return t.expr.Range().Start.Byte }

func (t term) place() string { return t.scope.file.place(t.start()) }

// value is unknown where Terraform would report an error.
func (t term) value() cty.Value { return t.result().value }

func (t term) result() result {
	if r, known := t.scope.results[t.expr]; known {
		return r
	}
	v, faults := t.expr.Value(t.context())
	r := result{value: v}
	if faults.HasErrors() {
		r = result{cty.DynamicVal, faults[0]}
	}
	if t.scope.results == nil {
		t.scope.results = map[hclsyntax.Expression]result{}
	}
	t.scope.results[t.expr] = r
	return r
}

// scopeName is the variable by which a context leads to its scope. No file can spell it.
const scopeName = "\x00scope"

var scopeType = sync.OnceValue(func() cty.Type { return cty.Capsule("scope", reflect.TypeFor[scope]()) })

// context has the values of what the expression refers to, and no others.
func (t term) context() *hcl.EvalContext {
	m := t.scope.module
	variables, members := map[string]cty.Value{scopeName: cty.CapsuleVal(scopeType(), t.scope)}, map[string]map[string]cty.Value{}
	for _, reference := range t.expr.Variables() {
		name, path := reference.RootName(), pathOf(reference)
		b, isBound := t.scope.bound[name]
		switch {
		case isBound:
			variables[name] = b.value
		case t.scope.file.body == nil: // a template sees nothing else
		case len(path) == 0 || name == "data" || name == "ephemeral":
			variables[name] = cty.DynamicVal
		default:
			if members[name] == nil {
				members[name] = map[string]cty.Value{}
			}
			members[name][path[0].Key()] = m.valueOf(name + "." + path[0].Key())
		}
	}
	for name, values := range members {
		variables[name] = cty.ObjectVal(values)
	}
	return &hcl.EvalContext{Variables: variables, Functions: m.evaluation.functionsFor(t.scope.file)}
}

// scopeIn returns the scope of a context, with the iterators that HCL has added since.
func scopeIn(ctx *hcl.EvalContext) *scope {
	if ctx == nil {
		return nil
	}
	if v, ok := ctx.Variables[scopeName]; ok {
		return v.EncapsulatedValue().(*scope)
	}
	s := scopeIn(ctx.Parent())
	for name, v := range ctx.Variables {
		if s != nil {
			s = s.with(name, binding{value: v})
		}
	}
	return s
}

// An element is one of a collection that a term gives.
type element struct {
	key cty.Value
	binding
}

// items reports false unless the term gives a collection whose keys are known.
func (t term) items() (items []element, known bool) {
	v := t.value()
	if !v.IsKnown() || v.IsNull() || !v.CanIterateElements() || v.Type().IsSetType() && !v.IsWhollyKnown() {
		return nil, false
	}
	for key, inner := range v.Elements() {
		item := element{key, binding{value: inner, from: t}}
		if step, ok := stepOf(key); ok && !v.Type().IsSetType() {
			item.path = model.Path{step}
		} else {
			item.from = term{}
		}
		items = append(items, item)
	}
	return items, true
}

// pair returns the element as each, and the iterator of a dynamic block, have it.
func (e element) pair() binding {
	return binding{cty.ObjectVal(map[string]cty.Value{"key": e.key, "value": e.value}), e.from, e.path, true}
}

// textOf converts a value as Terraform does for an argument that is a string.
func textOf(v cty.Value) (string, bool) {
	if !v.IsKnown() || v.IsNull() {
		return "", false
	}
	v, err := convert.Convert(v, cty.String)
	if err != nil {
		return "", false
	}
	return v.AsString(), true
}

func stepOf(key cty.Value) (model.Step, bool) {
	if key.Type() == cty.Number {
		n, ok := countOf(key)
		return model.Index(n), ok
	}
	name, ok := textOf(key)
	return model.Key(name), ok
}

// pathOf returns the steps after a traversal's root.
func pathOf(traversal hcl.Traversal) (path model.Path) {
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			path = append(path, model.Key(step.Name))
		case hcl.TraverseIndex:
			s, _ := stepOf(step.Key) // it is a literal
			path = append(path, s)
		}
	}
	return path
}

// memberOf returns what a known collection has at a step.
func memberOf(v cty.Value, step model.Step) (cty.Value, bool) {
	key := cty.StringVal(step.Key())
	if step.IsIndex() {
		key = cty.NumberIntVal(int64(step.Index()))
	}
	member, faults := hcl.Index(v, key, nil)
	return member, v.IsKnown() && !faults.HasErrors()
}
