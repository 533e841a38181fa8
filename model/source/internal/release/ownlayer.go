package release

import (
	"iter"
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
)

// targetOwn moves the target to the strongest layer that no other release has.
// If there is none, it adds a patch or an override that the first edit writes.
func (b *Builder) targetOwn() {
	isOwn := func(i int) bool {
		l := b.Values.Layers[i]
		return l.Writable() && !l.Document.Encrypted() && b.Values.places[i].Doc != nil && !l.IsSecret() && len(b.Values.Reach(i)) == 0
	}
	if b.Err != nil || b.Values.Target < 0 || len(b.Values.Layers) == 0 || b.Values.pinned || isOwn(b.Values.Target) || b.Values.subject.catalog == nil {
		return
	}
	for i := range slices.Backward(b.Values.Layers) {
		if isOwn(i) {
			b.Values.Target = i
			return
		}
	}
	for h := range b.Values.ownPatchLists() {
		if doc, label, err := h.MergePatch(b.Values.inlined); err == nil {
			b.insert(b.Values.Target+1, model.Layer{Name: doc.Name(), Part: label, Document: doc})
			return
		}
	}
	if o := b.Values.ownOverride(); o != nil {
		if layer, err := o.Layer(); err == nil {
			b.insert(b.LastDocument()+1, layer)
		}
	}
}

// insert makes a new layer the target.
func (b *Builder) insert(i int, l model.Layer) {
	b.Values.Layers, b.Values.Target = slices.Insert(b.Values.Layers, i, l), i
	b.Values.entries, b.Values.places, b.Values.suppliers = shifted(b.Values.entries, i), shifted(b.Values.places, i), shifted(b.Values.suppliers, i)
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

// An Override gives a generated release a layer of its own, which its template cannot.
type Override interface {
	// File is its name. It need not exist.
	File() string
	// Layer returns its values, as they are or are about to be.
	Layer() (model.Layer, error)
	// Proposals yields versions of the file that may make an edit.
	Proposals(edit model.Edit, yield func(*model.Document) bool)
}

// ownOverride returns nil unless the release has an override that no other has.
func (v *Values) ownOverride() Override {
	if v.override == nil || len(v.subject.others(v.override.File()+wholeDocument)) > 0 {
		return nil
	}
	return v.override
}

// ownPatchLists yields the lists in which a patch would reach this release alone.
func (v *Values) ownPatchLists() iter.Seq[manifest.PatchList] {
	return func(yield func(manifest.PatchList) bool) {
		if v.inlined.Doc == nil {
			return
		}
		object := v.subject.Decl.Object.Original()
		for _, h := range v.inlined.Origin.PatchLists {
			if len(v.subject.others(h.Key(object, object.Namespace() != ""))) == 0 && !yield(h) {
				return
			}
		}
	}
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
		for _, at := range v.suppliers[i] {
			for _, value := range spellings(at.Below(rest), edit.Value) {
				doc, err := at.Doc.Apply(model.Set(at.Below(rest).Path, value))
				if err == nil && !at.Doc.Encrypted() && len(v.subject.sharers(at)) == 0 && !yield(doc) {
					return
				}
			}
		}
	}
}

// spellings keeps a string a string, as a variable must be, unless it is in a JSON patch.
func spellings(at manifest.Node, value any) []any {
	if model.TypeOf(at.Value()) != model.TypeString || model.TypeOf(value) == model.TypeString || at.Path[0].Key() == model.ListKey {
		return []any{value}
	}
	return []any{model.FormatInline(value)}
}

// Additions proposes new patches that make an edit for this release alone.
func (v *Values) Additions(edit model.Edit) iter.Seq[*model.Document] {
	return func(yield func(*model.Document) bool) {

		for h := range v.ownPatchLists() {
			doc, _, err := h.MergePatch(v.inlined)
			if err == nil && !edit.Path.InList() {
				doc, err = doc.Apply(manifest.AsMerge(edit))
			}
			if err == nil && !edit.Path.InList() && !yield(doc) {
				return
			}
			if doc, err := h.JSONPatch(v.inlined, edit); err == nil && !yield(doc) {
				return
			}
		}
		if o := v.ownOverride(); o != nil {
			o.Proposals(edit, yield)
		}
	}
}

// Pruned returns the kustomization without the patch that is layer i, if that
// patch does nothing, and else nil.
func (v *Values) Pruned(i int) *model.Document {
	at := v.places[i]
	if v.inlined.Doc == nil || at.Doc == nil || len(v.Layers[i].Values()) > 0 {
		return nil
	}
	rest := at.Doc.Values()
	for p := at.Path; len(p) > 0; p = p.Parent() {
		if inner, _ := manifest.ValueAt(rest, p).(model.Values); len(inner) == 0 {
			rest = model.Without(rest, p)
		}
	}
	if metadata := at.To(nil).At("metadata").Values(); len(metadata) > 1 || len(rest) > len([]string{"apiVersion", "kind", "metadata"}) {
		return nil
	}
	return withoutPatch(v.inlined.Origin.PatchLists, at.Home)
}
