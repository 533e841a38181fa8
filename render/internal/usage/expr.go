package usage

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

func (w *walker) pipeline(p *parse.PipeNode, dot value) value {
	if p == nil {
		return value{}
	}
	var v value
	for i, cmd := range p.Cmds {
		var args []value
		for _, arg := range cmd.Args[1:] {
			args = append(args, w.operand(arg, nil, dot))
		}
		if i > 0 {
			args = append(args, v)
		}
		v = w.operand(cmd.Args[0], args, dot)
	}
	for _, declared := range p.Decl {
		if p.IsAssign {
			w.variables.assign(declared, v)
		} else {
			w.variables = append(w.variables, variable{declared.Ident[0], v})
		}
	}
	return v
}

func (w *walker) operand(node parse.Node, args []value, dot value) value {
	w.steps++
	switch n := node.(type) {
	case *parse.IdentifierNode:
		return w.function(n.Ident, args)
	case *parse.FieldNode:
		return w.fields(dot, n.Ident)
	case *parse.ChainNode:
		return w.fields(w.operand(n.Node, nil, dot), n.Field)
	case *parse.VariableNode:
		for _, v := range slices.Backward(w.variables) {
			if v.name == n.Ident[0] {
				return w.fields(v.value, n.Ident[1:])
			}
		}
	case *parse.PipeNode:
		return w.pipeline(n, dot)
	case *parse.DotNode:
		return dot
	case *parse.NilNode:
		return value{}
	case *parse.NumberNode:
		if n.IsInt && strconv.FormatInt(n.Int64, 10) == n.Text {
			return value{texts: []string{n.Text}}
		}
	case *parse.StringNode:
		if strings.Contains(n.Text, "{{") {
			w.addScript(n.Text)
		}
		return value{texts: []string{n.Text}}
	}
	return unknown
}

func (w *walker) fields(v value, names []string) value {
	for _, name := range names {
		switch name {
		case "AsMap": // these are methods of .Values
			v = union(v, w.entry(v, name))
		case "YAML", "Table", "PathValue":
			w.consume(v, true)
			v = unknown
		default:
			v = w.entry(v, name)
		}
	}
	return v
}

// function follows a call. One that it does not know reads all of its arguments.
func (w *walker) function(name string, args []value) value {
	if len(args) == 0 && name != "dict" && name != "list" {
		return unknown
	}
	if rest, ok := strings.CutPrefix(name, "must"); ok {
		name = strings.ToLower(rest[:1]) + rest[1:]
	}
	for _, follow := range []func(string, []value) (value, bool){w.choosing, w.onDicts, w.onLists, w.onTexts} {
		if v, ok := follow(name, args); ok {
			return v
		}
	}
	if name == "eq" || name == "ne" || name == "has" {
		w.compare(args)
	}
	w.consumeAll(args)
	return unknown
}

func (w *walker) consumeAll(args []value) {
	for _, arg := range args {
		w.consume(arg, true)
	}
}

func (w *walker) choosing(name string, args []value) (value, bool) {
	switch name {
	case "default", "coalesce", "or", "and":
		w.test(union(args...))
		return union(args...), true
	case "ternary":
		w.test(args[len(args)-1])
		return union(args[:len(args)-1]...), true
	case "required":
		return args[len(args)-1], true
	case "not", "empty", "all", "any":
		w.test(union(args...))
		return unknown, true
	case "kindIs", "kindOf", "typeIs", "typeIsLike", "typeOf":
		return unknown, true
	case "include", "tpl":
		if len(args) != 2 {
			return unknown, true
		}
		w.consume(args[0], true)
		if name == "include" {
			return w.include(args[0].printed(), args[1]), true
		}
		w.tpl(args[1])
		return unknown, true
	}
	return value{}, false
}

func (w *walker) onDicts(name string, args []value) (value, bool) {
	last := len(args) - 1
	switch {
	case name == "dict":
		entries := map[string]value{}
		for i := 0; i < last; i += 2 {
			for _, entry := range args[i].names() {
				entries[entry] = union(entries[entry], args[i+1])
			}
		}
		return w.newObject(entries), true
	case name == "index" || name == "get" || name == "hasKey":
		v := args[0]
		for _, step := range args[1:] {
			v = w.entry(v, step.names()...)
		}
		if name == "hasKey" {
			return unknown, true
		}
		return v, true
	case name == "dig" && last >= 2:
		v := args[last]
		for _, step := range args[:last-1] {
			v = w.entry(v, step.names()...)
		}
		return union(v, args[last-1]), true
	case name == "pluck":
		return w.list(w.entry(union(args[1:]...), args[0].names()...)), true
	case name == "keys" || name == "len":
		w.entry(union(args...), wildcard)
		return unknown, true
	case name == "values":
		return w.list(w.entry(args[0], wildcard)), true
	case name == "set" && last == 2:
		w.store(args[0], args[1].names(), args[2])
		return args[0], true
	case name == "unset":
		return args[0], true
	case name == "pick":
		entries := map[string]value{}
		for _, entry := range union(args[1:]...).names() {
			entries[entry] = w.entry(args[0], entry)
		}
		return w.newObject(entries), true
	case name == "omit" || name == "deepCopy":
		for _, omitted := range union(args[1:]...).texts {
			if !strings.Contains(omitted, wildcard) {
				w.entry(args[0], omitted) // the chart expects it there
			}
		}
		v := w.newObject(map[string]value{})
		v.objects[0].merged = args[0]
		return v, true
	case name == "merge" || name == "mergeOverwrite":
		w.store(args[0], nil, union(args[1:]...))
		if args[0].size() == 0 {
			return union(args...), true
		}
		return args[0], true
	case name == "fromYaml" || name == "fromJson" || name == "lookup":
		w.consumeAll(args)
		return w.newObject(map[string]value{wildcard: unknown}), true
	}
	return value{}, false
}

func (w *walker) list(items value) value { return w.newObject(map[string]value{wildcard: items}) }

func (w *walker) onLists(name string, args []value) (value, bool) {
	switch name {
	case "list", "tuple":
		// By position, since charts pass a helper's arguments this way.
		items := map[string]value{}
		for i, arg := range args {
			items[strconv.Itoa(i)] = arg
		}
		return w.newObject(items), true
	case "append", "push", "prepend":
		return w.list(union(w.entry(args[0], wildcard), union(args[1:]...))), true
	case "concat":
		return w.list(w.entry(union(args...), wildcard)), true
	case "first":
		return w.entry(args[0], "0"), true
	case "last":
		return w.entry(args[0], wildcard), true
	case "uniq", "compact", "without", "rest", "initial", "reverse", "slice":
		return w.list(w.entry(args[0], wildcard)), true
	case "splitList", "split": // split names its parts _0, _1 and so on, which range takes in order
		if len(args) != 2 || args[0].names()[0] == wildcard || args[1].names()[0] == wildcard {
			break
		}
		var v value
		for _, separator := range args[0].texts {
			for _, text := range args[1].texts {
				parts := strings.Split(text, separator)
				if len(parts) > 10 { // _10 sorts before _2
					return unknown, true
				}
				v.lists = append(v.lists, parts)
			}
		}
		return v, true
	}
	return value{}, false
}

var verb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

// onTexts follows the functions by which charts compute names.
func (w *walker) onTexts(name string, args []value) (value, bool) {
	texts := []string{""}
	switch name {
	case "toString":
		texts = args[0].printed()
	case "trim":
		texts = nil
		for _, text := range args[0].printed() {
			texts = append(texts, strings.TrimSpace(text))
		}
	case "print":
		for _, arg := range args {
			texts = concat(texts, arg.printed())
		}
	case "printf":
		formats := args[0].names()
		if len(formats) != 1 || strings.ContainsAny(formats[0], wildcard+"[*") {
			return value{}, false
		}
		verbs, rest := verb.FindAllString(formats[0], -1), args[1:]
		for i, literal := range verb.Split(formats[0], -1) {
			texts = concat(texts, []string{literal})
			if i == len(verbs) {
				break
			}
			inserted := unknown.texts
			if verbs[i] != "%%" && len(rest) > 0 {
				if verbs[i] == "%s" || verbs[i] == "%v" {
					inserted = rest[0].printed()
				}
				rest = rest[1:]
			}
			texts = concat(texts, inserted)
		}
	default:
		return value{}, false
	}
	w.consumeAll(args)
	return value{texts: texts}, true
}
