package kube

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"helm-tweak/model"
)

// MostAnnotationBytes is what the keys and values of one object's annotations may total.
const MostAnnotationBytes = apivalidation.TotalAnnotationSizeLimitB

// OutgrowsLastApplied reports whether Argo CD applies an object on the client
// side, and the copy that this keeps in an annotation is too large.
func (a Apply) OutgrowsLastApplied(tree map[string]any) bool {
	found, _ := model.Lookup(tree, model.Keys("metadata", "annotations"))
	annotations, _ := found.(map[string]any)
	options, _ := annotations["argocd.argoproj.io/sync-options"].(string)
	if !a.ArgoCD || a.IsServerSide(tree) || slices.Contains(strings.Split(strings.ReplaceAll(options, " ", ""), ","), "Replace=true") {
		return false
	}
	copied, _ := json.Marshal(tree) // it was decoded from YAML
	size := len(corev1.LastAppliedConfigAnnotation) + len(copied)
	for key, value := range annotations {
		text, _ := value.(string)
		size += len(key) + len(text)
	}
	return size > MostAnnotationBytes
}
