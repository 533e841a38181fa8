package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"helm-tweak/model"
)

// An origin is the expression that a value comes from, as far as that can be followed.
type origin struct {
	term
	// rest is the value's path in what the term gives.
	rest model.Path
	// holder spells the value's own key, or its place in a list. It has no term if nothing does.
	holder entry
	// references are those that the trace has followed.
	references []origin
}

// An entry is one of those that an object or a tuple is written with.
type entry struct {
	term
	index int
}

// rangesIn returns those of the entries of an object or a tuple.
func rangesIn(expr hclsyntax.Expression) (ranges []hcl.Range) {
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			ranges = append(ranges, hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range()))
		}
	case *hclsyntax.TupleConsExpr:
		for _, item := range expr.Exprs {
			ranges = append(ranges, item.Range())
		}
	}
	return ranges
}

func (e entry) span() hcl.Range { return rangesIn(e.expr)[e.index] }

// maxHops ends a trace through definitions that form a loop.
const maxHops = 200

// trace follows the value at a path in a term through objects, references and the functions that hand values on.
func (t term) trace(path model.Path) origin {
	o := origin{term: t, rest: path}
	for found, hops := len(path) == 0, 0; hops < maxHops; hops++ {
		next, ok := o.hop()
		if !ok {
			break
		}
		if found || len(next.rest) > 0 {
			next.holder = o.holder
		}
		next.references = o.references
		if _, isReference := o.expr.(*hclsyntax.ScopeTraversalExpr); isReference {
			next.references = append(next.references, o)
		}
		o, found = next, found || len(next.rest) == 0
	}
	return o
}

// hasOtherUses reports whether anything else refers to a variable or a local that the value passes through.
func (o origin) hasOtherUses() bool {
	return slices.ContainsFunc(o.references, func(from origin) bool {
		steps := from.expr.(*hclsyntax.ScopeTraversalExpr).Traversal
		path, files, uses := slices.Concat(model.Keys(steps.RootName()), pathOf(steps), from.rest), from.scope.module.files, 0
		if _, isBound := from.scope.bound[steps.RootName()]; isBound {
			files = []*file{from.scope.file}
		}
		for _, f := range files {
			for _, other := range f.references {
				if other.Overlaps(path) {
					uses++
				}
			}
		}
		return uses > 1
	})
}

func (o origin) to(expr hclsyntax.Expression, before ...model.Step) (origin, bool) {
	return origin{term: o.at(expr), rest: slices.Concat(before, o.rest)}, true
}

func (o origin) hop() (origin, bool) {
	switch expr := o.expr.(type) {
	case *carrier:
		return o.to(expr.Expression)
	case *hclsyntax.ParenthesesExpr:
		return o.to(expr.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return o.to(expr.Wrapped)
	case *hclsyntax.RelativeTraversalExpr:
		return o.to(expr.Source, pathOf(expr.Traversal)...)
	case *hclsyntax.IndexExpr:
		if step, ok := stepOf(o.at(expr.Key).value()); ok {
			return o.to(expr.Collection, step)
		}
	case *hclsyntax.ConditionalExpr:
		if branch, ok := o.branchOf(expr); ok {
			return o.to(branch)
		}
	case *hclsyntax.ObjectConsExpr:
		for i, item := range slices.Backward(expr.Items) {
			if key, ok := textOf(o.at(item.KeyExpr).value()); ok && len(o.rest) > 0 && o.rest[0] == model.Key(key) {
				return origin{term: o.at(item.ValueExpr), rest: o.rest[1:], holder: entry{o.term, i}}, true
			}
		}
	case *hclsyntax.TupleConsExpr:
		if len(o.rest) > 0 && o.rest[0].IsIndex() && o.rest[0].Index() < len(expr.Exprs) {
			return origin{term: o.at(expr.Exprs[o.rest[0].Index()]), rest: o.rest[1:], holder: entry{o.term, o.rest[0].Index()}}, true
		}
	case *hclsyntax.ScopeTraversalExpr:
		return o.intoReference(expr.Traversal)
	case *hclsyntax.FunctionCallExpr:
		return o.intoCall(expr)
	case *hclsyntax.ForExpr:
		return o.intoLoop(expr)
	}
	return o, false
}

func (t term) branchOf(expr *hclsyntax.ConditionalExpr) (hclsyntax.Expression, bool) {
	condition, known := textOf(t.at(expr.Condition).value())
	if condition == "true" {
		return expr.TrueResult, true
	}
	return expr.FalseResult, known
}

func (o origin) intoReference(reference hcl.Traversal) (origin, bool) {
	path := slices.Concat(pathOf(reference), o.rest)
	if b, isBound := o.scope.bound[reference.RootName()]; isBound {
		if b.isPair {
			if len(path) == 0 || path[0] != model.Key("value") {
				return o, false
			}
			path = path[1:]
		}
		return origin{term: b.from, rest: slices.Concat(b.path, path)}, b.from.expr != nil
	}
	if len(reference) < 2 || o.scope.file.body == nil {
		return o, false
	}
	t, defined := o.scope.module.definition(reference.RootName() + "." + path[0].Key())
	return origin{term: t, rest: path[1:]}, defined
}

func (o origin) intoCall(call *hclsyntax.FunctionCallExpr) (origin, bool) {
	if len(call.Args) == 0 || call.ExpandFinal {
		return o, false
	}
	switch call.Name {
	case "sensitive", "nonsensitive", "tostring", "tonumber", "tobool", "tolist", "tomap", "chomp", "trimspace":
		return o.to(call.Args[0])
	case "try", "coalesce":
		for _, arg := range call.Args {
			if r := o.at(arg).result(); r.fault == nil && r.value.RawEquals(o.value()) {
				return o.to(arg)
			}
		}
	case "lookup":
		if len(call.Args) < 2 {
			break
		}
		step, known := stepOf(o.at(call.Args[1]).value())
		if _, has := memberOf(o.at(call.Args[0]).value(), step); known && has {
			return o.to(call.Args[0], step)
		} else if known && len(call.Args) > 2 && o.value().IsKnown() {
			return o.to(call.Args[2])
		}
	}
	if len(o.rest) == 0 || !o.value().IsKnown() {
		return o, false
	}
	return o.intoCollection(call)
}

// intoCollection finds the argument that an element of a call's result comes from.
func (o origin) intoCollection(call *hclsyntax.FunctionCallExpr) (origin, bool) {
	switch call.Name {
	case "merge":
		for _, arg := range slices.Backward(call.Args) {
			if _, has := memberOf(o.at(arg).value(), o.rest[0]); has {
				return o.to(arg)
			}
		}
	case "concat", "compact", "flatten":
		var kept []binding
		for _, arg := range call.Args {
			kept = append(kept, elementsKept(call.Name, o.at(arg), nil, o.at(arg).value())...)
		}
		if i := o.rest[0].Index(); i >= 0 && i < len(kept) {
			return origin{term: kept[i].from, rest: slices.Concat(kept[i].path, o.rest[1:])}, true
		}
	}
	return o, false
}

// elementsKept returns those of a list that concat, compact or flatten puts in its result.
func elementsKept(function string, from term, at model.Path, list cty.Value) (kept []binding) {
	if !isList(list) {
		return nil
	}
	for i, v := range list.AsValueSlice() {
		switch text, _ := textOf(v); {
		case function == "flatten" && isList(v):
			kept = append(kept, elementsKept(function, from, at.Item(i), v)...)
		case function != "compact" || text != "":
			kept = append(kept, binding{from: from, path: at.Item(i)})
		}
	}
	return kept
}

func isList(v cty.Value) bool {
	return v.IsKnown() && !v.IsNull() && (v.Type().IsListType() || v.Type().IsTupleType())
}

func (o origin) intoLoop(loop *hclsyntax.ForExpr) (origin, bool) {
	if len(o.rest) == 0 || loop.Group {
		return o, false
	}
	items, _ := o.at(loop.CollExpr).items()
	n := 0
	for _, item := range items {
		s := o.scope.with(loop.KeyVar, binding{value: item.key}).with(loop.ValVar, item.binding)
		if loop.CondExpr != nil && !(term{loop.CondExpr, s}).value().RawEquals(cty.True) {
			continue
		}
		step := model.Index(n)
		if n++; loop.KeyExpr != nil {
			key, _ := textOf(term{loop.KeyExpr, s}.value())
			step = model.Key(key)
		}
		if step == o.rest[0] {
			return origin{term: term{loop.ValExpr, s}, rest: o.rest[1:]}, true
		}
	}
	return o, false
}

// isLiteral reports whether the value is written out, with no reference or call in it.
func (o origin) isLiteral() bool {
	isLiteral := o.expr != nil && len(o.rest) == 0
	if isLiteral {
		_ = hclsyntax.VisitAll(o.expr, func(n hclsyntax.Node) hcl.Diagnostics {
			switch n.(type) {
			case *hclsyntax.ScopeTraversalExpr, *hclsyntax.FunctionCallExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.ForExpr:
				isLiteral = false
			}
			return nil
		})
	}
	return isLiteral
}
