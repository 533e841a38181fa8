package tracer

import (
	"fmt"
	"maps"
	"strings"

	"helm-tweak/render/internal/provenance"
)

const (
	// maxIncludes is how often Helm lets one name be included within itself.
	maxIncludes = 1001
	// maxScripts bounds nested tpl, which Helm lets run until memory is gone.
	maxScripts = 2000
	scriptName = "gotpl"
)

func traceInclude(e *evaluator, _ *function, args []value) value {
	name := args[0].v.(string)
	d, ok := e.definitions[name]
	if !ok {
		e.failf(e.calling, args[:1], "error calling include: no template %q is defined", name)
	}
	if e.including[name] >= maxIncludes {
		e.failf(e.calling, nil, "template %q includes itself without end", name)
	}
	if e.including == nil {
		e.including = map[string]int{}
	}
	e.including[name]++
	result := e.capture(d, args[1])
	e.including[name]--
	return result
}

func traceTpl(e *evaluator, _ *function, args []value) value {
	text := args[0].v.(string)
	if !strings.Contains(text, "{{") {
		return value{v: withoutNoValue(text), tag: args[0].tag}
	}
	if len(e.running) >= maxScripts {
		f := e.fault(e.calling, fmt.Sprintf("tpl calls itself without end (%d levels deep)", maxScripts), args[:1])
		f.Limit = true
		panic(f)
	}
	trees, ok := e.scripts.get(text)
	if !ok {
		var err error
		trees, err = e.parse(scriptName, text)
		if err != nil {
			_, message := splitParseError(err)
			e.failf(e.calling, args[:1], "tpl cannot parse its text: %s", message)
		}
		e.scripts.put(text, trees, 4*len(text))
	}
	unit := &provenance.Unit{Text: text, Tag: args[0].tag, Caller: e.at(e.calling)}
	outer := e.definitions
	if len(trees) > 1 {
		// What the text defines is gone when it ends.
		e.definitions = maps.Clone(outer)
		define(e.definitions, trees, unit)
	}
	e.running = append(e.running, args[0].tag)
	result := e.capture(definition{trees[scriptName], unit}, args[1])
	e.running, e.definitions = e.running[:len(e.running)-1], outer
	result.v = withoutNoValue(result.v.(string))
	return result
}

func traceRequired(e *evaluator, _ *function, args []value) value {
	if v := args[1].v; v == nil || v == "" {
		panic(refuse(e, args[0].v.(string), args[1]))
	}
	return args[1]
}

func traceFail(e *evaluator, _ *function, args []value) value {
	f := refuse(e, args[0].v.(string))
	if e.guard != nil {
		// The nearest condition explains more than the words of the message.
		f.Keys, f.Lookup = nil, provenance.IsLookedUp(e.guard.Condition)
		f.blame(e.guard.Condition)
	}
	f.blame(args[0].tag)
	e.blameGuards(f)
	panic(f)
}
