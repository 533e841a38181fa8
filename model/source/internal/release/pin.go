package release

import (
	"iter"
	"path"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
)

// This file proposes places for the version of a release's chart. Whether one works, and for whom, is the caller's to find out.

// Pins yields files, each with a new text that gives the release's chart a version in a
// patch or a variable of its own. For a chart on disk, the version is the name of its folder.
func (r *Release) Pins(version string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		if r.Decl.Pin != nil {
			if file, text := r.Decl.Pin(version); text != nil {
				yield(file, text)
			}
			return
		}
		at := r.Decl.Version
		if at.Doc == nil || at.Origin != nil && at.Origin.Opaque {
			return
		}
		if old := strings.TrimSuffix(at.Text(), "/"); r.Chart.Path != "" {
			version = strings.TrimSuffix(old, path.Base(old)) + version
		}
		offer := func(doc *model.Document, err error) bool { return err != nil || yield(doc.Name(), doc.Bytes()) }
		if at.Origin == nil {
			offer(at.Doc.Apply(model.Set(at.Path, version)))
			return
		}
		for i, part := range slices.Backward(at.Origin.Parts) {
			if part.IsJSONPatch || at.Path.InList() || i == 0 && at.IsSet() {
				continue
			}
			if place := part.Find().Below(at.Path); !offer(place.Doc.Apply(model.Set(place.Path, version))) {
				return
			}
		}
		for _, list := range at.Origin.PatchLists {
			doc, _, err := list.MergePatch(at.Parent())
			if err == nil {
				doc, err = doc.Apply(model.Set(model.Path{at.Path.Last()}, version))
			}
			if !offer(doc, err) || !offer(list.JSONPatch(at.Parent(), model.Set(model.Path{at.Path.Last()}, version))) {
				return
			}
		}
	}
}

// BaseVersion returns the version that the release's manifest had before any patch, and whether a patch gives it one.
func (r *Release) BaseVersion() (version string, pinned bool) {
	at := r.Decl.Version
	if at.Origin == nil || at.Origin.Opaque || !at.Original().IsSet() {
		return "", false
	}
	if version = at.Original().Text(); r.Chart.Path != "" {
		version = path.Base(version)
	}
	return version, at.Written().Key() != at.Original().Key()
}

// Unpinned returns the file whose patch gives the release's chart its version, without
// that, and without the patch if it does no more. It is nil if there is none.
func (r *Release) Unpinned() *model.Document {
	if _, pinned := r.BaseVersion(); !pinned {
		return nil
	}
	at := r.Decl.Version.Written()
	for _, part := range r.Decl.Version.Origin.Parts[1:] {
		top := part.Find()
		if top.Home != at.Home || !at.Path.HasPrefix(top.Path) {
			continue
		}
		gone, isEmptied := model.SoleHolder(at.Doc.Values(), at.Path), false
		if part.IsJSONPatch {
			if len(at.Path) != len(top.Path)+len([]string{"the operation", "its value"}) {
				return nil
			}
			gone, isEmptied = at.Path.Parent(), len(top.Items()) == 1
		} else {
			rest := top.In(at.Doc).Values()
			isEmptied = len(gone) == len(top.Path)+1 && len(rest) == len([]string{"apiVersion", "kind", "metadata", "spec"}) && len(top.At("metadata").Values()) == 1
		}
		if doc := withoutPatch(r.Decl.Version.Origin.PatchLists, at.Home); isEmptied && doc != nil {
			return doc
		}
		doc, _ := at.Doc.Apply(model.Delete(gone)) // if it cannot go, it stays
		return doc
	}
	return nil
}

// withoutPatch returns a kustomization without the patch that a document is. Only
// the last can go: what releases share is known by the places of the others.
func withoutPatch(lists []manifest.PatchList, home string) *model.Document {
	for _, h := range lists {
		if items := h.List().Items(); len(items) > 0 && items[len(items)-1].At("patch").Key() == home {
			last := items[len(items)-1]
			doc, _ := last.Doc.Apply(model.Delete(last.Outermost())) // if it cannot go, it stays
			return doc
		}
	}
	return nil
}
