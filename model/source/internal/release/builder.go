package release

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"helm-tweak/model"
	"helm-tweak/model/source/internal/manifest"
)

// A Builder gathers a release's layers, weakest first.
type Builder struct {
	Values Values
	View   View
	Chart  ChartFiles
	// Dry asks only where the layers are, which needs no values file to be read.
	Dry bool
	// NeedsProgram says that a stand-in is for what the tool's own program would give.
	NeedsProgram bool
	// StrictVariables says that a variable which nothing defines is refused.
	StrictVariables bool
	// Err is the first layer's that cannot be read.
	Err error

	lookups lookups
}

// lookups are what a dry run has looked for.
type lookups struct {
	found []any    // objects
	asked []string // files that were read
	named []string // files and patterns that the release names, whether or not they exist
}

// Add adds a document that is written at a node, or notes the error of reading it. part is its label.
func (b *Builder) Add(at manifest.Node, doc *model.Document, err error, part string) {
	b.Err = cmp.Or(b.Err, err)
	if err == nil {
		b.Values.places[len(b.Values.Layers)] = at
		b.Values.Layers = append(b.Values.Layers, model.Layer{Name: doc.Name(), Part: part, Document: doc})
	}
}

// AddUnwritten adds a layer in text that its file has not yet, and gets with the first edit.
func (b *Builder) AddUnwritten(at manifest.Node, doc *model.Document, part string) {
	b.Add(at, doc, nil, part)
	b.Values.unwritten = true
}

// SetOverride gives a generated release a file in which it can have values of its own.
func (b *Builder) SetOverride(o Override) { b.Values.override = o }

// DependOn notes a file or pattern that the release names, and that may not be read.
func (b *Builder) DependOn(name string) { b.lookups.named = append(b.lookups.named, name) }

// MarkSecret marks the layers from first on.
func (b *Builder) MarkSecret(first int) {
	for i := first; i < len(b.Values.Layers); i++ {
		b.Values.Layers[i].Sensitivity = model.Secret
	}
}

// TargetLast makes the last layer the target.
func (b *Builder) TargetLast() { b.Values.Target = b.LastDocument() }

// LastDocument returns the strongest layer so far that is no flag.
func (b *Builder) LastDocument() int {
	i := len(b.Values.Layers) - 1
	for i > 0 && b.Values.Layers[i].Document == nil {
		i--
	}
	return i
}

// AddInline adds the values at a node, be they an object or text. Whether the
// controller takes that form is for CheckIsObject and CheckIsText to say.
func (b *Builder) AddInline(n manifest.Node, asText bool) {
	if n.Origin != nil {
		b.addGenerated(n, asText)
		return
	}
	doc, err := b.layerAt(n, asText)
	b.Add(n, doc, err, n.Field())
}

// layerAt is DocumentAt, which a dry run does without.
func (b *Builder) layerAt(n manifest.Node, asText bool) (*model.Document, error) {
	if b.Dry {
		return manifest.EmptyDocument(n.Doc.Name()), nil
	}
	return manifest.DocumentAt(n, asText)
}

var standInToken = regexp.MustCompile(`__(Secret|ConfigMap|File):\S+__`)

// TokenFor returns the text that stands for a value of something that cannot be read, such as "Secret db".
func TokenFor(what string) string { return "__" + strings.ReplaceAll(what, " ", ":") + "__" }

// AddStandIn adds an empty layer in place of values that cannot be read here, such
// as "Secret db". ref is the field that asks for them.
func (b *Builder) AddStandIn(ref manifest.Node, what, why string, grade Grade) {
	b.Values.Layers = append(b.Values.Layers, model.Layer{Name: ref.File(), Part: what, Document: manifest.EmptyDocument(what), Entry: ref.Entry(), Kind: model.StandIn, Token: TokenFor(what)})
	b.Report(ref, Fault{Grade: grade, Message: fmt.Sprintf("%s %s, so the release is rendered and checked without its values", what, why)})
}

// merged returns the values of the layers so far.
func (b *Builder) merged() model.Values {
	values, _ := b.Values.Layers.Merge() // the caller merges them too, and reports
	return values
}

// TargetLastWritten makes the strongest layer that is written somewhere the
// target, or else the last that could be.
func (b *Builder) TargetLastWritten() {
	b.TargetLast()
	for _, written := range []bool{false, true} {
		for i, l := range b.Values.Layers {
			if l.Writable() && (!written || b.Values.places[i].IsSet() && b.View.Tree.Exists(l.Document.Name())) {
				b.Values.Target = i
			}
		}
	}
}

// AddFetched adds a stand-in for values at a URL, of which only the file's name is
// shown: the rest may hold credentials.
func (b *Builder) AddFetched(url manifest.Node, grade Grade) {
	address, _, _ := strings.Cut(url.Text(), "?")
	b.AddStandIn(url, "File "+path.Base(address), "is fetched by the controller", grade)
}
