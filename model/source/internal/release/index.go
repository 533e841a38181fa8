package release

import (
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/tree"
)

// An Index finds the files that could declare a release, be referred to by one or
// install its controller, by what they held when they were first read.
type Index struct {
	// Texts returns those files' contents, by name.
	Texts func() map[string][]byte

	parser  *manifest.Parser
	answers tree.Cache
}

// FilesOf returns the files that held an object.
func (x *Index) FilesOf(kind, name string) []string {
	return tree.Cached(&x.answers, kind, func() map[string][]string {
		byName := map[string][]string{}
		for _, file := range x.FilesWith(kind, "") {
			objects, _ := x.parser.Objects(file, x.Texts()[file]) // the check of that file reports its faults
			for _, object := range objects {
				if object.Kind() == kind && !slices.Contains(byName[object.Name()], file) {
					byName[object.Name()] = append(byName[object.Name()], file)
				}
			}
		}
		return byName
	})[name]
}

type externalSecretsKey struct{}

// externalSecretsOf returns the objects that made a Secret of a name.
func (x *Index) externalSecretsOf(name string) []manifest.Node {
	return tree.Cached(&x.answers, externalSecretsKey{}, func() map[string][]manifest.Node {
		bySecret := map[string][]manifest.Node{}
		for _, file := range x.FilesWith("ExternalSecret", externalSecrets) {
			objects, _ := x.parser.Objects(file, x.Texts()[file]) // the check of that file reports its faults
			for _, object := range objects {
				if object.Is(externalSecrets, "ExternalSecret") {
					bySecret[secretOf(object)] = append(bySecret[secretOf(object)], object)
				}
			}
		}
		return bySecret
	})[name]
}

// FilesWith returns the files that held both words, sorted.
func (x *Index) FilesWith(kind, name string) []string {
	return tree.Cached(&x.answers, [2]string{kind, name}, func() (files []string) {
		for file, data := range x.Texts() {
			if text, _ := model.DecodeText(data); strings.Contains(text, name) && strings.Contains(text, kind) {
				files = append(files, file)
			}
		}
		slices.Sort(files)
		return files
	})
}
