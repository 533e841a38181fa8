package source

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model"
)

var namesHelmfile = pattern{"s:", regexp.MustCompile(`^(releases|helmfiles|bases):`)}

const (
	templateSuffix     = ".gotmpl"
	defaultEnvironment = "default"
	runHelmfile        = "is a template, which can run programs; --run-helmfile has your helmfile evaluate it"
)

func isHelmfileName(file string) bool {
	name := filepath.Base(file)
	return strings.HasPrefix(name, "helmfile.") && IsManifestName(strings.TrimSuffix(name, templateSuffix)) || filepath.Base(filepath.Dir(file)) == "helmfile.d" && IsManifestName(strings.TrimSuffix(name, templateSuffix))
}

// helmfiles evaluates the state files that no other takes in.
func (s *survey) helmfiles() {
	var roots []string
	for _, file := range s.listing().files {
		listsReleases := func(part node) bool {
			isState := slices.ContainsFunc([]string{"bases", "defaultInherit", "helmDefaults"}, func(key string) bool { return part.at(key).isSet() })
			return !part.at("kind").isSet() && slices.ContainsFunc(part.at("releases").items(), func(r node) bool {
				return r.at("name").isSet() && (isState || r.at("chart").text() != "" || r.at("inherit").isSet())
			})
		}
		data := s.referable()[file]
		if isHelmfileName(file) || mentions(namesHelmfile, data) && !s.exists(s.beside(file, "Chart.yaml")) && slices.ContainsFunc(s.objectsIn(file), listsReleases) {
			roots = append(roots, file)
		}
	}
	taken := map[string]bool{}
	for _, file := range roots {
		for _, part := range s.objectsIn(file) {
			for _, item := range slices.Concat(part.at("bases").items(), part.at("helmfiles").items()) {
				for _, match := range s.statesAt(file, item) {
					taken[match] = match != file
				}
			}
		}
	}
	for _, file := range slices.DeleteFunc(roots, func(file string) bool { return taken[file] }) {
		s.add(s.helmfile(file, s.read))
	}
}

// statesAt returns the files that an item of bases or helmfiles names.
func (v view) statesAt(file string, item node) (files []string) {
	b := &builder{view: v}
	for _, match := range b.matches(location{name: v.beside(file, cmp.Or(item.text(), item.at("path").text()))}) {
		switch {
		case v.leaves(match.name):
		case v.exists(match.name):
			files = append(files, match.name)
		default:
			_, _ = v.read(match.name) // so that the evaluation is known to depend on it
		}
	}
	return files
}

// A state is one helmfile in one environment.
type state struct {
	view
	environment string
	parts       []node // those of its bases first
	declared    []node // its releases
	values      model.Values
	// embedded holds each release's values as helmfile printed them.
	embedded map[string][]node
	templater
}

func (r *Repository) helmfile(file string, read ReadFunc) *evaluation {
	return r.files.get(file, read, func(read ReadFunc) *evaluation {
		e, v := &evaluation{}, view{Repository: r, read: read, file: file}
		probe := &state{view: v}
		_ = probe.load(file, 0) // evaluating it reports that
		names := map[string]bool{}
		for _, part := range probe.parts {
			for name := range part.at("environments").values() {
				names[name] = true
			}
		}
		if len(names) == 0 {
			names[defaultEnvironment] = true
		}
		for _, name := range sortedKeys(names) {
			first := len(e.releases)
			v.evaluateState(e, name, nil, 0)
			label := name
			if len(names) == 1 && name == defaultEnvironment {
				label = ""
				if !isHelmfileName(file) { // one file for each cluster
					label = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
				}
			}
			for _, release := range e.releases[first:] {
				release.Environment, release.variant, release.via = label, name, []string{file}
				release.inputs = func(set *fileSet) {
					if release.object.made != nil || release.needsHelmfile() { // only helmfile knows what it reads
						set.addHelmfile(file)
					}
				}
				release.again = func(read ReadFunc) ([]*Release, error) {
					e := r.helmfile(file, read)
					return e.releases, e.failure()
				}
			}
		}
		return e
	})
}

// load reads a state's parts and bases. It goes on after an error, so that a
// template still shows the environments in its plain parts.
func (s *state) load(file string, depth int) error {
	data, err := s.read(file)
	if err != nil {
		return err
	}
	parts, err := s.objects(file, data)
	if strings.HasSuffix(file, templateSuffix) {
		err = Skip{File: file, Line: 1, Reason: "it " + runHelmfile}
	}
	for _, part := range parts {
		before := len(s.declared)
		for _, item := range part.at("bases").items() {
			bases := s.statesAt(file, item)
			if len(bases) == 0 || depth > maxNesting {
				return cmp.Or(err, error(broken(skipAt(item, "the base %s is not in this repository, or the bases form a loop", item.text()))))
			}
			err = cmp.Or(err, s.load(bases[0], depth+1))
		}
		if own := part.at("releases"); own.isSet() && depth == 0 { // a later part replaces the earlier ones'
			s.declared = s.declared[before:]
		}
		s.parts, s.declared = append(s.parts, part), append(s.declared, part.at("releases").items()...)
	}
	return err
}

func (v view) evaluateState(e *evaluation, environment string, given []node, depth int) {
	s := &state{view: v, environment: environment, templater: templater{options: []string{"missingkey=error"}}}
	err := s.load(v.file, 0)
	if err == nil {
		err = s.readValues(given)
	}
	var own evaluation
	if err == nil {
		s.evaluate(&own, depth)
	}
	skip, isSkip := errors.AsType[Skip](err)
	if v.Programs.Helmfile != nil && depth == 0 && (isSkip && !skip.Broken || len(own.skips) > 0 || slices.ContainsFunc(own.releases, (*Release).needsHelmfile)) {
		own, err = v.runHelmfile(environment)
		skip, isSkip = errors.AsType[Skip](err)
	}
	if syntax, ok := errors.AsType[*model.SyntaxError](err); ok {
		skip = broken(Skip{File: syntax.File, Line: syntax.Line, Reason: "helmfile cannot read it as YAML; a template's name must end in " + templateSuffix})
	} else if err != nil && !isSkip {
		skip = broken(Skip{File: v.file, Line: 1, Reason: err.Error()})
	}
	if err != nil {
		own.skips = append(own.skips, skip.reading(func(set *fileSet) { set.addHelmfile(v.file) }))
	}
	e.releases, e.skips = append(e.releases, own.releases...), append(e.skips, own.skips...)
}

func (r *Release) needsHelmfile() bool { return r.outline().needsProgram }

// readValues merges the state's own values, which only templates and conditions see.
func (s *state) readValues(given []node) error {
	var items []node
	for _, path := range [][]string{{"values"}, {"environments", s.environment, "values"}} {
		for _, part := range s.parts {
			items = append(items, part.at(path...).items()...)
		}
	}
	s.values = model.Values{}
	for _, item := range append(items, given...) {
		if strings.HasSuffix(item.text(), templateSuffix) {
			return skipAt(item, "%s %s", item.text(), runHelmfile)
		}
		s.values = model.Merge(s.values, item.values())
		for _, file := range s.statesAt(item.file(), item) {
			for _, doc := range s.objectsIn(file) {
				if item.text() != "" {
					s.values = model.Merge(s.values, doc.values())
				}
			}
		}
	}
	return nil
}

func (s *state) evaluate(e *evaluation, depth int) {
	for _, part := range s.parts {
		for _, item := range part.at("helmfiles").items() {
			files := s.statesAt(s.file, item)
			if len(files) == 0 || depth > maxNesting {
				e.skips = append(e.skips, skipAt(item, "this helmfile is not in the repository, or the helmfiles form a loop").reading(s.inputsOf(item)))
				continue
			}
			for _, file := range files {
				view{Repository: s.Repository, read: s.read, file: file}.evaluateState(e, s.environment, item.at("values").items(), depth+1)
			}
		}
	}
	for _, entry := range s.declared {
		r, err := (&helmfileRelease{state: s, entry: entry}).read()
		if err != nil {
			e.skips = append(e.skips, skipAt(entry, "the release %s needs more than its own fields and the state's values; --run-helmfile has your helmfile evaluate it", entry.at("name").text()).reading(s.inputsOf(entry)))
		} else if r != nil {
			e.releases = append(e.releases, r)
		}
	}
}

// inputsOf finds what an entry of the state names, with the templates and values that it may use.
func (s *state) inputsOf(entry node) func(*fileSet) {
	return func(set *fileSet) {
		used := []node{entry}
		for _, part := range s.parts {
			set.add(part.file())
			used = append(used, part.at("templates"), part.at("values"), part.at("environments", s.environment))
		}
		for _, n := range used {
			set.addNamedInText(filepath.Dir(s.file), yamlOf(n))
		}
	}
}

// runHelmfile reads the states that the user's helmfile prints. It asks twice:
// for the names of the values files, so that plain ones can be edited, and for
// what the others give.
func (v view) runHelmfile(environment string) (e evaluation, err error) {
	var printed [2][]*model.Document
	for i, embed := range []bool{false, true} {
		data, err := v.Programs.Helmfile(v.file, environment, embed)
		if err != nil {
			return e, err
		}
		printed[i], _ = model.ParseDocuments(v.file, data) // it prints YAML
	}
	if len(printed[0]) != len(printed[1]) {
		return e, errors.New("helmfile printed different states on two runs")
	}
	for i, doc := range printed[0] {
		s := &state{view: v, environment: environment, embedded: map[string][]node{}}
		if name := (node{doc: doc}).at("filepath").text(); v.exists(v.beside(v.file, name)) && name != "" {
			s.file = v.beside(v.file, name)
		}
		made := &making{fixed: true, parts: []part{partAt(node{doc: blank(s.file), home: s.file}, "")}}
		top := node{doc: doc, made: made}
		s.parts, s.values = []node{top}, top.at("renderedvalues").values()
		for _, entry := range (node{doc: printed[1][i], made: made}).at("releases").items() {
			s.embedded[entry.path.String()] = slices.Concat(entry.at("values").items(), entry.at("secrets").items())
		}
		for _, entry := range top.at("releases").items() {
			r, err := (&helmfileRelease{state: s, entry: entry}).read()
			if err != nil {
				return e, err
			} else if r != nil {
				e.releases = append(e.releases, r)
			}
		}
	}
	return e, nil
}
