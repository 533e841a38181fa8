package release

import (
	"cmp"
	"slices"
	"strings"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/tree"
)

// Releases returns the releases that a file declares or patches, and a
// *model.SyntaxError for each of its documents that does not parse. A file that
// names no release kind has neither.
func (r *Repository) Releases(file string, read tree.ReadFunc) ([]*Release, error) {
	file = r.Tree.Name(file)
	alone, err := r.releasesIn(file, read)
	v := r.View(read, file)
	var declares, alwaysBuilt bool
	for _, object := range v.ObjectsIn(file) {
		k := r.Tools.KindOf(object)
		declares, alwaysBuilt = declares || k.Role == IsRelease, alwaysBuilt || k.AlwaysBuilt
	}
	if !declares || !alwaysBuilt && !v.IsKustomized() {
		return alone, err
	}
	var built []*Release
	for _, known := range r.Catalog().Releases {
		if !slices.Contains(known.Manifests(), file) {
			continue
		}
		if release, err := known.Reread(read); err == nil {
			built = append(built, release)
		}
	}
	if len(built) == 0 {
		return alone, err
	}
	slices.SortStableFunc(built, func(a, b *Release) int { return a.Line - b.Line })
	return built, err
}

// releasesIn reads a file that nothing builds.
func (r *Repository) releasesIn(file string, read tree.ReadFunc) (releases []*Release, err error) {
	data, err := read(file)
	if err != nil || !manifest.Mentions(r.Tools.namesRelease, data) {
		return nil, err
	}
	objects, err := r.Parser.Objects(file, data)
	for _, object := range objects {
		releases = append(releases, r.View(read, file).ReleasesOf(object)...)
	}
	for _, each := range releases {
		each.Decl.Reevaluate = func(read tree.ReadFunc) ([]*Release, error) { return r.releasesIn(file, read) }
	}
	return releases, err
}

// ReleasesOf returns the releases of an object that describes some itself.
func (v View) ReleasesOf(object manifest.Node) []*Release {
	if v.Repo.Tools.KindOf(object).Role != IsRelease {
		return nil
	}
	return v.Evaluate(object).Releases
}

// Evaluate returns what one object declares.
func (v View) Evaluate(object manifest.Node) *Result {
	k := v.Repo.Tools.KindOf(object)
	if k.Read == nil {
		return &Result{}
	}
	v.File = object.At("kind").Original().Doc.Name()
	e := k.Read(v, object)
	if k.Role == IsRelease {
		for _, r := range e.Releases {
			r.Tool, r.FullID = k.tool, r.ID
		}
	}
	return e
}

// NewRelease starts a Release for an object, in that object's namespace.
func (v View) NewRelease(object manifest.Node) *Release {
	r := &Release{
		File: v.File, Kind: object.At("kind").Text(), ID: object.Name(), Line: object.At("kind").Original().Line(),
		Name: object.Name(), Namespace: v.namespaceOf(object), Decl: Declaration{Object: object, View: v},
	}
	if r.Namespace != "" {
		r.ID = r.Namespace + "/" + r.ID
	}
	return r
}

// NewEntryRelease starts a Release for an entry of a tool's own file.
func (v View) NewEntryRelease(entry manifest.Node, tool Tool, name, namespace string) *Release {
	return &Release{
		File: v.File, Line: entry.Line(), Kind: string(tool), Tool: tool, ID: strings.TrimPrefix(namespace+"/"+name, "/"),
		Name: name, Namespace: namespace, Decl: Declaration{Object: entry, View: v},
	}
}

// evaluateFile evaluates a file that nothing builds.
func (r *Repository) evaluateFile(file string, read tree.ReadFunc) *Result {
	return r.Memoized("manifest\x00"+file, read, func(read tree.ReadFunc) *Result {
		all, v := &Result{}, r.View(read, file)
		for _, object := range v.ObjectsIn(file) {
			e := v.Evaluate(object)
			all.Add(e)
		}
		for _, each := range all.Releases {
			each.Decl.Reevaluate = func(read tree.ReadFunc) ([]*Release, error) {
				data, err := read(file)
				if err == nil {
					_, err = r.Parser.Objects(file, data)
				}
				e := r.evaluateFile(file, read)
				return e.Releases, cmp.Or(err, e.Failure())
			}
		}
		return all
	})
}
