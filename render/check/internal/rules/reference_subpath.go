package rules

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// filesOf returns the paths in a volume of a ConfigMap or Secret, or nil if they are not known.
func filesOf(o probe.Rendered, v corev1.Volume, objects []probe.Rendered) (paths []string, kind, name string) {
	var items []corev1.KeyToPath
	switch {
	case v.ConfigMap != nil:
		kind, name, items = "ConfigMap", v.ConfigMap.Name, v.ConfigMap.Items
	case v.Secret != nil:
		kind, name, items = "Secret", v.Secret.SecretName, v.Secret.Items
	default:
		return nil, "", ""
	}
	if len(items) == 0 {
		return dataKeys(o, objects, kind, name), kind, name
	}
	for _, item := range items {
		paths = append(paths, path.Clean(item.Path))
	}
	return paths, kind, name
}

// checkSubPaths finds a mount of a file that its volume lacks. The kubelet then makes a folder of that name.
func checkSubPaths(o probe.Rendered, objects []probe.Rendered, dangling danglingFunc) {
	for field, c := range o.Containers() {
		for i, mount := range c.VolumeMounts {
			at := slices.IndexFunc(o.Pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
			wanted := path.Clean(mount.SubPath)
			if at < 0 || wanted == "." || strings.HasPrefix(wanted, "..") {
				continue
			}
			paths, kind, name := filesOf(o, o.Pod.Spec.Volumes[at], objects)
			if paths != nil && !slices.ContainsFunc(paths, func(p string) bool { return p == wanted || strings.HasPrefix(p, wanted+"/") }) {
				dangling(field.Child("volumeMounts").Item(i).Child("subPath"), nearestName(wanted, paths),
					"the volume of the %s %s has no file %s, so an empty folder is mounted in its place", kind, name, kube.Show(mount.SubPath))
			}
		}
	}
}
