package release

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
)

// A Reference asks for one key of a ConfigMap or Secret.
type Reference struct {
	At                         manifest.Node
	Kind, Namespace, Name, Key string
	Optional                   bool
}

// String names the object, as in "Secret db".
func (r Reference) String() string { return r.Kind + " " + r.Name }

// A Data is what a reference leads to.
type Data struct {
	Text    string
	At      manifest.Node // the string that holds it, or else the generator's item
	encoded bool          // at holds it in base64
	file    string        // the file that kustomize makes it from
	literal bool          // at is a generator's key=value
	// Unknown says why it cannot be read, and continues the reference's name.
	Unknown string
	// Lacking says that the object is there, and has no such key.
	Lacking bool
	// Built is the value in the object that kustomize makes, if it makes one.
	Built manifest.Node
}

// Grade is that of the fault if the reference cannot be read.
func (r Reference) Grade() Grade {
	if r.Optional {
		return Optional
	}
	return Unchecked
}

// Data follows a reference.
func (b *Builder) Data(r Reference) Data {
	object, found := b.View.Find("v1", r.Kind, r.Namespace, r.Name)
	if !found {
		if sealed, ok := b.View.Find("bitnami.com", "Sealed"+r.Kind, r.Namespace, r.Name); ok {
			return Data{Unknown: "is encrypted in " + sealed.File()}
		}
		if external, ok := b.externalSecretOf(r); ok {
			return Data{Unknown: "is made by the ExternalSecret in " + external.File()}
		}
		return Data{Unknown: "is not in this repository"}
	}
	d := Data{At: object.At("stringData", r.Key)}
	if !d.At.IsSet() {
		d.At, d.encoded = object.At("data", r.Key), r.Kind == "Secret"
	}
	d.Text = d.At.Text()
	switch {
	case object.At("sops").IsSet() && (d.Text == "" || IsEncrypted(d.Text)):
		d.Unknown = "is encrypted in " + object.File()
	case !d.At.IsSet():
		d.Unknown, d.Lacking = fmt.Sprintf("in %s has no key %s", object.File(), r.Key), true
	case d.encoded:
		data, err := base64.StdEncoding.DecodeString(d.Text)
		d.Text = string(data)
		if err != nil {
			d.Unknown = fmt.Sprintf("in %s does not hold %s in base64", object.File(), r.Key)
		}
	}
	if object.Origin == nil || d.Unknown != "" {
		return d
	}
	d.Built, d.At = d.At, d.At.Literal()
	if g, ok := object.Origin.GeneratedKeys[r.Key]; ok {
		d.At, d.file, d.literal, d.encoded = g.At, g.File, g.File == "" && g.Text == d.Text, false
		if g.File != "" {
			b.DependOn(g.File)
		}
		if IsEncrypted(d.Text) {
			d.Unknown = "is encrypted in " + cmp.Or(g.File, g.At.File())
		}
	}
	return d
}

const externalSecrets = "external-secrets.io"

// externalSecretOf finds what makes a Secret. It looks up that one's templates too, so that a change to them is seen.
func (b *Builder) externalSecretOf(r Reference) (manifest.Node, bool) {
	if r.Kind != "Secret" {
		return manifest.Node{}, false
	}
	names := []string{r.Name}
	for _, object := range b.View.Repo.Index.externalSecretsOf(r.Name) {
		names = append(names, object.Name())
	}
	for _, name := range slices.Compact(names) {
		if object, ok := b.View.Find(externalSecrets, "ExternalSecret", r.Namespace, name); ok && secretOf(object) == r.Name {
			for _, from := range object.At("spec", "target", "template", "templateFrom").Items() {
				for _, source := range [][2]string{{"configMap", "ConfigMap"}, {"secret", "Secret"}} {
					if at := from.At(source[0], "name"); at.IsSet() {
						b.View.Find("v1", source[1], r.Namespace, at.Text())
					}
				}
			}
			return object, true
		}
	}
	return manifest.Node{}, false
}

// secretOf returns the name of the Secret that an ExternalSecret makes.
func secretOf(external manifest.Node) string {
	return cmp.Or(external.At("spec", "target", "name").Text(), external.Name())
}

// IsEncrypted recognises what SOPS leaves of a value.
func IsEncrypted(text string) bool { return strings.Contains(text, "ENC[AES256_GCM,") }

// AddReference adds the values that a ConfigMap or Secret holds.
func (b *Builder) AddReference(r Reference) {
	d, before := b.Data(r), len(b.Values.Layers)
	if r.Kind == "Secret" {
		defer b.MarkSecret(before)
	}
	switch {
	case d.Unknown != "":
		b.AddStandIn(r.At, r.String(), d.Unknown, r.Grade())
		return
	case d.file != "" && !b.Dry && b.parsesOnlyFilled(d):
		b.Add(manifest.Node{}, manifest.EmptyDocument(r.String()), nil, "")
		b.Values.Layers[before].Name, b.Values.Layers[before].ReadOnly = d.file, true
	case d.file != "":
		b.AddFile(d.file, r.String())
	case d.At.Origin != nil && !d.encoded:
		b.addGenerated(d.At, true)
	case d.literal, d.At.Origin != nil, d.At.Path.Last().IsIndex(): // no document spells these values
	case d.encoded:
		doc, err := d.At.Doc.EmbeddedBase64(d.At.Path)
		b.Add(d.At, doc, err, "")
	default:
		b.CheckIsText(d.At, "")
		b.AddInline(d.At, true)
	}
	for i := before; i < len(b.Values.Layers); i++ {
		if b.Values.Layers[i].Document != nil {
			b.Values.Layers[i].Part = r.String()
		}
	}
	if d.Built.Doc == nil || b.Dry {
		return
	}
	doc, err := model.ParseDocument(r.String(), []byte(d.Text))
	b.Err = cmp.Or(b.Err, err)
	if err == nil {
		b.Reconcile(before, doc.Values(), d.Built, d.At.Written(), nil)
	}
}

// parsesOnlyFilled reports whether a generator's file is YAML only once its variables are filled in, as is [${A}].
func (b *Builder) parsesOnlyFilled(d Data) bool {
	data, _ := b.View.Read(d.file) // AddFile reports that
	if _, err := b.View.Repo.Parser.Parse(d.file, data).Values(); err == nil {
		return false
	}
	_, err := model.ParseDocument(d.file, []byte(d.Text))
	return err == nil
}

// Store returns the edit that gives the data new text, if it is in a manifest.
func (d Data) Store(key, text string) (model.Edit, bool) {
	switch {
	case d.encoded:
		text = base64.StdEncoding.EncodeToString([]byte(text))
	case d.literal:
		text = key + "=" + text
	}
	return model.Set(d.At.Path, text), d.Unknown == "" && d.file == "" && (d.literal || !d.At.Path.Last().IsIndex())
}

// In returns the data's text in another version of its manifest.
func (d Data) In(doc *model.Document) string {
	text := d.At.In(doc).Text()
	switch {
	case d.file != "", !d.literal && d.At.Path.Last().IsIndex():
		return d.Text
	case d.encoded:
		data, _ := base64.StdEncoding.DecodeString(text)
		return string(data)
	case d.literal:
		_, text, _ = strings.Cut(text, "=")
	}
	return text
}
