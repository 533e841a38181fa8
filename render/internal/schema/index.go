package schema

import (
	"encoding/json"
	"net/url"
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
	roots     []root
	documents map[string]any // the schemas and the files that they refer to, named as templates are
}

type root struct {
	prefix model.Path
	file   string
}

// NewIndex reads the members' schemas. One that is not JSON says nothing.
func NewIndex(members []merge.Member) *Index {
	x := &Index{members: members, documents: map[string]any{}}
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
	return nil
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
