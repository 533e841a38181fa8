package gotemplate

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/template/parse"
	"time"

	"helm-tweak/model"
)

// A goroutine cannot be ended from outside, so a template must stop itself. It
// looks at the clock in each loop, template and function, and no single call of
// a function may take long or make much.

const (
	maxTemplateTime = 2 * time.Second
	maxCount        = 10_000 // for a number that says how much to make
	maxValueDepth   = 1000
)

var (
	errTimeLimit = errors.New("the template passes the time limit of " + maxTemplateTime.String())
	errSizeLimit = fmt.Errorf("the template gives more than %d MiB, which is the limit", model.MaxFileSize>>20)
)

// A limitedRun is one execution of a template, and takes its output.
type limitedRun struct {
	deadline time.Time
	output   strings.Builder
}

func (r *limitedRun) Write(data []byte) (int, error) {
	switch {
	case time.Now().After(r.deadline):
		return 0, errTimeLimit
	case r.output.Len()+len(data) > model.MaxFileSize:
		return 0, errSizeLimit
	}
	return r.output.Write(data)
}

// addCheckpoints begins each list of nodes with an empty text, which is written like any other.
func addCheckpoints(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, n := range list.Nodes {
		var branch parse.BranchNode
		switch n := n.(type) {
		case *parse.IfNode:
			branch = n.BranchNode
		case *parse.RangeNode:
			branch = n.BranchNode
		case *parse.WithNode:
			branch = n.BranchNode
		}
		addCheckpoints(branch.List)
		addCheckpoints(branch.ElseList)
	}
	list.Nodes = slices.Insert(list.Nodes, 0, parse.Node(&parse.TextNode{NodeType: parse.NodeText}))
}

// limited returns a function that panics at a limit, which the template returns as its error.
func (r *limitedRun) limited(name string, function any) any {
	f := reflect.ValueOf(function)
	call := f.Call
	if f.Type().IsVariadic() {
		call = f.CallSlice
	}
	return reflect.MakeFunc(f.Type(), func(args []reflect.Value) []reflect.Value {
		if time.Now().After(r.deadline) {
			panic(errTimeLimit)
		}
		limitSize(args...)
		limitGrowth(name, args)
		results := call(args)
		limitSize(results[0])
		return results
	}).Interface()
}

// limitGrowth is for the functions whose result can be far larger than their arguments.
func limitGrowth(name string, args []reflect.Value) {
	count := func(n reflect.Value) int {
		if n.Int() > maxCount || n.Int() < -maxCount {
			panic(fmt.Errorf("%d is past the limit of %d", n.Int(), maxCount))
		}
		return int(n.Int())
	}
	var times, size int
	switch name {
	case "until", "randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes":
		count(args[0])
	case "untilStep":
		count(reflect.ValueOf(args[1].Int() - args[0].Int()))
		for _, n := range args { // or a step could overflow, and never reach the end
			count(reflect.ValueOf(n.Int() >> 32))
		}
	case "seq":
		for _, n := range args[0].Seq2() {
			count(n)
		}
	case "repeat":
		times, size = count(args[0]), args[1].Len()
	case "indent", "nindent":
		times, size = strings.Count(args[1].String(), "\n")+1, count(args[0])
	case "replace":
		times, size = strings.Count(args[2].String(), args[0].String()), args[1].Len()
	case "regexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAll", "mustRegexReplaceAllLiteral":
		times, size = args[1].Len()+1, args[2].Len()
	case "wrapWith":
		times, size = args[2].Len()/max(int(args[0].Int()), 1), args[1].Len()
	case "join":
		if list := args[1].Elem(); list.Kind() == reflect.Slice {
			times, size = list.Len(), args[0].Len()
		}
	}
	if size > 0 && times > model.MaxFileSize/size {
		panic(errSizeLimit)
	}
}

// limitSize measures values as they would be printed, since a list may hold another many times, or itself.
func limitSize(values ...reflect.Value) {
	const perValue = 8
	left := model.MaxFileSize
	var measure func(v reflect.Value, depth int)
	measure = func(v reflect.Value, depth int) {
		switch left -= perValue; {
		case left < 0 || depth > maxValueDepth:
			panic(errSizeLimit)
		case v.Kind() == reflect.String && v.Len() > left:
			panic(errSizeLimit)
		case v.Kind() == reflect.String:
			left -= v.Len()
		case v.Kind() == reflect.Interface:
			measure(v.Elem(), depth)
		case v.Kind() == reflect.Map, v.Kind() == reflect.Slice:
			for key, item := range v.Seq2() {
				measure(key, depth+1)
				measure(item, depth+1)
			}
		}
	}
	for _, v := range values {
		measure(v, 0)
	}
}
