// Package kustomize does to manifests what Flux does after Helm, with the
// library that Flux uses.
package kustomize

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"helm-tweak/model"
	"helm-tweak/render/internal/manifest"
)

// building serialises builds, which share the library's OpenAPI schema.
var building sync.Mutex

// Build applies the patches and images of one post-renderer. It reads no file
// and no URL: nothing else of the specification reaches kustomize.
func Build(manifests string, spec model.Values) (out string, err error) {
	defer guard(&err)
	var patches []any
	list, _ := spec["patches"].([]any)
	for _, item := range list {
		patch, _ := item.(model.Values)
		patches = append(patches, model.Values{"patch": patch["patch"], "target": patch["target"]})
	}
	// The two fields that the betas of Flux's API had.
	list, _ = spec["patchesStrategicMerge"].([]any)
	for _, item := range list {
		patches = append(patches, model.Values{"patch": model.FormatJSON(item, "")})
	}
	list, _ = spec["patchesJson6902"].([]any)
	for _, item := range list {
		patch, _ := item.(model.Values)
		patches = append(patches, model.Values{"patch": model.FormatJSON(patch["patch"], ""), "target": patch["target"]})
	}
	const input = "helm-output.yaml"
	config := model.Values{"resources": []any{input}, "patches": patches, "images": spec["images"]}

	files := filesys.MakeFsInMemory()
	if err := errors.Join(files.WriteFile(input, []byte(manifests)), files.WriteFile("kustomization.yaml", []byte(model.FormatJSON(config, "")))); err != nil {
		return "", err
	}
	building.Lock()
	defer building.Unlock()
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, ".")
	if err != nil {
		return "", err
	}
	data, err := resources.AsYaml()
	return string(data), err
}

// Label adds labels and annotations to the objects of one document, and writes
// each out again as kustomize does.
func Label(document string, labels, annotations map[string]string) ([]string, error) {
	if c := manifest.CutBlocks(document); c != nil {
		if objects, err := label(c.Rest, labels, annotations); err == nil && len(objects) == 1 {
			if text, ok := withBlocks(objects[0]+"\n", c.Blocks); ok {
				return []string{strings.TrimSuffix(text, "\n")}, nil
			}
		}
	}
	return label(document, labels, annotations)
}

// withBlocks puts each block, as kustomize writes it, in place of its stand-in's line.
func withBlocks(text string, blocks []*manifest.Block) (string, bool) {
	type written string
	var pairs []string
	for i, b := range blocks {
		entry := manifest.Derive(b, func() written {
			const apiVersion, kind, metadata = "apiVersion: v1\n", "\nkind: Block", "\nmetadata:\n  name: block"
			objects, err := label(apiVersion+kind+metadata+"\n"+b.Text, nil, nil)
			// The way that a text with its last line breaks is ended depends on what follows.
			if err != nil || len(objects) != 1 || strings.Contains(objects[0], "+\n") && keptBreaks.MatchString(objects[0]) {
				return ""
			}
			bare := strings.Replace(strings.Replace(objects[0], kind, "", 1), metadata, "", 1)
			_, entry, _ := strings.Cut(strings.TrimPrefix(bare, apiVersion), "\n")
			return written(entry + "\n")
		})
		key, _, _ := strings.Cut(string(entry), ":")
		line := "\n" + key + ": " + manifest.StandIn(i)
		if entry == "" || strings.Count(text, line+"\n") != 1 {
			return "", false
		}
		pairs = append(pairs, line, "\n"+strings.TrimSuffix(string(entry), "\n"))
	}
	return strings.NewReplacer(pairs...).Replace(text), true
}

var keptBreaks = regexp.MustCompile(`\|\d?\+\n`)

func label(document string, labels, annotations map[string]string) (objects []string, err error) {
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
		objects, err = append(objects, strings.TrimSuffix(string(data), "\n")), errors.Join(err, writeErr)
	}
	return objects, err
}

// guard turns the library's panics on malformed objects into errors.
func guard(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%v", r)
	}
}
