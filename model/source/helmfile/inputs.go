package helmfile

import (
	"path/filepath"
	"regexp"
	"strings"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// addHelmfile adds what a state's text could name, and so on for the states and templates among that.
func addHelmfile(s *release.FileSet, file string) {
	if s.Add(file); !s.FirstVisit("helmfile", file) || s.View.Tree.LeadsOut(file) {
		return
	}
	data, _ := s.View.Read(file) // a missing one names nothing
	for _, named := range s.AddNamedInText(filepath.Dir(file), string(data)) {
		if isHelmfileName(named) || strings.HasSuffix(named, templateSuffix) && s.View.Tree.Exists(named) || manifest.Mentions(namesState, contentsOf(s.View, named)) {
			addHelmfile(s, named)
		}
	}
}

func contentsOf(v release.View, file string) []byte {
	if !v.Tree.Exists(file) || v.Tree.LeadsOut(file) {
		return nil
	}
	data, _ := v.Read(file) // one that cannot be read names nothing
	return data
}

var namesState = manifest.Pattern{Word: "s:", Line: regexp.MustCompile(`^(releases|helmfiles|bases|environments|templates):`)}

// inputsOf finds what an entry of the state names, with the templates and values that it may use.
func (s *state) inputsOf(entry manifest.Node) func(*release.FileSet) {
	return func(set *release.FileSet) {
		used := []manifest.Node{entry}
		for _, part := range s.parts {
			set.Add(part.File())
			used = append(used, part.At("templates"), part.At("values"), part.At("environments", s.environment))
		}
		for _, n := range used {
			set.AddNamedInText(filepath.Dir(s.view.File), manifest.YAMLOf(n))
		}
	}
}
