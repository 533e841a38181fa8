package source

import (
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"helm-tweak/model"
)

// An entry is a part of a manifest that reaches Helm as one --set flag.
type entry struct {
	name  string // the flag's key, with Helm's escapes
	part  string // for people
	item  node   // what to delete in order to drop it
	value node   // where people look for its value
	// flag reads the entry from a version of value's document.
	flag func(*model.Document) *model.Flag
	// spell proposes edits to that document for a flag with this text after its
	// "=". It is nil if the value cannot be changed here.
	spell func(text string, v any) [][]model.Edit
	// movable says that the key may as well be set by the inline values.
	movable bool
	secret  bool
	token   string // if it is a stand-in

	key model.Path
}

// keyOf returns the one key that a --set name sets, by asking Helm's parser.
func keyOf(name string) (model.Path, bool) {
	const marker = "\x00"
	tree := model.Values{}
	if name == "" || strvals.ParseIntoString(name+"="+marker, tree) != nil {
		return nil, false
	}
	for key, v := range model.Walk(tree) {
		if v == marker {
			return key, true
		}
	}
	return nil, false
}

// addEntry adds an entry's layer, unless Helm would refuse the flag.
func (b *builder) addEntry(e entry) {
	var named bool
	e.key, named = keyOf(e.name)
	if !named {
		b.fault(e.item, Fault{Grade: Refused, Message: fmt.Sprintf("%q is not a key that Helm's --set accepts", e.name)})
		return
	}
	layer := model.Layer{Name: e.value.file(), Part: e.part, Flag: e.flag(e.value.doc), Entry: e.value.entry()}
	if e.token != "" {
		layer.Kind, layer.Token = model.StandIn, e.token
	}
	if e.secret || e.value.holdsSecret(nil, e.value.value()) {
		layer.Sensitivity = model.Secret
	}
	if e.value.made != nil {
		e.spell = nil
	}
	// Helm's own message would quote a part of the value.
	if _, err := (model.Layers{layer}).Merge(); err != nil {
		b.fault(e.value, Fault{Grade: Refused, Key: e.key, Fixes: e.escaping(),
			Message: "Helm reads this value as a --set argument, and refuses it: a comma there starts another key, and { starts a list"})
		return
	}
	if _, err := append(b.Layers[:len(b.Layers):len(b.Layers)], layer).Merge(); err != nil {
		b.fault(e.item, Fault{Grade: Refused, Key: e.key, Message: err.Error()})
		return
	}
	b.places[len(b.Layers)] = e.value.written()
	if e.value.made == nil && e.item.made == nil {
		b.entries[len(b.Layers)] = e
	} else if e.value.made == nil {
		e.movable, e.item = false, e.item.written()
		b.entries[len(b.Layers)] = e
	} else if feeds := e.value.made.feedsOf(e.value.written(), e.value.value()); feeds != nil {
		b.feeds[len(b.Layers)] = feeds
	}
	b.Layers = append(b.Layers, layer)
}

// escaping returns the fix that makes Helm take an entry's text as it stands.
func (e entry) escaping() []Fix {
	_, text, _ := strings.Cut(e.flag(e.value.doc).Arg[len(e.name):], "=")
	if edits, _ := e.respell(text); edits != nil {
		return []Fix{fix("Escape the value", false, edits...)}
	}
	return nil
}

var valueEscapes = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `{`, `\{`, `}`, `\}`)

// flagTexts returns what could follow a flag's "=" to give v, plainest first.
func flagTexts(v any) []string {
	switch v := v.(type) {
	case model.Values:
		return nil
	case string:
		return []string{v, valueEscapes.Replace(v)}
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			texts := flagTexts(item)
			if len(texts) == 0 {
				return nil
			}
			items[i] = texts[len(texts)-1]
		}
		return []string{"{" + strings.Join(items, ",") + "}"}
	}
	return []string{model.FormatInline(v)}
}

// respell returns the first spelling that reads back as v, and the document with it.
func (e entry) respell(v any) ([]model.Edit, *model.Document) {
	if e.spell == nil {
		return nil, nil
	}
	for _, text := range flagTexts(v) {
		for _, edits := range e.spell(text, v) {
			doc, err := e.value.doc.Apply(edits...)
			if err != nil {
				continue
			}
			got, err := model.Layers{{Flag: e.flag(doc)}}.Merge()
			if err == nil && model.Equal(got, model.With(nil, e.key, v)) {
				return edits, doc
			}
		}
	}
	return nil, nil
}

// Intercept lets the entries that become --set flags have their say on an edit
// of the values. It returns nil if none is concerned. Otherwise it returns a
// changed manifest, and whether that carries out the edit. If not, an entry was
// in the way and is gone: read the values again, and repeat.
func (v *Values) Intercept(edit model.Edit) (doc *model.Document, done bool, err error) {
	// An edit that shifts items would leave an entry's index on another item.
	reach := edit.Path
	if edit.Op != model.OpSet && edit.Path.Last().IsIndex() {
		reach = edit.Path.Parent()
	}
	for i := len(v.Layers) - 1; i >= 0; i-- {
		e, isEntry := v.entries[i]
		if !isEntry && v.Layers[i].Sets(reach) && model.IsLeaf(valueAt(v.Layers[i].Values(), reach)) {
			break
		}
		if !isEntry || !e.key.Overlaps(reach) {
			continue
		}
		whole := edit.Path.Equal(e.key)
		if edit.Path.HasPrefix(e.key) && (edit.Op == model.OpSet || !whole) {
			if tree, err := edit.Apply(v.Layers[i].Values()); err == nil {
				if _, doc := e.respell(valueAt(tree, e.key)); doc != nil {
					return doc, true, nil
				}
			}
		}
		if !e.movable && edit.Op != model.OpDelete {
			return nil, false, fmt.Errorf("%s comes from %s, which cannot be changed this way here", e.key, e.part)
		}
		doc, err := e.item.doc.Apply(model.Delete(e.item.outermost()))
		return doc, whole && edit.Op == model.OpDelete && !e.key.Last().IsIndex(), err
	}
	return nil, false, nil
}

// outermost returns the node's path or, if it is all that its parent holds, the parent's.
func (n node) outermost() model.Path {
	if len(model.Set(nil, valueAt(n.doc.Values(), n.path.Parent())).Parts()) == 1 {
		return n.path.Parent()
	}
	return n.path
}

func valueAt(tree model.Values, p model.Path) any {
	v, _ := model.Lookup(tree, p)
	return v
}

// escapeCommas escapes each comma that no backslash stands before, as Argo CD
// and k3s do.
func escapeCommas(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\,`, `,`), `,`, `\,`)
}

// quotedName reports a --set name that was quoted as if for a shell.
func (b *builder) quotedName(at node, name string, rename func(string) model.Edit) {
	if !strings.ContainsAny(name, `"'`) {
		return
	}
	f := Fault{Grade: Suspect, Message: "the quotes in " + name + ` become part of the key, since no shell removes them; escape dots with \. instead`}
	f.Key, _ = keyOf(name)
	if meant, err := (model.Resolver{}).Resolve(name); err == nil && !strings.Contains(name, `'`) {
		f.Fixes = []Fix{fix("Use "+meant.FlagName(), true, rename(meant.FlagName()))}
	} else if meant, err := (model.Resolver{}).Resolve(strings.ReplaceAll(name, `'`, `"`)); err == nil {
		f.Fixes = []Fix{fix("Use "+meant.FlagName(), false, rename(meant.FlagName()))}
	}
	b.fault(at, f)
}
