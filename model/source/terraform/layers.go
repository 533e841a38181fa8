package terraform

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// addLayers adds each of values, and then the entries of set and its like.
func addLayers(b *release.Builder, at address) {
	i, err := at.find(b.View)
	if b.Err = cmp.Or(b.Err, err); err != nil {
		return
	}
	b.Values.Tokens = append(b.Values.Tokens, tokenPattern())
	l := &layering{Builder: b, at: at, instance: i}
	if _, why := i.text("namespace"); why != "" {
		t, _ := i.argument("namespace")
		b.Report(t.anchor(), release.Fault{Grade: release.Optional, Message: "the namespace " + why + ", so the release is rendered in the default one"})
	}
	items := i.valuesItems()
	for _, item := range items {
		l.addItem(item)
	}
	if len(l.open) == 0 {
		unwritten := i.unwrittenItem()
		l.open = append(l.open, len(b.Values.Layers))
		l.addPart(unwritten, unwritten.mainPart())
	}
	for _, e := range i.setEntries() {
		l.addEntry(e)
	}
	// A stronger layer that sets a key attracts its edits, so with the weakest as the target each key is changed where it stands.
	own := slices.IndexFunc(l.open, func(n int) bool { return b.Dry || len(b.Values.Reach(n)) == 0 })
	b.PinTarget(l.open[max(own, 0)])
}

// A layering is a release's layers in the making.
type layering struct {
	*release.Builder
	at       address
	instance instance
	// open lists the layers that take new keys.
	open []int
}

// An item is one of a release's values, or the value of an entry of set.
type item struct {
	label string // such as values[0]
	// term is what gives it, as far as that can be followed.
	term
	// doc has its values. It is nil for a file, and for an item that is unknown or has an error.
	doc  *model.Document
	form form
	// file is the values file that it is, and err says why it is no YAML.
	file string
	err  error
	// isPartial says that some of its lines are not known.
	isPartial bool
	// isFed says that it is the value of an entry which takes that from another definition.
	isFed bool
}

// A form is the way in which an item is written.
type form interface {
	// origin returns where the value at a path comes from.
	origin(model.Path) origin
	// offset returns where a key is written in a scope's definition, if it is.
	offset(model.Path, *scope) (int, bool)
	// changes proposes ways to make an edit, which is to give some values.
	changes(edit model.Edit, want model.Values) ([]change, error)
}

func (i instance) valuesItems() (items []*item) {
	list, set := i.argument("values")
	if !set {
		return nil
	}
	v := list.value()
	written, _ := list.trace(nil).expr.(*hclsyntax.TupleConsExpr)
	switch {
	case written != nil: // one that fails need not take the others with it
		for n := range written.Exprs {
			items = append(items, newItem(n, list, list.trace(nil).at(written.Exprs[n]).result()))
		}
	case isList(v):
		for n, text := range v.AsValueSlice() {
			items = append(items, newItem(n, list, result{value: text}))
		}
	case !v.IsNull():
		items = []*item{{label: "values", term: list}}
	}
	return items
}

func labelOf(n int) string { return fmt.Sprintf("values[%d]", n) }

func newItem(n int, list term, r result) *item {
	o := list.trace(model.Path{model.Index(n)})
	it, e := &item{label: labelOf(n), term: o.term, form: opaque{o.term}}, list.scope.module.evaluation
	text, known := textOf(r.value)
	known = known || r.value.IsNull()
	call, _ := o.expr.(*hclsyntax.FunctionCallExpr)
	_, isTemplate := o.expr.(*hclsyntax.TemplateExpr)
	switch {
	case len(o.rest) > 0:
	case isTemplate && known:
		return it.withText(o.term)
	case call == nil || call.ExpandFinal || len(call.Args) == 0:
	case call.Name == "file":
		if name, ok := e.fileAt(o.at(call.Args[0]).value()); ok {
			it.file = name
			return it
		}
	case call.Name == "templatefile" && len(call.Args) == 2:
		t, err := e.templateOf(o.at(call.Args[0]), o.at(call.Args[1]))
		if it.err = err; t.expr != nil && known {
			return it.withText(t)
		} else if t.expr != nil && t.result().fault != nil {
			it.term = t
		}
	case call.Name == "yamlencode" || call.Name == "jsonencode":
		if top := o.at(call.Args[0]).trace(nil); known {
			it.term, it.form = top.term, &object{top: o.at(call.Args[0])}
		}
	}
	if known {
		it.parse(text, func(int) int { return it.start() })
	}
	return it
}

// parse reads the item's text. inFile turns an offset in that into one in the item's file.
func (it *item) parse(text string, inFile func(int) int) {
	it.doc, it.err = model.ParseDocument(it.scope.file.name, []byte(text))
	syntax, isSyntax := errors.AsType[*model.SyntaxError](it.err)
	switch {
	case hasToken(text): // it may well parse once that is filled in
		it.err = nil
	case isSyntax:
		at := inFile(offsetOf(text, model.Position{Line: syntax.Line, Column: 1}))
		syntax.Line, syntax.Column = it.scope.file.line(at), 1+at-it.scope.file.lineStart(at)
	}
}

func (l *layering) addItem(it *item) {
	switch {
	case errors.Is(it.err, fs.ErrNotExist), it.file != "" && !l.AddFile(it.file, ""):
		l.Report(it.anchor(), release.Fault{Grade: release.Refused, Message: "the file of " + it.label + " does not exist; paths start at the root module, and path.module leads to this one"})
	case it.file != "":
		if l.Err == nil {
			l.open = append(l.open, len(l.Values.Layers)-1)
		}
	case it.err != nil:
		l.Err = cmp.Or(l.Err, it.err)
	case it.doc == nil:
		l.addUnknown(it.label, it.term)
	default:
		if _, isOpaque := it.form.(opaque); !isOpaque && !it.scope.file.isJSON() {
			l.open = append(l.open, len(l.Values.Layers))
		}
		for _, p := range it.parts() {
			l.addPart(it, p)
		}
		if it.isPartial {
			l.addUnknown("a part of "+it.label, it.term)
		}
		l.noteUnknowns(it)
	}
}

func (l *layering) addUnknown(what string, t term) {
	// With the token as its value, the field that asks for the layer differs where the layer may.
	token := origin{term: t}.token()
	l.AddStandIn(fieldAt(t.scope.file, t.start(), "at", []any{token}).Items()[0], what, t.whyUnknown(), release.Unchecked)
	l.Values.Layers[len(l.Values.Layers)-1].Token = token
}

func (l *layering) noteUnknowns(it *item) {
	for key, v := range model.Walk(it.doc.Values()) {
		if text, _ := v.(string); hasToken(text) {
			l.noteUnknown(slices.Clone(key), text, anchorAt(it.scope.file, it.locate(key, it.scope)), it.form.origin(key))
		}
	}
}

func (l *layering) noteUnknown(key model.Path, text string, at manifest.Node, from origin) {
	l.NoteUnknown(key, strings.Join(tokenPattern().FindAllString(text, -1), ""))
	why := "is known only when Terraform runs"
	if from.expr != nil {
		why = from.whyUnknown()
	}
	l.Report(at, release.Fault{Grade: release.Optional, Key: key, Message: fmt.Sprintf("not checked: %s %s", key, why)})
}

// A part is a layer of an item. The first has all its values. Each other repeats
// those that one more definition feeds it, so that findings and edits go there.
type part struct {
	label string
	scope *scope
	// keys are nil in the first.
	keys     []model.Path
	isSecret bool
}

func (it *item) mainPart() part { return part{label: it.label, scope: it.scope} }

func (it *item) parts() []part {
	parts := []part{it.mainPart()}
	for _, key := range units(it.doc.Values(), nil) {
		s, o := it.scope, it.form.origin(key)
		if o.expr != nil && len(o.rest) == 0 && (o.isLiteral() || o.holder.expr != nil && !sameDefinition(o.holder.scope, s) || isWrittenList(o)) {
			s = o.scope
		}
		isSecret := s.module.evaluation.holdsSecret(manifest.ValueAt(it.doc.Values(), key))
		if sameDefinition(s, it.scope) && !isSecret {
			continue
		}
		n := slices.IndexFunc(parts, func(p part) bool { return p.keys != nil && sameDefinition(p.scope, s) && p.isSecret == isSecret })
		if n < 0 {
			label := cmp.Or(s.owner, "its template") + " in " + it.label
			if isSecret {
				label = "sensitive " + label
			}
			n, parts = len(parts), append(parts, part{label: label, scope: s, isSecret: isSecret})
		}
		parts[n].keys = append(parts[n].keys, key)
	}
	return parts
}

// spells reports whether a value is written out in the item itself.
func (it *item) spells(key model.Path) bool {
	o := it.form.origin(key)
	if t, isText := it.form.(*text); isText {
		spelt, _ := t.doc.Scalar(key)
		return o.expr == nil && (!strings.Contains(spelt.Text, "\n") || !slices.ContainsFunc(t.segments, func(s segment) bool { return s.offsets == nil }))
	}
	return o.isLiteral() && sameDefinition(o.scope, it.scope) && !it.isFed
}

func isWrittenList(o origin) bool {
	_, ok := o.expr.(*hclsyntax.TupleConsExpr)
	return ok
}

func sameDefinition(a, b *scope) bool { return a.file.name == b.file.name && a.owner == b.owner }

func (e *evaluation) holdsSecret(value any) bool {
	for _, v := range model.Walk(model.Values{"": value}) {
		// A short one would be found in any text.
		const shortest = 6
		if text, ok := v.(string); ok && slices.ContainsFunc(e.secrets, func(secret string) bool {
			return text == secret || len(secret) >= shortest && strings.Contains(text, secret)
		}) {
			return true
		}
	}
	return false
}

// units lists the keys that a stronger layer can repeat by themselves.
func units(tree model.Values, at model.Path) (keys []model.Path) {
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if inner, _ := tree[name].(model.Values); len(inner) > 0 {
			keys = append(keys, units(inner, at.Child(name))...)
		} else {
			keys = append(keys, at.Child(name))
		}
	}
	return keys
}

// locate returns where a key, or else the nearest around it, is written in a definition.
func (it *item) locate(key model.Path, in *scope) int {
	for ; len(key) > 0; key = key.Parent() {
		if at, ok := it.form.offset(key, in); ok {
			return at
		}
	}
	if in.file == it.scope.file {
		return it.start()
	}
	return 0
}

func (l *layering) addPart(it *item, p part) {
	doc, first := editor{l.View, l.at, it.label, p.label}.document(it, p), len(l.Values.Layers)
	home := p.scope.file.name + "#" + p.scope.owner
	if p.keys == nil && p.scope.owner == l.instance.block.address {
		home += "#" + it.label
	}
	l.Add(manifest.Node{Doc: doc, Home: home}, doc, nil, p.label)
	l.Values.Layers[first].Feeds = p.keys != nil && !p.isSecret
	if p.isSecret {
		l.MarkSecret(first)
	}
}

// opaque is the form of an item that is computed in some way which cannot be followed.
type opaque struct{ term }

func (o opaque) origin(key model.Path) origin { return origin{term: o.term, rest: key} }

func (opaque) offset(model.Path, *scope) (int, bool) { return 0, false }

func (o opaque) changes(edit model.Edit, _ model.Values) ([]change, error) {
	return nil, errComputed(edit.Path, o.place())
}

// fieldAt returns a node that stands for a place in a file, and has a name and a value.
func fieldAt(f *file, offset int, name string, value any) manifest.Node {
	doc := model.NewHosted(f.name, f.data, fmt.Sprint(name, "@", f.line(offset)), model.DocumentOf(model.Values{name: value}), model.Host{
		Locate: func(model.Path) int { return offset },
		Apply:  func(edit model.Edit) (*model.Document, error) { return nil, errComputed(edit.Path, f.place(offset)) },
	})
	return manifest.Node{Doc: doc, Path: model.Keys(name), Home: f.name}
}

// anchorAt returns a place for a fault. It is a list's item, whose line is hidden whole if it may hold a secret.
func anchorAt(f *file, offset int) manifest.Node {
	return fieldAt(f, offset, "at", []any{true}).Items()[0]
}

func (t term) anchor() manifest.Node { return anchorAt(t.scope.file, t.start()) }
