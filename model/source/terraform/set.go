package terraform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"sigs.k8s.io/yaml"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// A setEntry is one of set, set_list, set_sensitive or set_wo.
type setEntry struct {
	list, name, kind string
	at               term
	// item has the value as its only one, at entryValue. It has no document if the entry is not known.
	item *item
	// removal takes the entry out of its file. It is nil if no text spells this entry alone.
	removal *change
}

// entryValue is a list's item, whose line is hidden whole if it holds a secret.
func entryValue() model.Path { return model.Keys("value").Item(0) }

// typeOf returns the type of a block, or of those that a dynamic one makes.
func typeOf(b *hclsyntax.Block) string {
	if b.Type == "dynamic" && len(b.Labels) > 0 {
		return b.Labels[0]
	}
	return b.Type
}

// hasAny reports whether a nested block may make any of its type.
func (i instance) hasAny(b *hclsyntax.Block) bool {
	each, isDynamic := b.Body.Attributes["for_each"]
	if !isDynamic {
		return true
	}
	items, known := term{each.Expr, i.scope}.items()
	return !known || len(items) > 0
}

// setEntries returns them in the order in which the provider applies them.
func (i instance) setEntries() (entries []setEntry) {
	for _, list := range []string{"set", "set_list", "set_sensitive", "set_wo"} {
		if t, set := i.argument(list); set {
			entries = append(entries, entriesOfList(list, t)...)
		}
		for _, b := range i.Body.Blocks {
			if typeOf(b) == list {
				entries = append(entries, entriesOfBlock(list, b, i.scope)...)
			}
		}
	}
	for n, e := range entries {
		e.item.label = strings.TrimSpace(e.list + " " + e.name)
		if slices.ContainsFunc(entries[:n], func(other setEntry) bool { return other.item.label == e.item.label }) {
			e.item.label += fmt.Sprint(" #", n+1)
		}
	}
	return entries
}

func unknownEntry(list string, t term) []setEntry {
	return []setEntry{{list: list, item: &item{term: t}}}
}

// entriesOfList reads the syntax of version 3 of the provider.
func entriesOfList(list string, t term) (entries []setEntry) {
	if t.value().IsNull() {
		return nil
	}
	items, known := t.items()
	if !known {
		return unknownEntry(list, t)
	}
	for _, each := range items {
		o := t.trace(each.path)
		if each.from.expr == nil || !each.value.IsKnown() {
			entries = append(entries, unknownEntry(list, o.term)...)
			continue
		}
		e := newEntry(list, o.term, func(name string) binding {
			v, has := memberOf(each.value, model.Key(name))
			if !has {
				v = cty.NullVal(cty.String)
			}
			return binding{value: v, from: t, path: each.path.Child(name)}
		})
		if o.holder.expr != nil {
			e.removal = new(removalOf(o.holder.scope.file, o.holder.span()))
		}
		entries = append(entries, e)
	}
	return entries
}

// entriesOfBlock reads that of version 2.
func entriesOfBlock(list string, b *hclsyntax.Block, s *scope) (entries []setEntry) {
	read := func(b *hclsyntax.Block, s *scope) setEntry {
		at := term{&hclsyntax.LiteralValueExpr{Val: cty.NullVal(cty.String), SrcRange: b.TypeRange}, s}
		return newEntry(list, at, func(name string) binding {
			if a, ok := b.Body.Attributes[name]; ok {
				return binding{value: term{a.Expr, s}.value(), from: term{a.Expr, s}}
			}
			return binding{value: at.value(), from: at, path: model.Keys(name)}
		})
	}
	each, isDynamic := b.Body.Attributes["for_each"]
	if !isDynamic {
		e := read(b, s)
		e.removal = new(removalOf(s.file, b.Range()))
		return []setEntry{e}
	}
	items, known := term{each.Expr, s}.items()
	if !known {
		return unknownEntry(list, term{each.Expr, s})
	}
	iterator := list
	if a, named := b.Body.Attributes["iterator"]; named {
		iterator = hcl.ExprAsKeyword(a.Expr)
	}
	for _, item := range items {
		for _, content := range b.Body.Blocks {
			entries = append(entries, read(content, s.with(iterator, item.pair())))
		}
	}
	return entries
}

func newEntry(list string, at term, field func(name string) binding) setEntry {
	name, known := textOf(field("name").value)
	kind, isText := textOf(field("type").value)
	value := field("value")
	o := value.from.trace(value.path)
	if !known || hasToken(name) || !isText && !field("type").value.IsNull() || list == "set_list" && !isList(value.value) {
		if known {
			return unknownEntry(list, o.term)[0]
		}
		return unknownEntry(list, field("name").from.trace(field("name").path).term)[0]
	}
	textAt := func(v cty.Value, path model.Path) string {
		if !v.IsKnown() {
			return value.from.trace(path).token()
		}
		text, _ := textOf(v) // a null is empty
		return text
	}
	var given any = textAt(value.value, value.path)
	if list == "set_list" {
		texts := []any{}
		for n, v := range value.value.AsValueSlice() {
			texts = append(texts, textAt(v, value.path.Item(n)))
		}
		given = texts
	}
	it := &item{term: at, doc: model.DocumentOf(model.Values{"value": []any{given}}), form: &object{top: value.from, below: value.path, isEntry: true}}
	if it.isFed = !sameDefinition(o.scope, at.scope); o.isLiteral() || isWrittenList(o) || !it.isFed {
		it.term = o.term
	}
	return setEntry{list: list, name: name, kind: kind, at: at, item: it}
}

// flag returns what the provider gives to Helm for a value. It escapes nothing.
func (e setEntry) flag(value any) *model.Flag {
	text, _ := value.(string)
	if items, isList := value.([]any); isList {
		texts := make([]string, len(items))
		for n, item := range items {
			texts[n], _ = item.(string)
		}
		text = "{" + strings.Join(texts, ",") + "}"
	}
	switch e.kind {
	case "string":
		return &model.Flag{Kind: model.FlagString, Arg: e.name + "=" + text}
	case "literal": // the text is YAML, and the whole name one key
		data, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			data = []byte(model.FormatJSON(text, ""))
		}
		return &model.Flag{Kind: model.FlagJSON, Arg: e.key() + "=" + string(data)}
	}
	return &model.Flag{Kind: model.FlagSet, Arg: e.name + "=" + text}
}

func (e setEntry) key() string {
	if e.kind == "literal" {
		return model.Keys(e.name).FlagName()
	}
	return e.name
}

func (l *layering) addEntry(e setEntry) {
	it := e.item
	if it.doc == nil {
		l.addUnknown(it.label, it.term)
		return
	}
	home := strings.Join([]string{it.scope.file.name, it.scope.owner, it.label}, "#")
	value := manifest.Node{Doc: editor{l.View, l.at, it.label, it.label}.document(it, it.mainPart()), Path: entryValue(), Home: home}
	entry := release.SetEntry{
		Name: e.key(), Part: it.label, Value: value, Item: e.removable(),
		Secret: e.list == "set_sensitive" || e.list == "set_wo" || it.scope.module.evaluation.holdsSecret(value.Value()),
		Flag:   func(doc *model.Document) *model.Flag { return e.flag(value.In(doc).Value()) },
		Spell: func(text string, v any) [][]model.Edit {
			if given, isString := v.(string); isString && given != text && it.form.origin(entryValue()).hasOtherUses() {
				return nil
			}
			items, isList := v.([]any)
			if e.list != "set_list" || !isList {
				return [][]model.Edit{{model.Set(value.Path, text)}}
			}
			texts := make([]any, len(items))
			for n, item := range items {
				if spellings := release.FlagTexts(item); len(spellings) > 0 {
					texts[n] = spellings[len(spellings)-1]
				}
			}
			return [][]model.Edit{{model.Set(value.Path, texts)}}
		},
	}
	entry.WhyNot = e.whyNot
	l.AddSetEntry(entry)
	if key, named := release.KeyOf(e.key()); named && hasToken(entry.Flag(value.Doc).Arg) {
		l.noteUnknown(key, entry.Flag(value.Doc).Arg, value, it.form.origin(entryValue()))
	}
}

// whyNot says what keeps the entry from giving a value, and where to change that.
func (e setEntry) whyNot(v any) string {
	o, at := e.item.form.origin(entryValue()), e.at.place()
	text, isString := v.(string)
	escaped := release.ValueEscapes.Replace(text)
	key, _ := release.KeyOf(e.key())
	read, err := model.Layers{{Flag: e.flag(escaped)}}.Merge()
	switch {
	case isString && err == nil && e.kind != "literal" && model.TypeOf(manifest.ValueAt(read, key)) != model.TypeOf(v):
		return fmt.Sprintf(`Helm would not read this value as a string; open %s and add type = "string"`, at)
	case !o.isLiteral():
		return "Terraform computes its value; open " + o.place()
	case escaped != text && o.hasOtherUses():
		return "this value needs escapes there, which the other uses of its variable would get too; open " + at
	}
	return "that cannot be changed this way from here; open " + at
}

// removable returns a node whose deletion takes the entry out of its file.
func (e setEntry) removable() manifest.Node {
	it, c := e.item, e.removal
	at := anchorAt(it.scope.file, it.start())
	if c == nil {
		return at
	}
	doc := model.NewHosted(c.file.name, c.file.data, it.label, model.DocumentOf(at.Doc.Values()), model.Host{
		Locate: func(model.Path) int { return c.start },
		Apply: func(model.Edit) (*model.Document, error) {
			next := newFile(c.file.name, c.result(), configuration)
			if next.err != nil || next.isJSON() {
				return nil, fmt.Errorf("%s cannot be taken out from here; open %s", it.label, c.file.place(c.start))
			}
			return anchorAt(next, 0).Doc, nil
		},
	})
	return at.In(doc)
}
