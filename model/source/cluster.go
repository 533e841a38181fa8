package source

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// An evaluation is what some files declare.
type evaluation struct {
	releases []*Release
	skips    []Skip
}

// A seed is what a cluster is first given: a folder to build, or files that
// hold Flux Kustomizations.
type seed struct {
	dir   string
	files []string
}

// A cluster is all that follows from a seed.
type cluster struct {
	evaluation
	view view
	name string
	dir  string // where its seed lies
	// whole says that Flux applies it, so that nothing else supplies its data.
	whole bool
	// source is the reference to this repository, and url its address.
	source, url string
	bootstrap   string // the folder that holds the Kustomization which applies it

	members map[string][]member    // by kind
	named   map[[2]string][]member // by kind and name
	pending []pending
	uses    map[string]int
	applied map[string]bool
	// used holds the files that builds have taken in, and folders the absolute paths that Flux builds.
	used    map[string]bool
	folders map[string]bool
	// dataFiles holds the files of generators, and whether their key could name a variable.
	dataFiles map[string]bool
	// copies says that a build may copy a field of one object to another.
	copies bool
}

// A member is an object of a cluster, which is parsed when it is needed.
type member struct {
	group, name, namespace string
	object                 func() (node, error)
	by                     *pending // nil in the seed
}

// A pending is a Flux Kustomization, and the one that applies it.
type pending struct {
	node
	by    *pending
	ahead bool // its build has been looked at ahead of its turn
}

func (k *pending) spec() node {
	if k == nil {
		return node{}
	}
	return k.at("spec")
}

func (r *Repository) cluster(s seed, read ReadFunc) *cluster {
	return r.clusters.get(s.dir+"\x00"+strings.Join(s.files, "\x00"), read, func(read ReadFunc) *cluster {
		c := &cluster{members: map[string][]member{}, uses: map[string]int{}, applied: map[string]bool{}, used: map[string]bool{}, folders: map[string]bool{}, dataFiles: map[string]bool{}, named: map[[2]string][]member{}}
		c.view = view{Repository: r, read: read, scope: c}
		c.sow(s)
		for len(c.pending) > 0 {
			c.buildAhead()
			// One whose variables have not turned up yet waits for the others.
			i := max(slices.IndexFunc(c.pending, func(k pending) bool {
				vars := c.variablesOf(k.node)
				return vars == nil || !vars.open
			}), 0)
			k := c.pending[i]
			copy(c.pending[1:], c.pending[:i])
			c.pending = c.pending[1:]
			c.apply(&k)
		}
		c.harvest(s)
		return c
	})
}

// buildAhead builds on every core what the pending Kustomizations will likely ask for.
func (c *cluster) buildAhead() {
	const worthwhile = 8
	first := len(c.pending)
	for first > 0 && !c.pending[first-1].ahead {
		first--
		c.pending[first].ahead = true
	}
	fresh := c.pending[first:]
	if len(fresh) < worthwhile || len(c.applied)+len(fresh) > maxGenerated {
		return
	}
	inParallel(len(fresh), func(i int) {
		spec := fresh[i].at("spec")
		name := path.Clean("./" + spec.at("path").text())
		if dir := c.view.tidy(filepath.Join(c.view.root, name)); filepath.IsLocal(name) && name != "." && c.view.isFolder(dir) && !c.view.leaves(dir) {
			c.view.build(dir, spec, c.view.read)
		}
	})
}

func (c *cluster) sow(s seed) {
	dir := s.dir
	if s.files == nil {
		b := c.view.build(dir, node{}, c.view.read)
		c.take(b, nil, nil)
		c.inflate(b)
		if !b.declares && len(b.charts) == 0 { // its faults are no release's
			c.skips = nil
		}
	}
	for _, file := range s.files {
		dir = filepath.Dir(file)
		for _, object := range c.view.objectsIn(file) {
			if !declares(object) {
				c.admit(object, nil)
			}
		}
	}
	c.whole = len(c.pending) > 0
	if filepath.Base(dir) == "flux-system" {
		dir = filepath.Dir(dir)
	}
	c.dir = dir
	// A folder that is named after its only Kustomization is an app's, not a cluster's.
	if name := filepath.Base(c.view.absolute(dir)); c.whole && c.view.fromRoot(dir) != "." && !c.isApp(name, dir) {
		c.name = name
	}
}

func (c *cluster) isApp(name, dir string) bool {
	k := c.pending[0]
	built := filepath.Join(c.view.root, k.at("spec", "path").text())
	return len(c.pending) == 1 && k.name() == name && c.view.within(dir, built) && !c.view.within(built, dir)
}

// find returns the cluster's object of a kind and name, one in the namespace before one in none.
func (c *cluster) find(group, kind, namespace, name string) (found node, ok bool) {
	for _, m := range c.named[[2]string{kind, name}] {
		if m.group != group || m.namespace != namespace && m.namespace != "" && namespace != "" {
			continue
		}
		if object, err := m.object(); err == nil && (!ok || m.namespace == namespace) {
			found, ok = object, true
		}
	}
	return found, ok
}

func (c *cluster) apply(k *pending) {
	dir, skip := c.locate(k.node)
	for above := k.by; above != nil; above = above.by {
		// Bootstrap leaves a Kustomization that applies itself, which is no loop.
		if above.id() == k.id() && above != k.by {
			c.skips = append(c.skips, broken(skipAt(k.at("kind").first(), "the Kustomizations form a loop: %s is applied by %s, which it leads to", k.name(), k.by.name())))
		}
	}
	if id := k.id() + "\x00" + dir; c.applied[id] {
		return
	} else if len(c.applied) >= maxGenerated {
		skip = new(broken(skipAt(k.node, "the cluster has more than %d Kustomizations, which is the limit", maxGenerated)))
		c.pending = nil
	}
	c.applied[k.id()+"\x00"+dir] = true
	if skip != nil {
		c.skips = append(c.skips, skip.about(k.node))
		return
	}
	b := c.view.build(dir, k.at("spec"), c.view.read)
	for _, folder := range b.folders {
		c.folders[c.view.absolute(folder)] = true
	}
	if k.by == nil && slices.Contains(b.used, k.file()) {
		c.bootstrap = dir
		// The build has the seed's objects again, as they are applied.
		c.pending = slices.DeleteFunc(c.pending, func(other pending) bool {
			return other.by == nil && slices.Contains(b.used, other.file()) && b.failure == nil
		})
	}
	for _, chart := range b.charts {
		c.skips = append(c.skips, broken(skipAt(chart.item, "Flux builds this kustomization, and does not enable helmCharts")).reading(func(set *fileSet) { set.addHelmChart(chart) }))
	}
	c.take(b, k, c.variablesOf(k.node))
}

// locate returns the folder that a Kustomization builds.
func (c *cluster) locate(k node) (string, *Skip) {
	ref, written := k.at("spec", "sourceRef"), k.at("spec", "path").text()
	source, _ := c.find(fluxSourceGroup, ref.kind(), cmp.Or(ref.at("namespace").text(), k.namespace()), ref.at("name").text())
	id, url, name := ref.kind()+"/"+ref.at("name").text(), source.at("spec", "url").text(), path.Clean("./"+written)
	if ref.kind() == "ExternalArtifact" {
		id, name = c.copied(ref.at("name").text(), name)
		name = cmp.Or(name, written)
	}
	isGit := strings.HasPrefix(id, "GitRepository/")
	if !filepath.IsLocal(name) {
		return "", new(broken(skipAt(k.at("spec", "path"), "the path %s of %s lies outside the repository", written, k.name())))
	}
	// An artifact may be made from a folder of the repository, so its paths start there.
	dir, top := c.view.tidy(filepath.Join(c.view.root, name)), k.at("kind").first().doc.Name()
	for up := filepath.Dir(top); c.view.within(c.view.root, up) && name != "."; up = filepath.Join(up, "..") {
		if there := filepath.Join(up, name); c.view.isFolder(there) && (!c.view.checkout || !c.view.isFolder(dir)) {
			dir = there
			break
		}
	}
	found := c.view.isFolder(dir)
	switch {
	case isGit && c.view.isForeign(url, c.url), !isGit && (id != c.source && c.source != "" || name == "."), !found && id != c.source:
		return "", new(skipAt(ref, "%s applies %s of %s, which is not in this repository", k.name(), cmp.Or(written, "all"), strings.Replace(cmp.Or(id, "ExternalArtifact/"+ref.at("name").text()), "/", " ", 1)))
	case !found:
		return "", new(broken(skipAt(k.at("spec", "path"), "the path %s of %s does not exist", written, k.name())))
	case c.view.leaves(dir):
		return "", new(broken(skipAt(k.at("spec", "path"), "the path %s of %s lies outside the repository", written, k.name())))
	case c.source == "":
		c.source, c.url = id, url
	}
	return dir, nil
}

// copied follows a path in an ArtifactGenerator's artifact back to its source.
func (c *cluster) copied(artifact, name string) (source, from string) {
	longest := -1
	for _, m := range c.members["ArtifactGenerator"] {
		generator, _ := m.object() // one that does not parse has no artifacts
		for _, a := range generator.at("spec", "artifacts").items() {
			for _, rule := range a.at("copy").items() {
				alias, folder, _ := strings.Cut(strings.TrimSuffix(rule.at("from").text(), "**"), "/")
				to := strings.TrimPrefix(path.Clean(rule.at("to").text())+"/", "@artifact/")
				rest, inside := strings.CutPrefix(name+"/", to)
				for _, s := range generator.at("spec", "sources").items() {
					if a.at("name").text() == artifact && inside && len(to) > longest && "@"+s.at("alias").text() == alias {
						longest, source, from = len(to), s.kind()+"/"+s.at("name").text(), path.Join(".", folder, rest)
					}
				}
			}
		}
	}
	return source, from
}

// take adds the objects of a build, which k asked for unless it is the seed.
func (c *cluster) take(b *build, k *pending, vars *variables) {
	for _, file := range b.used {
		c.used[file] = true
	}
	c.skips = append(c.skips, b.skips...)
	if b.failure != nil {
		c.skips = append(c.skips, b.failure.reading(func(set *fileSet) { set.addBuild(b.dir, k.spec()) }))
	}
	flux := k.spec()
	c.copies = c.copies || b.copiesFields()
	for _, g := range b.generators {
		if g.file != "" {
			c.dataFiles[g.file] = c.dataFiles[g.file] || !strings.Contains(g.key, ".")
		}
	}
	for _, o := range b.objects {
		vars.count(o)
		m := member{o.group, o.name, o.namespace, sync.OnceValues(func() (node, error) { return b.object(o, flux, vars) }), k}
		isKustomization := o.group == fluxKustomizeGroup && o.kind == "Kustomization"
		if isKustomization || strings.Contains(o.name+o.namespace, "${") {
			if object, ok := c.open(m); ok {
				m.name, m.namespace = object.name(), object.namespace()
				if isKustomization {
					c.pending = append(c.pending, pending{node: object, by: k})
				}
			}
		}
		c.enrol(o.kind, m)
		if o.group == operatorGroup && o.kind == "ResourceSet" {
			c.unpack(m)
		}
	}
}

func (c *cluster) enrol(kind string, m member) {
	key := [2]string{kind, m.name}
	c.members[kind], c.named[key] = append(c.members[kind], m), append(c.named[key], m)
}

// unpack adds the objects of a ResourceSet.
func (c *cluster) unpack(set member) {
	object, ok := c.open(set)
	if !ok {
		return
	}
	objects, skip := resourcesOf(object)
	if skip != nil {
		c.skips = append(c.skips, skip.about(object))
	}
	for _, each := range objects {
		c.admit(each, set.by)
	}
}

// admit adds an object that no build has made.
func (c *cluster) admit(object node, by *pending) {
	if object.is(fluxKustomizeGroup, "Kustomization") {
		c.pending = append(c.pending, pending{node: object, by: by})
		return
	}
	group, _, _ := strings.Cut(object.at("apiVersion").text(), "/")
	c.enrol(object.kind(), member{group, object.name(), object.namespace(), func() (node, error) { return object, nil }, by})
}

func (c *cluster) open(m member) (node, bool) {
	object, err := m.object()
	if err != nil {
		c.skips = append(c.skips, broken(skipAt(object.first().at("kind"), "%s cannot be read: %v", m.name, err)).reading(func(set *fileSet) {
			for _, p := range object.made.parts {
				set.addManifest(p.file)
			}
		}))
	}
	return object, err == nil
}

// harvest reads the releases, now that all they could refer to is there.
func (c *cluster) harvest(s seed) {
	seen := map[string]bool{}
	for _, kind := range []string{"HelmRelease", "HelmChart", "Application", "ApplicationSet"} {
		members := c.members[kind]
		inParallel(len(members), func(i int) { _, _ = members[i].object() }) // open reports
		for _, m := range members {
			object, ok := c.open(m)
			if !ok {
				continue
			}
			e := c.view.evaluate(object)
			c.skips = append(c.skips, e.skips...)
			for _, r := range e.releases {
				r := *r
				if r.Tool == Flux || r.Environment == "" {
					r.Environment = c.name
				}
				for k := m.by; k != nil; k = k.by {
					r.via = append(r.via, k.at("kind").first().doc.Name())
				}
				if object.made != nil {
					for _, h := range object.made.hosts {
						r.via = append(r.via, h.patches().doc.Name())
					}
				}
				// Two Kustomizations may apply one object, and the cluster then has it once.
				if id := r.Kind + r.ID + r.File + r.variant; !seen[id] {
					seen[id], c.releases = true, append(c.releases, &r)
				}
			}
		}
	}
	for _, r := range c.releases {
		r.again, r.inCluster = c.view.again(s), true
	}
}

func (r *Repository) again(s seed) func(ReadFunc) ([]*Release, error) {
	return func(read ReadFunc) ([]*Release, error) {
		c := r.cluster(s, read)
		return c.releases, c.failure()
	}
}

// failure returns the first reason why a release may be missing that is a fault of the files.
func (e *evaluation) failure() error {
	for _, skip := range e.skips {
		if skip.Broken {
			return skip
		}
	}
	return nil
}

// evaluate returns what one object declares.
func (v view) evaluate(object node) *evaluation {
	switch {
	case object.is(argoGroup, "ApplicationSet"):
		return v.expand(object)
	case object.is(operatorGroup, "ResourceSet"):
		e := &evaluation{}
		objects, skip := resourcesOf(object)
		for _, each := range objects {
			e.releases = append(e.releases, v.releasesOf(each)...)
		}
		if skip != nil {
			e.skips = []Skip{skip.about(object)}
		}
		return e
	case object.is(argoGroup, "Application"):
		v.file = object.at("kind").first().doc.Name()
		return &evaluation{v.releasesOf(object), v.unread(object)}
	}
	return &evaluation{releases: v.releasesOf(object)}
}
