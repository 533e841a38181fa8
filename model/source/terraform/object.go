package terraform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"helm-tweak/model"
	"helm-tweak/model/internal/hcltext"
	"helm-tweak/model/source/internal/manifest"
)

// An object is the form of an item that is written in HCL's own values.
type object struct {
	top term
	// below is the path in top at which the values begin.
	below model.Path
	// isEntry says that it is the value of an entry, which Terraform makes text of.
	isEntry bool
}

func (o *object) origin(key model.Path) origin {
	if o.isEntry {
		key = key[min(len(key), len(entryValue())):]
	}
	return o.top.trace(slices.Concat(o.below, key))
}

func (o *object) offset(key model.Path, in *scope) (int, bool) { return o.origin(key).offsetIn(in) }

func (o origin) offsetIn(s *scope) (int, bool) {
	if o.holder.expr != nil && sameDefinition(o.holder.scope, s) {
		return o.holder.span().Start.Byte, true
	}
	return o.start(), sameDefinition(o.scope, s)
}

func (o *object) changes(edit model.Edit, want model.Values) ([]change, error) {
	key := edit.Path
	at := o.origin(key)
	switch holder := at.holder; {
	case edit.Op == model.OpDelete && holder.expr != nil:
		return []change{removalOf(holder.scope.file, holder.span())}, nil
	case edit.Op == model.OpRename && holder.expr != nil:
		name := holder.expr.(*hclsyntax.ObjectConsExpr).Items[holder.index].KeyExpr.Range()
		return []change{{holder.scope.file, name.Start.Byte, name.End.Byte, hcltext.Key(edit.Name)}}, nil
	case edit.Op == model.OpMove:
		return o.replacement(key.Parent(), want)
	case edit.Op == model.OpDelete || edit.Op == model.OpRename:
		return nil, errComputed(key, at.place())
	case edit.Op == model.OpSet && len(at.rest) == 0:
		return o.replacement(key, want)
	}
	// The key is new, and so may be some maps around it.
	for len(key) > 1 && len(o.origin(key.Parent()).rest) > 0 {
		key = key.Parent()
	}
	parent, step := o.origin(key.Parent()), key.Last()
	if call, ok := parent.expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" && len(parent.rest) == 0 {
		for _, arg := range call.Args {
			if inner := parent.at(arg).trace(nil); isObject(inner) && sameDefinition(inner.scope, parent.scope) {
				parent = inner
			}
		}
	}
	value := manifest.ValueAt(want, key)
	switch {
	case isObject(parent) && !step.IsIndex():
		return insertionsIn(parent.term, len(rangesIn(parent.expr)), hcltext.Key(step.Key())+" = ", value), nil
	case len(parent.rest) == 0 && isWrittenList(parent) && step.IsIndex() && step.Index() <= len(rangesIn(parent.expr)):
		return insertionsIn(parent.term, step.Index(), "", value), nil
	}
	return o.replacement(key.Parent(), want)
}

func isObject(o origin) bool {
	_, ok := o.expr.(*hclsyntax.ObjectConsExpr)
	return ok && len(o.rest) == 0
}

func (o *object) replacement(key model.Path, want model.Values) ([]change, error) {
	return o.origin(key).replacements(key, manifest.ValueAt(want, key), o.isEntry)
}

// replacements proposes literals in place of one. asText says that it is made
// text of, so that it can keep its type where that gives the same text.
func (o origin) replacements(key model.Path, value any, asText bool) (changes []change, err error) {
	if !o.isLiteral() {
		return nil, errComputed(key, o.place())
	}
	f, r := o.scope.file, o.expr.Range()
	spellings := []string{hcltext.Value(value, f.indentAt(r.Start.Byte), f.newline())}
	_, wasString := o.expr.(*hclsyntax.TemplateExpr)
	switch text, isString := value.(string); {
	case !asText || !model.IsLeaf(value):
	case wasString && !isString:
		spellings = slices.Insert(spellings, 0, hcltext.Quote(model.FormatInline(value)))
	case !wasString && isString && isBare(text):
		spellings = slices.Insert(spellings, 0, text)
	case isString && !o.hasOtherUses(): // in YAML it may need quotes of its own
		spellings = append(spellings, hcltext.Quote(model.FormatJSON(text, "")))
	}
	for _, text := range spellings {
		changes = append(changes, change{f, r.Start.Byte, r.End.Byte, text})
	}
	return changes, nil
}

// isBare reports whether a text may be a number or a boolean.
func isBare(text string) bool {
	return text == "true" || text == "false" || text != "" && strings.Trim(text, "-0123456789.") == ""
}

// insertionsIn proposes a new entry of an object or a tuple, at an index.
func insertionsIn(t term, index int, prefix string, value any) []change {
	f, whole, entries := t.scope.file, t.expr.Range(), rangesIn(t.expr)
	closing, newline := whole.End.Byte-1, f.newline()
	spelt := func(indent string) string { return prefix + hcltext.Value(value, indent, newline) }
	startsLine := func(offset int) bool { return f.lineStart(offset)+len(f.indentAt(offset)) == offset }
	indent, comma := f.indentAt(whole.Start.Byte)+"  ", ""
	if prefix == "" {
		comma = ","
	}
	if len(entries) == 0 {
		if startsLine(closing) {
			return []change{{f, f.lineStart(closing), f.lineStart(closing), indent + spelt(indent) + comma + newline}}
		}
		return []change{{f, closing, closing, newline + indent + spelt(indent) + comma + newline + f.indentAt(whole.Start.Byte)}}
	}
	if index < len(entries) {
		at := entries[index].Start.Byte
		if indent = f.indentAt(at); startsLine(at) {
			return []change{{f, at, at, spelt(indent) + "," + newline + indent}}
		}
		return []change{{f, at, at, spelt(indent) + ", "}}
	}
	last := entries[len(entries)-1]
	end := last.End.Byte
	if indent = f.indentAt(last.Start.Byte); !startsLine(closing) {
		return []change{{f, end, end, ", " + spelt(indent)}}
	}
	between := string(f.data[end:f.lineStart(closing)])
	switch {
	case strings.HasPrefix(strings.TrimSpace(between), ","):
		return []change{{f, end, f.lineStart(closing), between + indent + spelt(indent) + "," + newline}}
	case comma == "":
		return []change{{f, end, f.lineStart(closing), between + indent + spelt(indent) + newline}}
	}
	// No comma can follow the end of a heredoc on its line.
	return []change{
		{f, end, f.lineStart(closing), "," + between + indent + spelt(indent) + newline},
		{f, end, f.lineStart(closing), between + indent + ", " + spelt(indent) + newline},
	}
}

// removalOf takes out an entry or a block with its comma, and with its lines if it has them to itself.
func removalOf(f *file, r hcl.Range) change {
	start, end := r.Start.Byte, r.End.Byte
	after := strings.TrimLeft(string(f.data[end:f.lineEnd(end)]), " \t")
	after, hadComma := strings.CutPrefix(after, ",")
	after = strings.TrimLeft(after, " \t")
	before := strings.TrimRight(string(f.data[f.lineStart(start):start]), " \t")
	switch {
	case before == "" && (strings.TrimSpace(after) == "" || strings.HasPrefix(after, "#") || strings.HasPrefix(after, "//")):
		start, end = f.lineStart(start), f.lineEnd(end)
	case hadComma:
		end = f.lineEnd(end) - len(after)
	case strings.HasSuffix(before, ","):
		start = f.lineStart(start) + len(before) - 1
	}
	return change{f, start, end, ""}
}

// unwritten is the form of an item of values that the first edit adds.
type unwritten struct {
	opaque
	resource instance
}

func (i instance) unwrittenItem() *item {
	at := term{&hclsyntax.LiteralValueExpr{SrcRange: i.TypeRange}, i.scope}
	return &item{label: labelOf(len(i.valuesItems())), term: at, doc: model.DocumentOf(nil), form: unwritten{opaque{at}, i}}
}

func (u unwritten) changes(edit model.Edit, want model.Values) ([]change, error) {
	f, closing := u.resource.file, u.resource.CloseBraceRange.Start.Byte
	indent := f.indentAt(closing) + "  "
	call := "yamlencode(" + hcltext.Value(want, indent, f.newline()) + ")"
	list, set := u.resource.argument("values")
	if !set {
		return []change{{f, f.lineStart(closing), f.lineStart(closing), f.newline() + indent + "values = [" + call + "]" + f.newline()}}, nil
	}
	if _, isWritten := list.expr.(*hclsyntax.TupleConsExpr); !isWritten {
		return nil, fmt.Errorf("no item of values can take %s from here; open %s", edit.Path, list.place())
	}
	at := list.expr.Range().End.Byte - 1
	if entries := rangesIn(list.expr); len(entries) > 0 {
		at, call = entries[len(entries)-1].End.Byte, ", "+call
	}
	return []change{{list.scope.file, at, at, call}}, nil
}
