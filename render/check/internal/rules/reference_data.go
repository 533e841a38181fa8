package rules

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
	"helm-tweak/render/internal/spelling"
)

// holders returns the release's Secrets or ConfigMaps of a name, in the namespace of an object.
func holders(from probe.Rendered, objects []probe.Rendered, kind, name string) (found []probe.Rendered) {
	for _, o := range objects {
		if o.Name == name && o.Kind == kind && o.Typed != nil && o.Beside(from.Object) {
			found = append(found, o)
		}
	}
	return found
}

// dataKeys returns the keys of a Secret or ConfigMap of the release, sorted. It is
// nil if there is none, or if something in the cluster may add to it: it is
// empty, a token, or has an annotation that may ask a controller to fill it.
func dataKeys(from probe.Rendered, objects []probe.Rendered, kind, name string) (keys []string) {
	for _, o := range holders(from, objects, kind, name) {
		if len(o.Problems) > 0 || textAt(o.Tree, "type") == string(corev1.SecretTypeServiceAccountToken) {
			return nil
		}
		annotations, _ := probe.ValueAt(o.Tree, model.Keys("metadata", "annotations")).(model.Values)
		for annotation := range annotations {
			if slices.ContainsFunc(fillingWords, func(word string) bool { return strings.Contains(annotation, word) }) {
				return nil
			}
		}
		for _, section := range []string{"data", "stringData", "binaryData"} {
			entries, _ := o.Tree[section].(model.Values)
			keys = slices.AppendSeq(keys, maps.Keys(entries))
		}
	}
	slices.Sort(keys)
	return keys
}

// checkDataKeys follows a pod's variables and volume items into the release's own Secrets and ConfigMaps.
func checkDataKeys(o probe.Rendered, objects []probe.Rendered, dangling danglingFunc) {
	held := map[[2]string][]string{}
	need := func(field model.Path, kind, name, key string, optional *bool) {
		if optional != nil && *optional || key == "" {
			return
		}
		keys, asked := held[[2]string{kind, name}]
		if !asked {
			keys = dataKeys(o, objects, kind, name)
			held[[2]string{kind, name}] = keys
		}
		if _, has := slices.BinarySearch(keys, key); has || keys == nil {
			return
		}
		instead := nearestName(key, keys)
		for _, other := range keys {
			if instead == nil && spelling.Akin(key, other) {
				instead = []any{other}
			}
		}
		dangling(field.Child("key"), instead, "the release's %s %s has no key %s, so the pod cannot start", kind, name, kube.Show(key))
	}
	for field, c := range o.Containers() {
		for i, v := range c.Env {
			if v.ValueFrom == nil {
				continue
			}
			if ref := v.ValueFrom.SecretKeyRef; ref != nil {
				need(field.Child("env").Item(i).Join(model.Keys("valueFrom", "secretKeyRef")...), "Secret", ref.Name, ref.Key, ref.Optional)
			} else if ref := v.ValueFrom.ConfigMapKeyRef; ref != nil {
				need(field.Child("env").Item(i).Join(model.Keys("valueFrom", "configMapKeyRef")...), "ConfigMap", ref.Name, ref.Key, ref.Optional)
			}
		}
	}
	needAll := func(field model.Path, kind, name string, items []corev1.KeyToPath, optional *bool) {
		for i, item := range items {
			need(field.Child("items").Item(i), kind, name, item.Key, optional)
		}
	}
	for i, v := range o.Pod.Spec.Volumes {
		switch field := o.PodField.Child("spec").Child("volumes").Item(i); {
		case v.Secret != nil:
			needAll(field.Child("secret"), "Secret", v.Secret.SecretName, v.Secret.Items, v.Secret.Optional)
		case v.ConfigMap != nil:
			needAll(field.Child("configMap"), "ConfigMap", v.ConfigMap.Name, v.ConfigMap.Items, v.ConfigMap.Optional)
		case v.Projected != nil:
			for j, source := range v.Projected.Sources {
				if at := field.Child("projected").Child("sources").Item(j); source.Secret != nil {
					needAll(at.Child("secret"), "Secret", source.Secret.Name, source.Secret.Items, source.Secret.Optional)
				} else if source.ConfigMap != nil {
					needAll(at.Child("configMap"), "ConfigMap", source.ConfigMap.Name, source.ConfigMap.Items, source.ConfigMap.Optional)
				}
			}
		}
	}
}
