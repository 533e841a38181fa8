package tracer

import (
	"fmt"
	"reflect"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/provenance"
)

func traceList(_ *evaluator, _ *function, args []value) value {
	return value{v: plain(args), tag: provenance.List(tags(args))}
}

// items returns the tagged items of a list, or nothing for any other value.
func items(list value) []value {
	r := reflect.ValueOf(list.v)
	if r.Kind() != reflect.Slice {
		return nil
	}
	all := make([]value, r.Len())
	for i := range all {
		all[i] = value{v: r.Index(i).Interface(), tag: provenance.Child(list.tag, model.Index(i))}
	}
	return all
}

func itemTags(into []provenance.Tag, list value) []provenance.Tag {
	for i := range reflect.ValueOf(list.v).Len() {
		into = append(into, provenance.Child(list.tag, model.Index(i)))
	}
	return into
}

func tracePush(e *evaluator, f *function, args []value) value {
	result := apply(e, f, args)
	item := args[1].tag
	if e.guard != nil && !isCollection(args[1].v) {
		item = provenance.Because(item, e.guard.Condition)
	}
	if strings.HasSuffix(f.name, "repend") {
		return value{v: result, tag: provenance.List(itemTags([]provenance.Tag{item}, args[0]))}
	}
	return value{v: result, tag: provenance.List(append(itemTags(nil, args[0]), item))}
}

func traceConcat(e *evaluator, f *function, args []value) value {
	result := apply(e, f, args)
	var all []provenance.Tag
	for _, arg := range args {
		all = itemTags(all, arg)
	}
	if len(all) == 0 {
		return value{v: result, tag: provenance.Mix(tags(args)...)}
	}
	return value{v: result, tag: provenance.List(all)}
}

// traceEnd is first and last.
func traceEnd(e *evaluator, f *function, args []value) value {
	result, i := apply(e, f, args), 0
	if strings.HasSuffix(f.name, "ast") {
		i = max(reflect.ValueOf(args[0].v).Len()-1, 0)
	}
	return value{v: result, tag: provenance.Child(args[0].tag, model.Index(i))}
}

func traceJoin(e *evaluator, f *function, args []value) value {
	e.rec.consumeAll(args)
	result := apply(e, f, args)
	if parts := items(args[1]); len(parts) > 0 {
		return derived(e, result, append(parts, args[0]))
	}
	return derived(e, result, args)
}

// traceRearrange is for functions that return some of a list's items in some order.
// Each item of the result takes the tag of the first unused one like it.
func traceRearrange(e *evaluator, f *function, args []value) value {
	e.rec.consumeAll(args)
	if _, isKeys := args[0].v.([]string); isKeys && f.name == "sortAlpha" && e.unsorted > 0 {
		e.unsorted--
	}
	before := items(args[0]) // taken first, since sortAlpha sorts in place
	result := value{v: apply(e, f, args)}
	after := items(result)
	if args[0].tag == nil || len(before) == 0 || len(after) == 0 {
		return derived(e, result.v, args)
	}
	queues := map[any][]provenance.Tag{}
	for _, item := range before {
		queues[likeness(item.v)] = append(queues[likeness(item.v)], item.tag)
	}
	all := make([]provenance.Tag, len(after))
	for i, item := range after {
		all[i] = provenance.Mix(args[0].tag)
		if queue := queues[likeness(item.v)]; len(queue) > 0 {
			all[i], queues[likeness(item.v)] = queue[0], queue[1:]
		}
	}
	result.tag = provenance.List(all)
	return result
}

func likeness(v any) any {
	if isCollection(v) {
		return reflect.ValueOf(v).UnsafePointer()
	}
	return fmt.Sprint(v)
}
