package model

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
)

// A part says where a document stands inside another. Edits go to the outer
// one, and the part is then read from it again.
type part struct {
	outer *Document
	kind  partKind
	at    Path // of the map or string
	span  span // of one document among several
	index int  // of that document, among those that are maps
	host  *Host
}

type partKind int

const (
	partSpan   partKind = iota // one of a file's YAML documents
	partMap                    // a map in the outer document
	partText                   // YAML inside a string
	partBase64                 // YAML inside a string, in base64
	partList                   // a list, with a key put before it at span
	partHosted                 // what a file in another language gives
)

// ParseDocuments reads each YAML document of a file, as kubectl splits them.
// It returns those that are maps, and an error that joins a *SyntaxError for
// each that does not parse.
func ParseDocuments(name string, data []byte) ([]*Document, error) {
	if len(data) > MaxFileSize {
		return nil, errTooLarge(name)
	}
	text, enc, err := decodeText(data)
	if err != nil {
		return nil, &SyntaxError{File: name, Message: err.Error()}
	}
	file := newDocument(name, data, enc, text, nil)
	var docs []*Document
	var errs []error
	for _, s := range splitDocuments(text) {
		value, err := parseYAML(name, text[s.start:s.end])
		syntax, _ := errors.AsType[*SyntaxError](err)
		values, isMap := value.(Values)
		if syntax == nil && !isMap {
			syntax = conflictIn(name, text[s.start:s.end])
		}
		if syntax != nil {
			syntax.Line = file.position(s.start).Line + max(syntax.Line-1, 0)
			errs = append(errs, syntax)
		} else if isMap {
			docs = append(docs, file.inner(part{kind: partSpan, span: s, index: len(docs)}, text[s.start:s.end], values))
		}
	}
	return docs, errors.Join(errs...)
}

func (d *Document) inner(p part, text string, values Values) *Document {
	p.outer = d
	doc := newDocument(d.name, d.data, encoding.Nop, text, values)
	doc.part = &p
	return doc
}

// Sub returns the map at p as a document of its own, whose positions and edits
// are those of the file. If p is missing or null, the first edit creates it.
func (d *Document) Sub(p Path) (*Document, error) {
	v, _ := Lookup(d.values, p)
	values, isMap := v.(Values)
	if !isMap && v != nil {
		return nil, errAt(d, p, fmt.Sprintf("%s is %s, but must be a map", p, TypeOf(v).withArticle()))
	}
	return d.inner(part{kind: partMap, at: p}, "", values), nil
}

// Embedded is Sub for values that are written inside the string at p.
func (d *Document) Embedded(p Path) (*Document, error) { return embedded(d, p, partText) }

// EmbeddedBase64 is Embedded for a string in base64, as in a Secret's data.
func (d *Document) EmbeddedBase64(p Path) (*Document, error) { return embedded(d, p, partBase64) }

func embedded(d *Document, p Path, kind partKind) (*Document, error) {
	v, _ := Lookup(d.values, p)
	text, isString := v.(string)
	if !isString && v != nil {
		return nil, errAt(d, p, fmt.Sprintf("%s is %s, but must be a string", p, TypeOf(v).withArticle()))
	}
	if kind == partBase64 {
		data, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return nil, errAt(d, p, fmt.Sprintf("%s is not base64", p))
		}
		text = string(data)
	}
	parsed, err := ParseDocument(d.name, []byte(text))
	if syntax, ok := errors.AsType[*SyntaxError](err); ok {
		doc := d.inner(part{kind: kind, at: p}, text, nil)
		starts := doc.lines()
		at := doc.position(starts[min(max(syntax.Line, 1), len(starts))-1])
		syntax.Line, syntax.Column = at.Line, at.Column
	}
	if err != nil {
		return nil, err
	}
	doc := d.inner(part{kind: kind, at: p}, parsed.text, parsed.values)
	doc.encoding = parsed.encoding
	return doc, nil
}

// Outer returns the document that d is a part of, as edits to d have left it,
// or nil for a whole file.
func (d *Document) Outer() *Document {
	if d.part == nil {
		return nil
	}
	return d.part.outer
}

func errAt(d *Document, p Path, message string) error {
	at, _ := d.Locate(p)
	return &SyntaxError{File: d.name, Line: at.Line, Column: at.Column, Message: message}
}

// rewritten returns the document with new text, which reads as values.
func (d *Document) rewritten(text string, values Values) (*Document, error) {
	data, err := []byte(text), error(nil)
	if d.encoding != encoding.Nop { // which would copy it again
		data, err = d.encoding.NewEncoder().Bytes(data)
	}
	switch {
	case err != nil:
		return nil, err
	case len(data) > MaxFileSize:
		return nil, errTooLarge(d.name)
	case d.part == nil:
		next := newDocument(d.name, data, d.encoding, text, values)
		next.helm = d.helm
		return next, nil
	}
	p, outer := *d.part, d.part.outer
	switch p.kind {
	case partSpan:
		if p.span.end < len(outer.text) && !strings.HasSuffix(text, "\n") {
			return nil, errors.New("the edit would join two documents")
		}
		outer, err = outer.rewritten(outer.text[:p.span.start]+text+outer.text[p.span.end:], nil)
		p.span.end = p.span.start + len(text)
	case partList:
		if !strings.HasPrefix(text, d.text[:p.span.end]) {
			return nil, errors.New("the edit would replace the whole list")
		}
		outer, err = outer.rewritten(text[:p.span.start]+text[p.span.end:], nil)
	case partBase64:
		outer, err = outer.Apply(Set(p.at, base64.StdEncoding.EncodeToString(data)))
	default:
		outer, err = outer.Apply(Set(p.at, string(data)))
	}
	if err != nil {
		return nil, err
	}
	next := outer.inner(p, text, values)
	next.encoding, next.helm = d.encoding, d.helm
	return next, nil
}

// applyInside edits a map inside another document.
func applyInside(d *Document, edit Edit) (*Document, error) {
	edit.Path = d.part.at.Join(edit.Path...)
	outer, err := d.part.outer.Apply(edit)
	if err != nil {
		return nil, err
	}
	return outer.Sub(d.part.at)
}

// spelt returns the document whose text spells p, and p as that one knows it.
func (d *Document) spelt(p Path) (*Document, Path) {
	for d.part != nil && d.part.kind == partMap {
		d, p = d.part.outer, d.part.at.Join(p...)
	}
	if d.sections != nil {
		d = d.sections[owner(d.sections, p)]
	}
	return d, p
}

// inFile turns an offset in the document's text into one in its file's.
func (d *Document) inFile(offset int) (*Document, int) {
	for d.part != nil {
		if d.isHosted() {
			return d.part.outer, d.part.host.inFile(offset)
		}
		if key := d.part.span; d.part.kind == partList {
			d, offset = d.part.outer, max(offset-(key.end-key.start), key.start)
			continue
		}
		outer, at := d.part.outer.spelt(d.part.at)
		tree, e := outer.entry(at)
		switch {
		case d.part.kind == partSpan:
			offset += d.part.span.start
		case e == nil:
			offset = 0
		case d.part.kind == partText:
			offset = tree.Offset(e.Value(), offset)
		default:
			offset = e.Start()
		}
		d = outer
	}
	return d, offset
}
