package helmfile

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

var (
	// listsStates matches releases with a chart or a template, or other states, in text that is no YAML.
	listsStates = regexp.MustCompile(`(?ms)^helmfiles:|^releases:.*(?:\b(?:chart|inherit)|<<):|^bases:.*^releases:`)
	isObject    = regexp.MustCompile(`(?m)^kind:`)
	listedPath  = regexp.MustCompile(`(?m)^[ \t]*-(?: +path:)? +["']?([\w./*-]+)["']?\s*(?:#.*)?$`)
)

// templatedStates returns the states of any name that are templates, unless they are known or another state names them.
func templatedStates(v release.View, known []string) (found []string) {
	for _, file := range v.Tree.Listing().Files {
		data, isTemplate := v.Repo.Index.Texts()[file], strings.HasSuffix(file, templateSuffix)
		if isTemplate {
			data = contentsOf(v, file)
		}
		if !manifest.Mentions(namesHelmfile, data) || slices.Contains(known, file) || !listsStates.Match(data) || isObject.Match(data) || v.Tree.Exists(v.Tree.Beside(file, "Chart.yaml")) {
			continue
		}
		if _, err := v.Repo.Parser.Objects(file, data); isTemplate || err != nil && bytes.Contains(data, []byte("{{")) {
			found = append(found, file)
		}
	}
	if len(found) == 0 {
		return nil
	}
	named := map[string]bool{}
	for _, file := range slices.Concat(known, found) {
		for _, item := range listedPath.FindAllStringSubmatch(string(contentsOf(v, file)), -1) {
			for _, match := range v.Tree.Glob(v.Tree.Beside(file, item[1])) {
				named[match] = named[match] || match != file
			}
		}
	}
	return slices.DeleteFunc(found, func(file string) bool { return named[file] })
}
