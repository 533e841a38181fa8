package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"helm-tweak/render/check"
	"helm-tweak/ui/internal/core/files"
	"helm-tweak/ui/internal/core/git"
)

// A located is a finding as code hosts want it: with a line of the repository, and a name that outlives that line.
type located struct {
	check.Finding
	path         string // from the top of the repository, with slashes
	line, column int
	fingerprint  string
}

// nowhere is the path of a finding about a chart that is fetched and values that are flags.
const nowhere = "."

// locate puts a finding that has no file in the repository where its release is declared.
func locate(findings []check.Finding) []located {
	all, seen := make([]located, len(findings)), map[string]int{}
	for i, f := range findings {
		root, inGit := git.Root(cmp.Or(f.Home.File, f.File, "."))
		if !inGit {
			root = files.RealPath(".")
		}
		path, isInside := pathFrom(root, f.File)
		l := located{Finding: f, path: path, line: max(f.Line, 1), column: f.Column}
		if home, homeIsInside := pathFrom(root, f.Home.File); f.File == "" || !isInside && homeIsInside {
			l.path, l.line, l.column = home, max(f.Home.Line, 1), 0
		}
		name := l.path + "\x00" + f.Rule + "\x00" + f.ID
		if f.File == "" {
			name += "\x00" + f.Release
		}
		seen[name]++
		l.fingerprint = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", name, seen[name])))
		all[i] = l
	}
	return all
}

// pathFrom names a file from a folder if it lies below that, and else as it is given.
func pathFrom(root, file string) (path string, isInside bool) {
	if file == "" {
		return nowhere, false
	}
	rel, err := filepath.Rel(root, filepath.Join(files.RealPath(filepath.Dir(file)), filepath.Base(file)))
	if err != nil || !filepath.IsLocal(rel) {
		return filepath.ToSlash(filepath.Clean(file)), false
	}
	return filepath.ToSlash(rel), true
}
