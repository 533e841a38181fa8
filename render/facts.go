package render

import (
	"cmp"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render/internal/manifest"
	"helm-tweak/render/internal/protocol"
)

// Facts are what a render is told of a real cluster. A worker never contacts
// one: a result lists the lookups that it missed. They must not be changed once given.
type Facts struct {
	protocol.Facts
	// Secrets are the texts in the Secrets among the lookups.
	Secrets []string
	// Deployed and Stored are the manifests and the values of the installed revision, which hold secrets too.
	Deployed []*Manifest
	Stored   model.Values
}

// An Answer is what a lookup finds.
type Answer = protocol.Answer

// Facts returns those that the result was rendered with, or nil.
func (r *Result) Facts() *Facts { return cmp.Or(r.input.options, new(Options)).Facts }

// WithObject returns a manifest of the same template that holds another object.
func (m *Manifest) WithObject(kind, name, text string) *Manifest {
	return &Manifest{Template: m.Template, Kind: kind, Name: name, Text: strings.TrimSuffix(text, "\n")}
}

// ParseManifests reads documents as helm template prints them, and a release's record holds them.
func ParseManifests(v model.Helm, text string) (manifests []*Manifest) {
	for _, part := range helm.For(v).Split(text) {
		m := &Manifest{Text: part.Text, tail: strings.TrimSuffix(part.Tail, "\n")}
		if rest, found := strings.CutPrefix(part.Text, "# Source: "); found {
			m.Template, m.Text, _ = strings.Cut(rest, "\n")
		}
		head := manifest.Guess(m.Text)
		m.APIVersion, m.Kind, m.Name, m.Namespace = head.APIVersion, head.Kind, head.Name, head.Namespace
		manifests = append(manifests, m)
	}
	return manifests
}
