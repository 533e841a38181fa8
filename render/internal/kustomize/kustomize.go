// Package kustomize does to manifests what Flux does after Helm, with the
// library that Flux uses.
package kustomize

import (
	"errors"
	"fmt"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"helm-tweak/model"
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

// guard turns the library's panics on malformed objects into errors.
func guard(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%v", r)
	}
}
