package source

import (
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
)

// A Place is where a layer is written.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// outline finds the release's layers without reading its values files.
func (r *Release) outline() *builder {
	if r.outlined != nil {
		return r.outlined()
	}
	return r.build(ChartFiles{Dir: r.Chart.Path}, true)
}

// Places lists the layers that are written somewhere, weakest first. It reads
// neither values files nor the chart.
func (r *Release) Places() []Place {
	places := []Place{}
	b := r.outline()
	for i := range b.Layers {
		if at := b.places[i]; at.doc != nil && at.exists() && b.exists(at.doc.Name()) {
			places = append(places, Place{at.doc.Name(), at.line()})
		}
	}
	for _, p := range r.patches() {
		for _, op := range p.find().items() {
			if b.inlined.doc != nil && strings.HasPrefix(op.at("path").text()+"/", pointerTo(b.inlined.path)+"/") {
				places = append(places, Place{p.file, op.line()})
				break
			}
		}
	}
	return places
}

// patches returns the JSON patches of the release's object.
func (r *Release) patches() []part {
	if r.object.made == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.object.made.parts), func(p part) bool { return !p.isOps })
}

// Files lists the files that declare the release or hold its layers.
func (r *Release) Files() []string {
	files := slices.Concat(r.manifests(), r.via)
	b := r.outline()
	for i := range b.Layers {
		if at := b.places[i]; at.doc != nil {
			files = append(files, at.doc.Name())
		}
	}
	return files
}

// wholeDocument ends the key of a document, as opposed to a place in it.
const wholeDocument = "\x01"

// claims lists the keys of all that the release uses and another may use too.
func (r *Release) claims() (keys []string) {
	b := r.outline()
	for _, at := range b.places {
		keys = append(keys, at.key(), at.home+wholeDocument)
	}
	if b.override != nil {
		keys = append(keys, b.override.key())
	}
	if m := r.object.made; m != nil {
		for _, p := range m.parts {
			keys = append(keys, p.find().home+wholeDocument)
		}
		for _, h := range m.hosts {
			keys = append(keys, h.key(r.object.first(), false), h.key(r.object.first(), true))
		}
		if m.supply != nil {
			for _, f := range m.supply("") {
				keys = append(keys, f.at.key())
			}
		}
	}
	return keys
}

// others returns the ids of the other releases that claim a key.
func (r *Release) others(key string) []string {
	if r.catalog == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.catalog.users()[key]), func(id string) bool { return id == r.FullID })
}

// Sharing returns the ids of the other releases that have a values file as a layer.
func (r *Release) Sharing(file string) []string { return r.Listed().others(file + "\x00") }

// sharers returns the other releases that a change at a place reaches.
func (r *Release) sharers(at node) []string {
	for p := at.path; len(p) > 0; p = p.Parent() {
		if r.catalog != nil && r.catalog.users()[at.to(p).key()] != nil {
			return r.others(at.to(p).key())
		}
	}
	if r.catalog != nil && r.catalog.users()[at.home] != nil { // a place in a layer's document
		return r.others(at.home)
	}
	return r.others(at.home + wholeDocument)
}

// Reach returns the ids of the other releases that a change to layer i reaches.
func (v *Values) Reach(i int) []string {
	if at := v.places[i]; at.doc != nil {
		return v.subject.sharers(at)
	}
	return nil
}

// Settles reports whether an edit could go astray, in a shared layer or under a
// patch or template, so that its result must be looked at.
func (v *Values) Settles() bool {
	for i, l := range v.Layers {
		if len(v.Reach(i)) > 0 || l.Flag != nil && l.Flag.Edit != nil {
			return true
		}
	}
	return v.unwritten || v.subject.object.made != nil
}

// absent adds a values file that may be missing, and is, for the first edit to create.
func (b *builder) absent(name string) {
	if b.isFolder(filepath.Dir(name)) {
		if !b.dry {
			_, _ = b.read(name) // so that whoever holds the files knows of it
		}
		doc := blank(name)
		b.add(node{doc: doc, home: name}, doc, nil, "")
	}
}

// aimAtOwn moves the target to the strongest layer that no other release has.
// If there is none, it adds a patch or an override that the first edit writes.
func (b *builder) aimAtOwn() {
	isOwn := func(i int) bool {
		l := b.Layers[i]
		return l.Writable() && !l.Document.Encrypted() && b.places[i].doc != nil && !l.IsSecret() && len(b.Reach(i)) == 0
	}
	if b.err != nil || b.Target < 0 || isOwn(b.Target) || b.subject.catalog == nil {
		return
	}
	for i := range slices.Backward(b.Layers) {
		if isOwn(i) {
			b.Target = i
			return
		}
	}
	for h := range b.ownHosts() {
		if doc, label, err := h.mergePatch(b.inlined); err == nil {
			b.insert(b.Target+1, model.Layer{Name: doc.Name(), Part: label, Document: doc})
			return
		}
	}
	if o := b.ownOverride(); o != nil {
		if doc, err := o.values(); err == nil {
			b.insert(b.lastDocument()+1, model.Layer{Name: doc.Name(), Part: "valuesObject", Document: doc})
		}
	}
}

// insert makes a new layer the target.
func (b *builder) insert(i int, l model.Layer) {
	b.Layers, b.Target = slices.Insert(b.Layers, i, l), i
	b.entries, b.places, b.feeds = shifted(b.entries, i), shifted(b.places, i), shifted(b.feeds, i)
}

func shifted[T any](byLayer map[int]T, from int) map[int]T {
	next := make(map[int]T, len(byLayer))
	for i, v := range byLayer {
		if i >= from {
			i++
		}
		next[i] = v
	}
	return next
}

// A host is a list of patches: a kustomization's, or a Flux Kustomization's.
type host struct{ patches func() node }

// key stands for the objects that a patch there would select.
func (h host) key(object node, byNamespace bool) string {
	key := h.patches().key() + "\x00" + object.kind() + "/" + object.name()
	if byNamespace {
		key += "/" + object.namespace()
	}
	return key
}

// ownHosts yields the hosts in which a patch would reach this release alone.
func (v *Values) ownHosts() iter.Seq[host] {
	return func(yield func(host) bool) {
		if v.inlined.doc == nil {
			return
		}
		object := v.subject.object.first()
		for _, h := range v.inlined.made.hosts {
			if len(v.subject.others(h.key(object, object.namespace() != ""))) == 0 && !yield(h) {
				return
			}
		}
	}
}

// add returns the place of the text of a new patch, which selects the object of a field.
func (h host) add(field node, text string) (node, error) {
	list, object := h.patches(), field.to(nil).first()
	target := fmt.Sprintf("target:\n  kind: %s\n  name: %s\n", object.kind(), model.FormatInline(quoteName(object.name())))
	if object.namespace() != "" {
		target += "  namespace: " + model.FormatInline(quoteName(object.namespace())) + "\n"
	}
	item := list.path.Item(len(list.items()))
	edit, err := model.SetYAML(item, target+"patch: |\n  "+strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ")+"\n")
	if err != nil {
		return node{}, err
	}
	edit.Op = model.OpInsert
	doc, err := list.doc.Apply(edit)
	return list.in(doc).to(item).at("patch"), err
}

var variableUse = regexp.MustCompile(`\\\$\\\{.*?\\\}`)

// quoteName makes a selector of a name. A variable in it must not be spelt,
// since the patch may be substituted before the object is.
func quoteName(name string) string { return variableUse.ReplaceAllString(regexp.QuoteMeta(name), ".*") }

// mergePatch returns the values of a new merge patch, and its label.
func (h host) mergePatch(field node) (*model.Document, string, error) {
	if field.path.InList() {
		return nil, "", errors.New("a merge patch would replace the list")
	}
	object := field.to(nil)
	at, err := h.add(field, fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n", object.at("apiVersion").text(), object.kind(), model.FormatInline(object.name())))
	if err != nil {
		return nil, "", err
	}
	doc, err := at.doc.Embedded(at.path)
	if err == nil {
		doc, err = doc.Sub(field.path)
	}
	return doc, patchLabel(at.parent()), err
}

func pointerTo(p model.Path) (pointer string) {
	for _, step := range p {
		pointer += "/" + pointerStep(step)
	}
	return pointer
}

// jsonPatch returns the host with a new JSON patch, which unlike a merge patch
// can write a null, change a type and leave the rest of a list alone.
func (h host) jsonPatch(field node, edit model.Edit) (*model.Document, error) {
	path, value := field.path.Join(edit.Path...), edit.Value
	for !field.to(path.Parent()).isSet() && len(path) > 1 {
		path, value = path.Parent(), model.With(nil, path[len(path)-1:], value)
	}
	op, rest := "add", "  value: "+model.FormatInline(value)
	if edit.Op == model.OpDelete {
		op, rest = "remove", ""
	} else if field.to(path).exists() && edit.Op == model.OpSet {
		op = "replace"
	}
	at, err := h.add(field, fmt.Sprintf("- op: %s\n  path: %s\n%s", op, model.FormatInline(pointerTo(path)), rest))
	return at.doc, err
}

// Origins proposes to make an edit where a computed value comes from: in a
// variable, a generator's parameter or a JSON patch that this release alone has.
// Like Additions, it does not know whether a proposal works.
func (v *Values) Origins(edit model.Edit) iter.Seq[*model.Document] {
	return func(yield func(*model.Document) bool) {
		i, set := v.Layers.Setter(edit.Path)
		if !set || edit.Op != model.OpSet {
			return
		}
		rest := model.Path{}
		if computed := v.Layers[i].Flag; computed != nil && computed.Edit != nil && edit.Path.HasPrefix(computed.Edit.Path) {
			rest = edit.Path[len(computed.Edit.Path):]
		}
		for _, at := range v.feeds[i] {
			for _, value := range spellings(at.below(rest), edit.Value) {
				doc, err := at.doc.Apply(model.Set(at.below(rest).path, value))
				if err == nil && !at.doc.Encrypted() && len(v.subject.sharers(at)) == 0 && !yield(doc) {
					return
				}
			}
		}
	}
}

// spellings keeps a string a string, as a variable must be, unless it is in a JSON patch.
func spellings(at node, value any) []any {
	if model.TypeOf(at.value()) != model.TypeString || model.TypeOf(value) == model.TypeString || at.path[0].Key() == model.ListKey {
		return []any{value}
	}
	return []any{model.FormatInline(value)}
}

// Additions proposes new patches that make an edit for this release alone.
func (v *Values) Additions(edit model.Edit) iter.Seq[*model.Document] {
	return func(yield func(*model.Document) bool) {

		for h := range v.ownHosts() {
			doc, _, err := h.mergePatch(v.inlined)
			if err == nil && !edit.Path.InList() {
				doc, err = doc.Apply(asMerge(edit))
			}
			if err == nil && !edit.Path.InList() && !yield(doc) {
				return
			}
			if doc, err := h.jsonPatch(v.inlined, edit); err == nil && !yield(doc) {
				return
			}
		}
		if o := v.ownOverride(); o != nil {
			o.proposals(edit, yield)
		}
	}
}

// asMerge spells an edit as a merge patch does, where a null deletes.
func asMerge(edit model.Edit) model.Edit {
	if edit.Op == model.OpDelete {
		return model.Set(edit.Path, nil)
	}
	return edit
}

// Pruned returns the kustomization without the patch that is layer i, if that
// patch does nothing, and else nil. Only the last can go: what releases share is
// known by the places of the others.
func (v *Values) Pruned(i int) *model.Document {
	at := v.places[i]
	if v.inlined.doc == nil || at.doc == nil || len(v.Layers[i].Values()) > 0 {
		return nil
	}
	rest := at.doc.Values()
	for p := at.path; len(p) > 0; p = p.Parent() {
		if inner, _ := valueAt(rest, p).(model.Values); len(inner) == 0 {
			rest = model.Without(rest, p)
		}
	}
	if metadata := at.to(nil).at("metadata").values(); len(metadata) > 1 || len(rest) > len([]string{"apiVersion", "kind", "metadata"}) {
		return nil
	}
	for _, h := range v.inlined.made.hosts {
		if items := h.patches().items(); len(items) > 0 && items[len(items)-1].at("patch").key() == at.home {
			last := items[len(items)-1]
			doc, _ := last.doc.Apply(model.Delete(last.outermost())) // if it cannot go, it stays
			return doc
		}
	}
	return nil
}
