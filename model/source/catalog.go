package source

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
)

// Programs are what a repository cannot do by itself. What needs one that is
// nil is skipped.
type Programs struct {
	// Render returns the manifests of a release whose chart is in the repository.
	Render func(r *Release, values model.Values) ([]Rendered, error)
	// Helmfile returns what `helmfile build` prints, with or without --embed-values.
	Helmfile func(file, environment string, embed bool) ([]byte, error)
}

// Rendered is one manifest, and the template that gave it, from the chart's folder.
type Rendered struct{ Template, Text string }

// A Skip is something that declares releases, or may, and cannot be evaluated.
type Skip struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	// Broken says that its own tool would fail too.
	Broken bool `json:"-"`

	// inputs is nil in the skips that a Catalog gives out, so that they compare by what they say.
	inputs *func(*fileSet)
}

// reading returns the skip with a way to find more files that it names.
func (s Skip) reading(add func(*fileSet)) Skip {
	before := s.inputs
	s.inputs = new(func(set *fileSet) {
		if before != nil {
			(*before)(set)
		}
		add(set)
	})
	return s
}

// about is reading for what an object names.
func (s Skip) about(object node) Skip {
	return s.reading(func(set *fileSet) { set.addNamedBy(object) })
}

func (s Skip) Error() string { return fmt.Sprintf("%s:%d: %s", s.File, s.Line, s.Reason) }

func skipAt(at node, format string, args ...any) Skip {
	return Skip{File: at.file(), Line: at.line(), Reason: fmt.Sprintf(format, args...)}
}

func broken(s Skip) Skip {
	s.Broken = true
	return s
}

// A Catalog is every release of a repository. Making it loads no chart but
// those that render Applications, and no values file but theirs.
type Catalog struct {
	Releases []*Release // by FullID
	Skipped  []Skip
	// Unreadable holds the errors of files that name a release kind, by file.
	Unreadable map[string]error

	users func() map[string][]string   // the releases that claim each key
	apps  func() map[string][]*Release // those that have an environment

	repository *Repository
	inputs     func() [][]*fileSet // of each release
	skipInputs func() []*fileSet   // of each skip
}

// Catalog finds the repository's releases, as their tools would.
func (r *Repository) Catalog() *Catalog { return r.catalog() }

// A survey is a catalog in the making.
type survey struct {
	view
	evaluation
	unreadable map[string]error
	used       map[string]bool // files that a build takes in
	inLists    map[string]bool
	built      map[string]bool // folders that Flux builds, by their absolute paths
}

func (r *Repository) discover() *Catalog {
	defer r.remember()()
	known, missing := r.referable(), new(sync.Map)
	s := &survey{used: map[string]bool{}, built: map[string]bool{}, unreadable: map[string]error{}}
	s.view = view{Repository: r, read: func(name string) ([]byte, error) {
		if data, ok := known[name]; ok {
			return data, nil
		} else if err, ok := missing.Load(name); ok && r.stats.Load() != nil {
			return nil, err.(error)
		}
		data, err := r.read(name)
		if err != nil {
			missing.Store(name, err)
		}
		return data, err
	}}
	s.parseAll()
	if err := r.listing().err; err != nil {
		s.unreadable[r.root] = err
	}
	s.fluxClusters()
	s.kustomizations()
	s.manifests()
	s.helmfiles()
	s.bundles()
	s.children(0)
	s.charts()
	return newCatalog(r, s.evaluation, s.unreadable)
}

// parseAll does on every core what the survey would do file by file.
func (s *survey) parseAll() {
	files := sortedKeys(s.referable())
	inParallel(len(files), func(i int) {
		if isKustomization(files[i]) || mentions(namesDeclaration, s.referable()[files[i]]) {
			s.objectsIn(files[i])
		}
	})
}

func (s *survey) add(e *evaluation) {
	s.releases, s.skips = append(s.releases, e.releases...), append(s.skips, e.skips...)
}

func (s *survey) adopt(c *cluster) {
	s.add(&c.evaluation)
	maps.Copy(s.built, c.folders)
	for file := range c.used {
		s.used[file] = true
	}
}

// listed returns the files that kustomizations name, as resources or patches,
// and the kustomizations of the folders that they name.
func (s *survey) listed() map[string]bool {
	if s.inLists != nil {
		return s.inLists
	}
	listed := map[string]bool{}
	s.inLists = listed
	for _, file := range s.named(kustomizationNames...) {
		for _, k := range s.objectsIn(file) {
			for key, v := range model.Walk(k.value()) {
				if name, _ := v.(string); name != "" && slices.Contains([]string{"resources", "bases", "components", "patches", "patchesStrategicMerge"}, key[0].Key()) && !strings.Contains(name, "\n") {
					target := s.beside(file, name)
					if s.isFolder(target) {
						target, _ = s.kustomizationIn(target)
					}
					listed[target] = true
				}
			}
		}
	}
	return listed
}

// named lists the files that have one of some names.
func (s *survey) named(names ...string) (files []string) {
	for _, file := range s.listing().files {
		if slices.Contains(names, filepath.Base(file)) {
			files = append(files, file)
		}
	}
	return files
}

// fluxClusters follows Flux's Kustomizations from those that no other applies.
func (s *survey) fluxClusters() {
	byFolder := map[string][]string{}
	for _, file := range s.filesWith("Kustomization", fluxKustomizeGroup) {
		if slices.ContainsFunc(s.objectsIn(file), func(k node) bool {
			return k.is(fluxKustomizeGroup, "Kustomization") && k.at("spec", "sourceRef").isSet()
		}) {
			byFolder[filepath.Dir(file)] = append(byFolder[filepath.Dir(file)], file)
		}
	}
	if len(byFolder) == 0 {
		return
	}
	// Any could be a root. The likeliest go first, so that few are built in vain.
	listed := s.listed()
	rank := func(dir string) int {
		switch {
		case filepath.Base(dir) == "flux-system" && slices.ContainsFunc(byFolder[dir], func(file string) bool { return strings.Contains(filepath.Base(file), "sync") }):
			return 0
		case listed[byFolder[dir][0]]:
			return len(dir) + 1<<16
		}
		return strings.Count(dir, string(filepath.Separator)) + 1
	}
	var roots []*cluster
	seeds := map[*cluster][]string{}
	taken := func(file string, but *cluster) bool {
		return slices.ContainsFunc(roots, func(c *cluster) bool { return c != but && c.used[file] })
	}
	for _, dir := range slices.SortedStableFunc(slices.Values(sortedKeys(byFolder)), func(a, b string) int { return rank(a) - rank(b) }) {
		files := slices.DeleteFunc(byFolder[dir], func(file string) bool { return taken(file, nil) })
		if len(files) == 0 || slices.ContainsFunc(roots, func(c *cluster) bool { return s.inAny(c.folders, dir) }) && rank(dir) > 0 {
			continue
		}
		c := s.cluster(seed{files: s.withNeighbours(files)}, s.read)
		// One that a kustomization lists is built from there, unless it applies itself.
		if c.bootstrap != "" || !listed[files[0]] {
			roots, seeds[c] = append(roots, c), files
		}
	}
	for _, c := range slices.Backward(slices.Clone(roots)) {
		if !slices.ContainsFunc(seeds[c], func(file string) bool { return !taken(file, c) }) {
			roots = slices.DeleteFunc(roots, func(other *cluster) bool { return other == c })
		}
	}
	for _, c := range roots {
		s.adopt(c)
		for _, file := range seeds[c] {
			s.used[file] = s.used[file] || !slices.ContainsFunc(s.objectsIn(file), declares)
		}
	}
}

func declares(object node) bool {
	_, ok := kindOf(object)
	return ok || object.is(argoGroup, "ApplicationSet")
}

// inAny reports whether a file is one of some folders, or lies below one.
func (s *survey) inAny(folders map[string]bool, name string) bool {
	for name = s.absolute(name); !folders[name]; name = filepath.Dir(name) {
		if name == filepath.Dir(name) {
			return false
		}
	}
	return true
}

// withNeighbours adds the files around a cluster's first Kustomizations that
// hold none, which are applied with them and may have their variables.
func (s *survey) withNeighbours(files []string) (all []string) {
	dir := filepath.Dir(files[0])
	for _, file := range sortedKeys(s.referable()) {
		isNear := filepath.Dir(file) == dir || s.fromRoot(dir) != "." && s.within(dir, file)
		if _, holds := slices.BinarySearch(s.filesWith("Kustomization", fluxKustomizeGroup), file); isNear && !holds {
			all = append(all, file)
		}
	}
	return append(all, files...)
}

// kustomizations builds those that nothing lists or applies.
func (s *survey) kustomizations() {
	files := s.named(kustomizationNames...)
	if len(files) == 0 {
		return
	}
	listed, applied := s.listed(), maps.Clone(s.built)
	// What is listed and yet not reached lies in a loop.
	for _, inLoop := range []bool{false, true} {
		for _, file := range files {
			objects := s.objectsIn(file)
			if listed[file] != inLoop || s.used[file] || s.inAny(applied, file) || len(objects) > 0 && (objects[0].kind() == "Component" || objects[0].is(fluxKustomizeGroup, "Kustomization")) {
				continue
			}
			if c := s.cluster(seed{dir: filepath.Dir(file)}, s.read); !inLoop || c.failure() != nil {
				s.adopt(c)
			}
		}
	}
}

// manifests reads the files that no build takes in.
func (s *survey) manifests() {
	var loose []string
	for _, file := range sortedKeys(s.referable()) {
		data := s.referable()[file]
		if !mentions(namesDeclaration, data) {
			continue
		}
		objects, err := s.objects(file, data)
		if err != nil && isStrayTemplate(s.fromRoot(file), data) {
			s.skips = append(s.skips, Skip{File: file, Line: 1, Reason: "it is a template, and no Chart.yaml stands beside its templates folder"}.reading(func(set *fileSet) { set.addNamedInText("", string(data)) }))
			continue
		}
		if err != nil && (mentions(namesRelease, data) || !isKustomization(file)) {
			s.unreadable[file] = err
		}
		s.noteMisspelt(objects)
		if s.used[file] {
			continue
		}
		i := slices.IndexFunc(objects, func(o node) bool {
			return o.is(fluxGroup, "HelmRelease") || o.is(fluxKustomizeGroup, "Kustomization")
		})
		if i >= 0 && (s.inAny(s.built, file) || objects[i].kind() == "Kustomization" && !slices.ContainsFunc(objects, declares)) {
			s.skips = append(s.skips, skipAt(objects[i].at("kind"), "no Kustomization applies the %s %s", objects[i].kind(), objects[i].name()).reading(func(set *fileSet) { set.addManifest(file) }))
			continue
		}
		loose = append(loose, file)
	}
	evaluations := make([]*evaluation, len(loose))
	inParallel(len(loose), func(i int) { evaluations[i] = s.loose(loose[i], s.read) })
	for _, e := range evaluations {
		s.add(e)
	}
}

// noteMisspelt skips the objects whose kind is all but one that declares releases.
func (s *survey) noteMisspelt(objects []node) {
	for _, o := range objects {
		for _, k := range [][2]string{{fluxGroup, "HelmRelease"}, {fluxKustomizeGroup, "Kustomization"}, {argoGroup, "Application"}, {argoGroup, "ApplicationSet"}, {k3sGroup, "HelmChart"}} {
			if o.kind() != k[1] && o.is(k[0], o.kind()) && strings.EqualFold(strings.TrimRight(o.kind(), ".,; "), k[1]) {
				s.skips = append(s.skips, broken(skipAt(o.at("kind"), "the cluster knows no kind %q; write %s", o.kind(), k[1])))
			}
		}
	}
}

func isStrayTemplate(file string, data []byte) bool {
	return bytes.Contains(data, []byte("{{")) && slices.Contains(strings.Split(filepath.ToSlash(file), "/"), "templates")
}

// loose evaluates a file that nothing builds.
func (r *Repository) loose(file string, read ReadFunc) *evaluation {
	return r.files.get(file, read, func(read ReadFunc) *evaluation {
		all, v := &evaluation{}, view{Repository: r, read: read, file: file}
		for _, object := range v.objectsIn(file) {
			e := v.evaluate(object)
			all.releases, all.skips = append(all.releases, e.releases...), append(all.skips, e.skips...)
		}
		for _, release := range all.releases {
			release.again = func(read ReadFunc) ([]*Release, error) {
				data, err := read(file)
				if err == nil {
					_, err = r.objects(file, data)
				}
				e := r.loose(file, read)
				return e.releases, cmp.Or(err, e.failure())
			}
		}
		return all
	})
}

func newCatalog(repository *Repository, e evaluation, unreadable map[string]error) *Catalog {
	c, listed := &Catalog{Unreadable: unreadable, repository: repository}, map[*Release]*Release{}
	for _, r := range e.releases {
		own := *r
		own.catalog, own.parent, listed[r], c.Releases = c, listed[r.parent], &own, append(c.Releases, &own)
		own.outlined = sync.OnceValue(func() *builder { return own.build(ChartFiles{Dir: own.Chart.Path}, true) })
	}
	nameEnvironments(c.Releases)
	identify(c.Releases)
	slices.SortStableFunc(c.Releases, func(a, b *Release) int { return strings.Compare(a.FullID, b.FullID) })
	inputs := map[Skip][]func(*fileSet){}
	for _, skip := range e.skips {
		add := skip.inputs
		if skip.inputs = nil; add != nil {
			inputs[skip] = append(inputs[skip], *add)
		}
		c.Skipped = append(c.Skipped, skip)
	}
	c.inputs, c.skipInputs = sync.OnceValue(c.findInputs), sync.OnceValue(func() []*fileSet { return c.findSkipInputs(inputs) })
	c.Skipped = slices.Compact(slices.SortedFunc(slices.Values(c.Skipped), func(a, b Skip) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Reason, b.Reason))
	}))
	c.apps = sync.OnceValue(func() map[string][]*Release {
		return groupBy(slices.DeleteFunc(slices.Clone(c.Releases), func(r *Release) bool { return r.Environment == "" }), (*Release).app)
	})
	c.users = sync.OnceValue(func() map[string][]string {
		users, claims := map[string][]string{}, make([][]string, len(c.Releases))
		inParallel(len(claims), func(i int) { claims[i] = c.Releases[i].claims() })
		for i, r := range c.Releases {
			for _, key := range claims[i] {
				if ids := users[key]; len(ids) == 0 || ids[len(ids)-1] != r.FullID {
					users[key] = append(ids, r.FullID)
				}
			}
		}
		return users
	})
	return c
}

// Catalog returns the catalog that the release is of, or else its repository's.
func (r *Release) Catalog() *Catalog {
	if r.catalog != nil {
		return r.catalog
	}
	return r.view.catalog()
}

// Listed returns the release as its catalog has it, which knows its environment
// and what it shares. One that the catalog lacks is returned as it is.
func (r *Release) Listed() *Release {
	if r.catalog != nil {
		return r
	}
	for _, other := range r.Catalog().Releases {
		if other.File == r.File && other.Kind == r.Kind && other.ID == r.ID {
			return other
		}
	}
	return r
}

// Root returns the top folder of the release's repository.
func (r *Release) Root() string { return r.view.root }

// Repository returns the repository that declares the release.
func (r *Release) Repository() *Repository { return r.view.Repository }

// Parent returns the FullID of the release whose chart renders this one's Application, or "".
func (r *Release) Parent() string {
	if r.parent == nil {
		return ""
	}
	return r.parent.FullID
}
