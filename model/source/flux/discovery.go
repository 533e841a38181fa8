package flux

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/kustomize"
	"helm-tweak/model/source/tree"
)

// A search finds the folders that are built first, and from which all others are reached.
type search struct {
	discovery *release.Discovery
	listed    kustomize.Listed
	clusters  []*evaluation
	// hasRoot says that a cluster is known whole, so that what none applies is taken to be unused.
	hasRoot bool
	built   map[string]bool // folders that Flux builds, by their absolute paths
}

// find follows every kustomization, Flux's or not, since any may hold Flux Kustomizations.
func find(d *release.Discovery) {
	const many = 50 // one of which is sure to have a patch
	if len(d.View.Tree.FilesCalled(tree.KustomizationNames...)) > many {
		go kustomize.LoadSchema()
	}
	s := &search{discovery: d, listed: kustomize.ListedIn(d.View), built: map[string]bool{}}
	if len(d.View.Repo.Index.FilesWith("toolkit.fluxcd.io", ""))+len(d.View.Repo.Index.FilesWith(operatorGroup, "")) > 0 {
		s.roots()
		s.writtenRoots()
	}
	names := clusterNames(d.View.Tree, s.clusters)
	for _, e := range s.clusters {
		s.adopt(e, names[e])
		s.hasRoot = s.hasRoot || e.hasRoot
	}
	s.overlays()
	s.kustomizations()
	for file := range d.View.Repo.Index.Texts() {
		d.Claimed[file] = d.Claimed[file] || s.listed.IsPatch(file)
	}
	s.unapplied()
}

// adopt adds what an evaluation has found, under the name of its cluster.
func (s *search) adopt(e *evaluation, name string) {
	s.discovery.Found.Skips = append(s.discovery.Found.Skips, e.found.Skips...)
	for _, r := range e.found.Releases {
		if r.Environment == e.name && name != e.name {
			r = new(*r) // evaluations are remembered, and so shared
			r.Environment = name
		}
		s.discovery.Found.Releases = append(s.discovery.Found.Releases, r)
	}
	maps.Copy(s.built, e.folders)
	for file := range e.used {
		s.discovery.Claimed[file] = true
	}
}

// writtenRoots follows the Kustomizations that files spell, from those that no other applies.
func (s *search) writtenRoots() {
	byFolder := map[string][]string{}
	for _, file := range s.discovery.View.Repo.Index.FilesWith("Kustomization", kustomizeGroup) {
		if !s.listed.IsPatch(file) && slices.ContainsFunc(s.discovery.View.ObjectsIn(file), func(k manifest.Node) bool {
			return k.Is(kustomizeGroup, "Kustomization") && k.At("spec", "sourceRef").IsSet()
		}) {
			byFolder[filepath.Dir(file)] = append(byFolder[filepath.Dir(file)], file)
		}
	}
	if len(byFolder) == 0 {
		return
	}
	// Any could be a root. The likeliest go first, so that few are built in vain.
	rank := func(dir string) int {
		switch {
		case slices.ContainsFunc(byFolder[dir], isSyncFile):
			return 0
		case s.listed.Has(byFolder[dir][0]):
			return len(s.discovery.View.Tree.FromRoot(dir)) + 1<<16
		}
		return strings.Count(s.discovery.View.Tree.FromRoot(dir), "/") + 1
	}
	roots := s.clusters
	starts := map[*evaluation][]string{}
	taken := func(file string, but *evaluation) bool {
		return slices.ContainsFunc(roots, func(e *evaluation) bool { return e != but && e.used[file] })
	}
	for _, dir := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(byFolder))), func(a, b string) int { return rank(a) - rank(b) }) {
		files := slices.DeleteFunc(byFolder[dir], func(file string) bool { return taken(file, nil) || s.skipSuperseded(file) })
		if len(files) == 0 || slices.ContainsFunc(roots, func(e *evaluation) bool { return s.inAny(e.folders, dir) }) && rank(dir) > 0 {
			continue
		}
		e := evaluate(s.discovery.View.Repo, start{files: s.withNeighbours(files)}, s.discovery.View.Read)
		// One that a kustomization lists is built from there, unless it applies itself.
		if e.bootstrap != "" || !s.listed.Has(files[0]) {
			roots, starts[e] = append(roots, e), files
		}
	}
	for _, e := range slices.Backward(slices.Clone(roots)) {
		if starts[e] != nil && !slices.ContainsFunc(starts[e], func(file string) bool { return !taken(file, e) }) {
			roots = slices.DeleteFunc(roots, func(other *evaluation) bool { return other == e })
		}
	}
	s.clusters = roots
	for _, e := range roots {
		for _, file := range starts[e] {
			s.discovery.Claimed[file] = s.discovery.Claimed[file] || !slices.ContainsFunc(s.discovery.View.ObjectsIn(file), s.discovery.View.Repo.Tools.Declares)
		}
	}
}

// skipSuperseded skips a file whose Kustomizations only apply what a FluxInstance does, as bootstrap's do once the operator has taken over.
func (s *search) skipSuperseded(file string) (skipped bool) {
	v := s.discovery.View
	skipped = !slices.ContainsFunc(v.ObjectsIn(file), func(k manifest.Node) bool {
		return v.Repo.Tools.Declares(k) || k.Is(kustomizeGroup, "Kustomization") && !slices.ContainsFunc(s.clusters, func(e *evaluation) bool {
			return e.start.by != "" && isAt(v.Tree, e.start.dir, k.At("spec", "path").Text())
		})
	})
	if skipped {
		s.discovery.Claimed[file] = true
		s.discovery.Found.Skips = append(s.discovery.Found.Skips, release.Skip{File: file, Line: 1, Reason: "nothing applies this file, and a FluxInstance syncs the same path"})
	}
	return skipped
}

// inAny reports whether a file is one of some folders, or lies below one.
func (s *search) inAny(folders map[string]bool, name string) bool {
	for name = s.discovery.View.Tree.Absolute(name); !folders[name]; name = filepath.Dir(name) {
		if name == filepath.Dir(name) {
			return false
		}
	}
	return true
}

// withNeighbours adds the files around a cluster's first Kustomizations that
// hold none, which are applied with them and may have their variables.
func (s *search) withNeighbours(files []string) (all []string) {
	dir := filepath.Dir(files[0])
	for _, file := range slices.Sorted(maps.Keys(s.discovery.View.Repo.Index.Texts())) {
		isNear := filepath.Dir(file) == dir || s.discovery.View.Tree.FromRoot(dir) != "." && s.discovery.View.Tree.Holds(dir, file)
		if _, holds := slices.BinarySearch(s.discovery.View.Repo.Index.FilesWith("Kustomization", kustomizeGroup), file); isNear && !holds && !s.listed.IsPatch(file) {
			all = append(all, file)
		}
	}
	return append(all, files...)
}

// kustomizations builds those that nothing lists or applies.
func (s *search) kustomizations() {
	files := s.discovery.View.Tree.FilesCalled(tree.KustomizationNames...)
	if len(files) == 0 {
		return
	}
	applied := maps.Clone(s.built)
	// What is listed and yet not reached lies in a loop.
	for _, inLoop := range []bool{false, true} {
		for _, file := range files {
			objects := s.discovery.View.ObjectsIn(file)
			if s.listed.Has(file) != inLoop || s.discovery.Claimed[file] || s.inAny(applied, file) || len(objects) > 0 && (objects[0].Kind() == "Component" || objects[0].Is(kustomizeGroup, "Kustomization")) {
				continue
			}
			if s.hasRoot && !inLoop && s.skipSpare(file) {
				continue
			}
			if e := evaluate(s.discovery.View.Repo, start{dir: filepath.Dir(file)}, s.discovery.View.Read); !inLoop || e.found.Failure() != nil {
				s.adopt(e, e.name)
			}
		}
	}
}

// skipSpare skips a kustomization that no root leads to, if it has HelmReleases and no other kind of release.
func (s *search) skipSpare(file string) (skipped bool) {
	v := s.discovery.View
	resources, _ := s.reach(file)
	for _, name := range resources {
		if !tree.IsKustomization(name) && !manifest.Mentions(v.Repo.Tools.NamesDeclaration, v.Repo.Index.Texts()[name]) {
			continue
		}
		for _, o := range v.ObjectsIn(name) {
			if o.Is(helmGroup, "HelmRelease") {
				skipped = true
			} else if v.Repo.Tools.KindOf(o).Role != 0 || o.At("helmCharts").IsSet() {
				return false
			}
		}
	}
	if skipped {
		skip := release.Skip{File: file, Line: 1, Reason: "no Kustomization applies this folder"}
		s.discovery.Found.Skips = append(s.discovery.Found.Skips, skip.Reading(func(set *release.FileSet) { kustomize.AddInputs(set, filepath.Dir(file), manifest.Node{}) }))
		for _, name := range resources {
			s.discovery.Claimed[name] = true
		}
	}
	return skipped
}

// overlays builds the kustomizations to which another tool's object adds patches of its own.
func (s *search) overlays() {
	v := s.discovery.View
	var edited []start
	var plain []string
	for _, file := range v.Repo.Index.FilesWith("kind", "path") {
		if s.listed.IsPatch(file) || !manifest.Mentions(v.Repo.Tools.NamesDeclaration, v.Repo.Index.Texts()[file]) {
			continue
		}
		for i, overlay := range overlaysIn(v, file) {
			if overlay.Edits.Doc == nil {
				plain = append(plain, overlay.Dir)
			} else {
				edited = append(edited, start{dir: overlay.Dir, by: file, index: i})
			}
		}
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(plain))) {
		if slices.ContainsFunc(edited, func(other start) bool { return other.dir == dir }) {
			edited = append(edited, start{dir: dir})
		}
	}
	for _, from := range edited {
		e := evaluate(v.Repo, from, v.Read)
		s.adopt(e, e.name)
	}
}

func overlaysIn(v release.View, file string) (overlays []release.Overlay) {
	v.File = file
	for _, object := range v.ObjectsIn(file) {
		if of := v.Repo.Tools.KindOf(object).Overlays; of != nil {
			overlays = append(overlays, of(v, object)...)
		}
	}
	return overlays
}

// unapplied skips the manifests that would need a Kustomization, and that none takes in.
func (s *search) unapplied() {
	for _, file := range s.discovery.View.Repo.Index.FilesWith("toolkit.fluxcd.io", "") {
		data := s.discovery.View.Repo.Index.Texts()[file]
		if s.discovery.Claimed[file] || !manifest.Mentions(s.discovery.View.Repo.Tools.NamesDeclaration, data) {
			continue
		}
		objects, err := s.discovery.View.Repo.Parser.Objects(file, data)
		if release.WhyTemplate(s.discovery.View.Tree.FromRoot(file), data, err) != "" {
			continue
		}
		i := slices.IndexFunc(objects, func(o manifest.Node) bool {
			return o.Is(helmGroup, "HelmRelease") || o.Is(kustomizeGroup, "Kustomization")
		})
		isOthers := func(o manifest.Node) bool {
			return s.discovery.View.Repo.Tools.Declares(o) && !o.Is(helmGroup, "HelmRelease")
		}
		if i >= 0 && (s.inAny(s.built, file) || s.hasRoot && !slices.ContainsFunc(objects, isOthers) || objects[i].Kind() == "Kustomization" && !slices.ContainsFunc(objects, s.discovery.View.Repo.Tools.Declares)) {
			skip := release.SkipAt(objects[i].At("kind"), "no Kustomization applies the %s %s", objects[i].Kind(), objects[i].Name())
			s.discovery.Found.Skips, s.discovery.Claimed[file] = append(s.discovery.Found.Skips, skip.Reading(func(set *release.FileSet) { set.AddManifest(file) })), true
		}
	}
}
