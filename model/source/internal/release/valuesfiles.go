package release

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/tree"
)

// AddFile adds a values file, and reports whether it exists.
func (b *Builder) AddFile(name, part string) bool {
	var data []byte
	var err error
	b.DependOn(name)
	if !b.Dry {
		data, err = b.View.Read(name)
	}
	if errors.Is(err, fs.ErrNotExist) || b.Dry && !b.View.Tree.Exists(name) {
		return false
	}
	var doc *model.Document
	if b.Dry {
		doc = manifest.EmptyDocument(name)
	} else if err == nil {
		doc, err = b.View.Repo.Parser.Parse(name, data).Values()
	}
	b.Add(manifest.Node{Doc: doc, Home: name}, doc, err, part)
	return true
}

// A Location is a file on disk or in the chart's archive.
type Location struct {
	Name     string
	Archived bool
}

// InChart resolves a path from the chart's folder, which is at chartPath in
// its own repository. Like the controllers, it refuses to leave that repository.
func (b *Builder) InChart(chartPath, name string) (Location, bool) {
	switch {
	case !filepath.IsLocal(path.Join(strings.TrimLeft(chartPath, "/"), name)):
		return Location{}, false
	case b.Chart.Dir != "":
		file := b.View.Tree.Name(filepath.Join(b.Chart.Dir, name))
		return Location{Name: file}, !b.View.Tree.LeadsOut(file) || b.View.Tree.LeadsOut(b.Chart.Dir) // --chart may name one elsewhere
	}
	return Location{path.Clean(name), true}, true
}

// Matches expands a location that may be a pattern.
func (b *Builder) Matches(l Location) (found []Location) {
	if !tree.IsGlob(l.Name) {
		return []Location{l}
	}
	names := tree.Matching(l.Name, slices.Sorted(maps.Keys(b.Chart.Files)))
	if !l.Archived {
		names = b.View.Tree.Glob(l.Name)
		b.DependOn(l.Name)
	}
	for _, name := range names {
		found = append(found, Location{Name: name, Archived: l.Archived})
	}
	return found
}

// Contents returns a file's contents, and whether it can be read.
func (b *Builder) Contents(l Location) ([]byte, bool) {
	if l.Archived {
		data, ok := b.Chart.Files[l.Name]
		return data, ok
	}
	data, err := b.View.Read(l.Name)
	return data, err == nil
}

// AddFileAt is file for a location.
func (b *Builder) AddFileAt(l Location) bool {
	if !l.Archived {
		return b.AddFile(l.Name, "")
	}
	data, ok := b.Contents(l)
	if ok {
		doc, err := b.View.Repo.Parser.Parse("chart:"+l.Name, data).Values()
		b.Add(manifest.Node{}, doc, err, "")
	}
	return ok
}

// AddFileBeside adds the values file that a node names from the manifest's folder.
func (b *Builder) AddFileBeside(at manifest.Node, name string, optional bool) {
	switch file := b.View.Tree.Beside(b.View.File, name); {
	case strings.Contains(name, "://"):
		b.AddFetched(at, Unchecked)
	case b.View.Tree.LeadsOut(file):
		b.AddStandIn(at, "File "+name, "lies outside the repository", Unchecked)
	case b.AddFile(file, ""):
	case optional:
		b.AddAbsent(file)
	default:
		b.Report(at, Fault{Grade: Refused, Message: name + " does not exist; paths start at the folder of " + filepath.Base(b.View.File)})
	}
}

// AddAbsent adds a values file that may be missing, and is, for the first edit to create.
func (b *Builder) AddAbsent(name string) {
	if b.View.Tree.IsFolder(filepath.Dir(name)) {
		if !b.Dry {
			_, _ = b.View.Read(name) // so that whoever holds the files knows of it
		}
		doc := manifest.EmptyDocument(name)
		b.Add(manifest.Node{Doc: doc, Home: name}, doc, nil, "")
	}
}
