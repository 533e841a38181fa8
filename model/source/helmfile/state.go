package helmfile

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/gotemplate"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

var namesHelmfile = manifest.Pattern{Word: "s:", Line: regexp.MustCompile(`^(releases|helmfiles|bases):`)}

const (
	templateSuffix     = ".gotmpl"
	defaultEnvironment = "default"
	needsRun           = "is a template, which can run programs; --run-helmfile has your helmfile evaluate it"
)

func isHelmfileName(file string) bool {
	name := filepath.Base(file)
	return strings.HasPrefix(name, "helmfile.") && tree.IsManifestName(strings.TrimSuffix(name, templateSuffix)) || filepath.Base(filepath.Dir(file)) == "helmfile.d" && tree.IsManifestName(strings.TrimSuffix(name, templateSuffix))
}

// find evaluates the state files that no other takes in.
func find(d *release.Discovery) {
	var roots []string
	for _, file := range d.View.Tree.Listing().Files {
		listsReleases := func(part manifest.Node) bool {
			isState := slices.ContainsFunc([]string{"bases", "defaultInherit", "helmDefaults"}, func(key string) bool { return part.At(key).IsSet() })
			return !part.At("kind").IsSet() && slices.ContainsFunc(part.At("releases").Items(), func(r manifest.Node) bool {
				return r.At("name").IsSet() && (isState || r.At("chart").Text() != "" || r.At("inherit").IsSet())
			})
		}
		data := d.View.Repo.Index.Texts()[file]
		if isHelmfileName(file) || manifest.Mentions(namesHelmfile, data) && !d.View.Tree.Exists(d.View.Tree.Beside(file, "Chart.yaml")) && slices.ContainsFunc(d.View.ObjectsIn(file), listsReleases) {
			roots = append(roots, file)
		}
	}
	roots = append(roots, templatedStates(d.View, roots)...)
	taken := map[string]bool{}
	for _, file := range roots {
		for _, part := range d.View.ObjectsIn(file) {
			for _, item := range slices.Concat(part.At("bases").Items(), part.At("helmfiles").Items()) {
				for _, match := range statesAt(d.View, file, item) {
					taken[match] = match != file
				}
			}
		}
	}
	for _, file := range slices.DeleteFunc(roots, func(file string) bool { return taken[file] }) {
		d.Found.Add(evaluateFile(d.View.Repo, file, d.View.Read))
	}
}

// statesAt returns the files that an item of bases or helmfiles names.
func statesAt(v release.View, file string, item manifest.Node) (files []string) {
	for _, match := range v.Tree.Glob(v.Tree.Beside(file, cmp.Or(item.Text(), item.At("path").Text()))) {
		switch {
		case v.Tree.LeadsOut(match):
		case v.Tree.Exists(match):
			files = append(files, match)
		default:
			_, _ = v.Read(match) // so that the evaluation is known to depend on it
		}
	}
	return files
}

// A nesting is what a state gets from those that take it in.
type nesting struct {
	environment string
	depth       int
	given       []manifest.Node // state values
	selectors   []string
	unmodelled  []manifest.Node
	// globs collects the patterns by which the states take in files.
	globs map[string]bool
}

// A state is one helmfile in one environment.
type state struct {
	view release.View
	nesting
	parts    []manifest.Node // those of its bases first
	declared []manifest.Node // its releases
	values   model.Values
	// embedded holds each release's values as helmfile printed them.
	embedded  map[string][]manifest.Node
	templates gotemplate.Engine
}

func evaluateFile(r *release.Repository, file string, read tree.ReadFunc) *release.Result {
	return r.Memoized("helmfile\x00"+file, read, func(read tree.ReadFunc) *release.Result {
		e, v := &release.Result{}, r.View(read, file)
		globs := map[string]bool{}
		probe := &state{view: v, nesting: nesting{globs: globs}}
		_ = probe.load(file, 0) // evaluating it reports that
		names := map[string]bool{}
		for _, part := range probe.parts {
			for name := range part.At("environments").Values() {
				names[name] = true
			}
		}
		if len(names) == 0 {
			names[defaultEnvironment] = true
		}
		for _, name := range slices.Sorted(maps.Keys(names)) {
			first := len(e.Releases)
			evaluateState(v, e, nesting{environment: name, globs: globs})
			label := name
			if len(names) == 1 && name == defaultEnvironment {
				label = ""
				if !isHelmfileName(file) { // one file for each cluster
					name := strings.TrimSuffix(filepath.Base(file), templateSuffix)
					label = strings.TrimSuffix(name, filepath.Ext(name))
				}
			}
			for _, each := range e.Releases[first:] {
				each.Environment, each.Decl.Variant, each.Decl.Via = label, name, []string{file}
				each.Decl.Inputs = func(set *release.FileSet) {
					for pattern := range globs {
						set.AddValues(v.Tree.Root, v.Tree.FromRoot(pattern))
					}
					if each.Decl.Object.Origin != nil || each.NeedsProgram() { // only helmfile knows what it reads
						addHelmfile(set, file)
					}
				}
				each.Decl.Reevaluate = func(read tree.ReadFunc) ([]*release.Release, error) {
					e := evaluateFile(r, file, read)
					return e.Releases, e.Failure()
				}
			}
		}
		return e
	})
}

// filesAt is statesAt, and notes a pattern that a new file may match.
func (s *state) filesAt(file string, item manifest.Node) []string {
	if name := cmp.Or(item.Text(), item.At("path").Text()); tree.IsGlob(name) {
		s.globs[s.view.Tree.Beside(file, name)] = true
	}
	return statesAt(s.view, file, item)
}

// setting returns a field of the state, from the last part that sets it.
func (s *state) setting(keys ...string) (found manifest.Node) {
	for _, part := range s.parts {
		if part.At(keys...).IsSet() {
			found = part.At(keys...)
		}
	}
	return found
}

// load reads a state's parts and bases. It goes on after an error, so that a
// template still shows the environments in its plain parts.
func (s *state) load(file string, depth int) error {
	data, err := s.view.Read(file)
	if err != nil {
		return err
	}
	parts, err := s.view.Repo.Parser.Objects(file, data)
	// Before version 1, helmfile took every state for a template.
	if strings.HasSuffix(file, templateSuffix) || err != nil && bytes.Contains(data, []byte("{{")) {
		err = release.Skip{File: file, Line: 1, Reason: "it " + needsRun}
	}
	for _, part := range parts {
		before := len(s.declared)
		for _, item := range part.At("bases").Items() {
			bases := s.filesAt(file, item)
			if len(bases) == 0 || depth > release.MaxNesting {
				return cmp.Or(err, error(release.AsBroken(release.SkipAt(item, "the base %s is not in this repository, or the bases form a loop", item.Text()))))
			}
			err = cmp.Or(err, s.load(bases[0], depth+1))
		}
		if own := part.At("releases"); own.IsSet() && depth == 0 { // a later part replaces the earlier ones'
			s.declared = s.declared[before:]
		}
		s.parts, s.declared = append(s.parts, part), append(s.declared, part.At("releases").Items()...)
	}
	return err
}

func evaluateState(v release.View, e *release.Result, n nesting) {
	s := &state{view: v, nesting: n, templates: gotemplate.Engine{Options: []string{"missingkey=error"}}}
	err := s.load(v.File, 0)
	if err == nil {
		err = s.readValues()
	}
	var own release.Result
	if err == nil {
		s.evaluate(&own)
	}
	skip, isSkip := errors.AsType[release.Skip](err)
	if v.Repo.Programs.Helmfile != nil && n.depth == 0 && (isSkip && !skip.Broken || len(own.Skips) > 0 || slices.ContainsFunc(own.Releases, (*release.Release).NeedsProgram)) {
		own, err = runHelmfile(v, n.environment)
		skip, isSkip = errors.AsType[release.Skip](err)
	}
	if syntax, ok := errors.AsType[*model.SyntaxError](err); ok {
		skip = release.AsBroken(release.Skip{File: syntax.File, Line: syntax.Line, Reason: "helmfile cannot read it as YAML"})
	} else if err != nil && !isSkip {
		skip = release.AsBroken(release.Skip{File: v.File, Line: 1, Reason: err.Error()})
	}
	if err != nil {
		own.Skips = append(own.Skips, skip.Reading(func(set *release.FileSet) { addHelmfile(set, v.File) }))
	}
	e.Add(&own)
}

// readValues merges the state's own values, which only templates and conditions see.
func (s *state) readValues() error {
	var items []manifest.Node
	for _, path := range [][]string{{"values"}, {"environments", s.environment, "values"}} {
		for _, part := range s.parts {
			items = append(items, part.At(path...).Items()...)
		}
	}
	s.values = model.Values{}
	for _, item := range append(items, s.given...) {
		if strings.HasSuffix(item.Text(), templateSuffix) {
			return release.SkipAt(item, "%s %s", item.Text(), needsRun)
		}
		s.values = model.Merge(s.values, item.Values())
		for _, file := range s.filesAt(item.File(), item) {
			for _, doc := range s.view.ObjectsIn(file) {
				if item.Text() != "" {
					s.values = model.Merge(s.values, doc.Values())
				}
			}
		}
	}
	return nil
}

func (s *state) evaluate(e *release.Result) {
	for _, part := range s.parts {
		for _, item := range part.At("helmfiles").Items() {
			files := s.filesAt(s.view.File, item)
			if len(files) == 0 || s.depth > release.MaxNesting {
				e.Skips = append(e.Skips, release.SkipAt(item, "this helmfile is not in the repository, or the helmfiles form a loop").Reading(s.inputsOf(item)))
				continue
			}
			inner := s.nesting
			inner.depth, inner.given, inner.unmodelled = s.depth+1, item.At("values").Items(), slices.Concat(s.unmodelled, subHelmfileFields.Others(item))
			if item.At("selectors").IsSet() && !item.At("selectorsInherited").IsTrue() {
				inner.selectors = item.At("selectors").Texts()
			}
			for _, file := range files {
				evaluateState(s.view.Repo.View(s.view.Read, file), e, inner)
			}
		}
	}
	for _, entry := range s.declared {
		r, err := (&stateRelease{state: s, entry: entry}).read()
		if err != nil {
			e.Skips = append(e.Skips, release.SkipAt(entry, "the release %s needs more than its own fields and the state's values; --run-helmfile has your helmfile evaluate it", entry.At("name").Text()).Reading(s.inputsOf(entry)))
		} else if r != nil {
			e.Releases = append(e.Releases, r)
		}
	}
}

// runHelmfile reads the states that the user's helmfile prints. It asks twice:
// for the names of the values files, so that plain ones can be edited, and for
// what the others give.
func runHelmfile(v release.View, environment string) (e release.Result, err error) {
	var printed [2][]*model.Document
	for i, embed := range []bool{false, true} {
		data, err := v.Repo.Programs.Helmfile(v.File, environment, embed)
		if err != nil {
			return e, release.AsBroken(release.Skip{File: v.File, Line: 1, Reason: err.Error()}).AsTemporary()
		}
		printed[i], _ = model.ParseDocuments(v.File, data) // it prints YAML
	}
	if len(printed[0]) != len(printed[1]) {
		return e, errors.New("helmfile printed different states on two runs")
	}
	for i, doc := range printed[0] {
		s := &state{view: v, nesting: nesting{environment: environment}, embedded: map[string][]manifest.Node{}}
		if name := (manifest.Node{Doc: doc}).At("filepath").Text(); v.Tree.Exists(v.Tree.Beside(v.File, name)) && name != "" {
			s.view.File = v.Tree.Beside(v.File, name)
		}
		made := &manifest.Origin{Opaque: true, Parts: []manifest.Part{manifest.PartAt(manifest.Node{Doc: manifest.EmptyDocument(s.view.File), Home: s.view.File}, "")}}
		top := manifest.Node{Doc: doc, Origin: made}
		s.parts, s.values = []manifest.Node{top}, top.At("renderedvalues").Values()
		for _, entry := range (manifest.Node{Doc: printed[1][i], Origin: made}).At("releases").Items() {
			s.embedded[entry.Path.String()] = slices.Concat(entry.At("values").Items(), entry.At("secrets").Items())
		}
		for _, entry := range top.At("releases").Items() {
			r, err := (&stateRelease{state: s, entry: entry}).read()
			if err != nil {
				return e, err
			} else if r != nil {
				e.Releases = append(e.Releases, r)
			}
		}
	}
	return e, nil
}
