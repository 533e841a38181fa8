package kustomize

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"helm-tweak/model/source/tree"
)

type ignoreFilesKey struct{}

// ignores returns the test for the files below a folder that Flux leaves out of its source.
func (p *buildPlan) ignores(dir string) func(file string) bool {
	t := p.view.Tree
	steps := func(name string) []string {
		return slices.DeleteFunc(strings.Split(t.FromRoot(name), "/"), func(step string) bool { return step == "." })
	}
	var patterns []gitignore.Pattern
	for _, file := range tree.Cached(p.view.Repo.Cache, ignoreFilesKey{}, func() []string {
		files := t.FilesCalled(sourceignore.IgnoreFile)
		slices.SortStableFunc(files, func(a, b string) int { return len(steps(a)) - len(steps(b)) }) // the innermost has the last word
		return files
	}) {
		if home := filepath.Dir(file); t.Holds(home, dir) || t.Holds(dir, home) {
			data, _ := p.view.Read(file) // one that cannot be read leaves nothing out
			patterns = append(patterns, sourceignore.ReadPatterns(bytes.NewReader(data), steps(home))...)
		}
	}
	matcher := sourceignore.NewMatcher(append(patterns, sourceignore.ReadPatterns(strings.NewReader(p.request.Ignore), nil)...))
	return func(file string) bool { return matcher.Match(steps(file), false) }
}
