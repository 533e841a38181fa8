package source

import (
	"encoding/base64"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"helm-tweak/model"
)

// A reference asks for one key of a ConfigMap or Secret.
type reference struct {
	at                         node
	kind, namespace, name, key string
	optional                   bool
}

func (r reference) String() string { return r.kind + " " + r.name }

// A datum is what a reference leads to.
type datum struct {
	text    string
	at      node   // the string that holds it, or else the generator's item
	encoded bool   // at holds it in base64
	file    string // the file that kustomize makes it from
	literal bool   // at is a generator's key=value
	// unknown says why it cannot be read, and continues the reference's name.
	unknown string
}

func (r reference) grade() Grade {
	if r.optional {
		return Optional
	}
	return Unchecked
}

func (v view) datum(r reference) datum {
	generated, isGenerated := v.generated(r)
	object, found := v.find("v1", r.kind, r.namespace, r.name)
	if isGenerated && (!found || v.distance(generated.at.doc.Name()) < v.distance(object.doc.Name())) {
		return generated
	}
	if !found {
		if sealed, ok := v.find("bitnami.com", "Sealed"+r.kind, r.namespace, r.name); ok {
			return datum{unknown: "is encrypted in " + sealed.doc.Name()}
		}
		return datum{unknown: "is not in this repository"}
	}
	d := datum{at: object.at("stringData", r.key)}
	if !d.at.isSet() {
		d.at, d.encoded = object.at("data", r.key), r.kind == "Secret"
	}
	d.text = d.at.text()
	switch {
	case object.at("sops").isSet() && (d.text == "" || isEncrypted(d.text)):
		d.unknown = "is encrypted in " + object.doc.Name()
	case !d.at.isSet():
		d.unknown = fmt.Sprintf("in %s has no key %s", object.doc.Name(), r.key)
	case d.encoded:
		data, err := base64.StdEncoding.DecodeString(d.text)
		d.text = string(data)
		if err != nil {
			d.unknown = fmt.Sprintf("in %s does not hold %s in base64", object.doc.Name(), r.key)
		}
	}
	return d
}

// isEncrypted recognises what SOPS leaves of a value.
func isEncrypted(text string) bool { return strings.Contains(text, "ENC[AES256_GCM,") }

// generated looks for a key that a kustomization's generator makes.
func (v view) generated(r reference) (datum, bool) {
	field := strings.ToLower(r.kind[:1]) + r.kind[1:] + "Generator"
	for k := range v.near(field, r.name) {
		for _, g := range k.at(field).items() {
			if g.at("name").text() != r.name {
				continue
			}
			for _, item := range g.at("literals").items() {
				if text, ok := strings.CutPrefix(item.text(), r.key+"="); ok {
					return datum{text: text, at: item, literal: true}, true
				}
			}
			for _, item := range g.at("files").items() {
				key, name, named := strings.Cut(item.text(), "=")
				if !named {
					key, name = path.Base(key), key
				}
				if key == r.key {
					return v.generatedFrom(item, v.tidy(filepath.Join(filepath.Dir(k.doc.Name()), name))), true
				}
			}
		}
	}
	return datum{}, false
}

func (v view) generatedFrom(item node, file string) datum {
	d := datum{at: item, file: file}
	if rel, err := filepath.Rel(v.absolute(v.root), v.absolute(file)); err != nil || !filepath.IsLocal(rel) {
		d.unknown = "is made from " + file + ", which lies outside this repository"
		return d
	}
	data, err := v.read(file)
	d.text = string(data)
	if err != nil {
		d.unknown = "is made from " + file + ", which cannot be read"
	} else if isEncrypted(d.text) {
		d.unknown = "is encrypted in " + file
	}
	return d
}

// referenced adds the values that a ConfigMap or Secret holds.
func (b *builder) referenced(r reference) {
	switch d := b.datum(r); {
	case d.unknown != "":
		b.standIn(r.at, r.String(), d.unknown, r.grade())
	case d.file != "":
		b.file(d.file, r.String())
	case d.literal:
		doc, err := model.ParseDocument(r.String(), []byte(d.text))
		b.add(doc, err, "")
	case d.encoded:
		doc, err := d.at.doc.EmbeddedBase64(d.at.path)
		b.add(doc, err, r.String())
	default:
		b.wantText(d.at, "")
		before := len(b.Layers)
		b.inline(d.at, true)
		if len(b.Layers) > before {
			b.Layers[before].Part = r.String()
		}
	}
}

// store returns the edit that gives a datum new text, if it is in a manifest.
func (d datum) store(key, text string) (model.Edit, bool) {
	switch {
	case d.encoded:
		text = base64.StdEncoding.EncodeToString([]byte(text))
	case d.literal:
		text = key + "=" + text
	}
	return model.Set(d.at.path, text), d.unknown == "" && d.file == ""
}

// in returns a datum's text in another version of its manifest.
func (d datum) in(doc *model.Document) string {
	text := d.at.in(doc).text()
	switch {
	case d.file != "":
		return d.text
	case d.encoded:
		data, _ := base64.StdEncoding.DecodeString(text)
		return string(data)
	case d.literal:
		_, text, _ = strings.Cut(text, "=")
	}
	return text
}
