package tracer

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/template/parse"

	"helm-tweak/render/internal/provenance"
)

// suits reports whether a run stands for one in the given mode. Without a fault or a short cut the modes are alike.
func (r *Run) suits(lenient bool) bool {
	return r.lenient == lenient || r.Fault == nil && len(r.Passed) == 0 && !r.approximate
}

// operandOrBlank evaluates a command. One that fails gives an empty text, which
// has the tags of the keys behind the fault.
func (e *evaluator) operandOrBlank(node parse.Node, s site, dot value) (v value) {
	calls, stack := len(e.callers), len(e.stack)
	defer func() {
		// A fault that has come out of an include was not to be passed, and has left its state behind.
		if v.form != unfinished || len(e.callers) != calls {
			return
		}
		f := e.faultOf(recover())
		if !e.pass(f) {
			panic(f)
		}
		tags := make([]provenance.Tag, len(f.Keys))
		for i, key := range f.Keys {
			tags[i] = key
		}
		v, e.stack = value{v: "", tag: provenance.Ranked(provenance.Weak, tags...)}, e.stack[:stack]
	}()
	v.form = unfinished
	return e.operand(node, s, dot)
}

// hasLoopedEnough reports whether a lenient run leaves a loop over numbers, whose
// count may be a marker in the tens of thousands.
func (e *evaluator) hasLoopedEnough(turn int, over value) bool {
	const enough = 8
	if !e.lenient || turn < enough {
		return false
	}
	_, isList := over.v.([]int)
	ends := isList || reflect.ValueOf(over.v).CanInt()
	e.run.approximate = e.run.approximate || ends
	return ends
}

// costly lists the functions that take tens of milliseconds to give a text which shows nothing of their arguments.
var costly = []string{"bcrypt", "genPrivateKey", "genCA", "genSelfSignedCert", "genSignedCert", "genCAWithKey", "genSelfSignedCertWithKey", "genSignedCertWithKey"}

// anyResult returns, in a lenient run, what a costly function gave for whichever arguments came first.
func (e *evaluator) anyResult(f *function, args []value) (result any, ok bool) {
	if !e.lenient || !slices.Contains(costly, f.name) && f.name != "htpasswd" {
		return nil, false
	}
	e.run.approximate = true
	if e.samples[f.name] == nil {
		e.samples[f.name] = apply(e, f, args)
	}
	if _, hash, isPair := strings.Cut(fmt.Sprint(e.samples[f.name]), ":"); f.name == "htpasswd" && isPair {
		return fmt.Sprint(args[0].v, ":", hash), true
	}
	return e.samples[f.name], true
}

// pass notes a fault, and reports whether the run may go on from it. One in a
// recursion may not, since going on could take exponential time.
func (e *evaluator) pass(f *Fault) bool {
	const mostFaults, deepest = 2000, 50
	if e.passed++; !e.lenient || f.Limit || e.passed > mostFaults || len(e.callers)+e.depth > deepest {
		e.passed = mostFaults
		return false
	}
	if !slices.ContainsFunc(e.run.Passed, func(old *Fault) bool { return old.Detail == f.Detail && slices.Equal(old.Keys, f.Keys) }) {
		e.run.Passed = append(e.run.Passed, f)
	}
	return true
}
