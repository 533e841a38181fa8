package schema

import (
	"encoding/json"
	"net/url"
	"path"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"helm-tweak/model"
)

// An Index describes keys. It reads schemas as plain JSON, which is far
// quicker than compiling them, and is safe for concurrent use.
type Index struct {
	files     Files
	roots     []root
	documents map[string]any // the schemas and the files that they refer to
}

type root struct {
	prefix model.Path
	file   string
}

// NewIndex reads the schemas. One that does not parse says nothing.
func NewIndex(files Files) *Index {
	x := &Index{files: files, documents: map[string]any{}}
	for _, m := range files.members {
		for _, base := range []string{fileName, sourceName} {
			if name := path.Join(m.Folder, base); x.load(name) != nil {
				x.roots = append(x.roots, root{m.Prefix, name})
			}
		}
	}
	return x
}

func (x *Index) load(name string) any {
	if document, loaded := x.documents[name]; loaded {
		return document
	}
	data := x.files.read(name)
	if path.Ext(name) == ".yaml" {
		data, _ = yaml.YAMLToJSON(data)
	}
	var document any
	_ = json.Unmarshal(data, &document) // rendering reports a broken schema
	x.documents[name] = document
	for _, next := range x.files.referredBy(name, data) {
		x.load(next)
	}
	return document
}

// resolve follows a $ref in a file.
func (x *Index) resolve(file, ref string) (string, any) {
	address, pointer, _ := strings.Cut(ref, "#")
	if address != "" {
		file, _ = x.files.locate(file, address)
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
