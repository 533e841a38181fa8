package helm

import (
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// An Envelope is Helm 4's way with a post-renderer. It passes every document,
// hooks included, rewritten by kyaml with its template's name in an annotation.
// What comes back is sorted into those templates again, and then as any output.
// The SDK keeps this inside package action, which brings the whole client.
type Envelope struct{}

const templateAnnotation = "postrenderer.helm.sh/postrender-filename"

// A Document is one manifest and the template that printed it.
type Document struct{ Template, Text string }

// Seal returns the post-renderer's input.
func (*Envelope) Seal(documents []Document) (string, error) {
	var all []*kyaml.RNode
	for _, d := range documents {
		nodes, err := kio.ParseAll(d.Text)
		if err != nil {
			return "", fmt.Errorf("the output of %s cannot be passed on by Helm 4: %w", d.Template, err)
		}
		for _, n := range nodes {
			if err := n.PipeE(kyaml.SetAnnotation(templateAnnotation, d.Template)); err != nil {
				return "", fmt.Errorf("the output of %s cannot be passed on by Helm 4: %w", d.Template, err)
			}
		}
		all = append(all, nodes...)
	}
	return kio.StringAll(all)
}

// Open returns the documents of the post-renderer's output.
func (*Envelope) Open(output string) ([]Document, error) {
	nodes, err := kio.ParseAll(output)
	if err != nil {
		return nil, fmt.Errorf("its output is not YAML: %w", err)
	}
	documents := make([]Document, len(nodes))
	for i, n := range nodes {
		meta, err := n.GetMeta()
		if err == nil {
			err = n.PipeE(kyaml.ClearAnnotation(templateAnnotation))
		}
		if err == nil {
			documents[i].Text, err = kio.StringAll(nodes[i : i+1])
		}
		if err != nil {
			return nil, fmt.Errorf("document %d of its output is no Kubernetes object: %w", i+1, err)
		}
		documents[i].Template = meta.Annotations[templateAnnotation]
		if documents[i].Template == "" {
			documents[i].Template = fmt.Sprintf("generated-by-postrender-%d.yaml", i)
		}
	}
	return documents, nil
}
