package schema

import (
	"encoding/json"
	"net/url"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"helm-tweak/model"
	"helm-tweak/render/internal/merge"
)

const fileName = "values.schema.json"

// An Index describes keys. It reads schemas as plain JSON, which is far
// quicker than compiling them, and is safe for concurrent use.
type Index struct {
	members   []merge.Member
	dir       string // of the chart, if it is a folder
	roots     []root
	documents map[string]any // the schemas and the files that they refer to, named as templates are
}

type root struct {
	prefix model.Path
	file   string
}

// NewIndex reads the schemas of the members, which were loaded from dir. One
// that is not JSON says nothing.
func NewIndex(members []merge.Member, dir string) *Index {
	x := &Index{members: members, dir: dir, documents: map[string]any{}}
	for _, m := range members {
		if m.Chart.Schema != nil {
			x.roots = append(x.roots, root{m.Prefix, path.Join(m.Folder, fileName)})
			x.load(path.Join(m.Folder, fileName))
		}
	}
	return x
}

var fileRef = regexp.MustCompile(`"\$ref"\s*:\s*"([^"#]+)`)

func (x *Index) load(name string) {
	if _, loaded := x.documents[name]; loaded {
		return
	}
	data := x.read(name)
	var document any
	_ = json.Unmarshal(data, &document) // rendering reports a broken schema
	x.documents[name] = document
	for _, ref := range fileRef.FindAllSubmatch(data, -1) {
		x.load(x.locate(name, string(ref[1])))
	}
}

func (x *Index) read(name string) []byte {
	for _, m := range x.members {
		if name == path.Join(m.Folder, fileName) {
			return m.Chart.Schema
		}
		for _, f := range m.Chart.Files {
			if name == m.Folder+"/"+f.Name {
				return f.Data
			}
		}
	}
	return x.readIgnored(name)
}

// readIgnored reads a file that .helmignore keeps from Helm. Charts that bundle
// their schema for a release do that with its parts.
func (x *Index) readIgnored(name string) []byte {
	inChart, ok := strings.CutPrefix(name, x.members[0].Folder+"/")
	if !ok || path.Ext(name) != ".json" {
		return nil
	}
	root, err := os.OpenRoot(x.dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	if info, err := root.Stat(inChart); err != nil || !info.Mode().IsRegular() || info.Size() > model.MaxFileSize {
		return nil
	}
	data, _ := root.ReadFile(inChart)
	return data
}

// locate returns the file that an address names. A web address that leads
// through a subchart's name is taken for that subchart's copy of the file,
// which is how charts borrow the schema of their library.
func (x *Index) locate(from, address string) string {
	if !strings.Contains(address, "://") {
		return path.Join(path.Dir(from), address)
	}
	for _, m := range x.members[1:] {
		if i := strings.LastIndex(address, "/"+m.Chart.Name()+"/"); i >= 0 {
			return m.Folder + address[i+len(m.Chart.Name())+1:]
		}
	}
	return ""
}

// resolve follows a $ref in a file.
func (x *Index) resolve(file, ref string) (string, any) {
	address, pointer, _ := strings.Cut(ref, "#")
	if address != "" {
		file = x.locate(file, address)
	}
	return file, follow(x.documents[file], pointer)
}

var unescapeToken = strings.NewReplacer("~1", "/", "~0", "~").Replace

func follow(document any, pointer string) any {
	pointer, _ = url.PathUnescape(pointer)
	if pointer != "" && pointer[0] != '/' {
		return nil
	}
	for _, token := range strings.Split(pointer, "/")[1:] {
		step := model.Key(unescapeToken(token))
		if _, isList := document.([]any); isList {
			if i, err := strconv.Atoi(token); err == nil && i >= 0 {
				step = model.Index(i)
			}
		}
		document, _ = model.Lookup(document, model.Path{step})
	}
	return document
}
