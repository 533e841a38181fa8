package source

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"helm-tweak/model"
)

// This file finds the files that a declaration names, without evaluating it.

func yamlOf(n node) string {
	text, _ := yaml.Marshal(n.value()) // it was read from YAML
	return string(text)
}

// addManifest adds a file, and what its objects name.
func (s *fileSet) addManifest(file string) {
	if s.add(file); !s.firstVisit("manifest", file) {
		return
	}
	data, _ := s.read(file) // a missing one names nothing
	if !mentions(namesDeclaration, data) {
		return
	}
	objects, err := s.objects(file, data)
	if err != nil {
		s.addNamedInText("", string(data))
	}
	for _, object := range objects {
		s.addNamedBy(object)
	}
}

func (s *fileSet) addNamedBy(object node) {
	if object.made != nil {
		for _, p := range object.made.parts {
			s.add(p.file)
		}
	}
	switch spec := object.at("spec"); {
	case object.is(argoGroup, "Application"):
		s.addApplication(object, object.file())
	case object.is(argoGroup, "ApplicationSet"):
		s.addApplicationSet(object)
	case object.is(fluxKustomizeGroup, "Kustomization"):
		s.addFluxKustomization(object)
	case object.is(operatorGroup, "ResourceSet"):
		for _, item := range spec.at("resources").items() {
			s.addNamedBy(item)
		}
		s.addNamedInText("", spec.at("resourcesTemplate").text())
	case declares(object):
		s.addHelmRelease(object)
	}
}

// topFor returns the folder that a path from the top of the git repository starts at.
func (s *fileSet) topFor(file, name string) string {
	fixed, _, _ := strings.Cut(placeholder.ReplaceAllString(strings.TrimLeft(name, "/"), unknown), unknown)
	first, _, _ := strings.Cut(path.Clean(fixed), "/")
	if found, ok := (view{Repository: s.Repository, read: s.read, file: file}).locate(first); ok && first != "." {
		return filepath.Dir(found)
	}
	return s.root
}

func (s *fileSet) addApplicationSet(object node) {
	spec, file := object.at("spec"), object.file()
	templates := []node{spec.at("template")}
	for key, v := range model.Walk(spec.at("generators").value()) {
		at := spec.at("generators").below(key)
		switch {
		case model.TypeOf(v) != model.TypeMap:
		case at.field() == "template":
			templates = append(templates, at)
		case at.field() == "git" && !s.isOthers(at):
			for _, rule := range at.at("files").items() {
				s.addValues(s.topFor(file, rule.at("path").text()), rule.at("path").text())
			}
		}
	}
	s.addApplication(templates[0], file)
	for _, own := range templates[1:] {
		merged := model.Merge(templates[0].values(), withoutBlanks(own.values(), true))
		if application, err := madeOf(merged, &making{parts: []part{partAt(own.written(), "")}}); err == nil {
			s.addApplication(application, file)
		}
	}
	s.addNamedInText("", spec.at("templatePatch").text())
}

// isOthers reports whether a source is known to be another repository.
func (s *fileSet) isOthers(source node) bool {
	url := source.at("repoURL").text()
	return !strings.Contains(url, "{{") && s.isForeign(url, "")
}

func (s *fileSet) addApplication(application node, file string) {
	sources := sourcesOf(application)
	for _, source := range sources {
		dir := ""
		if name := source.at("path").text(); name != "" && !s.isOthers(source) {
			dir = joinUnknown(s.topFor(file, name), name)
			s.addChart(dir)
			s.addValues(dir, overridePrefix+".yaml")
			s.addValues(dir, overridePrefix+"-"+application.name()+".yaml")
		}
		if plugin := source.at("plugin"); plugin.isSet() && dir != "" {
			s.addNamedInText(dir, yamlOf(plugin))
			if s.fromRoot(dir) != "." {
				s.addValues(dir, "*")
			}
			if _, ok := s.kustomizationIn(dir); ok {
				s.addBuild(s.tidy(dir), node{})
			}
		}
		names := source.at("helm", "valueFiles").texts()
		for _, p := range source.at("helm", "fileParameters").items() {
			names = append(names, p.at("path").text())
		}
		for _, name := range names {
			word, rest, _ := strings.Cut(name, "/")
			ref := slices.IndexFunc(sources, func(other node) bool { return other.at("ref").isSet() && "$"+other.at("ref").text() == word })
			switch {
			case strings.Contains(name, "://"), ref >= 0 && s.isOthers(sources[ref]):
			case ref >= 0, word == "" && dir != "":
				s.addValues(s.topFor(file, rest), rest)
			case dir != "":
				s.addValues(dir, name)
			case strings.HasPrefix(name, "{{") && len(sources) > 1: // it may begin with a ref
				s.addValues(s.root, name)
			}
		}
	}
}

// addHelmRelease serves each controller that names its chart by a path, and its values by ConfigMaps and Secrets.
func (s *fileSet) addHelmRelease(object node) {
	spec, file := object.at("spec"), object.file()
	if chart := spec.at("chart", "spec"); chart.at("sourceRef").kind() != "HelmRepository" {
		if name := cmp.Or(chart.at("chart").text(), spec.at("chart", "path").text()); name != "" {
			dir := joinUnknown(s.topFor(file, name), name)
			s.addChart(dir)
			for _, item := range spec.at("valuesFrom").items() {
				if ref := item.at("chartFileRef", "path"); ref.isSet() {
					s.addValues(dir, ref.text())
				}
			}
		}
		for _, name := range append(chart.at("valuesFiles").texts(), chart.at("valuesFile").text()) {
			if name != "" {
				s.addValues(s.topFor(file, name), name)
			}
		}
	}
	for _, item := range slices.Concat(spec.at("valuesFrom").items(), spec.at("valuesSecrets").items(), spec.at("valueFileSecrets").items()) {
		for _, ref := range []node{item, item.at("configMapKeyRef"), item.at("secretKeyRef")} {
			for _, holder := range slices.Concat(s.filesOf("ConfigMap", ref.at("name").text()), s.filesOf("Secret", ref.at("name").text())) {
				s.add(holder)
			}
		}
	}
}

func (s *fileSet) addFluxKustomization(object node) {
	spec, file := object.at("spec"), object.file()
	ref, name := spec.at("sourceRef"), path.Clean("./"+spec.at("path").text())
	source, _ := view{Repository: s.Repository, read: s.read, file: file}.find(fluxSourceGroup, ref.kind(), ref.at("namespace").text(), ref.at("name").text())
	if !filepath.IsLocal(name) || ref.kind() == "GitRepository" && s.isForeign(source.at("spec", "url").text(), "") {
		return
	}
	// The top of a source that is not known to be this repository is most likely another's.
	if dir := s.tidy(joinUnknown(s.topFor(file, name), name)); name != "." && s.isFolder(dir) && !s.leaves(dir) {
		s.addBuild(dir, spec)
	}
}

// addBuild adds what kustomize takes in for a folder, and what the objects there name.
func (s *fileSet) addBuild(dir string, flux node) {
	if !s.firstVisit("build", dir, model.FormatJSON(flux.value(), "")) {
		return
	}
	var p *plan
	for _, file := range filesAskedBy(s.read, func(read ReadFunc) { p = s.plan(dir, flux, read) }) {
		s.addManifest(file)
		if isKustomization(file) { // for what is missing, and what only kustomize reads
			data, _ := s.read(file)
			s.addNamedInText(filepath.Dir(file), string(data))
		}
	}
	for _, chart := range p.charts {
		s.addHelmChart(chart)
	}
}

func (s *fileSet) addHelmChart(chart inflation) {
	k := chart.chain[len(chart.chain)-1]
	v := view{Repository: s.Repository, read: s.read, file: k.doc.Name()}
	if found := v.inflatedChart(chart.item, cmp.Or(k.at("helmGlobals", "chartHome").text(), "charts")); found.Path != "" {
		s.addChart(found.Path)
	}
	s.addNamedInText(filepath.Dir(v.file), yamlOf(chart.item))
}

// addHelmfile adds what a state's text could name, and so on for the states and templates among that.
func (s *fileSet) addHelmfile(file string) {
	if s.add(file); !s.firstVisit("helmfile", file) || s.leaves(file) {
		return
	}
	data, _ := s.read(file) // a missing one names nothing
	for _, named := range s.addNamedInText(filepath.Dir(file), string(data)) {
		if isHelmfileName(named) || strings.HasSuffix(named, templateSuffix) && s.exists(named) || mentions(namesState, s.contentsOf(named)) {
			s.addHelmfile(named)
		}
	}
}

func (s *fileSet) contentsOf(file string) []byte {
	if !s.exists(file) || s.leaves(file) {
		return nil
	}
	data, _ := s.read(file) // one that cannot be read names nothing
	return data
}

var namesState = pattern{"s:", regexp.MustCompile(`^(releases|helmfiles|bases|environments|templates):`)}
