package release

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/tree"
)

// anyText takes the place of a part of a path that cannot be known here. It matches anything.
const anyText = "\x00"

// A FileSet is the files that something may read. They need not exist.
type FileSet struct {
	View     View
	files    map[string]bool // by their paths without links
	patterns []*regexp.Regexp
	charts   []*localChart
	tests    []func(file string) bool
	visited  map[string]bool
}

func newFileSet(r *Repository) *FileSet {
	return &FileSet{View: r.View(r.Tree.Read, ""), files: map[string]bool{}, visited: map[string]bool{}}
}

// FirstVisit reports whether the set is asked about something for the first time.
func (s *FileSet) FirstVisit(what ...string) bool {
	key := strings.Join(what, "\n")
	first := !s.visited[key]
	s.visited[key] = true
	return first
}

// Add adds one file.
func (s *FileSet) Add(file string) {
	if s.FirstVisit("file", file) {
		s.files[s.View.Tree.RealPath(file)] = true
	}
}

// AddIf adds the files that pass a test, whether or not they exist.
func (s *FileSet) AddIf(test func(file string) bool) { s.tests = append(s.tests, test) }

var (
	// placeholder matches a template's action, a variable, or a wildcard of a glob.
	placeholder = regexp.MustCompile(`(?s)\{\{.*?\}\}|<<.*?>>|\$\{.*?\}|\$ARGOCD_\w+|\*\*/|[*?]|\[[^\]/]*\]`)
	// upFromUnknown matches a path up to the last ".." that follows an unknown part.
	upFromUnknown = regexp.MustCompile(`^.*\x00.*/\.\./`)
)

// JoinUnknown is filepath.Join for paths with placeholders, which it turns into anyText.
func JoinUnknown(dir, name string) string {
	joined := filepath.ToSlash(dir) + "/" + placeholder.ReplaceAllString(name, anyText)
	return filepath.Clean(upFromUnknown.ReplaceAllString(joined, anyText))
}

// PatternOf returns the expression for the paths that JoinUnknown's result stands for.
func PatternOf(dir, name string) *regexp.Regexp { return patternOf(JoinUnknown(dir, name)) }

func patternOf(name string) *regexp.Regexp {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(name, anyText)), anyText, ".*") + "$")
}

// matcher returns the expression for the paths, without links, that one with unknown parts stands for.
func (s *FileSet) matcher(name string) *regexp.Regexp {
	fixed, rest, _ := strings.Cut(name, anyText)
	dir, start := filepath.Split(fixed)
	if fixed != "" {
		dir = strings.TrimSuffix(s.View.Tree.RealPath(dir), string(filepath.Separator)) + string(filepath.Separator)
	}
	return patternOf(dir + start + anyText + rest)
}

// AddValues adds the values file at a path from a folder. Either may have unknown parts.
// It returns the files of the repository that were meant.
func (s *FileSet) AddValues(dir, name string) (found []string) {
	name = JoinUnknown(dir, name)
	if !strings.Contains(name, anyText) {
		s.Add(name)
		return []string{s.View.Tree.Name(name)}
	}
	if !s.FirstVisit("pattern", name) {
		return nil
	}
	pattern := s.matcher(name)
	s.patterns = append(s.patterns, pattern)
	for _, file := range s.View.Tree.Listing().Files {
		if pattern.MatchString(s.View.Tree.UnderRealRoot(file)) && s.mayBeValues(file) {
			s.Add(file) // it may be a link
			found = append(found, file)
		}
	}
	return found
}

// mayBeValues is false for kustomizations and Kubernetes objects, which a pattern for values files does not mean.
func (s *FileSet) mayBeValues(file string) bool {
	if _, referable := s.View.Repo.Index.Texts()[file]; !referable {
		return true
	}
	return !tree.IsKustomization(file) && !slices.ContainsFunc(s.View.ObjectsIn(file), func(o manifest.Node) bool { return o.At("apiVersion").IsSet() && o.Kind() != "" && o.Name() != "" })
}

// AddChart adds what goes into the chart at a path, which may have unknown parts.
func (s *FileSet) AddChart(dir string) {
	if !s.FirstVisit("chart", dir) {
		return
	}
	if !strings.Contains(dir, anyText) {
		if s.View.Tree.Exists(filepath.Join(dir, "Chart.yaml")) || strings.HasSuffix(dir, ".tgz") {
			s.charts = append(s.charts, s.View.Repo.localChart(s.View.Tree.Name(dir)))
		}
		return
	}
	pattern := s.matcher(dir)
	for _, file := range s.View.Tree.Listing().Files {
		if filepath.Base(file) == "Chart.yaml" && pattern.MatchString(s.View.Tree.UnderRealRoot(filepath.Dir(file))) {
			s.AddChart(filepath.Dir(file))
		}
	}
}

// has reports whether the set holds a file, whose path without links is resolved.
func (s *FileSet) has(file, resolved string) bool {
	return s.files[resolved] || slices.ContainsFunc(s.charts, func(c *localChart) bool { return c.has(resolved) }) ||
		slices.ContainsFunc(s.tests, func(test func(string) bool) bool { return test(file) }) ||
		slices.ContainsFunc(s.patterns, func(p *regexp.Regexp) bool { return p.MatchString(resolved) }) && s.mayBeValues(file)
}
