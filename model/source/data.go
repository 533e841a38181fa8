package source

import (
	"cmp"
	"encoding/base64"
	"fmt"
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
	// lacking says that the object is there, and has no such key.
	lacking bool
	// built is the value in the object that kustomize makes, if it makes one.
	built node
}

func (r reference) grade() Grade {
	if r.optional {
		return Optional
	}
	return Unchecked
}

func (b *builder) datum(r reference) datum {
	object, found := b.find("v1", r.kind, r.namespace, r.name)
	if !found {
		if sealed, ok := b.find("bitnami.com", "Sealed"+r.kind, r.namespace, r.name); ok {
			return datum{unknown: "is encrypted in " + sealed.file()}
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
		d.unknown = "is encrypted in " + object.file()
	case !d.at.isSet():
		d.unknown, d.lacking = fmt.Sprintf("in %s has no key %s", object.file(), r.key), true
	case d.encoded:
		data, err := base64.StdEncoding.DecodeString(d.text)
		d.text = string(data)
		if err != nil {
			d.unknown = fmt.Sprintf("in %s does not hold %s in base64", object.file(), r.key)
		}
	}
	if object.made == nil || d.unknown != "" {
		return d
	}
	d.built, d.at = d.at, d.at.literal()
	if g, ok := object.made.generated[r.key]; ok {
		d.at, d.file, d.literal, d.encoded = g.at, g.file, g.file == "" && g.text == d.text, false
		if g.file != "" {
			b.named = append(b.named, g.file)
		}
		if isEncrypted(d.text) {
			d.unknown = "is encrypted in " + cmp.Or(g.file, g.at.file())
		}
	}
	return d
}

// isEncrypted recognises what SOPS leaves of a value.
func isEncrypted(text string) bool { return strings.Contains(text, "ENC[AES256_GCM,") }

// lacks reports a key that a ConfigMap or Secret does not have, which Flux refuses.
func lacks(b *builder, r reference, d datum) bool {
	if d.lacking && !r.optional {
		b.fault(r.at, Fault{Grade: Refused, Message: fmt.Sprintf("%s %s, so Flux refuses the release; add the key, or `optional: true`", r, d.unknown)})
	}
	return d.lacking
}

// laterDocuments reports values that follow a "---" in a reference's data.
func laterDocuments(b *builder, r reference) {
	if d := b.datum(r); !b.dry && d.unknown == "" && strings.Contains(d.text, "\n---") {
		if docs, _ := model.ParseDocuments(r.String(), []byte(d.text)); len(docs) > 1 {
			b.fault(r.at, Fault{Grade: Suspect, Message: fmt.Sprintf("%s holds %d YAML documents in %s, and Flux reads only the first", r, len(docs), r.key)})
		}
	}
}

// referenced adds the values that a ConfigMap or Secret holds.
func (b *builder) referenced(r reference) {
	d, before := b.datum(r), len(b.Layers)
	if r.kind == "Secret" {
		defer b.markSecret(before)
	}
	switch {
	case d.unknown != "":
		b.standIn(r.at, r.String(), d.unknown, r.grade())
		return
	case d.file != "":
		b.file(d.file, r.String())
	case d.at.made != nil && !d.encoded:
		b.traced(d.at, true)
	case d.literal, d.at.made != nil, d.at.path.Last().IsIndex(): // no document spells these values
	case d.encoded:
		doc, err := d.at.doc.EmbeddedBase64(d.at.path)
		b.add(d.at, doc, err, "")
	default:
		b.wantText(d.at, "")
		b.inline(d.at, true)
	}
	for i := before; i < len(b.Layers); i++ {
		if b.Layers[i].Document != nil {
			b.Layers[i].Part = r.String()
		}
	}
	if d.built.doc == nil || b.dry {
		return
	}
	doc, err := model.ParseDocument(r.String(), []byte(d.text))
	b.err = cmp.Or(b.err, err)
	if err == nil {
		b.reconcile(before, doc.Values(), d.built, d.at.written(), nil)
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
	return model.Set(d.at.path, text), d.unknown == "" && d.file == "" && (d.literal || !d.at.path.Last().IsIndex())
}

// in returns a datum's text in another version of its manifest.
func (d datum) in(doc *model.Document) string {
	text := d.at.in(doc).text()
	switch {
	case d.file != "", !d.literal && d.at.path.Last().IsIndex():
		return d.text
	case d.encoded:
		data, _ := base64.StdEncoding.DecodeString(text)
		return string(data)
	case d.literal:
		_, text, _ = strings.Cut(text, "=")
	}
	return text
}
