package tracer

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template/parse"

	"helm-tweak/model/helm"
	"helm-tweak/render/internal/provenance"
)

// A Fault is why a template does not parse or run.
type Fault struct {
	Message  string // the innermost cause
	Detail   string // the same in the form that Helm gives it
	Template string
	Line     int
	Keys     []*provenance.Key // likeliest first
	Syntax   bool              // the file does not parse
	Limit    bool              // Helm would run out of memory instead
	Lookup   bool              // it follows from what lookup does not find without a cluster
}

var parseError = regexp.MustCompile(`(?s)^template: .*?:(\d+): (.*)`)

func splitParseError(err error) (line int, message string) {
	m := parseError.FindStringSubmatch(err.Error())
	if m == nil {
		return 0, err.Error()
	}
	line, _ = strconv.Atoi(m[1])
	return line, m[2]
}

func parseFault(name string, err error) *Fault {
	f := &Fault{Template: name, Syntax: true}
	f.Line, f.Message = splitParseError(err)
	f.Detail = fmt.Sprintf("parse error at (%s:%d): %s", name, f.Line, f.Message)
	if m := unknownFunction.FindStringSubmatch(f.Message); m != nil {
		if v, offered := helm.Offering(m[1]); offered {
			f.Message += fmt.Sprintf("; it needs %s (--helm %d)", v, v.Major())
		}
	}
	return f
}

var unknownFunction = regexp.MustCompile(`^function "(\w+)" not defined`)

// guarded runs a template. Nothing in a template can catch a fault, so faults
// travel as panics and no state needs unwinding.
func (e *evaluator) guarded(run func()) (fault *Fault) {
	defer func() {
		if r := recover(); r != nil {
			fault = e.faultOf(r)
		}
	}()
	run()
	return nil
}

func (e *evaluator) faultOf(recovered any) *Fault {
	if f, ok := recovered.(*Fault); ok {
		return f
	}
	// Go's executor likewise turns a function's panic into its error.
	return e.fault(e.calling, fmt.Sprintf("error calling %s: %v", e.callee, recovered), e.arguments)
}

func (e *evaluator) failf(at parse.Node, suspects []value, format string, args ...any) {
	panic(e.fault(at, fmt.Sprintf(format, args...), suspects))
}

// fault blames the suspects' keys, then those of the text that tpl is running.
// With neither, it blames the conditions that led here.
func (e *evaluator) fault(at parse.Node, message string, suspects []value) *Fault {
	f := &Fault{Message: message}
	place := provenance.Place{Unit: e.unit}
	source := ""
	if at != nil {
		place.Offset, source = int(at.Position()), at.String()
	}
	f.Template, f.Line = place.File()
	f.Detail = fmt.Sprintf("template: %s:%d: executing at <%s>: %s", f.Template, f.Line, source, message)
	for i := len(suspects) - 1; i >= 0; i-- {
		f.blame(suspects[i].tag)
		f.Lookup = f.Lookup || provenance.IsLookedUp(suspects[i].tag)
	}
	for i := len(e.running) - 1; i >= 0; i-- {
		f.blame(e.running[i])
	}
	if len(f.Keys) == 0 {
		e.blameGuards(f)
	}
	return f
}

func (e *evaluator) blameGuards(f *Fault) {
	chains := append(e.callers[:len(e.callers):len(e.callers)], e.guard)
	for i := len(chains) - 1; i >= 0; i-- {
		for g := chains[i]; g != nil; g = g.Parent {
			f.blame(g.Condition)
		}
	}
}

func (f *Fault) blame(t provenance.Tag) {
	const most = 32
sources:
	for _, s := range provenance.Sources(t, provenance.Whole) {
		for _, k := range f.Keys {
			if k == s.Key {
				continue sources
			}
		}
		if len(f.Keys) < most {
			f.Keys = append(f.Keys, s.Key)
		}
	}
}

// refuse ends the template with the chart's own message, from fail or required.
func refuse(e *evaluator, message string, suspects ...value) *Fault {
	f := e.fault(e.calling, strings.TrimSpace(message), suspects)
	f.Detail = fmt.Sprintf("execution error at (%s:%d): %s", f.Template, f.Line, message)
	return f
}
