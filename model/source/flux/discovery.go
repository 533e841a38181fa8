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
	built     map[string]bool // folders that Flux builds, by their absolute paths
}

// find follows every kustomization, Flux's or not, since any may hold Flux Kustomizations.
func find(d *release.Discovery) {
	s := &search{discovery: d, built: map[string]bool{}}
	s.clusters()
	s.kustomizations()
	s.unapplied()
}

func (s *search) adopt(e *evaluation) {
	s.discovery.Found.Add(&e.found)
	maps.Copy(s.built, e.folders)
	for file := range e.used {
		s.discovery.Claimed[file] = true
	}
}

// clusters follows Flux's Kustomizations from those that no other applies.
func (s *search) clusters() {
	byFolder := map[string][]string{}
	for _, file := range s.discovery.View.Repo.Index.FilesWith("Kustomization", kustomizeGroup) {
		if slices.ContainsFunc(s.discovery.View.ObjectsIn(file), func(k manifest.Node) bool {
			return k.Is(kustomizeGroup, "Kustomization") && k.At("spec", "sourceRef").IsSet()
		}) {
			byFolder[filepath.Dir(file)] = append(byFolder[filepath.Dir(file)], file)
		}
	}
	if len(byFolder) == 0 {
		return
	}
	// Any could be a root. The likeliest go first, so that few are built in vain.
	listed := kustomize.Listed(s.discovery.View)
	rank := func(dir string) int {
		switch {
		case filepath.Base(dir) == "flux-system" && slices.ContainsFunc(byFolder[dir], func(file string) bool { return strings.Contains(filepath.Base(file), "sync") }):
			return 0
		case listed[byFolder[dir][0]]:
			return len(dir) + 1<<16
		}
		return strings.Count(dir, string(filepath.Separator)) + 1
	}
	var roots []*evaluation
	starts := map[*evaluation][]string{}
	taken := func(file string, but *evaluation) bool {
		return slices.ContainsFunc(roots, func(e *evaluation) bool { return e != but && e.used[file] })
	}
	for _, dir := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(byFolder))), func(a, b string) int { return rank(a) - rank(b) }) {
		files := slices.DeleteFunc(byFolder[dir], func(file string) bool { return taken(file, nil) })
		if len(files) == 0 || slices.ContainsFunc(roots, func(e *evaluation) bool { return s.inAny(e.folders, dir) }) && rank(dir) > 0 {
			continue
		}
		e := evaluate(s.discovery.View.Repo, start{files: s.withNeighbours(files)}, s.discovery.View.Read)
		// One that a kustomization lists is built from there, unless it applies itself.
		if e.bootstrap != "" || !listed[files[0]] {
			roots, starts[e] = append(roots, e), files
		}
	}
	for _, e := range slices.Backward(slices.Clone(roots)) {
		if !slices.ContainsFunc(starts[e], func(file string) bool { return !taken(file, e) }) {
			roots = slices.DeleteFunc(roots, func(other *evaluation) bool { return other == e })
		}
	}
	for _, e := range roots {
		s.adopt(e)
		for _, file := range starts[e] {
			s.discovery.Claimed[file] = s.discovery.Claimed[file] || !slices.ContainsFunc(s.discovery.View.ObjectsIn(file), s.discovery.View.Repo.Tools.Declares)
		}
	}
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
		if _, holds := slices.BinarySearch(s.discovery.View.Repo.Index.FilesWith("Kustomization", kustomizeGroup), file); isNear && !holds {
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
	listed, applied := kustomize.Listed(s.discovery.View), maps.Clone(s.built)
	// What is listed and yet not reached lies in a loop.
	for _, inLoop := range []bool{false, true} {
		for _, file := range files {
			objects := s.discovery.View.ObjectsIn(file)
			if listed[file] != inLoop || s.discovery.Claimed[file] || s.inAny(applied, file) || len(objects) > 0 && (objects[0].Kind() == "Component" || objects[0].Is(kustomizeGroup, "Kustomization")) {
				continue
			}
			if e := evaluate(s.discovery.View.Repo, start{dir: filepath.Dir(file)}, s.discovery.View.Read); !inLoop || e.found.Failure() != nil {
				s.adopt(e)
			}
		}
	}
}

// unapplied skips the manifests that would need a Kustomization, and that none takes in.
func (s *search) unapplied() {
	for _, file := range s.discovery.View.Repo.Index.FilesWith("toolkit.fluxcd.io", "") {
		data := s.discovery.View.Repo.Index.Texts()[file]
		if s.discovery.Claimed[file] || !manifest.Mentions(s.discovery.View.Repo.Tools.NamesDeclaration, data) {
			continue
		}
		objects, err := s.discovery.View.Repo.Parser.Objects(file, data)
		if err != nil && release.IsStrayTemplate(s.discovery.View.Tree.FromRoot(file), data) {
			continue
		}
		i := slices.IndexFunc(objects, func(o manifest.Node) bool {
			return o.Is(helmGroup, "HelmRelease") || o.Is(kustomizeGroup, "Kustomization")
		})
		if i >= 0 && (s.inAny(s.built, file) || objects[i].Kind() == "Kustomization" && !slices.ContainsFunc(objects, s.discovery.View.Repo.Tools.Declares)) {
			skip := release.SkipAt(objects[i].At("kind"), "no Kustomization applies the %s %s", objects[i].Kind(), objects[i].Name())
			s.discovery.Found.Skips, s.discovery.Claimed[file] = append(s.discovery.Found.Skips, skip.Reading(func(set *release.FileSet) { set.AddManifest(file) })), true
		}
	}
}
