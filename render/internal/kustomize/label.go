package kustomize

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/provider"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"helm-tweak/model/yamltree"
	"helm-tweak/render/internal/manifest"
)

// An Object is one that kustomize has written.
type Object struct {
	Text string
	// Tree, if it is known, is what the API server receives of Text and a line break.
	// No scalar has then changed its type.
	Tree map[string]any
}

// Label adds labels and annotations to the objects of one document, and writes
// each out again as kustomize does.
func Label(document string, labels, annotations map[string]string) ([]Object, error) {
	if c := manifest.CutBlocks(document); c != nil {
		if objects, err := labelWhole(c.Rest, labels, annotations); err == nil && len(objects) == 1 {
			if object, ok := withBlocks(objects[0], c.Blocks); ok {
				return []Object{object}, nil
			}
		}
	}
	return labelWhole(document, labels, annotations)
}

// A writtenBlock is a block's entry as kustomize writes it, or empty if that is not known.
type writtenBlock struct {
	entry    string
	value    any
	hasValue bool
}

var keptBreaks = regexp.MustCompile(`\|\d?\+\n`)

func write(b *manifest.Block) (w writtenBlock) {
	const apiVersion, kind, metadata = "apiVersion: v1\n", "\nkind: Block", "\nmetadata:\n  name: block"
	objects, err := labelWhole(apiVersion+kind+metadata+"\n"+b.Text, nil, nil)
	// The way that a text with its last line breaks is ended depends on what follows.
	if err != nil || len(objects) != 1 || strings.Contains(objects[0].Text, "+\n") && keptBreaks.MatchString(objects[0].Text) {
		return w
	}
	bare := strings.TrimPrefix(strings.Replace(strings.Replace(objects[0].Text, kind, "", 1), metadata, "", 1), apiVersion) + "\n"
	_, w.entry, _ = strings.Cut(bare, "\n")
	if objects[0].Tree != nil { // kustomize changes nothing
		w.value, w.hasValue = b.Value(), true
	} else if !b.MayBeRetyped() {
		w.value, w.hasValue = b.ValueIn(bare)
	}
	return w
}

// withBlocks puts each block, as kustomize writes it, in place of its stand-in's line.
func withBlocks(o Object, blocks []*manifest.Block) (Object, bool) {
	text := o.Text + "\n"
	var pairs []string
	for i, b := range blocks {
		w := manifest.Derive(b, func() writtenBlock { return write(b) })
		key, _, _ := strings.Cut(w.entry, ":")
		line := "\n" + key + ": " + manifest.StandIn(i) + "\n"
		if w.entry == "" || strings.Count(text, line) != 1 {
			return o, false
		}
		pairs = append(pairs, line[1:], w.entry)
		if !w.hasValue || !b.Replace(o.Tree, i, w.value) {
			o.Tree = nil
		}
	}
	o.Text = strings.TrimSuffix(strings.NewReplacer(pairs...).Replace(text), "\n")
	return o, true
}

func labelWhole(document string, labels, annotations map[string]string) ([]Object, error) {
	if tree, ok := plainObject(document); ok && addTexts(tree, "labels", labels) && addTexts(tree, "annotations", annotations) {
		return []Object{{strings.TrimSuffix(yamltree.Format(tree), "\n"), tree}}, nil
	}
	return labelWithLibrary(document, labels, annotations)
}

// plainObject reports false for any document but one object that kustomize takes as it is.
func plainObject(document string) (map[string]any, bool) {
	var top yamlv3.Node
	if strings.Contains(document, "\n---") || strings.Contains(document, "\r") || yamlv3.Unmarshal([]byte(document), &top) != nil || len(top.Content) != 1 {
		return nil, false
	}
	value, _ := yamltree.AsKustomize(top.Content[0])
	tree, _ := value.(map[string]any)
	metadata, _ := tree["metadata"].(map[string]any)
	kind, _ := tree["kind"].(string)
	name, _ := metadata["name"].(string)
	return tree, kind != "" && name != "" && !strings.HasSuffix(kind, "List")
}

// addTexts adds to a map of an object's metadata. It reports false if the object has something else there.
func addTexts(object map[string]any, field string, texts map[string]string) bool {
	metadata := object["metadata"].(map[string]any)
	if _, has := metadata[field]; !has && len(texts) > 0 {
		metadata[field] = map[string]any{}
	}
	entries, ok := metadata[field].(map[string]any)
	for key, text := range texts {
		if ok = ok && isKey(key) && isWord(text); ok {
			entries[key] = text
		}
	}
	return ok || len(texts) == 0
}

var isWord = regexp.MustCompile(`^[A-Za-z0-9][\w./-]{0,99}$`).MatchString

// isKey is true only for what kustomize cannot take for a number or a date.
func isKey(key string) bool { return isWord(key) && strings.Contains(key, "/") }

func labelWithLibrary(document string, labels, annotations map[string]string) (objects []Object, err error) {
	defer guard(&err)
	resources, err := provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes([]byte(document))
	if err != nil {
		return nil, err
	}
	for _, r := range resources {
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			err = errors.Join(err, r.PipeE(kyaml.SetLabel(key, labels[key])))
		}
		for _, key := range slices.Sorted(maps.Keys(annotations)) {
			err = errors.Join(err, r.PipeE(kyaml.SetAnnotation(key, annotations[key])))
		}
		data, writeErr := r.AsYAML()
		objects, err = append(objects, Object{Text: strings.TrimSuffix(string(data), "\n")}), errors.Join(err, writeErr)
	}
	return objects, err
}
