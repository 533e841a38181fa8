package release

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm-tweak/model/source/internal/manifest"
)

// AddManifest adds a file, and what its objects name.
func (s *FileSet) AddManifest(file string) {
	if s.Add(file); !s.FirstVisit("manifest", file) {
		return
	}
	data, _ := s.View.Read(file) // a missing one names nothing
	if !manifest.Mentions(s.View.Repo.Tools.NamesDeclaration, data) {
		return
	}
	objects, err := s.View.Repo.Parser.Objects(file, data)
	if err != nil {
		s.AddNamedInText("", string(data))
	}
	for _, object := range objects {
		s.AddNamedBy(object)
	}
}

// AddNamedBy adds the files that an object is written in or names, without evaluating it.
func (s *FileSet) AddNamedBy(object manifest.Node) {
	if object.Origin != nil {
		for _, p := range object.Origin.Parts {
			s.Add(p.File)
		}
	}
	if add := s.View.Repo.Tools.KindOf(object).Inputs; add != nil {
		add(s, object)
	}
}

// TopFor returns the folder that a path from the top of the git repository starts at.
func (s *FileSet) TopFor(file, name string) string {
	fixed, _, _ := strings.Cut(placeholder.ReplaceAllString(strings.TrimLeft(name, "/"), anyText), anyText)
	first, _, _ := strings.Cut(path.Clean(fixed), "/")
	if found, ok := s.View.Tree.Locate(file, first); ok && first != "." {
		return filepath.Dir(found)
	}
	return s.View.Tree.Root
}

// AddData adds the files that hold a ConfigMap or Secret of a name.
func (s *FileSet) AddData(name string) {
	for _, file := range slices.Concat(s.View.Repo.Index.FilesOf("ConfigMap", name), s.View.Repo.Index.FilesOf("Secret", name)) {
		s.Add(file)
	}
	for _, object := range s.View.Repo.Index.externalSecretsOf(name) {
		s.Add(object.File())
	}
}

// AddGitChart adds the chart that a file names from the top of the git repository, and returns its folder.
func (s *FileSet) AddGitChart(file, name string) string {
	dir := JoinUnknown(s.TopFor(file, name), name)
	s.AddChart(dir)
	return dir
}

var (
	action = regexp.MustCompile(`(?s)\{\{.*?\}\}|<<[^:].*?>>|\$\{.*?\}`)
	// escaped is an action that only prints a text, which is often an action for a later pass.
	escaped = regexp.MustCompile("\\{\\{-?\\s*(?:`([^`]*)`|\"([^\"\n]*)\")\\s*-?\\}\\}")
	// readsFiles matches the functions of helmfile's templates that take a path.
	readsFiles   = regexp.MustCompile(`\b(?:readFile|readDir|readDirEntries|isFile|isDir)\b`)
	runsProgram  = regexp.MustCompile(`\b(?:exec|envExec)\b`)
	quotedInside = regexp.MustCompile("\"[^\"\n]*\"|`[^`\n]*`")
	formatVerb   = regexp.MustCompile(`%[svd]`)
	fileWord     = regexp.MustCompile("[^\\s\"'`,=:\\[\\]{}()]*\\.(?:ya?ml|json|gotmpl)\\b")
	chartWord    = regexp.MustCompile(`\b(?:chart|path)["']?:[ \t]*["']?([^\s"',}]+)`)
	unknownItem  = regexp.MustCompile(`(?m)^[ \t]*- +["']?([^\s"':]*\x00)["']?[ \t\r]*$`)
	comment      = regexp.MustCompile(`(?m)(^|\s)#.*$`)
	leadingSteps = regexp.MustCompile(`^(\$\w+/|\.{0,2}/)+`)
)

// AddNamedInText adds the values files and charts that a text which cannot be
// evaluated could name. Its paths start at dir, or anywhere if that is empty.
// It returns the files of the repository that were meant.
func (s *FileSet) AddNamedInText(dir, text string) (found []string) {
	var inActions strings.Builder
	text = action.ReplaceAllStringFunc(escaped.ReplaceAllString(text, "$1$2"), func(action string) string {
		if dir != "" {
			found = append(found, s.addReadBy(dir, action)...)
		}
		for _, quoted := range quotedInside.FindAllString(action, -1) {
			inActions.WriteString("\n" + formatVerb.ReplaceAllString(quoted, anyText))
		}
		return anyText
	})
	text = comment.ReplaceAllString(text, "") + inActions.String()
	var charts []string
	for _, m := range chartWord.FindAllStringSubmatch(text, -1) {
		charts = append(charts, m[1])
		s.AddChart(JoinUnknown(cmp.Or(dir, s.View.Tree.Root), m[1]))
	}
	names := fileWord.FindAllString(text, -1)
	if dir != "" {
		for _, m := range unknownItem.FindAllStringSubmatch(text, -1) {
			names = append(names, m[1])
		}
	}
	for _, name := range names {
		if strings.HasPrefix(name, ".") && !strings.Contains(name[1:], ".") { // an ending, put to a name
			name = anyText + name
		}
		if dir != "" {
			found = append(found, s.AddValues(dir, name)...)
			continue
		}
		// Where the text says which folder it deploys, a plain name starts there.
		starts := []string{""}
		if len(charts) > 0 && !leadingSteps.MatchString(name) && !slices.ContainsFunc(charts, s.isNoFolder) {
			starts = charts
		}
		for _, start := range starts {
			name := filepath.Join(start, leadingSteps.ReplaceAllString(name, ""))
			found = slices.Concat(found, s.AddValues(s.View.Tree.Root, name), s.AddValues(s.View.Tree.Root, anyText+"/"+name))
		}
	}
	return found
}

// addReadBy adds the files, of any name, that an action of a template in a folder may read or run.
func (s *FileSet) addReadBy(dir, action string) (found []string) {
	reads := readsFiles.MatchString(action)
	if !reads && !runsProgram.MatchString(action) {
		return nil
	}
	isNamed := false
	for _, quoted := range quotedInside.FindAllString(action, -1) {
		name := formatVerb.ReplaceAllString(quoted[1:len(quoted)-1], anyText)
		if strings.Trim(name, "./ ") == "" || !strings.ContainsAny(name, "./") && !s.View.Tree.Exists(filepath.Join(dir, name)) && !s.View.Tree.IsFolder(filepath.Join(dir, name)) {
			continue
		}
		// The path may be put together from this and more, and may start at the state that takes the template in.
		isNamed, found = true, append(found, s.AddValues(dir, name)...)
		s.AddValues(s.View.Tree.Root, anyText+leadingSteps.ReplaceAllString(name, "")+anyText)
	}
	if reads && !isNamed {
		s.AddValues(dir, anyText)
	}
	return found
}

// isNoFolder reports whether a path from the top of the repository is not known to be a folder.
func (s *FileSet) isNoFolder(path string) bool {
	return !s.View.Tree.IsFolder(filepath.Join(s.View.Tree.Root, path))
}
