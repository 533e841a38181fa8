package tracer

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template/parse"

	"helm-tweak/model"
	"helm-tweak/render/internal/provenance"
)

const (
	noValue = "<no value>"
	// maxTemplateDepth is Go's limit on nested template actions.
	maxTemplateDepth = 100000
)

// An evaluator is the state of one run.
type evaluator struct {
	*Tracer
	rec         recorder
	run         *Run
	definitions map[string]definition

	out       *provenance.Text
	unit      *provenance.Unit
	guard     *provenance.Guard
	callers   []*provenance.Guard // the guards around each include in progress
	running   []provenance.Tag    // the text of each tpl in progress
	variables []variable
	floor     int // the first variable that the present template can see
	depth     int
	including map[string]int
	stack     []value // arguments of the calls in progress

	// The call in progress, for faults.
	calling   parse.Node
	callee    string
	arguments []value

	occurrences map[callKey]int
	unsorted    int // lists of keys that have not been sorted
	passed      int // faults, in a lenient run
}

type variable struct {
	name  string
	value value
}

// A flow says how a block ended.
type flow uint8

const (
	onward flow = iota
	broke
	continued
)

func (e *evaluator) at(n parse.Node) provenance.Place {
	return provenance.Place{Unit: e.unit, Offset: int(n.Position())}
}

// invoke runs a template into the present output.
func (e *evaluator) invoke(d definition, dot value) {
	unit, floor := e.unit, e.floor
	e.unit, e.floor = d.unit, len(e.variables)
	e.variables = append(e.variables, variable{"$", dot})
	e.block(d.tree.Root, dot)
	e.variables = e.variables[:e.floor]
	e.unit, e.floor = unit, floor
}

// capture runs a template into a string, as include and tpl do.
func (e *evaluator) capture(d definition, dot value) value {
	out, guard, depth := e.out, e.guard, e.depth
	text := new(provenance.Text)
	e.callers = append(e.callers, guard)
	e.out, e.guard, e.depth = text, nil, 0
	e.invoke(d, dot)
	e.out, e.guard, e.depth = out, guard, depth
	e.callers = e.callers[:len(e.callers)-1]
	return value{v: text.String(), tag: text}
}

func (e *evaluator) block(list *parse.ListNode, dot value) flow {
	for _, node := range list.Nodes {
		ended := onward
		switch n := node.(type) {
		case *parse.TextNode:
			e.out.Literal(n.Text, e.at(n), e.guard)
		case *parse.ActionNode:
			v := e.pipeline(n.Pipe, dot)
			if len(n.Pipe.Decl) == 0 {
				tag := e.rec.consume(v)
				e.out.Value(e.printed(v, n), tag, e.at(n), e.guard)
			}
		case *parse.IfNode:
			ended = e.branch(&n.BranchNode, dot)
		case *parse.WithNode:
			ended = e.branch(&n.BranchNode, dot)
		case *parse.RangeNode:
			ended = e.loop(&n.BranchNode, dot)
		case *parse.TemplateNode:
			e.template(n, dot)
		case *parse.BreakNode:
			ended = broke
		case *parse.ContinueNode:
			ended = continued
		}
		if ended != onward {
			return ended
		}
	}
	return onward
}

func (e *evaluator) printed(v value, n parse.Node) string {
	switch x := v.v.(type) {
	case nil:
		return noValue
	case string:
		return x
	case fmt.Stringer, error:
		return fmt.Sprint(x)
	}
	e.refuseEndless(v, n)
	if p := reflect.ValueOf(v.v); p.Kind() == reflect.Pointer && !p.IsNil() {
		return fmt.Sprint(p.Elem().Interface())
	}
	return fmt.Sprint(v.v)
}

// refuseEndless stops short of printing a value, just consumed, that contains
// itself. Go's formatting would overflow the stack.
func (e *evaluator) refuseEndless(v value, n parse.Node) {
	if _, isMap := asMap(v.v); e.rec.endless && isMap {
		f := e.fault(n, "a dict contains itself, so printing it would never end", nil)
		f.Limit = true
		panic(f)
	}
}

func (e *evaluator) template(n *parse.TemplateNode, dot value) {
	d, ok := e.definitions[n.Name]
	if !ok {
		e.failf(n, nil, "template %q not defined", n.Name)
	}
	if e.depth == maxTemplateDepth {
		e.failf(n, nil, "exceeded maximum template depth (%d)", maxTemplateDepth)
	}
	var inner value
	if n.Pipe != nil {
		inner = e.pipeline(n.Pipe, dot)
	}
	e.depth++
	e.invoke(d, inner)
	e.depth--
}

func (e *evaluator) branch(n *parse.BranchNode, dot value) flow {
	mark := len(e.variables)
	condition := e.pipeline(n.Pipe, dot)
	taken, skipped := n.ElseList, n.List
	holds := e.rec.truth(condition)
	if holds {
		taken, skipped = n.List, n.ElseList
		if n.NodeType == parse.NodeWith {
			dot = condition
		}
	}
	ended := onward
	if condition.tag == nil {
		if taken != nil {
			ended = e.block(taken, dot)
		}
		e.variables = e.variables[:mark]
		return ended
	}
	s := e.shape(n)
	e.skip(skipped, condition.tag)
	if taken != nil {
		outer := e.guard
		e.guard = &provenance.Guard{Condition: condition.tag, Parent: outer, Selects: s.selects}
		ended = e.block(taken, dot)
		e.guard = outer
	} else if s.inline {
		e.out.Omission(condition.tag, e.guard)
	}
	e.variables = e.variables[:mark]
	e.influence(s.assigns, condition.tag)
	return ended
}

func (e *evaluator) skip(list *parse.ListNode, condition provenance.Tag) {
	if list == nil || condition == nil || e.unit.Name == "" {
		return
	}
	if e.run.skipped == nil {
		e.run.skipped = map[*parse.ListNode]Skip{}
	}
	e.run.skipped[list] = Skip{e.at(list), condition}
}

// influence makes the variables that a branch could assign depend on its
// condition, whether or not it was taken.
func (e *evaluator) influence(names []string, condition provenance.Tag) {
	for _, name := range names {
		// Not collections: a condition would then be named on all their lines.
		if v := e.variable(name); v != nil && !isCollection(v.v) {
			v.tag = provenance.Because(v.tag, condition)
		}
	}
}

func isCollection(v any) bool {
	kind := reflect.ValueOf(v).Kind()
	return kind == reflect.Map || kind == reflect.Slice
}

func (e *evaluator) loop(n *parse.BranchNode, dot value) flow {
	outside, outer := len(e.variables), e.guard
	over := e.pipeline(n.Pipe, dot)
	inside := len(e.variables)
	if over.tag != nil {
		e.guard = &provenance.Guard{Condition: over.tag, Parent: outer}
	}
	empty, turn := true, 0
	e.elements(over, n, func(index, element value) bool {
		empty = false
		if element.v == nil {
			element.form = boxed
		}
		bound := []value{index, element}[2-len(n.Pipe.Decl):]
		for i, declared := range n.Pipe.Decl {
			e.assign(declared, bound[i])
		}
		ended := e.block(n.List, element)
		e.variables = e.variables[:inside]
		turn++
		return ended != broke && !e.hasLoopedEnough(turn, over)
	})
	ended := onward
	if empty {
		e.skip(n.List, over.tag)
		// A break in the else branch ends this range; a continue goes further out.
		if n.ElseList != nil {
			ended = e.block(n.ElseList, dot)
		}
		if ended == broke {
			ended = onward
		}
	}
	e.variables, e.guard = e.variables[:outside], outer
	if empty && over.tag != nil && e.shape(n).inline {
		e.out.Omission(over.tag, outer)
	}
	return ended
}

func (e *evaluator) elements(over value, n *parse.BranchNode, yield func(index, element value) bool) {
	if m, ok := asMap(over.v); ok {
		e.rec.look(m, names)
		// Go takes all the entries first, so writes in the body do not show.
		keys := slices.Sorted(maps.Keys(m))
		entries := make([]value, len(keys))
		for i, key := range keys {
			entries[i], _ = e.rec.entry(m, over.tag, key)
		}
		for i, key := range keys {
			if !yield(value{v: key, tag: provenance.Ranked(provenance.Name, entries[i].tag)}, entries[i]) {
				return
			}
		}
		return
	}
	switch r := reflect.Indirect(reflect.ValueOf(over.v)); {
	case !r.IsValid():
	case r.Kind() == reflect.Slice || r.Kind() == reflect.Array:
		for i := range r.Len() {
			if !yield(value{v: i}, reflected(r.Index(i), provenance.Child(over.tag, model.Index(i)))) {
				return
			}
		}
	case r.Kind() == reflect.Map:
		keys := r.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			if !yield(value{v: key.Interface()}, reflected(r.MapIndex(key), over.tag)) {
				return
			}
		}
	case r.CanInt() || r.CanUint():
		if len(n.Pipe.Decl) > 1 {
			e.failf(n.Pipe, []value{over}, "can't use %v to iterate over more than one variable", over.v)
		}
		for i := range r.Seq() {
			if !yield(value{}, value{v: i.Interface()}) {
				return
			}
		}
	default:
		if f := e.fault(n.Pipe, fmt.Sprintf("range can't iterate over %v", over.plain()), []value{over}); !e.pass(f) {
			panic(f)
		}
	}
}

// A shape is what a branch looks like, whichever way it goes.
type shape struct {
	inline  bool     // its body would add to the present line
	selects bool     // its bodies are rival forms of a line or two
	assigns []string // variables from outside that it may change
}

func (e *evaluator) shape(n *parse.BranchNode) *shape {
	s := e.shapes[n]
	if s != nil {
		return s
	}
	s = new(shape)
	breaks, prints := s.survey(n.List)
	s.inline = prints && breaks == 0
	if n.ElseList != nil {
		_, elsePrints := s.survey(n.ElseList)
		s.selects = prints && elsePrints && breaks <= 2
	} else if prints && breaks <= 1 {
		// One line for when something is unset stands in for another's else.
		s.selects = strings.Contains(n.Pipe.String(), "(not ")
	}
	if e.unit.Name != "" { // the trees of tpl come and go
		e.shapes[n] = s
	}
	return s
}

func (s *shape) survey(list *parse.ListNode) (breaks int, prints bool) {
	if list == nil {
		return 0, false
	}
	for _, node := range list.Nodes {
		var inner *parse.BranchNode
		switch n := node.(type) {
		case *parse.TextNode:
			breaks += bytes.Count(n.Text, []byte("\n"))
			prints = prints || len(bytes.TrimSpace(n.Text)) > 0
		case *parse.ActionNode:
			if n.Pipe.IsAssign {
				s.assigns = append(s.assigns, n.Pipe.Decl[0].Ident[0])
			}
			if len(n.Pipe.Decl) == 0 {
				prints = true
				if slices.ContainsFunc(n.Pipe.Cmds, indents) {
					breaks += 3
				}
			}
		case *parse.TemplateNode:
			prints = true
		case *parse.IfNode:
			inner = &n.BranchNode
		case *parse.WithNode:
			inner = &n.BranchNode
		case *parse.RangeNode:
			inner = &n.BranchNode
		}
		if inner != nil {
			b, p := s.survey(inner.List)
			elseB, elseP := s.survey(inner.ElseList)
			breaks, prints = breaks+max(b, elseB), prints || p || elseP
		}
	}
	return breaks, prints
}

func indents(cmd *parse.CommandNode) bool {
	name, ok := cmd.Args[0].(*parse.IdentifierNode)
	return ok && strings.HasSuffix(name.Ident, "indent")
}
