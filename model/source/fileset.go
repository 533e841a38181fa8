package source

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// unknown takes the place of a part of a path that cannot be known here. It matches anything.
const unknown = "\x00"

// A fileSet is the files that something may read. They need not exist.
type fileSet struct {
	view
	files    map[string]bool // by their paths without links
	patterns []*regexp.Regexp
	charts   []*localChart
	visited  map[string]bool
}

func newFileSet(r *Repository) *fileSet {
	return &fileSet{view: view{Repository: r, read: r.read}, files: map[string]bool{}, visited: map[string]bool{}}
}

// firstVisit reports whether the set is asked about something for the first time.
func (s *fileSet) firstVisit(what ...string) bool {
	key := strings.Join(what, "\n")
	first := !s.visited[key]
	s.visited[key] = true
	return first
}

func (s *fileSet) add(file string) {
	if s.firstVisit("file", file) {
		s.files[s.real(file)] = true
	}
}

// filesAskedBy returns the files that some work reads, or tries to.
func filesAskedBy(read ReadFunc, work func(ReadFunc)) []string {
	var mu sync.Mutex
	asked := map[string]bool{}
	work(func(name string) ([]byte, error) {
		mu.Lock()
		asked[name] = true
		mu.Unlock()
		return read(name)
	})
	mu.Lock() // what the work returned may keep the function
	defer mu.Unlock()
	return sortedKeys(asked)
}

var (
	// placeholder matches a template's action, a variable, or a wildcard of a glob.
	placeholder = regexp.MustCompile(`(?s)\{\{.*?\}\}|<<.*?>>|\$\{.*?\}|\$ARGOCD_\w+|\*\*/|[*?]|\[[^\]/]*\]`)
	// upFromUnknown matches a path up to the last ".." that follows an unknown part.
	upFromUnknown = regexp.MustCompile(`^.*\x00.*/\.\./`)
)

// joinUnknown is filepath.Join for paths with placeholders, which it turns into unknown.
func joinUnknown(dir, name string) string {
	joined := filepath.ToSlash(dir) + "/" + placeholder.ReplaceAllString(name, unknown)
	return filepath.Clean(upFromUnknown.ReplaceAllString(joined, unknown))
}

// matcher returns the expression for the paths, without links, that one with unknown parts stands for.
func (s *fileSet) matcher(name string) *regexp.Regexp {
	fixed, rest, _ := strings.Cut(name, unknown)
	dir, start := filepath.Split(fixed)
	if fixed != "" {
		dir = strings.TrimSuffix(s.real(dir), string(filepath.Separator)) + string(filepath.Separator)
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(dir+start+unknown+rest, unknown))
	return regexp.MustCompile("^" + strings.ReplaceAll(quoted, unknown, ".*") + "$")
}

// addValues adds the values file at a path from a folder. Either may have unknown parts.
// It returns the files of the repository that were meant.
func (s *fileSet) addValues(dir, name string) (found []string) {
	name = joinUnknown(dir, name)
	if !strings.Contains(name, unknown) {
		s.add(name)
		return []string{s.tidy(name)}
	}
	if !s.firstVisit("pattern", name) {
		return nil
	}
	pattern := s.matcher(name)
	s.patterns = append(s.patterns, pattern)
	for _, file := range s.listing().files {
		if pattern.MatchString(s.underRealRoot(file)) && s.mayBeValues(file) {
			s.add(file) // it may be a link
			found = append(found, file)
		}
	}
	return found
}

// underRealRoot is real for a file of the listing, but for a link that is the file itself.
func (r *folder) underRealRoot(file string) string {
	return filepath.Join(r.realRoot, r.fromRoot(file))
}

// mayBeValues is false for kustomizations and Kubernetes objects, which a pattern for values files does not mean.
func (s *fileSet) mayBeValues(file string) bool {
	if _, referable := s.referable()[file]; !referable {
		return true
	}
	return !isKustomization(file) && !slices.ContainsFunc(s.objectsIn(file), func(o node) bool { return o.at("apiVersion").isSet() && o.kind() != "" && o.name() != "" })
}

// addChart adds what goes into the chart at a path, which may have unknown parts.
func (s *fileSet) addChart(dir string) {
	if !s.firstVisit("chart", dir) {
		return
	}
	if !strings.Contains(dir, unknown) {
		if s.exists(filepath.Join(dir, "Chart.yaml")) || strings.HasSuffix(dir, ".tgz") {
			s.charts = append(s.charts, s.localChart(s.tidy(dir)))
		}
		return
	}
	pattern := s.matcher(dir)
	for _, file := range s.listing().files {
		if filepath.Base(file) == "Chart.yaml" && pattern.MatchString(s.underRealRoot(filepath.Dir(file))) {
			s.addChart(filepath.Dir(file))
		}
	}
}

// has reports whether the set holds a file, whose path without links is real.
func (s *fileSet) has(file, real string) bool {
	return s.files[real] || slices.ContainsFunc(s.charts, func(c *localChart) bool { return c.has(real) }) ||
		slices.ContainsFunc(s.patterns, func(p *regexp.Regexp) bool { return p.MatchString(real) }) && s.mayBeValues(file)
}

var (
	action       = regexp.MustCompile(`(?s)\{\{.*?\}\}|<<[^:].*?>>|\$\{.*?\}`)
	quotedInside = regexp.MustCompile("\"[^\"\n]*\"|`[^`\n]*`")
	formatVerb   = regexp.MustCompile(`%[svd]`)
	fileWord     = regexp.MustCompile("[^\\s\"'`,=:\\[\\]{}()]*\\.(?:ya?ml|json|gotmpl)\\b")
	chartWord    = regexp.MustCompile(`\b(?:chart|path)["']?:[ \t]*["']?([^\s"',}]+)`)
	unknownItem  = regexp.MustCompile(`(?m)^[ \t]*- +["']?([^\s"':]*\x00)["']?[ \t\r]*$`)
	comment      = regexp.MustCompile(`(?m)(^|\s)#.*$`)
	leadingSteps = regexp.MustCompile(`^(\$\w+/|\.{0,2}/)+`)
)

// addNamedInText adds the values files and charts that a text which cannot be
// evaluated could name. Its paths start at dir, or anywhere if that is empty.
// It returns the files of the repository that were meant.
func (s *fileSet) addNamedInText(dir, text string) (found []string) {
	var inActions strings.Builder
	text = action.ReplaceAllStringFunc(text, func(action string) string {
		for _, quoted := range quotedInside.FindAllString(action, -1) {
			inActions.WriteString("\n" + formatVerb.ReplaceAllString(quoted, unknown))
		}
		return unknown
	})
	text = comment.ReplaceAllString(text, "") + inActions.String()
	for _, m := range chartWord.FindAllStringSubmatch(text, -1) {
		s.addChart(joinUnknown(cmp.Or(dir, s.root), m[1]))
	}
	names := fileWord.FindAllString(text, -1)
	if dir != "" {
		for _, m := range unknownItem.FindAllStringSubmatch(text, -1) {
			names = append(names, m[1])
		}
	}
	for _, name := range names {
		if strings.HasPrefix(name, ".") && !strings.Contains(name[1:], ".") { // an ending, put to a name
			name = unknown + name
		}
		if dir != "" {
			found = append(found, s.addValues(dir, name)...)
			continue
		}
		name = leadingSteps.ReplaceAllString(name, "")
		found = slices.Concat(found, s.addValues(s.root, name), s.addValues(s.root, unknown+"/"+name))
	}
	return found
}
