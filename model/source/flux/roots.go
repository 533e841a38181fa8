package flux

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/kustomize"
	"helm-tweak/model/source/tree"
)

// A root is a cluster's first Kustomization. It applies the folder that yields it, or a FluxInstance makes it.

// namesInstance finds the values of the flux-instance chart.
var namesInstance = manifest.Pattern{Word: "instance:", Line: regexp.MustCompile(`^instance:`)}

// roots evaluates the clusters whose root no file spells whole.
func (s *search) roots() {
	v, seen := s.discovery.View, map[string]bool{}
	try := func(from start) {
		if seen[from.dir] {
			return
		}
		seen[from.dir] = true
		if e := evaluate(v.Repo, from, v.Read); e.hasRoot {
			s.clusters = append(s.clusters, e)
		} else { // the Kustomizations in its folder are followed by themselves
			for _, skip := range e.found.Skips {
				skip.Broken = skip.Broken && len(v.Repo.Remotes()) > 0 // else the path may be another repository's
				s.discovery.Found.Skips = append(s.discovery.Found.Skips, skip)
			}
		}
	}
	for _, file := range v.Repo.Index.FilesWith("sync", "") {
		for _, sync := range syncsIn(v, file) {
			if dir, ok := syncedFolder(v, sync); ok {
				try(start{dir: dir, isRoot: true, by: file})
			}
		}
	}
	for _, file := range v.Tree.FilesCalled(tree.KustomizationNames...) {
		if !s.listed.Has(file) && s.mayApplyItself(file) {
			try(start{dir: filepath.Dir(file), isRoot: true})
		}
	}
}

// reach returns the resources and the patches that a kustomization leads to, without building it.
func (s *search) reach(file string) (resources, patches []string) {
	seen := map[string]bool{file: true}
	for pending := []string{file}; len(pending) > 0; pending = pending[1:] {
		if resources = append(resources, pending[0]); !tree.IsKustomization(pending[0]) {
			continue
		}
		named := s.listed.By[pending[0]]
		patches = append(patches, named.Patches...)
		for _, name := range named.Resources {
			if !seen[name] {
				seen[name], pending = true, append(pending, name)
			}
		}
	}
	return resources, patches
}

// mayApplyItself spares most builds. Bootstrap's own file spells its root, and needs none.
func (s *search) mayApplyItself(file string) bool {
	v := s.discovery.View
	resources, patches := s.reach(file)
	var paths []string
	for _, name := range resources {
		if _, holds := slices.BinarySearch(v.Repo.Index.FilesWith("Kustomization", kustomizeGroup), name); !holds {
			continue
		}
		for _, k := range v.ObjectsIn(name) {
			if k.Is(kustomizeGroup, "Kustomization") {
				paths = append(paths, k.At("spec", "path").Text())
			}
		}
	}
	if len(paths) == 0 || slices.ContainsFunc(paths, func(name string) bool { return isAt(v.Tree, filepath.Dir(file), name) }) && slices.ContainsFunc(resources, isSyncFile) {
		return false
	}
	own := regexp.MustCompile(regexp.QuoteMeta(v.Tree.FromRoot(filepath.Dir(file))) + `/?(["'\s,}]|$)`)
	return slices.ContainsFunc(paths, func(name string) bool { return strings.Contains(name, "${") }) ||
		slices.ContainsFunc(slices.Concat(resources, patches), func(name string) bool {
			data, _ := v.Read(name) // the build reports one that is missing
			return own.Match(data)
		})
}

func isSyncFile(file string) bool {
	return filepath.Base(filepath.Dir(file)) == "flux-system" && strings.Contains(filepath.Base(file), "sync")
}

// isAt reports whether a Kustomization's path leads to a folder.
func isAt(t *tree.Tree, dir, name string) bool {
	name = path.Clean("./" + name)
	return t.FromRoot(dir) == name || !t.IsCheckout() && strings.HasSuffix(filepath.ToSlash(t.Absolute(dir)), "/"+name)
}

// rootIn returns the Kustomization of a build that applies the build's own folder, once it has substituted itself.
func (e *evaluation) rootIn(b *kustomize.Build, dir string) (manifest.Node, bool) {
	for _, o := range b.Objects {
		if o.Group != kustomizeGroup || o.Kind != "Kustomization" {
			continue
		}
		k, err := b.Parse(o, manifest.Node{}, (*variables)(nil).fill)
		if err == nil {
			k, err = b.Parse(o, manifest.Node{}, e.variablesOf(k).fill)
		}
		if err == nil && k.At("spec", "sourceRef").IsSet() && isAt(e.view.Tree, dir, k.At("spec", "path").Text()) {
			return k, true
		}
	}
	return manifest.Node{}, false
}

// beginAtOwnRoot starts with the root among what a folder yields.
func (e *evaluation) beginAtOwnRoot(dir string) {
	b := kustomize.Run(e.view.Repo, dir, kustomize.Request{}, e.view.Read)
	e.builds = append(e.builds, &appliedBuild{Build: b})
	for i, o := range b.Objects {
		if o.Group == "v1" || o.Group == sourceGroup { // what the root itself may refer to
			m := built(b, o, manifest.Node{}, nil, nil)
			m.from, m.index = e.builds[0], i
			e.register(o.Kind, m)
		}
	}
	if root, ok := e.rootIn(b, dir); ok {
		e.pending = []kustomization{{object: root}}
	}
}

// syncsIn returns the sync fields of a file's FluxInstances, and of the values that it gives the flux-instance chart.
func syncsIn(v release.View, file string) (syncs []manifest.Node) {
	if data, _ := v.Read(file); !manifest.ContainsAny(string(data), []string{"FluxInstance", "instance:"}) {
		return nil
	}
	objects := slices.Clone(v.ObjectsIn(file))
	for _, k := range objects {
		for _, patch := range k.At("patches").Items() {
			if doc, err := k.Doc.Embedded(patch.At("patch").Path); err == nil {
				objects = append(objects, patch.At("patch").Inside(doc))
			}
		}
	}
	for _, o := range objects {
		sync := o.At("instance", "sync")
		if o.Is(operatorGroup, "FluxInstance") {
			sync = o.At("spec", "sync")
		} else if o.Is(helmGroup, "HelmRelease") {
			sync = o.At("spec", "values", "instance", "sync")
		}
		if sync.At("path").IsSet() {
			syncs = append(syncs, sync)
		}
	}
	return syncs
}

// syncedFolder reports false for a path that is not this repository's.
func syncedFolder(v release.View, sync manifest.Node) (string, bool) {
	dir, found := v.Tree.Locate(sync.Doc.Name(), sync.At("path").Text())
	isGit := cmp.Or(sync.Kind(), "GitRepository") == "GitRepository"
	return dir, found && v.Tree.IsFolder(dir) && (!isGit || !v.Repo.IsForeign(sync.At("url").Text(), ""))
}

// beginAtInstance starts with the root that the Flux operator makes.
func (e *evaluation) beginAtInstance(s start) {
	for _, sync := range syncsIn(e.view, s.by) {
		if dir, _ := syncedFolder(e.view, sync); dir != s.dir {
			continue
		}
		namespace := cmp.Or(sync.To(nil).Namespace(), "flux-system")
		name := cmp.Or(sync.At("name").Text(), namespace)
		spec := model.Values{"path": sync.At("path").Text(), "sourceRef": model.Values{"kind": cmp.Or(sync.Kind(), "GitRepository"), "name": name}}
		// The instance's patches may add to the root.
		for _, patch := range sync.Parent().At("kustomize", "patches").Items() {
			if patch.At("target").Kind() == "Kustomization" {
				maps.Copy(spec, specAddedBy(patch.At("patch").Text()))
			}
		}
		root, err := manifest.FromValues(model.Values{"apiVersion": kustomizeGroup + "/v1", "kind": "Kustomization", "metadata": model.Values{"name": name, "namespace": namespace}, "spec": spec},
			&manifest.Origin{Opaque: true, Parts: []manifest.Part{manifest.PartAt(sync.At("path"), "")}})
		if err == nil {
			e.pending, e.url = []kustomization{{object: root}}, sync.At("url").Text()
		}
		return
	}
}

// specAddedBy returns the fields of a spec that a merge patch has, or that a JSON patch gives whole.
func specAddedBy(patch string) model.Values {
	if merge, ok := parsedOrText(patch).(model.Values); ok {
		spec, _ := merge["spec"].(model.Values)
		return spec
	}
	list, _ := model.ParseList("", []byte(patch)) // one that is no list has no operations
	spec := model.Values{}
	for _, op := range (manifest.Node{Doc: list}).At(model.ListKey).Items() {
		if field, ok := strings.CutPrefix(op.At("path").Text(), "/spec/"); ok && !strings.Contains(field, "/") && op.At("value").IsSet() {
			spec[field] = op.At("value").Value()
		}
	}
	return spec
}

// clusterNames names each cluster by as many of its folders as tell it from those that end alike.
func clusterNames(t *tree.Tree, clusters []*evaluation) map[*evaluation]string {
	names, alike := map[*evaluation]string{}, map[string][]*evaluation{}
	for _, e := range clusters {
		if names[e] = e.name; e.name != "" {
			alike[e.name] = append(alike[e.name], e)
		}
	}
	for _, group := range alike {
		for depth, longer := 2, true; longer && len(group) > 1; depth++ {
			distinct := map[string]bool{}
			longer = false
			for _, e := range group {
				steps := strings.Split(t.FromRoot(e.dir), "/")
				names[e], longer = path.Join(steps[max(len(steps)-depth, 0):]...), longer || len(steps) > depth
				distinct[names[e]] = true
			}
			longer = longer && len(distinct) < len(group)
		}
	}
	return names
}
