package source

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"helm-tweak/model"
)

// A plan is the files that kustomize is shown for one build. They differ from
// the real ones in two ways. Each object and patch has a mark, so that the
// output tells where it came from. And nothing in them leads to the network or
// to a plugin, which the library would follow.
type plan struct {
	view
	dir string
	top node // what asks for the build

	texts          map[string][]byte
	kustomizations map[string]*planned // by folder
	marks          []mark
	generators     []generated
	charts         []inflation

	used      []string // the kustomizations, resources and patches
	folders   []string // that have a kustomization, or get one
	declares  bool     // a resource is a release, or leads to some
	refers    bool     // a release could refer to one
	ownSchema bool
	skips     []Skip
	failure   *Skip
}

// A generated is one key that a configMapGenerator or secretGenerator makes.
type generated struct {
	kind, name, key, text string
	at                    node   // the generator's item
	file                  string // that holds the text, if one does
	loose                 bool   // kustomize changes the text
}

var namesDeclaration = kindPattern(`Application(Set)?|HelmRelease|HelmChart|Kustomization|ResourceSet`)

func (r *Repository) plan(dir string, flux node, read ReadFunc) *plan {
	p := &plan{view: view{Repository: r, read: read}, dir: dir, texts: map[string][]byte{}, kustomizations: map[string]*planned{}}
	if flux.doc != nil {
		p.top = flux.at("path").written()
	}
	p.kustomization(dir, flux, nil)
	return p
}

func (p *plan) fail(at node, format string, args ...any) {
	if p.failure == nil {
		skip := skipAt(at, format, args...)
		skip.Broken, p.failure = true, &skip
	}
}

// kustomization plans that of a folder. chain holds those that lead to it, outermost first.
func (p *plan) kustomization(dir string, flux node, chain []node) {
	var k types.Kustomization
	file, written := p.kustomizationIn(dir)
	at := p.top
	p.folders = append(p.folders, dir)
	if written {
		at = p.open(file, &k)
		chain = append(slices.Clip(chain), at)
	} else {
		file, k.Resources = filepath.Join(dir, kustomizationNames[0]), p.scan(dir)
	}
	k.FixKustomization()
	here := site{p, file, at, chain}
	k.Resources = here.flattened(here.resources(k.Resources))
	here.generate(&k)
	if flux.doc != nil {
		k.Namespace = cmp.Or(flux.at("targetNamespace").text(), k.Namespace)
		k.NamePrefix, k.NameSuffix = cmp.Or(flux.at("namePrefix").text(), k.NamePrefix), cmp.Or(flux.at("nameSuffix").text(), k.NameSuffix)
		for _, name := range flux.at("components").texts() {
			if p.exists(p.beside(file, name)) || !flux.at("ignoreMissingComponents").isTrue() {
				k.Components = append(k.Components, name)
			}
		}
	}
	k.Components = here.resources(k.Components)
	here.patches(&k, flux)
	k.Generators, k.Transformers, k.Validators = here.plugins(k.Generators), here.plugins(k.Transformers), nil
	paths := slices.Concat(k.Configurations, k.Crds, []string{k.OpenAPI["path"]})
	for _, r := range k.Replacements {
		paths = append(paths, r.Path)
	}
	here.refuseURLs(paths...)
	p.ownSchema = p.ownSchema || len(k.OpenAPI) > 0
	for _, item := range at.at("helmCharts").items() {
		if written {
			p.charts = append(p.charts, inflation{item, chain})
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

// open reads a kustomization file into k, and returns its top.
func (p *plan) open(file string, k *types.Kustomization) node {
	p.used = append(p.used, file)
	at := node{doc: blank(file), home: file}
	data, err := p.read(file)
	if err == nil {
		objects, _ := p.objects(file, data) // Unmarshal complains too
		if len(objects) > 0 {
			at = objects[0]
		}
		var text []byte
		if text, err = p.parse(file, data).kustomization(); err == nil {
			err = json.Unmarshal(text, k)
		}
	}
	if p.top.doc == nil {
		p.top = at
	}
	if err != nil {
		p.declares = p.declares || bytes.Contains(data, []byte("helmCharts"))
		p.fail(at, "kustomize cannot read it: %v", err)
	}
	return at
}

// readKustomization returns one as JSON, from which copies are quickly made.
func readKustomization(data []byte) ([]byte, error) {
	var k types.Kustomization
	text, _ := model.DecodeText(data)
	if err := k.Unmarshal([]byte(text)); err != nil {
		return nil, err
	}
	return json.Marshal(k)
}

// scan lists what Flux puts in the kustomization of a folder that has none.
func (p *plan) scan(dir string) (names []string) {
	files, prefix := p.listing().files, strings.TrimPrefix(dir+string(filepath.Separator), "."+string(filepath.Separator))
	first, _ := slices.BinarySearch(files, prefix)
	for _, file := range files[first:] {
		rest, inside := strings.CutPrefix(file, prefix)
		if !inside {
			break
		}
		name, steps := "", strings.Split(filepath.ToSlash(rest), "/")
		for n := 1; n < len(steps) && name == ""; n++ {
			if _, ok := p.kustomizationIn(filepath.Join(dir, path.Join(steps[:n]...))); ok {
				name = path.Join(steps[:n]...)
			}
		}
		// Flux leaves its own and SOPS's dot files out of a source. A file that another revision lacks cannot be read.
		if ext := path.Ext(rest); name == "" && (ext == ".yaml" || ext == ".yml") && !strings.HasPrefix(filepath.Base(rest), ".") {
			if _, err := p.read(file); !errors.Is(err, fs.ErrNotExist) {
				name = path.Join(steps...)
			}
		}
		if name != "" && (len(names) == 0 || names[len(names)-1] != name) {
			names = append(names, name)
		}
	}
	return names
}

// A site is one kustomization of a plan.
type site struct {
	*plan
	file  string
	at    node
	chain []node
}

// mention returns the item of the kustomization that names a path.
func (s site) mention(name string) node {
	for key, v := range model.Walk(s.at.value()) {
		if v == name {
			return s.at.below(key)
		}
	}
	return s.at
}

var remoteBase = regexp.MustCompile(`://|^git(@|::)|^[\w-]+(\.[\w-]+)*\.[a-z]{2,}[/:]`)

// resources plans files and folders, and returns those that kustomize may follow.
func (s site) resources(names []string) (kept []string) {
	for _, name := range names {
		target, hasKustomization := s.beside(s.file, name), false
		isFolder := s.isFolder(target)
		exists := isFolder || s.exists(target)
		if isFolder {
			_, hasKustomization = s.kustomizationIn(target)
		}
		inChain := func(k node) bool { return filepath.Dir(k.doc.Name()) == target }
		switch {
		case s.failure != nil && len(s.used) > maxPlanned:
		case len(s.used) > maxPlanned:
			s.fail(s.at, "the kustomizations name more than %d files, which is the limit", maxPlanned)
		case !exists && remoteBase.MatchString(name):
			address, _, _ := strings.Cut(name, "?")
			s.skips = append(s.skips, skipAt(s.mention(name), "the remote resource %s is not fetched, so any release in it is not known", path.Base(address)).reading(s.addWhatAnyObjectTakes))
			continue
		case s.leaves(target):
			s.declares = true // for all that is known
			s.fail(s.mention(name), "%s lies outside the repository", name)
		case !exists:
			s.fail(s.mention(name), "%s does not exist", name)
		case !isFolder:
			s.resource(target)
		case slices.ContainsFunc(s.chain, inChain):
			s.fail(s.mention(name), "the kustomizations form a loop: %s leads back to %s", s.file, target)
		case !hasKustomization:
			s.fail(s.mention(name), "the folder %s has no kustomization.yaml", name)
		default:
			s.kustomization(target, node{}, s.chain)
		}
		kept = append(kept, s.entry(target))
	}
	return kept
}

// addWhatAnyObjectTakes adds the files that may go into an object which is not
// known: those of the patches that have a selector, and those of generators.
func (s site) addWhatAnyObjectTakes(set *fileSet) {
	for _, k := range s.chain {
		for _, patch := range slices.Concat(k.at("patches").items(), k.at("patchesJson6902").items()) {
			if patch.at("target").isSet() && patch.at("path").isSet() {
				set.add(s.beside(k.doc.Name(), patch.at("path").text()))
			}
		}
	}
	for _, g := range s.generators {
		if g.file != "" && g.at.doc.Name() == s.file {
			set.add(g.file)
		}
	}
}

// copiesFields reports whether an object of the build may take a value from another.
//
//nolint:staticcheck // repositories still use the deprecated fields
func (p *plan) copiesFields() bool {
	for _, k := range p.kustomizations {
		if len(k.Replacements)+len(k.Vars)+len(k.Transformers) > 0 {
			return true
		}
	}
	return false
}

// entry spells a path. With "./" before it, kustomize never takes a folder's name for a git address.
func (s site) entry(target string) string {
	rel, _ := filepath.Rel(s.absolute(filepath.Dir(s.file)), s.absolute(target))
	return "./" + filepath.ToSlash(rel)
}

// flattened lists the resources of a kustomization that only lists some in its
// place. Setting one up costs kustomize more than the objects do.
func (s site) flattened(names []string) (flat []string) {
	for _, name := range names {
		below := s.kustomizations[s.beside(s.file, name)]
		if below == nil || s.failure != nil || !onlyLists(below.Kustomization) {
			flat = append(flat, name)
			continue
		}
		for _, inner := range below.Resources {
			flat = append(flat, s.entry(s.beside(below.file, inner)))
		}
	}
	return flat
}

const maxPlanned = 50_000

func (s site) resource(file string) {
	s.used = append(s.used, file)
	data, err := s.read(file)
	if err != nil {
		s.fail(s.at, "%v", err)
		return
	}
	text, _ := model.DecodeText(data)
	if _, planned := s.texts[file]; planned {
		// The file is reached in two ways, so only what both share can hold a patch for all of it.
		for i := range s.marks {
			if m := &s.marks[i]; m.file == file && !m.isPatch {
				m.chain = slices.DeleteFunc(slices.Clone(m.chain), func(k node) bool {
					return !slices.ContainsFunc(s.chain, func(other node) bool { return other.home == k.home })
				})
			}
		}
		return
	}
	s.texts[file] = []byte(text)
	if !mentions(namesReferable, data) {
		return
	}
	s.refers, s.declares = true, s.declares || mentions(namesDeclaration, data)
	s.texts[file] = []byte(s.marked(s.parse(file, data).markable(), func(i int, _ bool) mark { return mark{part: s.objectPart(file, data, i), chain: s.chain} }))
}

func (s site) refuseURLs(paths ...string) {
	for _, name := range paths {
		if strings.Contains(name, "://") {
			s.fail(s.mention(name), "it needs %s, and only charts are fetched", path.Base(strings.Split(name, "?")[0]))
		}
	}
}

// generate notes the keys that generators make.
func (s site) generate(k *types.Kustomization) {
	note := func(kind, field string, i int, args types.GeneratorArgs) {
		s.refers = true
		s.refuseURLs(slices.Concat(args.FileSources, args.EnvSources)...)
		at := s.at.at(field)
		at = at.to(at.path.Item(i))
		for _, item := range at.at("literals").items() {
			key, text, _ := strings.Cut(item.text(), "=")
			s.generators = append(s.generators, generated{kind: kind, name: args.Name, key: key, text: text, at: item, loose: strings.Trim(text, `"'`) != text})
		}
		for _, item := range at.at("files").items() {
			key, name, named := strings.Cut(item.text(), "=")
			if !named {
				key, name = path.Base(key), key
			}
			if file := s.beside(s.file, name); !s.leaves(file) {
				data, _ := s.read(file) // kustomize complains
				s.generators = append(s.generators, generated{kind: kind, name: args.Name, key: key, text: string(data), at: item, file: file})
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
func (s site) plugins(entries []string) (kept []string) {
	for _, entry := range entries {
		data, name := []byte(entry), entry
		if file := s.beside(s.file, entry); !strings.Contains(entry, "\n") && !s.leaves(file) {
			data, _ = s.read(file) // what cannot be read is left out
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
			s.skips = append(s.skips, skipAt(s.mention(entry), "this generator or transformer is no file of kustomize's own plugins, so it is not run").reading(func(set *fileSet) {
				set.add(s.beside(s.file, entry))
				set.addNamedInText(filepath.Dir(s.file), string(data))
			}))
		}
	}
	return kept
}

func isPathField(s model.Step) bool {
	return slices.Contains([]string{"path", "paths", "files", "env", "envs", "targetfilepath"}, strings.ToLower(s.Key()))
}
