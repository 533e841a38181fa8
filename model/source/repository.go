package source

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"helm-tweak/model"
)

// A ReadFunc returns a file's contents: from the disk, from unsaved edits or
// from a git revision.
type ReadFunc func(name string) ([]byte, error)

// A Repository is the manifests around a release, among which its ConfigMaps,
// Secrets and chart sources are looked for. It is safe for concurrent use.
type Repository struct {
	// Programs must be set before the first use, if at all.
	Programs Programs

	disk
	read ReadFunc // gives the files as they are without unsaved edits

	// referable holds the files that could declare a release, be referred to by one or install its controller,
	// as first read.
	referable func() map[string][]byte
	flux      func() fluxHabits
	remotes   func() []string
	catalog   func() *Catalog
	installed func() []installation
	crds      func() []string
	indexes   sync.Map // kind to a function that returns the files of each name
	holders   sync.Map // kind and name to the files that mention both
	parents   sync.Map // chart folder to its applicationTemplates
	charts    sync.Map // chart folder to a function that returns its *localChart
	clusters  memo[*cluster]
	files     memo[*evaluation] // of ApplicationSets and what charts render

	*caches
}

// A folder is where a repository lies, and how its files are named.
type folder struct {
	root     string
	checkout bool // root is the top of a git checkout
	relative bool // files are named from workDir
	workDir  string

	realRoot    string
	realFolders *sync.Map // absolute paths, to those without links
}

// caches depend on the contents of files alone, so revisions share them.
type caches struct {
	parsed sync.Map // file name to *parsedFile
	builds memo[*build]
	pieces memo[product]
}

// Open returns the repository around a file or folder. That is its git checkout.
// Without one, it is the working directory if path lies below that, and else
// the path's own folder. Nothing is read until it is needed.
func Open(path string) *Repository {
	r := &Repository{disk: disk{folder: folder{root: path, relative: !filepath.IsAbs(path)}}, read: model.ReadFile, caches: &caches{}}
	r.workDir, _ = os.Getwd() // without one, no relative path can be read either
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		r.root = filepath.Dir(path)
	}
	if top, ok := above(r.root, ".git"); ok {
		r.root, r.checkout = top, true
	} else if filepath.IsLocal(r.root) {
		r.root = "."
	}
	r.root, r.realFolders = r.tidy(r.root), new(sync.Map)
	r.realRoot, _ = filepath.EvalSymlinks(r.absolute(r.root)) // nothing is in a root that is missing
	return r.prepared()
}

// At returns the repository as a revision has it: with other contents, and with
// the files in present existing or not, whatever the disk says. No other file may differ.
func (r *Repository) At(read ReadFunc, present map[string]bool) *Repository {
	at := &Repository{disk: disk{folder: r.folder, present: map[string]bool{}}, read: read, caches: r.caches}
	for name, is := range present {
		at.present[r.tidy(name)] = is
	}
	at.prepared().listing = sync.OnceValue(func() listing { return r.listing().with(at.present) })
	at.referable = sync.OnceValue(func() map[string][]byte {
		files, changed := maps.Clone(r.referable()), []string{}
		for name := range at.present {
			delete(files, name)
			if _, listed := slices.BinarySearch(at.listing().files, name); listed {
				changed = append(changed, name)
			}
		}
		maps.Copy(files, at.referableOf(changed))
		return files
	})
	return at
}

func (r *Repository) prepared() *Repository {
	r.listing = sync.OnceValue(func() listing { return r.list(r.root) })
	r.referable = sync.OnceValue(func() map[string][]byte { return r.referableOf(r.listing().files) })
	r.flux, r.remotes, r.catalog = sync.OnceValue(r.findFluxHabits), sync.OnceValue(r.findRemotes), sync.OnceValue(r.discover)
	r.installed = sync.OnceValue(func() []installation { return findInstallations(r) })
	r.crds = sync.OnceValue(func() []string { return findCRDs(r) })
	return r
}

func (r *Repository) referableOf(names []string) map[string][]byte {
	texts := make([][]byte, len(names))
	inParallel(len(names), func(i int) {
		if dir := filepath.Dir(names[i]); !IsManifestName(names[i]) || filepath.Base(dir) == "crds" && exists(filepath.Join(dir, "..", "Chart.yaml")) {
			return
		}
		data, _ := r.read(names[i]) // what cannot be read is absent, and reported so where it is needed
		text, _ := model.DecodeText(data)
		if isKustomization(names[i]) || namesReferable.in(text) || namesHelmfile.in(text) || mayInstall(text) {
			texts[i] = data
		}
	})
	files := map[string][]byte{}
	for i, data := range texts {
		if data != nil {
			files[names[i]] = data
		}
	}
	return files
}

// inParallel calls work with each number below n, on every core.
func inParallel(n int, work func(i int)) {
	var taken atomic.Int64
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) {
		group.Go(func() {
			for i := int(taken.Add(1)); i <= n; i = int(taken.Add(1)) {
				work(i - 1)
			}
		})
	}
	group.Wait()
}

// A pattern is looked for only in the lines that hold its word, which is many times faster.
type pattern struct {
	word string
	line *regexp.Regexp
}

func kindPattern(kinds string) pattern {
	return pattern{"kind", regexp.MustCompile(`^[^#]*\bkind["']?\s*:\s*["']?(?i:` + kinds + `)\b`)}
}

var namesReferable = kindPattern(`ConfigMap|Namespace|Secret|SealedSecret|Helm\w+|(OCI|Git)Repository|Kustomization|Application(Set)?|ResourceSet|ArtifactGenerator`)

// mentions looks for a pattern in a file of any encoding that Helm reads.
func mentions(p pattern, data []byte) bool {
	text, _ := model.DecodeText(data)
	return p.in(text)
}

func (p pattern) in(text string) bool {
	for {
		i := strings.Index(text, p.word)
		if i < 0 {
			return false
		}
		var line string
		line, text, _ = strings.Cut(text[strings.LastIndexByte(text[:i], '\n')+1:], "\n")
		if p.line.MatchString(line) {
			return true
		}
	}
}

// Root returns the repository's top folder.
func (r *folder) Root() string { return r.root }

// above returns the nearest folder at or above dir that holds a path.
func above(dir, path string) (string, bool) {
	for dir, _ = filepath.Abs(dir); ; dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, path)) {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// tidy gives each file one name, however a manifest leads to it.
func (r *folder) tidy(name string) string {
	if r.relative && filepath.IsLocal(name) {
		return filepath.Clean(name)
	}
	name = r.absolute(name)
	if rel, err := filepath.Rel(r.workDir, name); err == nil && r.relative {
		return rel
	}
	return name
}

func (r *folder) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(r.workDir, name)
}

// Manifests lists the YAML and JSON files in and below a folder. It passes over
// hidden folders and charts' templates. Its error is the first folder that
// could not be read.
func (r *Repository) Manifests(dir string) (files []string, err error) {
	l := r.list(dir)
	return slices.DeleteFunc(l.files, func(name string) bool { return !IsManifestName(name) }), l.err
}

// IsManifestName reports whether a file's name is that of YAML or JSON.
func IsManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// IsTemplate reports whether a file, given by its absolute path, is one of a
// chart's templates, which may look like a release and is none yet.
func IsTemplate(file string) bool {
	dir := filepath.Dir(file)
	return dir != file && (isTemplates(dir) || IsTemplate(dir))
}

func isTemplates(dir string) bool {
	return filepath.Base(dir) == "templates" && exists(filepath.Join(filepath.Dir(dir), "Chart.yaml"))
}

// A parsedFile is the last version of a file that was parsed. An edit reads the
// release again, and should pay only for the file that it changed.
type parsedFile struct {
	data    []byte
	objects func() ([]node, error)
	values  func() (*model.Document, error)
	// For kustomize:
	markable      func() markable
	kustomization func() ([]byte, error)
}

func (r *Repository) parse(name string, data []byte) *parsedFile {
	if known, ok := r.parsed.Load(name); ok && bytes.Equal(known.(*parsedFile).data, data) {
		return known.(*parsedFile)
	}
	f := &parsedFile{
		data: data,
		markable: sync.OnceValue(func() markable {
			text, _ := model.DecodeText(data)
			return newMarkable(text)
		}),
		kustomization: sync.OnceValues(func() ([]byte, error) { return readKustomization(data) }),
		values:        sync.OnceValues(func() (*model.Document, error) { return model.ParseDocument(name, data) }),
		objects: sync.OnceValues(func() (objects []node, err error) {
			docs, err := model.ParseDocuments(name, data)
			for i, doc := range docs {
				if top := (node{doc: doc, home: fmt.Sprint(name, "#", i)}); top.is("v1", "List") {
					objects = append(objects, top.at("items").items()...)
				} else {
					objects = append(objects, top)
				}
			}
			return objects, err
		}),
	}
	r.parsed.Store(name, f)
	return f
}

func (r *Repository) objects(name string, data []byte) ([]node, error) {
	return r.parse(name, data).objects()
}

// filesOf returns the referable files that held an object when they were first read.
func (r *Repository) filesOf(kind, name string) []string {
	index, _ := r.indexes.LoadOrStore(kind, sync.OnceValue(func() map[string][]string {
		byName := map[string][]string{}
		for _, file := range r.filesWith(kind, "") {
			objects, _ := r.objects(file, r.referable()[file]) // the check of that file reports its faults
			for _, object := range objects {
				if object.kind() == kind && !slices.Contains(byName[object.name()], file) {
					byName[object.name()] = append(byName[object.name()], file)
				}
			}
		}
		return byName
	}))
	return index.(func() map[string][]string)()[name]
}

// filesWith returns the referable files that hold both words.
func (r *Repository) filesWith(kind, name string) []string {
	key := kind + "/" + name
	if known, ok := r.holders.Load(key); ok {
		return known.([]string)
	}
	var files []string
	for file, data := range r.referable() {
		if text, _ := model.DecodeText(data); strings.Contains(text, name) && strings.Contains(text, kind) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	r.holders.Store(key, files)
	return files
}
