package usage

import (
	"bytes"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"helm-tweak/render/internal/merge"
	"helm-tweak/render/internal/tracer"
)

const (
	// maxSteps bounds the analysis, which runs outside the worker. Past it,
	// every key counts as readable.
	maxSteps = 1_500_000
	// maxRecursion is how often a helper is followed into itself.
	maxRecursion = 2
	maxNesting   = 1000
)

type exhausted struct{}

// A walker follows templates with values that stand for all they might be.
type walker struct {
	*Templates
	dots    []value // of each member
	scripts []string
	parsed  map[string]map[string]*parse.Tree
	defined map[string][]definition // by scripts

	file      string
	route     *route
	sites     *sites // nil unless they are asked for
	variables scope
	exits     []scope // the variables at each break or continue so far
	active    map[*parse.Tree]int
	results   map[call][]string
	scripted  map[call]int // how many of the scripts have been followed with a dot

	steps, nesting int
	serial         int // of the newest object
	oldestWritten  int // the serial of the oldest object written to
	growth         int // counts writes that added a possibility
	version        int // the same, for what outlives a call
}

type call struct {
	tree    *parse.Tree
	dot     string
	version int
}

func newWalker(t *Templates, root *key, scripts []string) *walker {
	w := &walker{
		Templates: t, scripts: slices.Concat(scripts, t.fragments), parsed: map[string]map[string]*parse.Tree{},
		defined: map[string][]definition{}, active: map[*parse.Tree]int{}, results: map[call][]string{}, scripted: map[call]int{},
	}
	for i, m := range t.members {
		w.dots = append(w.dots, value{objects: []*object{{dot: true, entries: map[string]value{
			"Values":  {keys: []*key{root.at(m.Prefix)}},
			"Release": unknown, "Chart": unknown, "Capabilities": unknown, "Files": unknown, "Template": unknown,
			"Subcharts": {objects: []*object{{dot: true, entries: map[string]value{}}}},
		}}}})
		for j, parent := range t.members[:i] {
			if parent.Prefix.Equal(m.Prefix.Parent()) {
				w.dots[j].objects[0].entries["Subcharts"].objects[0].entries[m.Prefix.Last().Key()] = w.dots[i]
			}
		}
	}
	return w
}

// all follows every file, and reports whether it got to the end.
func (w *walker) all() (finished bool) {
	defer func() {
		if r := recover(); r != nil && r != (exhausted{}) {
			panic(r)
		}
	}()
	for _, f := range w.files {
		if !strings.HasPrefix(path.Base(f.file), "_") && !merge.IsLibrary(w.members[f.member].Chart) {
			w.invoke(f.definition, w.dots[f.member])
		}
	}
	return true
}

func (w *walker) callOf(tree *parse.Tree, dot value) call {
	var b strings.Builder
	dot.describe(&b, 4)
	w.steps += b.Len() / 64
	return call{tree, b.String(), w.version}
}

// invoke follows a template and returns what it might print.
func (w *walker) invoke(d definition, dot value) []string {
	c := w.callOf(d.tree, dot)
	if texts, ok := w.results[c]; ok {
		return texts
	}
	if w.active[d.tree] >= maxRecursion {
		// The outer calls have shown what it reads from a chart's dot.
		w.consume(dot, false)
		return unknown.texts
	}
	file, variables, exits, oldest, serial := w.file, w.variables, w.exits, w.oldestWritten, w.serial
	w.file, w.variables, w.exits, w.oldestWritten = d.file, scope{{"$", dot}}, nil, math.MaxInt
	w.active[d.tree]++
	texts := w.block(d.tree.Root, dot)
	w.active[d.tree]--
	// A helper that writes to its argument must be followed for each argument.
	if w.oldestWritten > serial {
		w.results[c] = texts
	}
	w.file, w.variables, w.exits, w.oldestWritten = file, variables, exits, min(oldest, w.oldestWritten)
	return texts
}

func (w *walker) include(names []string, dot value) value {
	var result value
	for _, pattern := range names {
		matching := []string{pattern}
		if strings.Contains(pattern, wildcard) {
			w.steps += len(w.names) / 8
			matching = slices.DeleteFunc(slices.Clone(w.names), func(name string) bool { return !matches(pattern, name) })
		}
		for _, name := range matching {
			for _, d := range slices.Concat(w.definitions[name], w.defined[name]) {
				result = union(result, value{texts: w.invoke(d, dot)})
			}
		}
	}
	return result
}

// tpl follows every text that could be a template, since texts reach tpl by
// too many ways to tell which.
func (w *walker) tpl(dot value) {
	c := w.callOf(nil, dot)
	for w.scripted[c] < len(w.scripts) {
		text := w.scripts[w.scripted[c]]
		w.scripted[c]++
		trees := w.script(text)
		if trees == nil {
			w.scan(text, dot)
			continue
		}
		// The route to one call of tpl says nothing about where this text is used.
		outer := w.route
		w.route = nil
		for _, tree := range trees {
			w.invoke(definition{tree: tree}, dot)
		}
		w.route = outer
	}
}

func (w *walker) addScript(text string) {
	if !slices.Contains(w.scripts, text) {
		w.scripts = append(w.scripts, text)
	}
}

func (w *walker) script(text string) map[string]*parse.Tree {
	trees, ok := w.parsed[text]
	if !ok {
		var err error
		trees, err = tracer.Parse("", text)
		if err != nil {
			trees = nil
		}
		w.parsed[text] = trees
		for name, tree := range trees {
			if name != "" {
				w.defined[name] = append(w.defined[name], definition{tree: tree})
			}
		}
	}
	return trees
}

var mention = regexp.MustCompile(`\.Values((?:\.\w+)*)(\.%|\.$| +"?%| *$)?`)

// scan reads the keys named in text that is only part of a template, and may
// be completed by printf before it reaches tpl.
func (w *walker) scan(text string, dot value) {
	if !strings.Contains(text, ".Values") {
		return
	}
	for _, m := range mention.FindAllStringSubmatch(text, -1) {
		// Bare, it is prose or another program's field, unless a key is to follow.
		if m[1] != "" || m[2] != "" {
			w.consume(w.fields(dot, strings.Split("Values"+m[1], ".")), true)
		}
	}
}

func (w *walker) block(list *parse.ListNode, dot value) []string {
	texts := []string{""}
	if list == nil {
		return texts
	}
	w.nesting++
	if w.nesting > maxNesting {
		panic(exhausted{})
	}
	vague := false
	for _, node := range list.Nodes {
		w.steps++
		if w.steps > maxSteps {
			panic(exhausted{})
		}
		more := w.node(node, dot)
		if more != nil && !vague {
			texts = concat(texts, more)
			// Only short texts name keys or templates.
			vague = slices.ContainsFunc(texts, func(text string) bool { return strings.Count(text, "\n") > 1 })
			if vague {
				texts = unknown.texts
			}
		}
	}
	w.nesting--
	return texts
}

func (w *walker) node(node parse.Node, dot value) []string {
	if w.sites != nil {
		defer w.sites.enter(Site{w.file, int(node.Position())})()
	}
	switch n := node.(type) {
	case *parse.TextNode:
		// It may follow a printed "{{", and reach tpl by way of include.
		if bytes.HasPrefix(bytes.TrimLeft(n.Text, " -$"), []byte(".Values.")) {
			w.addScript("{{" + string(n.Text))
		}
		if len(n.Text) > maxTextLength {
			return unknown.texts
		}
		return []string{string(n.Text)}
	case *parse.ActionNode:
		// Charts print constants to pass on other programs' templates, whose dot is not Helm's.
		constant, ok := n.Pipe.Cmds[0].Args[0].(*parse.StringNode)
		if ok && len(n.Pipe.Cmds) == 1 && len(n.Pipe.Decl) == 0 && !strings.Contains(constant.Text, ".Values") && !strings.Contains(constant.Text, `include "`) {
			return []string{constant.Text}
		}
		v := w.pipeline(n.Pipe, dot)
		if len(n.Pipe.Decl) == 0 {
			w.consume(v, true)
			return v.printed()
		}
	case *parse.IfNode:
		return w.branch(&n.BranchNode, dot)
	case *parse.WithNode:
		return w.branch(&n.BranchNode, dot)
	case *parse.RangeNode:
		return w.loop(&n.BranchNode, dot)
	case *parse.TemplateNode:
		return w.include([]string{n.Name}, w.pipeline(n.Pipe, dot)).printed()
	case *parse.BreakNode, *parse.ContinueNode:
		w.exits = append(w.exits, slices.Clone(w.variables))
	}
	return nil
}

func (w *walker) body(list *parse.ListNode, dot value) []string {
	mark, outer := len(w.variables), w.route
	if list != nil && w.file != "" {
		w.route = &route{Branch{w.file, int(list.Position())}, outer}
	}
	texts := w.block(list, dot)
	w.variables, w.route = w.variables[:mark], outer
	return texts
}

func (w *walker) branch(n *parse.BranchNode, dot value) []string {
	mark := len(w.variables)
	condition, inner := w.pipeline(n.Pipe, dot), dot
	w.test(condition)
	if n.NodeType == parse.NodeWith {
		inner = condition
	}
	before := slices.Clone(w.variables)
	texts := w.body(n.List, inner)
	taken := w.variables
	w.variables = before
	texts = extend(texts, w.body(n.ElseList, dot), same)
	w.variables.join(taken)
	w.variables = w.variables[:mark]
	return texts
}

func (w *walker) loop(n *parse.BranchNode, dot value) []string {
	mark, exits := len(w.variables), w.exits
	over := w.pipeline(n.Pipe, dot)
	w.exits = nil
	texts := []string{""}
	follow := func(list *parse.ListNode, dot value) {
		printed := w.body(list, dot)
		if !slices.Equal(printed, []string{""}) {
			texts = unknown.texts
		}
	}
	turn := func(element value) {
		for i, declared := range n.Pipe.Decl {
			w.variables.assign(declared, unknown)
			if i == len(n.Pipe.Decl)-1 {
				w.variables.assign(declared, element)
			}
		}
		follow(n.List, element)
		for _, exit := range w.exits {
			w.variables.join(exit)
		}
	}
	before := slices.Clone(w.variables)
	if len(over.lists) == over.size() && len(over.lists) > 0 && n.ElseList == nil {
		// Known lists are taken in order, which is how helpers walk "a.b.c".
		var after scope
		for _, list := range over.lists {
			w.variables = slices.Clone(before)
			for _, item := range list {
				turn(value{texts: []string{item}})
			}
			w.variables.join(after)
			after = w.variables
		}
	} else {
		w.repeat(mark, func() { turn(w.entry(over, wildcard)) })
		follow(n.ElseList, dot)
		w.variables.join(before)
	}
	w.variables, w.exits = w.variables[:mark], exits
	return texts
}

// repeat follows a loop's body until it adds nothing. If it still does after a
// few turns, it may walk to any depth, so all that it holds counts as read.
func (w *walker) repeat(outside int, turn func()) {
	const turns = 4
	for i := range turns {
		before, oldest, serial := slices.Clone(w.variables[:outside]), w.oldestWritten, w.serial
		w.oldestWritten = math.MaxInt
		turn()
		wrote := w.oldestWritten <= serial
		w.oldestWritten = min(oldest, w.oldestWritten)
		grew := w.variables.join(before)
		if !grew && !wrote {
			return
		}
		for j, old := range before {
			v := &w.variables[j].value
			if i > 0 && (len(v.texts) != len(old.value.texts) || len(v.lists) != len(old.value.lists)) {
				*v = union(*v, unknown)
			}
			if i == turns-1 && len(v.keys) != len(old.value.keys) {
				w.consume(*v, false)
				for _, k := range v.keys {
					if c := k.children[wildcard]; c != nil && slices.Contains(v.keys, c) {
						c.walked = true
					}
				}
			}
		}
	}
}
