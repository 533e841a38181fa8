package flux

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/parallel"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/kustomize"
	"helm-tweak/model/source/tree"
)

// A start is what an evaluation is first given: a folder to build, or files that
// hold Flux Kustomizations.
type start struct {
	dir   string
	files []string
	// isRoot says that a cluster's root applies the folder.
	isRoot bool
	// by is the file that has the folder built, if another does: that of a
	// FluxInstance, or one whose overlay of an index it is.
	by    string
	index int
}

// An evaluation is all the objects that follow from a start, and their releases. It is their release.Scope.
type evaluation struct {
	found release.Result
	view  release.View
	name  string
	dir   string // where its start lies
	// isCluster says that Flux applies it, so that nothing else supplies its data.
	isCluster bool
	// source is the reference to this repository, and url its address.
	source, url string
	bootstrap   string // the folder that holds the Kustomization which applies it
	// hasRoot says that all of the cluster follows from its first Kustomization, which builds.
	hasRoot bool
	start   start

	byKind  map[string][]appliedObject
	byName  map[[2]string][]appliedObject // by kind and name
	pending []kustomization
	uses    map[string]int
	applied map[string]bool
	// used holds the files that builds have taken in, and folders the absolute paths that Flux builds.
	used    map[string]bool
	folders map[string]bool
	// dataFiles holds the files of generators, and whether their key could name a variable.
	dataFiles map[string]bool
	// copies says that a build may copy a field of one object to another.
	copies bool

	// These are for revisions.
	builds []*appliedBuild
	// sources holds the object of each HelmRelease, by its key.
	sources map[string]appliedObject
	// structure holds the files of the objects that decide what is built and filled in, and suppliers the names of those with variables.
	structure, suppliers map[string]bool
}

// An appliedBuild is a build as the cluster gets it.
type appliedBuild struct {
	*kustomize.Build
	spec manifest.Node
	by   *kustomization
	vars *variables
}

// An appliedObject is an object of a cluster, which is parsed when it is needed.
type appliedObject struct {
	group, name, namespace string
	object                 func() (manifest.Node, error)
	by                     *kustomization // nil at the start
	from                   *appliedBuild  // nil if no build has made it
	index                  int            // among the objects of that
}

// A kustomization is a Flux Kustomization, and the one that applies it.
type kustomization struct {
	object manifest.Node
	by     *kustomization
	ahead  bool // its build has been looked at ahead of its turn
}

func (k *kustomization) spec() manifest.Node {
	if k == nil {
		return manifest.Node{}
	}
	return k.object.At("spec")
}

type memoKey struct{}

func evaluationsOf(r *release.Repository) *tree.Memo[*evaluation] {
	return tree.Cached(r.Cache, memoKey{}, func() *tree.Memo[*evaluation] { return &tree.Memo[*evaluation]{} })
}

func (s start) key() string { return fmt.Sprintf("%#v", s) }

func evaluate(r *release.Repository, s start, read tree.ReadFunc) *evaluation {
	return evaluateAs(s.key(), r, s, read)
}

func evaluateAs(key string, r *release.Repository, s start, read tree.ReadFunc) *evaluation {
	return evaluationsOf(r).Get(key, read, func(read tree.ReadFunc) *evaluation {
		e := &evaluation{start: s, byKind: map[string][]appliedObject{}, uses: map[string]int{}, applied: map[string]bool{}, used: map[string]bool{}, folders: map[string]bool{}, dataFiles: map[string]bool{}, byName: map[[2]string][]appliedObject{}}
		e.sources, e.structure, e.suppliers = map[string]appliedObject{}, map[string]bool{}, map[string]bool{}
		e.view = r.View(read, "")
		e.view.Scope = e
		e.begin(s)
		for len(e.pending) > 0 {
			e.buildAhead()
			// One whose variables have not turned up yet waits for the others.
			i := max(slices.IndexFunc(e.pending, func(k kustomization) bool {
				vars := e.variablesOf(k.object)
				return vars == nil || !vars.open
			}), 0)
			k := e.pending[i]
			copy(e.pending[1:], e.pending[:i])
			e.pending = e.pending[1:]
			e.apply(&k)
		}
		e.collect(s)
		return e
	})
}

// buildAhead builds on every core what the pending Kustomizations will likely ask for.
func (e *evaluation) buildAhead() {
	const worthwhile = 8
	first := len(e.pending)
	for first > 0 && !e.pending[first-1].ahead {
		first--
		e.pending[first].ahead = true
	}
	fresh := e.pending[first:]
	if len(fresh) < worthwhile || len(e.applied)+len(fresh) > release.MaxGenerated {
		return
	}
	parallel.For(len(fresh), func(i int) {
		spec := fresh[i].object.At("spec")
		name := path.Clean("./" + spec.At("path").Text())
		if dir := e.view.Tree.Name(filepath.Join(e.view.Tree.Root, name)); filepath.IsLocal(name) && name != "." && e.view.Tree.IsFolder(dir) && !e.view.Tree.LeadsOut(dir) {
			kustomize.Run(e.view.Repo, dir, e.requestOf(fresh[i].object), e.view.Read)
		}
	})
}

func (e *evaluation) begin(s start) {
	dir := s.dir
	e.structure[s.by] = true
	switch {
	case s.isRoot && s.by != "":
		e.beginAtInstance(s)
	case s.isRoot:
		e.beginAtOwnRoot(dir)
	case s.files == nil:
		e.beginAtOverlay(s)
	}
	for _, file := range s.files {
		dir, e.structure[file] = filepath.Dir(file), true
		for _, object := range e.view.ObjectsIn(file) {
			if !e.view.Repo.Tools.Declares(object) {
				e.addUnbuilt(object, nil)
			}
		}
	}
	e.isCluster = len(e.pending) > 0
	if filepath.Base(dir) == "flux-system" {
		dir = filepath.Dir(dir)
	}
	e.dir = dir
	// A folder that is named after its only Kustomization is an app's, not a cluster's.
	if name := filepath.Base(e.view.Tree.Absolute(dir)); e.isCluster && e.view.Tree.FromRoot(dir) != "." && (s.isRoot || !e.isApp(name, dir)) {
		e.name = name
	}
}

// beginAtOverlay starts with a build that is not Flux's.
func (e *evaluation) beginAtOverlay(s start) {
	var edits manifest.Node
	if s.by != "" {
		overlays := overlaysIn(e.view, s.by)
		if s.index >= len(overlays) || overlays[s.index].Dir != s.dir {
			return
		}
		edits = overlays[s.index].Edits
	}
	b := kustomize.Run(e.view.Repo, s.dir, kustomize.Request{Spec: edits}, e.view.Read)
	e.addBuild(b, s.dir, edits, nil, nil)
	e.found.Releases = append(e.found.Releases, b.HelmChartReleases(e.view, edits)...)
	if !b.Summary.Declares && len(b.Summary.Charts) == 0 { // its faults are no release's
		e.found.Skips = nil
	}
}

func (e *evaluation) isApp(name, dir string) bool {
	k := e.pending[0]
	built := filepath.Join(e.view.Tree.Root, k.object.At("spec", "path").Text())
	return len(e.pending) == 1 && k.object.Name() == name && e.view.Tree.Holds(dir, built) && !e.view.Tree.Holds(built, dir)
}

// Find returns the cluster's object of a kind and name, one in the namespace before one in none.
func (e *evaluation) Find(group, kind, namespace, name string) (manifest.Node, bool) {
	return findAmong(e.byName[[2]string{kind, name}], group, namespace)
}

func findAmong(named []appliedObject, group, namespace string) (found manifest.Node, ok bool) {
	for _, m := range named {
		if m.group != group || m.namespace != namespace && m.namespace != "" && namespace != "" {
			continue
		}
		if object, err := m.object(); err == nil && (!ok || m.namespace == namespace) {
			found, ok = object, true
		}
	}
	return found, ok
}

// IsComplete is false for a cluster's sources, which are often installed by hand. Its data is its own.
func (e *evaluation) IsComplete(group string) bool { return e.isCluster && group != sourceGroup }

func (e *evaluation) ClusterFolder() string {
	if !e.isCluster {
		return ""
	}
	return e.dir
}

// ReachesAll is false only for a generator's values file. Any manifest can make its build fail.
func (e *evaluation) ReachesAll(file string) bool {
	mayBeVariable, isData := e.dataFiles[file]
	return !isData || mayBeVariable || e.copies || e.used[file]
}

func (e *evaluation) apply(k *kustomization) {
	e.noteStructure(k.object)
	dir, skip := e.locate(k.object)
	for above := k.by; above != nil; above = above.by {
		// Bootstrap leaves a Kustomization that applies itself, which is no loop.
		if above.object.ID() == k.object.ID() && above != k.by {
			e.found.Skips = append(e.found.Skips, release.AsBroken(release.SkipAt(k.object.At("kind").Original(), "the Kustomizations form a loop: %s is applied by %s, which it leads to", k.object.Name(), k.by.object.Name())))
		}
	}
	if id := k.object.ID() + "\x00" + dir; e.applied[id] {
		return
	} else if len(e.applied) >= release.MaxGenerated {
		skip = new(release.AsBroken(release.SkipAt(k.object, "the cluster has more than %d Kustomizations, which is the limit", release.MaxGenerated)))
		e.pending = nil
	}
	e.applied[k.object.ID()+"\x00"+dir] = true
	if skip != nil {
		e.found.Skips = append(e.found.Skips, skip.About(k.object))
		return
	}
	b := kustomize.Run(e.view.Repo, dir, e.requestOf(k.object), e.view.Read)
	if k.by == nil && !e.start.isRoot && slices.Contains(b.Summary.Used, k.object.File()) {
		// From its first run on, a root is what its own folder makes of it.
		if root, ok := e.rootIn(b, dir); ok && root.ID() == k.object.ID() && !model.Equal(root.At("spec").Value(), k.spec().Value()) {
			k.object = root
			e.noteStructure(root)
			b = kustomize.Run(e.view.Repo, dir, e.requestOf(root), e.view.Read)
		}
	}
	for _, folder := range b.Summary.Folders {
		e.folders[e.view.Tree.Absolute(folder)] = true
	}
	if k.by == nil && slices.Contains(b.Summary.Used, k.object.File()) {
		e.bootstrap = dir
		// The build has the start's objects again, as they are applied.
		e.pending = slices.DeleteFunc(e.pending, func(other kustomization) bool {
			return other.by == nil && slices.Contains(b.Summary.Used, other.object.File()) && b.Summary.Failure == nil
		})
	}
	e.hasRoot = e.hasRoot || k.by == nil && (e.start.isRoot || e.bootstrap == dir) && b.Summary.Failure == nil
	for _, chart := range b.Summary.Charts {
		e.found.Skips = append(e.found.Skips, release.AsBroken(release.SkipAt(chart.Item, "Flux builds this kustomization, and does not enable helmCharts")).Reading(func(set *release.FileSet) { kustomize.AddHelmChartInputs(set, chart) }))
	}
	e.addBuild(b, dir, k.spec(), k, e.variablesOf(k.object))
}

// sourceOf returns the source of a Kustomization, which need not be set.
func (e *evaluation) sourceOf(k manifest.Node) manifest.Node {
	ref := k.At("spec", "sourceRef")
	source, _ := e.Find(sourceGroup, ref.Kind(), cmp.Or(ref.At("namespace").Text(), k.Namespace()), ref.At("name").Text())
	return source
}

func (e *evaluation) requestOf(k manifest.Node) kustomize.Request {
	source := e.sourceOf(k).At("spec")
	request := kustomize.Request{Spec: k.At("spec"), Ignore: source.At("ignore").Text()}
	for _, item := range source.At("include").Items() {
		request.Included = append(request.Included, filepath.Join(e.view.Tree.Root, cmp.Or(item.At("toPath").Text(), item.At("repository", "name").Text())))
	}
	return request
}

// locate returns the folder that a Kustomization builds.
func (e *evaluation) locate(k manifest.Node) (string, *release.Skip) {
	ref, written := k.At("spec", "sourceRef"), k.At("spec", "path").Text()
	source := e.sourceOf(k)
	id, url, name := ref.Kind()+"/"+ref.At("name").Text(), source.At("spec", "url").Text(), path.Clean("./"+written)
	if ref.Kind() == "ExternalArtifact" {
		id, name = e.copied(ref.At("name").Text(), name)
		name = cmp.Or(name, written)
	}
	isGit := strings.HasPrefix(id, "GitRepository/")
	if !filepath.IsLocal(name) {
		return "", new(release.AsBroken(release.SkipAt(k.At("spec", "path"), "the path %s of %s lies outside the repository", written, k.Name())))
	}
	// An artifact may be made from a folder of the repository, so its paths start there.
	dir, top := e.view.Tree.Name(filepath.Join(e.view.Tree.Root, name)), k.At("kind").Original().Doc.Name()
	for up := filepath.Dir(top); e.view.Tree.Holds(e.view.Tree.Root, up) && name != "."; up = filepath.Join(up, "..") {
		if there := filepath.Join(up, name); e.view.Tree.IsFolder(there) && (!e.view.Tree.IsCheckout() || !e.view.Tree.IsFolder(dir)) {
			dir = there
			break
		}
	}
	found := e.view.Tree.IsFolder(dir)
	switch {
	case isGit && e.view.Repo.IsForeign(url, e.url), !isGit && (id != e.source && e.source != "" || name == "."), !found && id != e.source:
		return "", new(release.SkipAt(ref, "%s applies %s of %s, which is not in this repository", k.Name(), cmp.Or(written, "all"), strings.Replace(cmp.Or(id, "ExternalArtifact/"+ref.At("name").Text()), "/", " ", 1)))
	case !found && slices.ContainsFunc(e.requestOf(k).Included, func(included string) bool { return e.view.Tree.Holds(included, dir) }):
		return "", new(release.SkipAt(ref, "%s applies %s, which is included from another repository", k.Name(), written))
	case !found && strings.Contains(written, "${"):
		return "", new(release.SkipAt(k.At("spec", "path"), "the path %s of %s has a variable whose value is not known", written, k.Name()))
	case !found:
		return "", new(release.AsBroken(release.SkipAt(k.At("spec", "path"), "the path %s of %s does not exist", written, k.Name())))
	case e.view.Tree.LeadsOut(dir):
		return "", new(release.AsBroken(release.SkipAt(k.At("spec", "path"), "the path %s of %s lies outside the repository", written, k.Name())))
	case e.source == "":
		e.source, e.url = id, cmp.Or(url, e.url)
	}
	return dir, nil
}

// copied follows a path in an ArtifactGenerator's artifact back to its source.
func (e *evaluation) copied(artifact, name string) (source, from string) {
	longest := -1
	for _, m := range e.byKind["ArtifactGenerator"] {
		generator, _ := m.object() // one that does not parse has no artifacts
		for _, a := range generator.At("spec", "artifacts").Items() {
			for _, rule := range a.At("copy").Items() {
				alias, folder, _ := strings.Cut(strings.TrimSuffix(rule.At("from").Text(), "**"), "/")
				to := strings.TrimPrefix(path.Clean(rule.At("to").Text())+"/", "@artifact/")
				rest, inside := strings.CutPrefix(name+"/", to)
				for _, s := range generator.At("spec", "sources").Items() {
					if a.At("name").Text() == artifact && inside && len(to) > longest && "@"+s.At("alias").Text() == alias {
						longest, source, from = len(to), s.Kind()+"/"+s.At("name").Text(), path.Join(".", folder, rest)
					}
				}
			}
		}
	}
	return source, from
}

// addBuild adds the objects of a build, which was asked for with spec, and by k unless it is the start.
func (e *evaluation) addBuild(b *kustomize.Build, dir string, spec manifest.Node, k *kustomization, vars *variables) {
	for _, file := range b.Summary.Used {
		e.used[file] = true
	}
	e.found.Skips = append(e.found.Skips, b.Summary.Skips...)
	if b.Summary.Failure != nil {
		e.found.Skips = append(e.found.Skips, b.Summary.Failure.Reading(func(set *release.FileSet) { kustomize.AddInputs(set, dir, spec) }))
	}
	e.copies = e.copies || b.Summary.CopiesFields
	for _, g := range b.Summary.Generators {
		if g.File != "" {
			e.dataFiles[g.File] = e.dataFiles[g.File] || !strings.Contains(g.Key, ".")
		}
	}
	applied := &appliedBuild{b, spec, k, vars}
	e.builds = append(e.builds, applied)
	for i, o := range b.Objects {
		vars.count(o)
		m := built(b, o, spec, k, vars)
		m.from, m.index = applied, i
		isKustomization := o.Group == kustomizeGroup && o.Kind == "Kustomization"
		if isKustomization || strings.Contains(o.Name+o.Namespace, "${") {
			if object, ok := e.open(m); ok {
				m.name, m.namespace = object.Name(), object.Namespace()
				if isKustomization {
					e.pending = append(e.pending, kustomization{object: object, by: k})
				}
			}
		}
		e.register(o.Kind, m)
		if o.Group == operatorGroup && o.Kind == "ResourceSet" {
			e.addResourceSet(m)
		}
	}
}

func built(b *kustomize.Build, o *kustomize.Object, spec manifest.Node, by *kustomization, vars *variables) appliedObject {
	return appliedObject{o.Group, o.Name, o.Namespace, sync.OnceValues(func() (manifest.Node, error) { return b.Parse(o, spec, vars.fill) }), by, nil, 0}
}

func (e *evaluation) register(kind string, m appliedObject) {
	key := [2]string{kind, m.name}
	e.byKind[kind], e.byName[key] = append(e.byKind[kind], m), append(e.byName[key], m)
}

// addResourceSet adds the objects of a ResourceSet.
func (e *evaluation) addResourceSet(set appliedObject) {
	object, ok := e.open(set)
	if !ok {
		return
	}
	e.noteStructure(object)
	objects, skip := resourcesOf(object)
	if skip != nil {
		e.found.Skips = append(e.found.Skips, skip.About(object))
	}
	for _, each := range objects {
		e.addUnbuilt(each, set.by)
	}
}

// addUnbuilt adds an object that no build has made.
func (e *evaluation) addUnbuilt(object manifest.Node, by *kustomization) {
	if object.Is(kustomizeGroup, "Kustomization") {
		e.pending = append(e.pending, kustomization{object: object, by: by})
		return
	}
	group, _, _ := strings.Cut(object.At("apiVersion").Text(), "/")
	e.register(object.Kind(), appliedObject{group, object.Name(), object.Namespace(), func() (manifest.Node, error) { return object, nil }, by, nil, 0})
}

func (e *evaluation) open(m appliedObject) (manifest.Node, bool) {
	object, err := m.object()
	if err != nil {
		e.found.Skips = append(e.found.Skips, release.AsBroken(release.SkipAt(object.Original().At("kind"), "%s cannot be read: %v", m.name, err)).Reading(func(set *release.FileSet) {
			for _, p := range object.Origin.Parts {
				set.AddManifest(p.File)
			}
		}))
	}
	return object, err == nil
}

// collect reads the releases, now that all they could refer to is there.
func (e *evaluation) collect(s start) {
	seen := map[string]bool{}
	for _, kind := range e.view.Repo.Tools.Declaring {
		members := e.byKind[kind]
		results := make([]*release.Result, len(members))
		parallel.For(len(members), func(i int) {
			if object, err := members[i].object(); err == nil && object.Is(helmGroup, "HelmRelease") { // else open reports
				results[i] = e.view.Evaluate(object)
			}
		})
		for i, m := range members {
			object, ok := e.open(m)
			if !ok {
				continue
			}
			own := results[i]
			if own == nil {
				own = e.view.Evaluate(object)
			}
			e.found.Skips = append(e.found.Skips, own.Skips...)
			for _, r := range own.Releases {
				// Two Kustomizations may apply one object, and the cluster then has it once.
				if id := keyOf(r); !seen[id] {
					seen[id], e.found.Releases = true, append(e.found.Releases, e.placed(r, m, object))
					if r.Tool == Tool && m.from != nil {
						e.sources[id] = m
					}
				}
			}
		}
	}
	key, repository := s.key(), e.view.Repo
	reevaluate := func(read tree.ReadFunc) ([]*release.Release, error) {
		e := evaluateAs(key, repository, s, read)
		return e.found.Releases, e.found.Failure()
	}
	shortcut := func(r *release.Release, read tree.ReadFunc) *release.Release { return revise(key, r, read) }
	for _, r := range e.found.Releases {
		r.Decl.Reevaluate, r.Decl.Shortcut, r.Decl.WholeScope = reevaluate, shortcut, true
		if s.by != "" && !s.isRoot {
			r.Decl.Via = append([]string{s.by}, r.Decl.Via...)
		}
	}
}

func keyOf(r *release.Release) string { return r.Kind + r.ID + r.File + r.Decl.Variant }

// placed returns an object's release with what follows from its place in the cluster.
func (e *evaluation) placed(read *release.Release, m appliedObject, object manifest.Node) *release.Release {
	r := *read
	if r.Tool == Tool || r.Environment == "" {
		r.Environment = e.name
	}
	if m.by != nil {
		r.Decl.Unmodelled = slices.Concat(r.Decl.Unmodelled, kustomizationFields.Others(m.by.spec()))
		if source := e.sourceOf(m.by.object); source.Kind() == "GitRepository" {
			r.ValuesGit = append(slices.Clip(r.ValuesGit), gitRefOf(source.At("spec")))
		}
	}
	for k := m.by; k != nil; k = k.by {
		r.Decl.Via = append(r.Decl.Via, k.object.At("kind").Original().Doc.Name())
	}
	if object.Origin != nil {
		for _, h := range object.Origin.PatchLists {
			r.Decl.Via = append(r.Decl.Via, h.List().Doc.Name())
		}
	}
	return &r
}
