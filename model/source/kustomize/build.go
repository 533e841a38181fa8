package kustomize

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/parallel"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
	"helm-tweak/model/yamltree"
)

// A Build is what kustomize makes of a folder, as far as releases depend on it.
type Build struct {
	Summary *Summary
	Objects []*Object

	plan  *buildPlan
	reads []string // sorted
	cache tree.Cache
}

// An Object is one object of a build.
type Object struct {
	Group, Kind, Name, Namespace string
	Labels, Annotations          map[string]string
	Text                         string
	marks                        []int
	data                         map[string]string // of a ConfigMap or Secret

	filled sync.Map // the text after substitution, to a function that parses it once
}

// A Request is what a controller adds to a build. The zero value is kustomize by itself.
type Request struct {
	// Spec is that of a Flux Kustomization, or the kustomize field of an Argo CD source.
	Spec manifest.Node
	// Ignore is the source's own list of the files that it leaves out, as in .sourceignore.
	Ignore string
	// Included are the folders that the source takes from other repositories.
	Included []string

	only narrowing // if set, the build is of one object
}

// Run runs kustomize on a folder. A build that could give nothing that is wanted is only planned.
func Run(r *release.Repository, dir string, request Request, read tree.ReadFunc) *Build {
	flux, key := request.Spec, dir+"\x00"
	if flux.Doc != nil {
		key += fmt.Sprint(model.FormatJSON(flux.Value(), ""), request.Ignore, request.Included)
	}
	if request.only != nil {
		key += fmt.Sprintf("\x00%q", slices.Sorted(maps.Keys(request.only)))
	}
	if _, written := r.Tree.KustomizationIn(dir); !written { // a generated one depends on which files there are
		for _, name := range r.Tree.AddedOrRemoved() {
			if r.Tree.Holds(dir, name) || filepath.Base(name) == sourceignore.IgnoreFile {
				key += fmt.Sprint("\x00", name)
			}
		}
	}
	return memosOf(r).builds.Get(key, read, func(read tree.ReadFunc) *Build {
		b := &Build{}
		b.reads = tree.FilesAskedBy(read, func(read tree.ReadFunc) {
			b.plan = newPlan(r, dir, request, read)
			if b.Summary = b.plan.summary; b.Summary.Failure == nil && (b.Summary.Declares || (flux.Doc != nil || request.only != nil) && b.plan.refers) {
				b.run(key)
			}
		})
		return b
	})
}

// Reads reports whether a file goes into the build.
func (b *Build) Reads(file string) bool {
	_, found := slices.BinarySearch(b.reads, file)
	return found
}

// memos keep builds and their shards, for every revision of a repository.
type memos struct {
	builds tree.Memo[*Build]
	shards tree.Memo[output]
}

type memosKey struct{}

func memosOf(r *release.Repository) *memos {
	return tree.Cached(r.SharedCache, memosKey{}, func() *memos { return &memos{} })
}

// The library has one OpenAPI schema for all builds. They can share it once it is
// loaded, which any of them might do, unless one brings its own.
var schema struct {
	sync.RWMutex
	loaded bool
}

// LoadSchema has the library load its schema, which the first merge patch would wait for.
func LoadSchema() {
	schema.Lock()
	defer schema.Unlock()
	openapi.Schema()
	schema.loaded = true
}

// lockSchema waits for a build's turn.
func lockSchema(own bool) (unlock func()) {
	schema.RLock()
	if schema.loaded && !own {
		return schema.RUnlock
	}
	schema.RUnlock()
	if !schema.TryLock() { // builds come side by side, so it pays to load it
		schema.Lock()
		if !own {
			openapi.Schema()
			schema.loaded = true
		}
	}
	schema.loaded = schema.loaded && !own
	return schema.Unlock
}

// An output is what one run of kustomize gives.
type output struct {
	objects []*Object
	ids     []string // of all objects, followed or not
	err     error
}

func (b *Build) run(key string) {
	shards, sure := b.plan.split()
	outputs := make([]output, len(shards))
	parallel.For(len(shards), func(i int) {
		texts := map[string][]byte{}
		for file, k := range shards[i] {
			texts[file], _ = json.Marshal(k) // it was read from JSON
		}
		outputs[i] = memosOf(b.plan.view.Repo).shards.Get(fmt.Sprint(key, "\x00", i), func(name string) ([]byte, error) {
			if text, ok := texts[name]; ok {
				return text, nil
			}
			return b.plan.show(name)
		}, b.kustomize)
	})
	all := joined(outputs)
	if all == nil || all.err != nil && !sure {
		all = new(b.kustomize(b.plan.show))
	}
	if b.Objects = all.objects; all.err != nil {
		cause, culprit := b.cause(all.err), b.plan.culprit()
		if culprit != nil {
			cause = fmt.Sprintf("%s:%d: %s", b.plan.view.Tree.FromRoot(culprit.File), culprit.Line, culprit.Message)
		}
		if b.plan.fail(b.plan.top, "kustomize cannot build %s: %s", b.plan.dir, cause); culprit != nil {
			b.Summary.Failure.Cause = release.Place{File: culprit.File, Line: culprit.Line}
		}
		b.Summary.Failure.Broken = b.plan.leftOut == 0 // else it may only lack what was left out
	}
}

// joined returns the first shard that failed, and nil if there are none or two have the same object.
func joined(shards []output) *output {
	all, seen := &output{}, map[string]bool{}
	for _, p := range shards {
		if p.err != nil {
			return &p
		}
		if slices.ContainsFunc(p.ids, func(id string) bool { return seen[id] }) {
			return nil
		}
		for _, id := range p.ids {
			seen[id] = true
		}
		all.objects = append(all.objects, p.objects...)
	}
	if len(shards) == 0 {
		return nil
	}
	return all
}

func (b *Build) kustomize(show tree.ReadFunc) output {
	return b.outputOf(show, func(show tree.ReadFunc) (resmap.ResMap, error) {
		if resources := b.merged(show); resources != nil {
			return resources, nil
		}
		return b.withLibrary(show)
	})
}

func (b *Build) withLibrary(show tree.ReadFunc) (resmap.ResMap, error) {
	options := &krusty.Options{LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	return krusty.MakeKustomizer(options).Run(plannedFiles{filesys.MakeFsInMemory(), b.plan, show}, b.plan.view.Tree.Absolute(b.plan.dir))
}

func (b *Build) outputOf(show tree.ReadFunc, build func(tree.ReadFunc) (resmap.ResMap, error)) (p output) {
	defer lockSchema(b.plan.ownSchema)()
	defer func() {
		if r := recover(); r != nil { // the library panics on some malformed objects
			p = output{err: fmt.Errorf("%v", r)}
		}
		if b.plan.ownSchema {
			openapi.ResetOpenAPI()
		}
	}()
	resources, err := build(show)
	if err != nil {
		return output{err: err}
	}
	for _, r := range resources.Resources() {
		id := r.CurId()
		p.ids = append(p.ids, fmt.Sprint(id.Gvk, "/", id.EffectiveNamespace(), "/", id.Name))
		if slices.Contains(b.plan.view.Repo.Tools.Followed, r.GetKind()) {
			p.objects = append(p.objects, b.newObject(r))
		}
	}
	return p
}

var goPointer = regexp.MustCompile(` &\{0x[^}]*\}`)

// cause returns the innermost of kustomize's nested messages, without the object that some of them quote.
func (b *Build) cause(err error) string {
	text, _, _ := strings.Cut(err.Error(), "\n")
	text = strings.TrimSuffix(text, " with config: `") // which follows on more lines, and may hold secrets
	if i := strings.LastIndex(text, "': "); i >= 0 && strings.HasPrefix(text, "accumulating") {
		text = text[i+len("': "):]
	}
	text, _, _ = strings.Cut(text, " [patch:")
	return strings.ReplaceAll(goPointer.ReplaceAllString(text, ""), b.plan.view.Tree.Absolute(b.plan.view.Tree.Root)+string(filepath.Separator), "")
}

func (b *Build) newObject(r *resource.Resource) *Object {
	o := &Object{Group: cmp.Or(r.GetGvk().Group, "v1"), Kind: r.GetKind(), Name: r.GetName(), Namespace: r.GetNamespace()}
	o.Labels, o.Annotations = r.GetLabels(), r.GetAnnotations()
	fields, _ := r.Fields() // it is a map
	for _, field := range fields {
		if mark, ok := b.plan.markAt(field); ok {
			o.marks = append(o.marks, mark)
			_ = r.PipeE(kyaml.Clear(field))
		}
	}
	slices.Sort(o.marks)
	if tree, ok := yamltree.AsKustomize(r.YNode()); ok {
		o.Text = yamltree.Format(tree)
	} else if data, err := r.AsYAML(); err == nil {
		o.Text = string(data)
	} else {
		panic(err)
	}
	if o.Group == "v1" {
		o.data = r.GetDataMap()
	}
	return o
}

// generatorsOf finds the generator's item behind each key of a ConfigMap or Secret.
func (b *Build) generatorsOf(o *Object) map[string]manifest.GeneratedKey {
	found := map[string]manifest.GeneratedKey{}
	for _, g := range b.Summary.Generators {
		text, has := o.data[g.Key]
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && o.Kind == "Secret" {
			text = string(decoded)
		}
		// Of names that the object's name holds, the longest is likeliest its own.
		if has && g.Kind == o.Kind && strings.Contains(o.Name, g.Name) && len(g.Name) >= len(found[g.Key].Name) && (g.Text == text || g.Loose) {
			found[g.Key] = g
		}
	}
	return found
}

// Parse parses a built object after substitution, and says how it was made.
// flux is the spec of the Kustomization that asked for the build, or not set.
func (b *Build) Parse(o *Object, flux manifest.Node, substitute func(*Object, *manifest.Origin) (string, error)) (manifest.Node, error) {
	m := &manifest.Origin{GeneratedKeys: b.generatorsOf(o), Substituted: flux.Doc != nil}
	for _, i := range o.marks {
		p := b.plan.marks[i].part
		if b.plan.marks[i].inFlux != nil {
			p = inlinePatch(flux.Below(b.plan.marks[i].inFlux).Literal(), p.IsJSONPatch, 0)
		}
		m.Parts = append(m.Parts, p)
	}
	if len(o.marks) == 0 || b.plan.marks[o.marks[0]].isPatch {
		top := b.plan.top
		for _, key := range slices.Sorted(maps.Keys(m.GeneratedKeys)) {
			top = m.GeneratedKeys[key].At
		}
		m.Parts, m.Opaque = []manifest.Part{manifest.PartAt(top.Written(), "")}, true
	} else {
		for _, k := range b.plan.marks[o.marks[0]].chain {
			m.PatchLists = append(m.PatchLists, manifest.PatchList{List: func() manifest.Node { return k.At("patches") }})
		}
		// The outermost kustomization is tried first, and the Flux Kustomization last.
		if flux.Doc != nil && (flux.Origin == nil || !flux.Origin.Opaque) {
			m.PatchLists = append(m.PatchLists, manifest.PatchList{List: func() manifest.Node { return flux.At("patches").Written() }})
		}
	}
	text, err := substitute(o, m)
	if err != nil {
		return manifest.Node{Doc: b.plan.top.Doc, Origin: m}, err
	}
	parse, _ := o.filled.LoadOrStore(text, sync.OnceValues(func() (*model.Document, error) {
		return model.ParseDocument(m.Parts[0].File, []byte(text))
	}))
	doc, err := parse.(func() (*model.Document, error))()
	if err != nil {
		return manifest.Node{Doc: b.plan.top.Doc, Origin: m}, errors.New("its text is no YAML once the variables are filled in")
	}
	return manifest.Node{Doc: doc, Origin: m}, nil
}

// plannedFiles shows kustomize the files of a plan, and the others as they are.
// It asks nothing else of a file system.
type plannedFiles struct {
	filesys.FileSystem
	plan  *buildPlan
	shown tree.ReadFunc
}

func (f plannedFiles) ReadFile(name string) ([]byte, error) {
	return f.shown(f.plan.view.Tree.Name(name))
}

func (p *buildPlan) show(name string) ([]byte, error) {
	switch data, planned := p.texts[name]; {
	case planned:
		return data, nil
	case p.view.Tree.LeadsOut(name):
		return nil, fmt.Errorf("%s lies outside the repository", name)
	case !p.view.Tree.Exists(name) || p.view.Tree.IsFolder(name):
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return p.view.Read(name)
}

func (f plannedFiles) Exists(name string) bool {
	return f.plan.texts[f.plan.view.Tree.Name(name)] != nil || f.plan.view.Tree.Exists(name)
}

func (f plannedFiles) IsDir(name string) bool { return f.plan.view.Tree.IsFolder(name) }

func (f plannedFiles) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = f.plan.view.Tree.Absolute(name)
	switch {
	case f.IsDir(name):
		return filesys.ConfirmedDir(name), "", nil
	case f.Exists(name):
		return filesys.ConfirmedDir(filepath.Dir(name)), filepath.Base(name), nil
	}
	return "", "", fmt.Errorf("%s does not exist", name)
}
