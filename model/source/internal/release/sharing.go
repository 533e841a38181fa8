package release

import (
	"slices"
	"strings"

	"helm-tweak/model/source/internal/manifest"
)

// A Place is where a layer is written.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// outline finds the release's layers without reading its values files.
func (r *Release) outline() *Builder {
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
	for i := range b.Values.Layers {
		if at := b.Values.places[i]; at.Doc != nil && at.Exists() && b.View.Tree.Exists(at.Doc.Name()) {
			places = append(places, Place{at.Doc.Name(), at.Line()})
		}
	}
	for _, p := range r.patches() {
		for _, op := range p.Find().Items() {
			if b.Values.inlined.Doc != nil && strings.HasPrefix(op.At("path").Text()+"/", manifest.PointerTo(b.Values.inlined.Path)+"/") {
				places = append(places, Place{p.File, op.Line()})
				break
			}
		}
	}
	return places
}

// patches returns the JSON patches of the release's object.
func (r *Release) patches() []manifest.Part {
	if r.Decl.Object.Origin == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Decl.Object.Origin.Parts), func(p manifest.Part) bool { return !p.IsJSONPatch })
}

// Files lists the files that declare the release or hold its layers.
func (r *Release) Files() []string {
	files := slices.Concat(r.Manifests(), r.Decl.Via)
	b := r.outline()
	for i := range b.Values.Layers {
		if at := b.Values.places[i]; at.Doc != nil {
			files = append(files, at.Doc.Name())
		}
	}
	return files
}

// wholeDocument ends the key of a document, as opposed to a place in it.
const wholeDocument = "\x01"

// claims lists the keys of all that the release uses and another may use too.
func (r *Release) claims() (keys []string) {
	b := r.outline()
	for _, at := range b.Values.places {
		keys = append(keys, at.Key(), at.Home+wholeDocument)
	}
	if b.Values.override != nil {
		keys = append(keys, b.Values.override.File()+wholeDocument)
	}
	if m := r.Decl.Object.Origin; m != nil {
		for _, p := range m.Parts {
			keys = append(keys, p.Find().Home+wholeDocument)
		}
		for _, h := range m.PatchLists {
			keys = append(keys, h.Key(r.Decl.Object.Original(), false), h.Key(r.Decl.Object.Original(), true))
		}
		if m.Variables != nil {
			for _, f := range m.Variables("") {
				keys = append(keys, f.At.Key())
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

// sharers returns the other releases that a change at a place reaches.
func (r *Release) sharers(at manifest.Node) []string {
	for p := at.Path; len(p) > 0; p = p.Parent() {
		if r.catalog != nil && r.catalog.users()[at.To(p).Key()] != nil {
			return r.others(at.To(p).Key())
		}
	}
	if r.catalog != nil && r.catalog.users()[at.Home] != nil { // a place in a layer's document
		return r.others(at.Home)
	}
	return r.others(at.Home + wholeDocument)
}

// Reach returns the ids of the other releases that a change to layer i reaches.
func (v *Values) Reach(i int) []string {
	if at := v.places[i]; at.Doc != nil {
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
	return v.unwritten || v.pinned || v.subject.Decl.Object.Origin != nil
}

// Declares reports whether a file spells a part of the release's own manifest.
func (r *Release) Declares(file string) bool {
	return slices.Contains(r.Manifests(), r.Decl.View.Tree.Name(file))
}

// IsAt reports whether a file declares or applies the release, or a folder
// holds such a file or one of its layers.
func (r *Release) IsAt(path string, isFolder bool) bool {
	if isFolder && r.Decl.View.Tree.Holds(path, r.Decl.View.Tree.Root) {
		return true
	}
	at := func(file string) bool { return r.Decl.View.Tree.Holds(path, file) }
	return slices.ContainsFunc(slices.Concat(r.Manifests(), r.Decl.Via), at) || isFolder && slices.ContainsFunc(r.Files(), at)
}

// IsPatched reports whether the release's manifest is patched, or is a base of other releases.
func (r *Release) IsPatched() bool {
	m := r.Decl.Object.Origin
	return m != nil && (len(m.Parts) > 1 || len(r.others(m.Parts[0].Find().Home+wholeDocument)) > 0)
}

// ValuesFiles lists the values files that the release names, whether or not they exist.
func (r *Release) ValuesFiles() []string { return slices.Clone(r.outline().lookups.named) }

// NeedsProgram reports whether some of the values are known only to the tool's own program.
func (r *Release) NeedsProgram() bool { return r.outline().NeedsProgram }
