package terraform

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"helm-tweak/model/source/internal/release"
	"helm-tweak/model/source/tree"
)

// What is not known may still hang on files of the repository. They are found
// here, so that a fingerprint changes with them.

var (
	// pathArgument and programArgument match the names that providers give to such arguments.
	pathArgument    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`file|path|^pattern$|^source$`) })
	programArgument = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(postrender|binary_path|args|program)$`) })
	pathWord        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w.][\w./-]*`) })
)

// filesOfCalls returns those that the term's functions may read.
func (t term) filesOfCalls() (files []string) {
	_ = hclsyntax.VisitAll(t.expr, func(n hclsyntax.Node) hcl.Diagnostics {
		call, ok := n.(*hclsyntax.FunctionCallExpr)
		if !ok || len(call.Args) == 0 || !strings.HasPrefix(call.Name, "file") && call.Name != "templatefile" {
			return nil
		}
		name := t.at(call.Args[0]).glob()
		if call.Name == "fileset" && len(call.Args) > 1 {
			name += "/" + t.at(call.Args[1]).glob()
		}
		files = append(files, t.scope.module.evaluation.filesLike(name)...)
		return nil
	})
	return files
}

// filesOfArgument returns those that a provider may read or run, if the term is its argument of a name.
func (t term) filesOfArgument(name string) (files []string) {
	isProgram, e := programArgument().MatchString(name), t.scope.module.evaluation
	if !isProgram && !pathArgument().MatchString(name) {
		return nil
	}
	for _, v := range cty.DeepValues(t.value()) {
		// The path of a secret in a vault is no file's, so one that is all unknown counts only under a file's name.
		if glob := globOf(v); glob != "*" || !v.IsKnown() && strings.Contains(name, "file") {
			files = append(files, e.filesLike(glob)...)
		}
	}
	if isProgram {
		return e.withMentioned(files)
	}
	return files
}

// glob is globOf for a function's argument, before that loses its tokens.
func (t term) glob() string {
	if c, ok := t.expr.(*carrier); ok {
		t = t.at(c.Expression)
	}
	return globOf(t.value())
}

// globOf returns a path with a star for each part that is not known.
func globOf(v cty.Value) string {
	if text, known := textOf(v); known {
		return tokenPattern().ReplaceAllString(text, "*")
	}
	return "*"
}

type globKey struct{ dir, glob string }

// filesLike returns the files that a path from the root may mean. A star may stand for several folders.
func (e *evaluation) filesLike(glob string) []string {
	t := e.view.Tree
	if !strings.Contains(glob, "*") {
		file, ok := e.fileAt(cty.StringVal(glob))
		switch {
		case !ok || t.Holds(file, e.dir):
			return nil
		case t.IsFolder(file):
			return slices.DeleteFunc(slices.Clone(t.FilesIn(file)), func(name string) bool { return isConfiguration(name) || t.LeadsOut(name) })
		}
		return []string{file}
	}
	return tree.Cached(e.view.Repo.Cache, globKey{e.dir, glob}, func() (files []string) {
		dir := t.Absolute(e.dir)
		if filepath.IsAbs(glob) {
			dir = ""
		}
		pattern := release.PatternOf(dir, strings.TrimPrefix(glob, "/"))
		if rest, anywhere := strings.CutPrefix(glob, "*/"); anywhere && !strings.Contains(rest, "*") {
			pattern = release.PatternOf(t.Absolute(t.Root), "**/"+strings.TrimLeft(rest, "./"))
		} else if anywhere {
			pattern = release.PatternOf(dir, "*"+rest)
		}
		for _, file := range t.Listing().Files {
			if (!strings.HasSuffix(glob, "*") || mayHoldValues(file)) && pattern.MatchString(t.Absolute(file)) && !t.LeadsOut(file) {
				files = append(files, file)
			}
		}
		return files
	})
}

func mayHoldValues(file string) bool {
	return tree.IsManifestName(file) || slices.Contains([]string{".tpl", ".tftpl", ".tmpl"}, filepath.Ext(file))
}

// withMentioned adds the files that some scripts name, and those that these name in turn.
func (e *evaluation) withMentioned(files []string) []string {
	t := e.view.Tree
	for n := 0; n < len(files) && n < release.MaxGenerated; n++ {
		data, _ := e.view.Read(files[n]) // a missing one names nothing
		words := pathWord().FindAllString(string(data), -1)
		if slices.Contains(words, "kustomize") {
			words = append(words, tree.KustomizationNames...)
		}
		for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
			_, afterVariable, _ := strings.Cut(word, "/")
			for _, file := range []string{t.Beside(files[n], word), t.Beside(files[n], afterVariable), t.Name(filepath.Join(e.dir, word))} {
				if !t.Exists(file) || t.LeadsOut(file) {
					continue
				}
				for _, found := range e.filesLike(t.Absolute(file)) {
					if !slices.Contains(files, found) {
						files = append(files, found)
					}
				}
			}
		}
	}
	return files
}

// digestsOf returns the name and a digest of each file that exists.
func (e *evaluation) digestsOf(files []string) (texts []string) {
	for _, file := range files {
		if data, err := e.view.Read(file); err == nil {
			texts = append(texts, e.view.Tree.FromRoot(file), inSHA256(string(data)))
		}
	}
	return texts
}
