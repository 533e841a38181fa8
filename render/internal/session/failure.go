package session

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm-tweak/render/internal/protocol"
	"helm-tweak/render/internal/provenance"
	"helm-tweak/render/internal/tracer"
)

// Helm's errors can quote a whole template, or a thousand levels of include.
const (
	messageLength = 400
	detailLength  = 700
	detailLines   = 8
)

func (r *render) fail(f protocol.Failure) {
	f.Detail = strings.TrimSpace(cmp.Or(f.Detail, f.Message))
	if lines := strings.SplitN(f.Detail, "\n", detailLines+1); len(lines) > detailLines {
		f.Detail = strings.Join(lines[:detailLines], "\n") + " …"
	}
	f.Detail = shorten(f.Detail, detailLength)
	f.Message = shorten(strings.Join(strings.Fields(f.Message), " "), messageLength)
	// One helper's fault is met by every template that includes it.
	if r.request.Mode == protocol.Lenient || !slices.ContainsFunc(r.response.Failures, func(old protocol.Failure) bool {
		return old.Template == f.Template && old.Line == f.Line && old.Message == f.Message
	}) {
		r.response.Failures = append(r.response.Failures, f)
	}
}

// shorten keeps both ends, where the place and the cause are.
func shorten(text string, length int) string {
	if len(text) <= length {
		return text
	}
	return strings.ToValidUTF8(text[:length/2]+" … "+text[len(text)-length/2:], "")
}

func templateFailure(fault *tracer.Fault, run *tracer.Run) protocol.Failure {
	f := protocol.Failure{Kind: protocol.TemplateFailure, Message: fault.Message, Detail: fault.Detail, Template: fault.Template, Line: fault.Line, Lookup: fault.Lookup, Running: run.Template}
	if fault.Limit {
		f.Kind = protocol.LimitFailure
	}
	for _, key := range fault.Keys {
		f.Keys = append(f.Keys, protocol.PathOf(key.Path()))
	}
	return f
}

var (
	helmPlace = regexp.MustCompile(`(?m)(?:error at \(|template: |^)([^\s:]+/[^\s:]+):(\d+)(?::\d+)?\)?[:\n]\s+(?:executing "[^"]*" at <.*?>:\s+)?`)
	yamlLine  = regexp.MustCompile(`^line (\d+): `)
	wrongHead = regexp.MustCompile(`^cannot unmarshal (\w+) into Go (?:struct field \S*?\.?((?:metadata|kind|apiVersion)\S*) of type (\S+)|value)`)
)

// helmFailure takes the innermost place and cause from the text of Helm's error.
func helmFailure(err error) protocol.Failure {
	text := err.Error()
	f := protocol.Failure{Kind: protocol.TemplateFailure, Message: text, Detail: text}
	if all := helmPlace.FindAllStringSubmatchIndex(text, -1); all != nil {
		at := all[len(all)-1]
		f.Template, f.Message = text[at[2]:at[3]], text[at[1]:]
		f.Line, _ = strconv.Atoi(text[at[4]:at[5]])
	}
	return f
}

func yamlFailures(outputs []*output) []protocol.Failure {
	var failures []protocol.Failure
	for _, o := range outputs {
		for i, d := range o.documents {
			if d.err != nil {
				failures = append(failures, yamlFailure(o, d, o.starts[i]))
			}
		}
	}
	// Sorted by the template that printed them, which each Detail begins with.
	slices.SortStableFunc(failures, func(a, b protocol.Failure) int {
		x, _, _ := strings.Cut(a.Detail, ": ")
		y, _, _ := strings.Cut(b.Detail, ": ")
		return strings.Compare(x, y)
	})
	return failures
}

func yamlFailure(o *output, d *document, start int) protocol.Failure {
	f := protocol.Failure{
		Kind: protocol.YAMLFailure, Template: o.template, Running: o.template, Document: d.id,
		Detail: fmt.Sprintf("YAML parse error on %s: %v", o.template, d.err),
	}
	cause := d.err.Error()
	for _, noise := range []string{"error converting YAML to JSON: ", "error unmarshaling JSON: ", "while decoding JSON: ", "yaml: ", "json: "} {
		cause = strings.TrimPrefix(cause, noise)
	}
	texts := strings.Split(d.text, "\n")
	var suspects []int // lines, from 0
	if m := yamlLine.FindStringSubmatch(cause); m != nil {
		line, _ := strconv.Atoi(m[1])
		f.DocumentLine, f.Message = min(line, len(texts)), "the output is not YAML: "+cause[len(m[0]):]
		// The parser names the line of the fault or the one before it, and an
		// open quote or a stray indent shows only some lines later.
		suspects = []int{f.DocumentLine - 1, f.DocumentLine, f.DocumentLine - 2, f.DocumentLine - 3}
	} else if m := wrongHead.FindStringSubmatch(cause); m == nil {
		f.Message = "the output is not YAML: " + cause
	} else if m[2] == "" {
		f.DocumentLine, f.Message, suspects = 1, fmt.Sprintf("the output is a YAML %s, not a manifest", m[1]), []int{0}
	} else {
		f.Message = fmt.Sprintf("Helm cannot read %s: found %s in place of %s", m[2], m[1], strings.Fields(strings.NewReplacer("map[string]string", "map", "struct", "map").Replace(m[3]))[0])
		suspects = linesOfField(texts, m[2])
		if len(suspects) > 0 {
			f.DocumentLine = suspects[0] + 1
		}
	}
	if o.run != nil {
		blameLines(&f, o.run.Lines()[start:][:len(texts)], suspects)
	}
	return f
}

// linesOfField finds the lines of a field of the head, such as metadata.name.
func linesOfField(texts []string, field string) []int {
	name := field[strings.LastIndex(field, ".")+1:] + ":"
	indent := func(i int) int { return len(texts[i]) - len(strings.TrimLeft(texts[i], " -")) }
	first := slices.IndexFunc(texts, func(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), name) })
	if first < 0 {
		return nil
	}
	lines := []int{first}
	for i := first + 1; i < len(texts) && (indent(i) > indent(first) || indent(i) == len(texts[i])); i++ {
		lines = append(lines, i)
	}
	return lines
}

func blameLines(f *protocol.Failure, lines []provenance.Line, suspects []int) {
	if f.DocumentLine > 0 {
		if name, line := lines[f.DocumentLine-1].Place.File(); name != "" {
			f.Template, f.Line = name, line
		}
	}
	named := map[*provenance.Key]bool{}
	for _, weak := range []bool{false, true} {
		for _, i := range suspects {
			if i < 0 || i >= len(lines) {
				continue
			}
			for _, s := range lines[i].Sources {
				if !named[s.Key] && (s.Rank == provenance.Weak) == weak {
					named[s.Key] = true
					f.Keys = append(f.Keys, protocol.PathOf(s.Key.Path()))
				}
			}
		}
	}
}
