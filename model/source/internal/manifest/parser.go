package manifest

import (
	"bytes"
	"fmt"
	"sync"

	"helm-tweak/model"
	"helm-tweak/model/source/tree"
)

// A Parser keeps the last version of each file that it has parsed. An edit reads
// a release again, and should pay only for the file that it changed.
type Parser struct{ files sync.Map }

// A File is one version of a file, which is parsed when it is asked for.
type File struct {
	// objects returns the file's documents that parse, with the items of a List in its place.
	objects func() ([]Node, error)
	// Values returns the file as Helm reads a values file.
	Values func() (*model.Document, error)
	// Cache is for whatever else follows from the text alone.
	Cache tree.Cache

	data []byte
}

// Parse returns a version of a file.
func (p *Parser) Parse(name string, data []byte) *File {
	if known, ok := p.files.Load(name); ok && bytes.Equal(known.(*File).data, data) {
		return known.(*File)
	}
	f := &File{
		data:   data,
		Values: sync.OnceValues(func() (*model.Document, error) { return model.ParseDocument(name, data) }),
		objects: sync.OnceValues(func() (objects []Node, err error) {
			docs, err := model.ParseDocuments(name, data)
			for i, doc := range docs {
				if top := (Node{Doc: doc, Home: fmt.Sprint(name, "#", i)}); top.Is("v1", "List") {
					objects = append(objects, top.At("items").Items()...)
				} else {
					objects = append(objects, top)
				}
			}
			return objects, err
		}),
	}
	p.files.Store(name, f)
	return f
}

// Objects is Parse for a file's objects.
func (p *Parser) Objects(name string, data []byte) ([]Node, error) {
	return p.Parse(name, data).objects()
}
