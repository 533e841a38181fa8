package terraform

import (
	"bytes"
	"fmt"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

// A file is one version of a file of Terraform's, parsed. It is immutable.
type file struct {
	name string
	data []byte
	// body is that of a configuration, and expr is a template or a JSON object.
	body *hclsyntax.Body
	expr hclsyntax.Expression
	// calls has the functions that it calls, and names the attributes that it asks of anything.
	calls, names map[string]bool
	// references are its paths into variables, locals and the like, each from its first name.
	references []model.Path
	err        *model.SyntaxError
}

type syntax int

const (
	configuration syntax = iota
	template
)

func parse(v release.View, name string, as syntax) (*file, error) {
	data, err := v.Read(name)
	if err != nil {
		return nil, err
	}
	f := tree.Cached(&v.Repo.Parser.Parse(name, data).Cache, as, func() *file { return newFile(name, data, as) })
	if f.err != nil {
		return nil, f.err
	}
	return f, nil
}

func newFile(name string, data []byte, as syntax) *file {
	f := &file{name: name, data: data, calls: map[string]bool{}, names: map[string]bool{}}
	var top hclsyntax.Node
	var faults hcl.Diagnostics
	switch {
	case as == template:
		f.expr, faults = hclsyntax.ParseTemplate(data, name, hcl.InitialPos)
		top = f.expr
	case f.isJSON(): // an object of JSON is one of HCL too
		f.expr, faults = hclsyntax.ParseExpression(data, name, hcl.InitialPos)
		top = f.expr
	default:
		var parsed *hcl.File
		parsed, faults = hclsyntax.ParseConfig(data, name, hcl.InitialPos)
		f.body = parsed.Body.(*hclsyntax.Body)
		top = f.body
	}
	if faults.HasErrors() { // the detail may quote a value
		f.err = &model.SyntaxError{File: name, Line: 1, Column: 1, Message: "Terraform cannot read this: " + faults[0].Summary}
		if at := faults[0].Subject; at != nil {
			f.err.Line, f.err.Column = at.Start.Line, at.Start.Column
		}
		return f
	}
	_ = hclsyntax.VisitAll(top, func(n hclsyntax.Node) hcl.Diagnostics {
		f.note(n)
		carryUnknowns(n)
		return nil
	})
	return f
}

func (f *file) note(n hclsyntax.Node) {
	var steps hcl.Traversal
	switch n := n.(type) {
	case *hclsyntax.FunctionCallExpr:
		f.calls[n.Name] = true
	case *hclsyntax.ScopeTraversalExpr:
		steps = n.Traversal
		f.references = append(f.references, model.Keys(steps.RootName()).Join(pathOf(steps)...))
	case *hclsyntax.RelativeTraversalExpr:
		steps = n.Traversal
	}
	for _, step := range pathOf(steps) {
		f.names[step.Key()] = true
	}
}

func (f *file) isJSON() bool { return filepath.Ext(f.name) == ".json" }

func (f *file) source(r hcl.Range) string { return string(r.SliceBytes(f.data)) }

func (f *file) line(offset int) int { return 1 + bytes.Count(f.data[:offset], []byte("\n")) }

func (f *file) place(offset int) string { return fmt.Sprint(f.name, ":", f.line(offset)) }

func (f *file) lineStart(offset int) int { return bytes.LastIndexByte(f.data[:offset], '\n') + 1 }

// lineEnd returns the offset after the line break.
func (f *file) lineEnd(offset int) int {
	if n := bytes.IndexByte(f.data[offset:], '\n'); n >= 0 {
		return offset + n + 1
	}
	return len(f.data)
}

func (f *file) indentAt(offset int) string {
	line := f.data[f.lineStart(offset):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (f *file) newline() string {
	if bytes.Contains(f.data, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
