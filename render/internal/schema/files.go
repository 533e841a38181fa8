package schema

import (
	"encoding/json"
	"os"
	"path"
	"regexp"
	"strings"
	"sync"

	"helm-tweak/model"
	"helm-tweak/render/internal/merge"
)

const (
	fileName = "values.schema.json"
	// sourceName is what some charts generate their schema from, leaving the
	// descriptions out. Helm does not read it.
	sourceName = "values.schema.yaml"
)

// Files gives the schemas of a chart and its subcharts, and what they refer to,
// named as templates are.
type Files struct {
	members []merge.Member
	// ignored reads a file that .helmignore keeps from Helm. Charts that bundle
	// their schema for a release do that with its parts.
	ignored func(name string) []byte
	homes   func() []string // parallel to members
}

func newFiles(members []merge.Member, ignored func(string) []byte) Files {
	return Files{members, ignored, sync.OnceValue(func() (homes []string) {
		for _, m := range members {
			homes = append(homes, home(m.Chart.Schema))
		}
		return homes
	})}
}

// FilesIn returns the files of members that were loaded from dir.
func FilesIn(members []merge.Member, dir string) Files {
	return newFiles(members, func(name string) []byte {
		inChart, ok := strings.CutPrefix(name, members[0].Folder+"/")
		// A schema that is kept from Helm is not applied.
		if !ok || path.Base(name) == fileName || path.Ext(name) != ".json" && path.Base(name) != sourceName {
			return nil
		}
		root, err := os.OpenRoot(dir)
		if err != nil {
			return nil
		}
		defer root.Close()
		if info, err := root.Stat(inChart); err != nil || !info.Mode().IsRegular() || info.Size() > model.MaxFileSize {
			return nil
		}
		data, _ := root.ReadFile(inChart)
		return data
	})
}

// FilesWith is FilesIn without the disk, given what Ignored returned.
func FilesWith(members []merge.Member, ignored map[string][]byte) Files {
	return newFiles(members, func(name string) []byte { return ignored[name] })
}

// Ignored returns the files that schemas refer to and that the loaded chart lacks.
func (f Files) Ignored() map[string][]byte {
	ignored, seen := map[string][]byte{}, map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if seen[name] {
			return
		}
		seen[name] = true
		data := f.read(name)
		if data != nil && f.loaded(name) == nil {
			ignored[name] = data
		}
		for _, next := range f.referredBy(name, data) {
			visit(next)
		}
	}
	for _, m := range f.members {
		if m.Chart.Schema != nil {
			visit(path.Join(m.Folder, fileName))
		}
	}
	return ignored
}

// Prose returns the schemas that only describe, by name.
func (f Files) Prose() map[string][]byte {
	prose := map[string][]byte{}
	for _, m := range f.members {
		name := path.Join(m.Folder, sourceName)
		prose[name] = f.read(name)
	}
	return prose
}

var fileRef = regexp.MustCompile(`"\$ref"\s*:\s*"([^"#]+)`)

func (f Files) referredBy(name string, data []byte) []string {
	var names []string
	for _, ref := range fileRef.FindAllSubmatch(data, -1) {
		next, _ := f.locate(name, string(ref[1]))
		names = append(names, next)
	}
	return names
}

func (f Files) read(name string) []byte {
	if data := f.loaded(name); data != nil {
		return data
	}
	return f.ignored(name)
}

func (f Files) loaded(name string) []byte {
	for _, m := range f.members {
		inChart, ok := strings.CutPrefix(name, m.Folder+"/")
		if !ok {
			continue
		}
		if inChart == fileName {
			return m.Chart.Schema
		}
		for _, file := range m.Chart.Files {
			if file.Name == inChart {
				return file.Data
			}
		}
	}
	return nil
}

// locate returns the file that an address names, or "". A web address names a
// chart's file if it lies beside the $id of that chart's schema. One that only
// leads through a subchart's name is guessed to be that subchart's file, perhaps
// in another version. Both are how charts borrow the schema of their library.
func (f Files) locate(from, address string) (name string, guess bool) {
	if !strings.Contains(address, "://") {
		return path.Join(path.Dir(from), address), false
	}
	for i, home := range f.homes() {
		if rest, ok := strings.CutPrefix(address, home); ok && home != "" {
			return path.Join(f.members[i].Folder, rest), false
		}
	}
	for _, m := range f.members[1:] {
		if i := strings.LastIndex(address, "/"+m.Chart.Name()+"/"); i >= 0 {
			return m.Folder + address[i+len(m.Chart.Name())+1:], true
		}
	}
	return "", false
}

// home returns the folder on the web in which a schema says that it stands, or "".
func home(schema []byte) string {
	var head struct {
		ID string `json:"$id"`
	}
	_ = json.Unmarshal(schema, &head) // rendering reports a broken schema
	if folder, ok := strings.CutSuffix(head.ID, "/"+fileName); ok {
		return folder + "/"
	}
	return ""
}
