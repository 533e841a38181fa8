package source

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm-tweak/model"
)

// A ReadFunc returns a file's contents: from the disk, from unsaved edits or
// from a git revision.
type ReadFunc func(name string) ([]byte, error)

// A Repository is the manifests around a release, among which its ConfigMaps,
// Secrets and chart sources are looked for. It is safe for concurrent use.
type Repository struct {
	root     string
	checkout bool // root is the top of a git checkout
	relative bool // files are named from workDir
	workDir  string

	// referable holds the files that a release could refer to, as first read.
	referable func() map[string][]byte
	flux      func() fluxHabits
	parsed    sync.Map // file name to *parsedFile
	holders   sync.Map // kind and name to the files that mention both
}

// Open returns the repository around a file or folder. That is its git checkout.
// Without one, it is the working directory if path lies below that, and else
// the path's own folder. Nothing is read until it is needed.
func Open(path string) *Repository {
	r := &Repository{root: path, relative: !filepath.IsAbs(path)}
	r.workDir, _ = os.Getwd() // without one, no relative path can be read either
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		r.root = filepath.Dir(path)
	}
	if top, ok := above(r.root, ".git"); ok {
		r.root, r.checkout = top, true
	} else if filepath.IsLocal(r.root) {
		r.root = "."
	}
	r.root = r.tidy(r.root)
	r.referable = sync.OnceValue(func() map[string][]byte {
		files := map[string][]byte{}
		_ = r.walk(r.root, func(name string) { // what cannot be read is absent, and reported so
			if data, err := model.ReadFile(name); err == nil && mentions(namesReferable, data) {
				files[name] = data
			}
		})
		return files
	})
	r.flux = sync.OnceValue(r.findFluxHabits)
	return r
}

var namesReferable = regexp.MustCompile(`kind["']?\s*:\s*["']?(ConfigMap|Secret|SealedSecret|Helm\w+|OCIRepository|Kustomization)\b|(configMap|secret)Generator`)

// mentions looks for a pattern in a file of any encoding that Helm reads.
func mentions(pattern *regexp.Regexp, data []byte) bool {
	text, _ := model.DecodeText(data)
	return pattern.MatchString(text)
}

// Root returns the repository's top folder.
func (r *Repository) Root() string { return r.root }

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
func (r *Repository) tidy(name string) string {
	name = r.absolute(name)
	if rel, err := filepath.Rel(r.workDir, name); err == nil && r.relative {
		return rel
	}
	return name
}

func (r *Repository) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(r.workDir, name)
}

// Manifests lists the YAML and JSON files in and below a folder. It passes over
// hidden folders and charts' templates. Its error is the first folder that
// could not be read.
func (r *Repository) Manifests(dir string) (files []string, err error) {
	err = r.walk(dir, func(name string) { files = append(files, name) })
	return files, err
}

func (r *Repository) walk(dir string, visit func(name string)) (first error) {
	root := r.tidy(dir) + string(filepath.Separator) // so that a link to a folder is followed
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			first = cmp.Or(first, err)
		case entry.IsDir() && name != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || isTemplates(name)):
			return filepath.SkipDir
		case entry.Type().IsRegular() && IsManifestName(name):
			visit(r.tidy(name))
		}
		return nil
	})
	return first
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
}

func (r *Repository) parse(name string, data []byte) *parsedFile {
	if known, ok := r.parsed.Load(name); ok && bytes.Equal(known.(*parsedFile).data, data) {
		return known.(*parsedFile)
	}
	f := &parsedFile{
		data:   data,
		values: sync.OnceValues(func() (*model.Document, error) { return model.ParseDocument(name, data) }),
		objects: sync.OnceValues(func() (objects []node, err error) {
			docs, err := model.ParseDocuments(name, data)
			for _, doc := range docs {
				if top := (node{doc: doc}); top.is("v1", "List") {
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
