package kustomize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

// A buildPlan is the files that kustomize is shown for one build. They differ from
// the real ones in two ways. Each object and patch has a mark, so that the
// output tells where it came from. And nothing in them leads to the network or
// to a plugin, which the library would follow.
type buildPlan struct {
	view    release.View
	dir     string
	top     manifest.Node // what asks for the build
	request Request
	// leftOut counts the resources, charts and plugins whose objects kustomize is not shown.
	leftOut int

	texts          map[string][]byte
	kustomizations map[string]*planned // by folder
	marks          []mark
	refers         bool // a release could refer to a resource
	ownSchema      bool
	// isConfigured says that a kustomization has settings which reach objects outside it.
	isConfigured bool

	summary *Summary
}

// A Summary is what is known of a build before kustomize runs.
type Summary struct {
	Generators []manifest.GeneratedKey
	Charts     []HelmChart
	Used       []string // the kustomizations, resources and patches
	Folders    []string // that have a kustomization, or get one
	Declares   bool     // a resource is a release, or leads to some
	// CopiesFields says that an object may take a value from another.
	CopiesFields bool
	Skips        []release.Skip
	Failure      *release.Skip
}

func newPlan(r *release.Repository, dir string, request Request, read tree.ReadFunc) *buildPlan {
	flux := request.Spec
	p := &buildPlan{view: r.View(read, ""), summary: &Summary{}, dir: dir, request: request, texts: map[string][]byte{}, kustomizations: map[string]*planned{}}
	if flux.Doc != nil {
		p.top = flux.At("path").Written()
	}
	p.kustomization(dir, flux, nil)
	return p
}

func (p *buildPlan) fail(at manifest.Node, format string, args ...any) {
	if p.summary.Failure == nil {
		skip := release.SkipAt(at, format, args...)
		skip.Broken, p.summary.Failure = true, &skip
		// The releases that it patches may be in what it fails to reach.
		p.summary.Declares = p.summary.Declares || at.Doc != nil && manifest.Mentions(p.view.Repo.Tools.NamesDeclaration, at.Doc.Bytes())
	}
}

// kustomization plans that of a folder. chain holds those that lead to it, outermost first.
func (p *buildPlan) kustomization(dir string, flux manifest.Node, chain []manifest.Node) {
	var k types.Kustomization
	file, written := p.view.Tree.KustomizationIn(dir)
	at, leftOut := p.top, p.leftOut
	p.summary.Folders = append(p.summary.Folders, dir)
	if written {
		at = p.open(file, &k)
		chain = append(slices.Clip(chain), at)
	} else {
		file, k.Resources = filepath.Join(dir, tree.KustomizationNames[0]), p.scan(dir)
	}
	k.FixKustomization()
	here := planStep{p, file, at, chain}
	k.Resources = here.flattened(here.resources(here.narrowed(k.Resources)))
	here.generate(&k)
	if flux.Doc != nil {
		k.Namespace = cmp.Or(namespaceIn(flux), k.Namespace)
		k.NamePrefix, k.NameSuffix = cmp.Or(flux.At("namePrefix").Text(), k.NamePrefix), cmp.Or(flux.At("nameSuffix").Text(), k.NameSuffix)
		for _, name := range flux.At("components").Texts() {
			if p.view.Tree.Exists(p.view.Tree.Beside(file, name)) || !flux.At("ignoreMissingComponents").IsTrue() {
				k.Components = append(k.Components, name)
			}
		}
	}
	k.Components = here.resources(k.Components)
	here.patches(&k, flux)
	k.Generators, k.Transformers, k.Validators = here.plugins(k.Generators), here.plugins(k.Transformers), nil
	p.leftOut += len(k.HelmCharts) + len(k.HelmChartInflationGenerator)
	modernize(&k)
	// A component patches the objects of the kustomization that names it.
	if p.leftOut > leftOut || k.Kind == types.ComponentKind && p.leftOut > 0 {
		k.Patches = withTargets(k.Patches)
	}
	paths := slices.Concat(k.Configurations, k.Crds, []string{k.OpenAPI["path"]})
	for _, r := range k.Replacements {
		paths = append(paths, r.Path)
	}
	here.refuseURLs(paths...)
	p.summary.CopiesFields = p.summary.CopiesFields || len(k.Replacements)+len(k.Vars)+len(k.Transformers) > 0 //nolint:staticcheck // repositories still use vars
	p.isConfigured = p.isConfigured || len(k.Configurations)+len(k.Crds)+len(k.OpenAPI)+len(k.Vars) > 0        //nolint:staticcheck // likewise
	p.ownSchema = p.ownSchema || len(k.OpenAPI) > 0
	if old := at.At("helmChartInflationGenerator"); written && old.IsSet() {
		p.summary.Skips = append(p.summary.Skips, release.SkipAt(old, "helmChartInflationGenerator is not evaluated; helmCharts has taken its place").Reading(func(set *release.FileSet) {
			set.AddNamedInText(dir, manifest.YAMLOf(old))
		}))
		p.summary.Declares = true
	}
	for _, item := range at.At("helmCharts").Items() {
		if written {
			p.summary.Charts = append(p.summary.Charts, HelmChart{item, chain})
		}
	}
	if len(k.Resources)+len(k.Components) == 0 { // kustomize refuses one that is left empty
		k.BuildMetadata = []string{types.TransformerAnnotations}
	}
	k.HelmCharts, k.HelmGlobals, k.HelmChartInflationGenerator = nil, nil, nil
	p.texts[file], _ = json.Marshal(k) // it was read from JSON
	if p.kustomizations[dir] == nil {
		p.kustomizations[dir] = &planned{file: file}
	}
	p.kustomizations[dir].Kustomization = k
	p.kustomizations[dir].visits++
}

// namespaceIn returns the namespace that the Spec of a Request gives all objects.
func namespaceIn(spec manifest.Node) string {
	return cmp.Or(spec.At("targetNamespace").Text(), spec.At("namespace").Text())
}

// open reads a kustomization file into k, and returns its top.
func (p *buildPlan) open(file string, k *types.Kustomization) manifest.Node {
	p.summary.Used = append(p.summary.Used, file)
	at := manifest.Node{Doc: manifest.EmptyDocument(file), Home: file}
	data, err := p.view.Read(file)
	if err == nil {
		objects, _ := p.view.Repo.Parser.Objects(file, data) // Unmarshal complains too
		if len(objects) > 0 {
			at = objects[0]
		}
		var text []byte
		if text, err = p.asJSON(file, data); err == nil {
			err = json.Unmarshal(text, k)
		}
	}
	if p.top.Doc == nil {
		p.top = at
	}
	if err != nil {
		p.summary.Declares = p.summary.Declares || bytes.Contains(data, []byte("helmCharts"))
		p.fail(at, "kustomize cannot read it: %v", err)
	}
	return at
}

type jsonKey struct{}

// asJSON returns a kustomization as JSON, from which copies are quickly made.
func (p *buildPlan) asJSON(file string, data []byte) ([]byte, error) {
	return tree.Cached(&p.view.Repo.Parser.Parse(file, data).Cache, jsonKey{}, func() func() ([]byte, error) {
		return sync.OnceValues(func() ([]byte, error) {
			var k types.Kustomization
			text, _ := model.DecodeText(data)
			// The library's own reading starts with the same parse.
			if objects, err := p.view.Repo.Parser.Objects(file, data); err == nil && len(objects) == 1 && len(objects[0].Path) == 0 && !strings.Contains(text, "\n---") {
				parsed, _ := json.Marshal(objects[0].Values()) // it was read through JSON
				decoder := json.NewDecoder(bytes.NewReader(parsed))
				if decoder.DisallowUnknownFields(); decoder.Decode(&k) == nil {
					return parsed, nil
				}
			}
			if err := k.Unmarshal([]byte(text)); err != nil {
				return nil, err
			}
			return json.Marshal(k)
		})
	})()
}

// scan lists what Flux puts in the kustomization of a folder that has none.
func (p *buildPlan) scan(dir string) (names []string) {
	ignores := p.ignores(dir)
	files := map[string]string{}
	for _, file := range p.view.Tree.FilesIn(dir) {
		if rest, err := filepath.Rel(p.view.Tree.Absolute(dir), p.view.Tree.Absolute(file)); err == nil && !ignores(file) {
			files[rest] = file
		}
	}
	for _, rest := range slices.Sorted(maps.Keys(files)) {
		file := files[rest]
		name, steps := "", strings.Split(filepath.ToSlash(rest), "/")
		for n := 1; n < len(steps) && name == ""; n++ {
			if _, ok := p.view.Tree.KustomizationIn(filepath.Join(dir, path.Join(steps[:n]...))); ok {
				name = path.Join(steps[:n]...)
			}
		}
		// Flux leaves its own and SOPS's dot files out of a source. A file that another revision lacks cannot be read.
		if ext := path.Ext(rest); name == "" && (ext == ".yaml" || ext == ".yml") && !strings.HasPrefix(filepath.Base(rest), ".") {
			if _, err := p.view.Read(file); !errors.Is(err, fs.ErrNotExist) {
				name = path.Join(steps...)
			}
		}
		if name != "" && (len(names) == 0 || names[len(names)-1] != name) {
			names = append(names, name)
		}
	}
	return names
}

// A planStep is one kustomization of a plan.
type planStep struct {
	plan  *buildPlan
	file  string
	at    manifest.Node
	chain []manifest.Node
}

// mention returns the item of the kustomization that names a path.
func (s planStep) mention(name string) manifest.Node {
	for key, v := range model.Walk(s.at.Value()) {
		if v == name {
			return s.at.Below(key)
		}
	}
	return s.at
}

// RemoteAddress matches a URL or a git address, as opposed to a path.
var RemoteAddress = regexp.MustCompile(`://|^git(@|::)|^[\w-]+(\.[\w-]+)*\.[a-z]{2,}[/:]`)

// resources plans files and folders, and returns those that kustomize may follow.
func (s planStep) resources(names []string) (kept []string) {
	for _, name := range names {
		target, hasKustomization := s.plan.view.Tree.Beside(s.file, name), false
		isFolder := s.plan.view.Tree.IsFolder(target)
		exists := isFolder || s.plan.view.Tree.Exists(target)
		if isFolder {
			_, hasKustomization = s.plan.view.Tree.KustomizationIn(target)
		}
		inChain := func(k manifest.Node) bool { return filepath.Dir(k.Doc.Name()) == target }
		switch {
		case s.plan.summary.Failure != nil && len(s.plan.summary.Used) > maxPlanned:
		case len(s.plan.summary.Used) > maxPlanned:
			s.plan.fail(s.at, "the kustomizations name more than %d files, which is the limit", maxPlanned)
		case !exists && RemoteAddress.MatchString(name):
			address, _, _ := strings.Cut(name, "?")
			s.plan.summary.Skips = append(s.plan.summary.Skips, release.SkipAt(s.mention(name), "the remote resource %s is not fetched, so any release in it is not known", path.Base(address)).Reading(s.addWhatAnyObjectTakes))
			s.plan.leftOut++
			continue
		case !exists && slices.ContainsFunc(s.plan.request.Included, func(dir string) bool { return s.plan.view.Tree.Holds(dir, target) }):
			s.plan.summary.Skips = append(s.plan.summary.Skips, release.SkipAt(s.mention(name), "%s is included from another repository, so any release in it is not known", name).Reading(s.addWhatAnyObjectTakes))
			s.plan.leftOut++
			continue
		case s.plan.view.Tree.LeadsOut(target):
			s.plan.summary.Declares = true // for all that is known
			s.plan.fail(s.mention(name), "%s lies outside the repository", name)
		case !exists:
			s.plan.fail(s.mention(name), "%s does not exist", name)
		case !isFolder:
			s.resource(target)
		case slices.ContainsFunc(s.chain, inChain):
			s.plan.fail(s.mention(name), "the kustomizations form a loop: %s leads back to %s", s.file, target)
		case !hasKustomization:
			s.plan.fail(s.mention(name), "the folder %s has no kustomization.yaml", name)
		default:
			s.plan.kustomization(target, manifest.Node{}, s.chain)
		}
		kept = append(kept, s.entry(target))
	}
	return kept
}

// entry spells a path. With "./" before it, kustomize never takes a folder's name for a git address.
func (s planStep) entry(target string) string {
	rel, _ := filepath.Rel(s.plan.view.Tree.Absolute(filepath.Dir(s.file)), s.plan.view.Tree.Absolute(target))
	return "./" + filepath.ToSlash(rel)
}

// flattened lists the resources of a kustomization that only lists some in its
// place. Setting one up costs kustomize more than the objects do.
func (s planStep) flattened(names []string) (flat []string) {
	for _, name := range names {
		below := s.plan.kustomizations[s.plan.view.Tree.Beside(s.file, name)]
		if below == nil || s.plan.summary.Failure != nil || !onlyLists(below.Kustomization) {
			flat = append(flat, name)
			continue
		}
		for _, inner := range below.Resources {
			flat = append(flat, s.entry(s.plan.view.Tree.Beside(below.file, inner)))
		}
	}
	return flat
}

const maxPlanned = 50_000

func (s planStep) resource(file string) {
	s.plan.summary.Used = append(s.plan.summary.Used, file)
	data, err := s.plan.view.Read(file)
	if err != nil {
		s.plan.fail(s.at, "%v", err)
		return
	}
	text, _ := model.DecodeText(data)
	if _, planned := s.plan.texts[file]; planned {
		// The file is reached in two ways, so only what both share can hold a patch for all of it.
		for i := range s.plan.marks {
			if m := &s.plan.marks[i]; m.part.File == file && !m.isPatch {
				m.chain = slices.DeleteFunc(slices.Clone(m.chain), func(k manifest.Node) bool {
					return !slices.ContainsFunc(s.chain, func(other manifest.Node) bool { return other.Home == k.Home })
				})
			}
		}
		return
	}
	s.plan.texts[file] = []byte(text)
	if !manifest.Mentions(s.plan.view.Repo.Tools.NamesFollowed, data) {
		return
	}
	s.plan.refers, s.plan.summary.Declares = true, s.plan.summary.Declares || manifest.Mentions(s.plan.view.Repo.Tools.NamesDeclaration, data)
	s.plan.texts[file] = []byte(s.plan.marked(s.plan.markable(file, data), func(i int, _ bool) mark {
		return mark{part: s.plan.objectPart(file, data, i), chain: s.chain, source: file}
	}))
}

func (s planStep) refuseURLs(paths ...string) {
	for _, name := range paths {
		if strings.Contains(name, "://") {
			s.plan.fail(s.mention(name), "it needs %s, and only charts are fetched", path.Base(strings.Split(name, "?")[0]))
		}
	}
}

// generate notes the keys that generators make.
func (s planStep) generate(k *types.Kustomization) {
	note := func(kind, field string, i int, args types.GeneratorArgs) {
		s.plan.refers = true
		s.refuseURLs(slices.Concat(args.FileSources, args.EnvSources)...)
		at := s.at.At(field)
		at = at.To(at.Path.Item(i))
		for _, item := range at.At("literals").Items() {
			key, text, _ := strings.Cut(item.Text(), "=")
			s.plan.summary.Generators = append(s.plan.summary.Generators, manifest.GeneratedKey{Kind: kind, Name: args.Name, Key: key, Text: text, At: item, Loose: strings.Trim(text, `"'`) != text})
		}
		for _, item := range at.At("files").Items() {
			key, name, named := strings.Cut(item.Text(), "=")
			if !named {
				key, name = path.Base(key), key
			}
			if file := s.plan.view.Tree.Beside(s.file, name); !s.plan.view.Tree.LeadsOut(file) {
				data, _ := s.plan.view.Read(file) // kustomize complains
				s.plan.summary.Generators = append(s.plan.summary.Generators, manifest.GeneratedKey{Kind: kind, Name: args.Name, Key: key, Text: string(data), At: item, File: file})
			}
		}
	}
	for i, g := range k.ConfigMapGenerator {
		note("ConfigMap", "configMapGenerator", i, g.GeneratorArgs)
	}
	for i, g := range k.SecretGenerator {
		note("Secret", "secretGenerator", i, g.GeneratorArgs)
	}
}

// plugins returns the configurations of kustomize's own plugins. Any other is a program.
func (s planStep) plugins(entries []string) (kept []string) {
	for _, entry := range entries {
		data, name := []byte(entry), entry
		if file := s.plan.view.Tree.Beside(s.file, entry); !strings.Contains(entry, "\n") && !s.plan.view.Tree.LeadsOut(file) {
			data, _ = s.plan.view.Read(file) // what cannot be read is left out
			name = "./" + entry
		}
		docs, err := model.ParseDocuments(entry, data)
		builtIn := err == nil && len(docs) > 0
		for _, doc := range docs {
			builtIn = builtIn && doc.Values()["apiVersion"] == "builtin" && doc.Values()["kind"] != "HelmChartInflationGenerator"
			for key, v := range model.Walk(doc.Values()) {
				if text, _ := v.(string); slices.ContainsFunc(key, isPathField) && !strings.Contains(text, "\n") {
					s.refuseURLs(text)
				}
			}
		}
		if builtIn {
			kept = append(kept, name)
		} else {
			s.plan.leftOut++
			s.plan.summary.Skips = append(s.plan.summary.Skips, release.SkipAt(s.mention(entry), "this generator or transformer is no file of kustomize's own plugins, so it is not run").Reading(func(set *release.FileSet) {
				set.Add(s.plan.view.Tree.Beside(s.file, entry))
				set.AddNamedInText(filepath.Dir(s.file), string(data))
			}))
		}
	}
	return kept
}

func isPathField(s model.Step) bool {
	return slices.Contains([]string{"path", "paths", "files", "env", "envs", "targetfilepath"}, strings.ToLower(s.Key()))
}
