package release

import (
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
)

// A SetEntry is a part of a manifest that reaches Helm as one --set flag.
type SetEntry struct {
	Name  string        // the flag's key, with Helm's escapes
	Part  string        // for people
	Item  manifest.Node // what to delete in order to drop it
	Value manifest.Node // where people look for its value
	// Flag reads the entry from a version of value's document.
	Flag func(*model.Document) *model.Flag
	// Spell proposes edits to that document for a flag with this text after its
	// "=". It is nil if the value cannot be changed here.
	Spell func(text string, v any) [][]model.Edit
	// WhyNot, if set, says what keeps the entry from giving a value that Spell cannot.
	WhyNot func(v any) string
	// Movable says that the key may as well be set by the inline values.
	Movable bool
	Secret  bool
	Token   string // if it is a stand-in

	Key model.Path
}

// An EntryRefusal is an entry's own account of why it cannot give a value.
type EntryRefusal string

func (e EntryRefusal) Error() string { return string(e) }

// KeyOf returns the one key that a --set name sets, by asking Helm's parser.
func KeyOf(name string) (model.Path, bool) {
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

// AddSetEntry adds an entry's layer, unless Helm would refuse the flag.
func (b *Builder) AddSetEntry(e SetEntry) {
	var named bool
	e.Key, named = KeyOf(e.Name)
	if !named {
		b.Report(e.Item, Fault{Grade: Refused, Message: fmt.Sprintf("%q is not a key that Helm's --set accepts", e.Name)})
		return
	}
	layer := model.Layer{Name: e.Value.File(), Part: e.Part, Flag: e.Flag(e.Value.Doc), Entry: e.Value.Entry()}
	if e.Token != "" {
		layer.Kind, layer.Token = model.StandIn, e.Token
	}
	if e.Secret || e.Value.HoldsSecret(nil, e.Value.Value()) {
		layer.Sensitivity = model.Secret
	}
	if e.Value.Origin != nil {
		e.Spell = nil
	}
	// Helm's own message would quote a part of the value.
	if _, err := (model.Layers{layer}).Merge(); err != nil {
		b.Report(e.Value, Fault{Grade: Refused, Key: e.Key, Fixes: e.escaping(),
			Message: "Helm reads this value as a --set argument, and refuses it: a comma there starts another key, and { starts a list"})
		return
	}
	if _, err := append(b.Values.Layers[:len(b.Values.Layers):len(b.Values.Layers)], layer).Merge(); err != nil {
		b.Report(e.Item, Fault{Grade: Refused, Key: e.Key, Message: err.Error()})
		return
	}
	b.Values.places[len(b.Values.Layers)] = e.Value.Written()
	if e.Value.Origin == nil && e.Item.Origin == nil {
		b.Values.entries[len(b.Values.Layers)] = e
	} else if e.Value.Origin == nil {
		e.Movable, e.Item = false, e.Item.Written()
		b.Values.entries[len(b.Values.Layers)] = e
	} else if suppliers := e.Value.Origin.SuppliersOf(e.Value.Written(), e.Value.Value()); suppliers != nil {
		b.Values.suppliers[len(b.Values.Layers)] = suppliers
	}
	b.Values.Layers = append(b.Values.Layers, layer)
}

// escaping returns the fix that makes Helm take an entry's text as it stands.
func (e SetEntry) escaping() []Fix {
	_, text, _ := strings.Cut(e.Flag(e.Value.Doc).Arg[len(e.Name):], "=")
	if edits, _ := e.respell(text); edits != nil {
		return []Fix{NewFix("Escape the value", false, edits...)}
	}
	return nil
}

// ValueEscapes makes Helm take the text after a flag's "=" as it stands.
var ValueEscapes = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `{`, `\{`, `}`, `\}`)

// FlagTexts returns what could follow a flag's "=" to give v, plainest first.
func FlagTexts(v any) []string {
	switch v := v.(type) {
	case model.Values:
		return nil
	case string:
		return []string{v, ValueEscapes.Replace(v)}
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			texts := FlagTexts(item)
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
func (e SetEntry) respell(v any) ([]model.Edit, *model.Document) {
	if e.Spell == nil {
		return nil, nil
	}
	for _, text := range FlagTexts(v) {
		for _, edits := range e.Spell(text, v) {
			doc, err := e.Value.Doc.Apply(edits...)
			if err != nil {
				continue
			}
			got, err := model.Layers{{Flag: e.Flag(doc)}}.Merge()
			if err == nil && model.Equal(got, model.With(nil, e.Key, v)) {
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
		if !isEntry && v.Layers[i].Sets(reach) && model.IsLeaf(manifest.ValueAt(v.Layers[i].Values(), reach)) {
			break
		}
		if !isEntry || !e.Key.Overlaps(reach) {
			continue
		}
		whole := edit.Path.Equal(e.Key)
		if edit.Path.HasPrefix(e.Key) && (edit.Op == model.OpSet || !whole) {
			if tree, err := edit.Apply(v.Layers[i].Values()); err == nil {
				if _, doc := e.respell(manifest.ValueAt(tree, e.Key)); doc != nil {
					return doc, true, nil
				}
			}
		}
		if !e.Movable && edit.Op != model.OpDelete {
			if e.WhyNot != nil && whole && edit.Op == model.OpSet {
				return nil, false, EntryRefusal(fmt.Sprintf("%s comes from %s, and %s", e.Key, e.Part, e.WhyNot(edit.Value)))
			}
			return nil, false, fmt.Errorf("%s comes from %s, which cannot be changed this way here", e.Key, e.Part)
		}
		doc, err := e.Item.Doc.Apply(model.Delete(e.Item.Outermost()))
		return doc, whole && edit.Op == model.OpDelete && !e.Key.Last().IsIndex(), err
	}
	if v.take != nil {
		doc, err = v.take(edit)
	}
	return doc, doc != nil, err
}

// EscapeCommas escapes each comma that no backslash stands before, as Argo CD
// and k3s do.
func EscapeCommas(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\,`, `,`), `,`, `\,`)
}

// CheckQuotedName reports a --set name that was quoted as if for a shell.
func (b *Builder) CheckQuotedName(at manifest.Node, name string, rename func(string) model.Edit) {
	if !strings.ContainsAny(name, `"'`) {
		return
	}
	f := Fault{Grade: Suspect, Message: "the quotes in " + name + ` become part of the key, since no shell removes them; escape dots with \. instead`}
	f.Key, _ = KeyOf(name)
	if meant, err := (model.Resolver{}).Resolve(name); err == nil && !strings.Contains(name, `'`) {
		f.Fixes = []Fix{NewFix("Use "+meant.FlagName(), true, rename(meant.FlagName()))}
	} else if meant, err := (model.Resolver{}).Resolve(strings.ReplaceAll(name, `'`, `"`)); err == nil {
		f.Fixes = []Fix{NewFix("Use "+meant.FlagName(), false, rename(meant.FlagName()))}
	}
	b.Report(at, f)
}
