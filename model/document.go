package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/text/encoding"

	"helm-tweak/model/internal/yamledit"
)

// A Document is values as a file spells them. It is immutable: Apply returns a
// new one whose text differs only where the edits demand. It may be a part of
// its file: one of several YAML documents, a map in one, or text in a string.
type Document struct {
	name     string
	data     []byte
	encoding encoding.Encoding
	text     string
	values   Values
	part     *part // nil for a whole file
	helm     Helm  // whose reading values is
	// sections are the YAML documents that were merged into values, if several were.
	sections []*Document

	// Positions are needed only for edits and findings, so they are found on demand.
	tree      func() (*yamledit.Tree, error)
	commented func() (*yamledit.Tree, error)
	lines     func() []int
	params    func() map[string]string
	hasHash   func() bool
	nonNull   func() Values             // as a wrapper's layer has them
	other     func() (*Document, error) // as the other Helm reads it
}

// ReadFile reads a file, or refuses one above MaxFileSize without reading it all.
func ReadFile(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadAll(name, f)
}

// ReadAll is ReadFile for a stream.
func ReadAll(name string, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if len(data) > MaxFileSize {
		return nil, errTooLarge(name)
	}
	return data, err
}

func errTooLarge(name string) error {
	return fmt.Errorf("%s is larger than %d MiB, the limit for a values file", name, MaxFileSize>>20)
}

// ParseDocument reads a values file as Helm 3 does; see WithHelm. The name is for
// messages, and makes an empty file JSON if it ends in .json. A fault in the
// text is a *SyntaxError.
func ParseDocument(name string, data []byte) (*Document, error) {
	if len(data) > MaxFileSize {
		return nil, errTooLarge(name)
	}
	text, enc, err := decodeText(data)
	if err != nil {
		return nil, &SyntaxError{File: name, Message: err.Error()}
	}
	value, err := parseYAML(name, text)
	if err != nil {
		return nil, err
	}
	values, isMap := value.(Values)
	if !isMap && value != nil {
		if debris := debrisIn(name, text); debris != nil {
			return nil, debris
		}
		line := 1
		if spans := splitDocuments(text); len(spans) > 0 {
			body := strings.TrimPrefix(text[spans[0].start:], "---")
			line += strings.Count(text[:len(text)-len(body)+content.FindStringIndex(body)[1]], "\n")
		}
		message := errNotAMap(value)
		for _, stray := range strays { // the parser takes such a line for text
			if stray.line.MatchString(text[lineStarts(text)[line-1]:]) {
				message = stray.cause
			}
		}
		return nil, &SyntaxError{File: name, Line: line, Column: 1, Message: message}
	}
	return newDocument(name, data, enc, text, values), nil
}

func newDocument(name string, data []byte, enc encoding.Encoding, text string, values Values) *Document {
	if values == nil {
		values = Values{}
	}
	d := &Document{
		name: name, data: data, encoding: enc, text: text, values: values,
		tree:    sync.OnceValues(func() (*yamledit.Tree, error) { return yamledit.Parse(text) }),
		lines:   sync.OnceValue(func() []int { return lineStarts(text) }),
		params:  sync.OnceValue(func() map[string]string { return paramComments(text) }),
		hasHash: sync.OnceValue(func() bool { return strings.Contains(text, "#") }),
	}
	d.commented = sync.OnceValues(func() (*yamledit.Tree, error) {
		tree, err := d.tree()
		if err != nil {
			return nil, err
		}
		return tree.Commented()
	})
	d.nonNull = sync.OnceValue(func() Values { return withoutNulls(d.values) })
	d.other = sync.OnceValues(func() (*Document, error) { return reread(d, d.helm.Other()) })
	return d
}

// Name returns the name that the document was parsed under.
func (d *Document) Name() string { return d.name }

// Bytes returns the whole file. The caller must not change it.
func (d *Document) Bytes() []byte { return d.data }

// Values returns what Helm reads from the document. It is never nil.
func (d *Document) Values() Values { return d.values }

// Apply returns the document after the edits, or an error and no change.
//
// An edit through an alias or merge key changes that key alone. An edit to an
// anchored value reaches its aliases, as it would in a text editor.
func (d *Document) Apply(edits ...Edit) (*Document, error) {
	for _, edit := range edits {
		next, err := d.apply(edit)
		if err != nil {
			return nil, err
		}
		d = next
	}
	return d, nil
}

func (d *Document) apply(edit Edit) (*Document, error) {
	if d.part != nil && d.part.kind == partMap {
		return applyInside(d, edit)
	}
	if d.isHosted() {
		return applyInHost(d, edit)
	}
	if d.sections != nil {
		return applyAcross(d, edit)
	}
	parts := []Edit{edit}
	if old, ok := Lookup(d.values, edit.Path); ok && edit.Op == OpSet {
		// Each part costs a parse, so a wholly different value is written anew.
		if refined := edit.refine(old); len(refined)*len(d.text) <= maxRefinedWork {
			parts = refined
		}
	}
	for _, part := range parts {
		next, err := d.applyOne(part)
		if err != nil {
			return nil, err
		}
		d = next
	}
	return carry(d, edit)
}

const maxRefinedWork = MaxFileSize

func (d *Document) applyOne(edit Edit) (*Document, error) {
	want, err := edit.Apply(d.values)
	switch {
	case err != nil:
		return nil, err
	case len(edit.Path) > maxDepth || deeper(edit.Value, maxDepth-len(edit.Path)):
		return nil, errors.New(tooDeep)
	case Equal(want, d.values):
		return d, nil
	}
	tree, err := d.tree()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.name, err)
	}
	for text := range tree.Proposals(edit.change(), d.values, d.isJSON()) {
		values, window, err := readBack(d, tree, edit.Path, text)
		if err != nil || !fulfils(newDocument(d.name, nil, nil, text, values), edit, want, tree) {
			continue
		}
		next, err := d.rewritten(text, values)
		if err == nil && window != nil && next.text == text {
			next.tree = sync.OnceValues(window.Tree)
		}
		return next, err
	}
	return nil, fmt.Errorf("%s: cannot change %s without disturbing other values; edit the file as text", d.name, edit.Path)
}

func (d *Document) isJSON() bool {
	if len(d.values) > 0 {
		return strings.HasPrefix(strings.TrimSpace(d.text), "{") && json.Valid([]byte(d.text))
	}
	text := strings.TrimSpace(d.text)
	return d.part == nil && strings.EqualFold(filepath.Ext(d.name), ".json") && (text == "" || json.Valid([]byte(text)))
}
