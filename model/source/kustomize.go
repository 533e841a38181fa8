package source

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"helm-tweak/model"
)

// A build is what kustomize makes of a folder, as far as releases depend on it.
type build struct {
	*plan
	objects []*built
}

// A built is one object of a build.
type built struct {
	group, kind, name, namespace string
	exempt                       bool // from substitution
	text                         string
	marks                        []int
	data                         map[string]string // of a ConfigMap or Secret

	filled sync.Map // the text after substitution, to a function that parses it once
}

// followed matches the kinds that declare releases, or that those refer to.
var followed = []string{
	"Application", "ApplicationSet", "HelmRelease", "HelmChart", "HelmChartConfig", "HelmRepository", "OCIRepository", "GitRepository", "Bucket",
	"Kustomization", "ArtifactGenerator", "ResourceSet", "ConfigMap", "Secret", "SealedSecret", "Namespace",
}

// build runs kustomize on a folder. flux is the spec of the Flux Kustomization
// that asks for it, or not set. A build that could give nothing that is wanted
// is only planned.
func (r *Repository) build(dir string, flux node, read ReadFunc) *build {
	key := dir + "\x00"
	if flux.doc != nil {
		key += model.FormatJSON(flux.value(), "")
	}
	if _, written := r.kustomizationIn(dir); !written { // a generated one depends on which files there are
		for _, name := range sortedKeys(r.present) {
			if r.present[name] != exists(name) && r.within(dir, name) {
				key += fmt.Sprint("\x00", name)
			}
		}
	}
	return r.builds.get(key, read, func(read ReadFunc) *build {
		b := &build{plan: r.plan(dir, flux, read)}
		if b.failure == nil && (b.declares || flux.doc != nil && b.refers) {
			b.run(key)
		}
		return b
	})
}

// The library has one OpenAPI schema for all builds. They can share it once it is
// loaded, which any of them might do, unless one brings its own.
var schema struct {
	sync.RWMutex
	loaded bool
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

// A product is what one run of kustomize gives.
type product struct {
	objects []*built
	ids     []string // of all objects, followed or not
	err     error
}

func (b *build) run(key string) {
	pieces, sure := b.split()
	products := make([]product, len(pieces))
	inParallel(len(pieces), func(i int) {
		texts := map[string][]byte{}
		for file, k := range pieces[i] {
			texts[file], _ = json.Marshal(k) // it was read from JSON
		}
		products[i] = b.pieces.get(fmt.Sprint(key, "\x00", i), func(name string) ([]byte, error) {
			if text, ok := texts[name]; ok {
				return text, nil
			}
			return b.show(name)
		}, b.kustomize)
	})
	all := joined(products)
	if all == nil || all.err != nil && !sure {
		all = new(b.kustomize(b.show))
	}
	if b.objects = all.objects; all.err != nil {
		b.fail(b.top, "kustomize cannot build %s: %s", b.dir, b.cause(all.err))
	}
}

// joined returns the first piece that failed, and nil if there are none or two have the same object.
func joined(pieces []product) *product {
	all, seen := &product{}, map[string]bool{}
	for _, p := range pieces {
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
	if len(pieces) == 0 {
		return nil
	}
	return all
}

func (b *build) kustomize(show ReadFunc) (p product) {
	defer lockSchema(b.ownSchema)()
	defer func() {
		if r := recover(); r != nil { // the library panics on some malformed objects
			p = product{err: fmt.Errorf("%v", r)}
		}
		if b.ownSchema {
			openapi.ResetOpenAPI()
		}
	}()
	options := &krusty.Options{LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	resources, err := krusty.MakeKustomizer(options).Run(plannedFiles{filesys.MakeFsInMemory(), b.plan, show}, b.absolute(b.dir))
	if err != nil {
		return product{err: err}
	}
	for _, r := range resources.Resources() {
		id := r.CurId()
		p.ids = append(p.ids, fmt.Sprint(id.Gvk, "/", id.EffectiveNamespace(), "/", id.Name))
		if slices.Contains(followed, r.GetKind()) {
			p.objects = append(p.objects, b.take(r))
		}
	}
	return p
}

var goPointer = regexp.MustCompile(` &\{0x[^}]*\}`)

// cause returns the innermost of kustomize's nested messages, without the object that some of them quote.
func (b *build) cause(err error) string {
	for _, file := range b.used { // kustomize seldom says where
		data, _ := b.read(file)
		_, fault := b.plan.objects(file, data)
		if syntax, ok := errors.AsType[*model.SyntaxError](fault); ok {
			return fmt.Sprintf("%s:%d: %s", b.fromRoot(file), syntax.Line, syntax.Message)
		}
	}
	text, _, _ := strings.Cut(err.Error(), "\n")
	if i := strings.LastIndex(text, "': "); i >= 0 && strings.HasPrefix(text, "accumulating") {
		text = text[i+len("': "):]
	}
	text, _, _ = strings.Cut(text, " [patch:")
	return strings.ReplaceAll(goPointer.ReplaceAllString(text, ""), b.absolute(b.root)+string(filepath.Separator), "")
}

func (b *build) take(r *resource.Resource) *built {
	const exemption = fluxKustomizeGroup + "/substitute"
	o := &built{group: cmp.Or(r.GetGvk().Group, "v1"), kind: r.GetKind(), name: r.GetName(), namespace: r.GetNamespace()}
	o.exempt = r.GetLabels()[exemption] == "disabled" || r.GetAnnotations()[exemption] == "disabled"
	fields, _ := r.Fields() // it is a map
	for _, field := range fields {
		if mark, ok := b.markAt(field); ok {
			o.marks = append(o.marks, mark)
			_ = r.PipeE(kyaml.Clear(field))
		}
	}
	slices.Sort(o.marks)
	data, err := r.AsYAML()
	if err != nil {
		panic(err)
	}
	o.text = string(data)
	if o.group == "v1" {
		o.data = r.GetDataMap()
	}
	return o
}

// generatorsOf finds the generator's item behind each key of a ConfigMap or Secret.
func (b *build) generatorsOf(o *built) map[string]generated {
	found := map[string]generated{}
	for _, g := range b.generators {
		text, has := o.data[g.key]
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && o.kind == "Secret" {
			text = string(decoded)
		}
		// Of names that the object's name holds, the longest is likeliest its own.
		if has && g.kind == o.kind && strings.Contains(o.name, g.name) && len(g.name) >= len(found[g.key].name) && (g.text == text || g.loose) {
			found[g.key] = g
		}
	}
	return found
}

// object parses a built object after substitution, and says how it was made.
// flux is the spec of the Kustomization that asked for the build, or not set.
func (b *build) object(o *built, flux node, vars *variables) (node, error) {
	m := &making{generated: b.generatorsOf(o)}
	for _, i := range o.marks {
		p := b.marks[i].part
		if b.marks[i].inFlux != nil {
			p = inlinePatch(flux.below(b.marks[i].inFlux).literal(), p.isOps, 0)
		}
		m.parts = append(m.parts, p)
	}
	if len(o.marks) == 0 || b.marks[o.marks[0]].isPatch {
		top := b.top
		for _, key := range sortedKeys(m.generated) {
			top = m.generated[key].at
		}
		m.parts, m.fixed = []part{partAt(top.written(), "")}, true
	} else {
		for _, k := range b.marks[o.marks[0]].chain {
			m.hosts = append(m.hosts, host{func() node { return k.at("patches") }})
		}
		// The outermost kustomization is tried first, and the Flux Kustomization last.
		if flux.doc != nil {
			m.hosts = append(m.hosts, host{func() node { return flux.at("patches").written() }})
		}
	}
	text, err := vars.fill(o, m)
	if err != nil {
		return node{doc: b.top.doc, made: m}, err
	}
	parse, _ := o.filled.LoadOrStore(text, sync.OnceValues(func() (*model.Document, error) {
		return model.ParseDocument(m.parts[0].file, []byte(text))
	}))
	doc, err := parse.(func() (*model.Document, error))()
	if err != nil {
		return node{doc: b.top.doc, made: m}, errors.New("its text is no YAML once the variables are filled in")
	}
	return node{doc: doc, made: m}, nil
}

// plannedFiles shows kustomize the files of a plan, and the others as they are.
// It asks nothing else of a file system.
type plannedFiles struct {
	filesys.FileSystem
	*plan
	shown ReadFunc
}

func (f plannedFiles) ReadFile(name string) ([]byte, error) { return f.shown(f.tidy(name)) }

func (p *plan) show(name string) ([]byte, error) {
	switch data, planned := p.texts[name]; {
	case planned:
		return data, nil
	case p.leaves(name):
		return nil, fmt.Errorf("%s lies outside the repository", name)
	case !p.exists(name) || p.isFolder(name):
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return p.read(name)
}

func (f plannedFiles) Exists(name string) bool { return f.texts[f.tidy(name)] != nil || f.exists(name) }

func (f plannedFiles) IsDir(name string) bool { return f.isFolder(name) }

func (f plannedFiles) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = f.absolute(name)
	switch {
	case f.IsDir(name):
		return filesys.ConfirmedDir(name), "", nil
	case f.Exists(name):
		return filesys.ConfirmedDir(filepath.Dir(name)), filepath.Base(name), nil
	}
	return "", "", fmt.Errorf("%s does not exist", name)
}
