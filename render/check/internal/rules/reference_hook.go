package rules

import (
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"helm-tweak/model"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/internal/kube"
)

// A need is an object without which a pod cannot start.
type need struct {
	field      model.Path
	kind, name string
}

func needsOf(o probe.Rendered) (needs []need) {
	add := func(field model.Path, kind, name string, optional *bool) {
		if name != "" && (optional == nil || !*optional) {
			needs = append(needs, need{field, kind, name})
		}
	}
	spec := o.PodField.Child("spec")
	if account := o.Pod.Spec.ServiceAccountName; account != "default" {
		add(spec.Child("serviceAccountName"), "ServiceAccount", account, nil)
	}
	for field, c := range o.Containers() {
		for i, from := range c.EnvFrom {
			if ref := from.SecretRef; ref != nil {
				add(field.Child("envFrom").Item(i).Join(model.Keys("secretRef", "name")...), "Secret", ref.Name, ref.Optional)
			} else if ref := from.ConfigMapRef; ref != nil {
				add(field.Child("envFrom").Item(i).Join(model.Keys("configMapRef", "name")...), "ConfigMap", ref.Name, ref.Optional)
			}
		}
		for i, v := range c.Env {
			if v.ValueFrom == nil {
				continue
			}
			if ref := v.ValueFrom.SecretKeyRef; ref != nil {
				add(field.Child("env").Item(i).Join(model.Keys("valueFrom", "secretKeyRef", "name")...), "Secret", ref.Name, ref.Optional)
			} else if ref := v.ValueFrom.ConfigMapKeyRef; ref != nil {
				add(field.Child("env").Item(i).Join(model.Keys("valueFrom", "configMapKeyRef", "name")...), "ConfigMap", ref.Name, ref.Optional)
			}
		}
	}
	for i, v := range o.Pod.Spec.Volumes {
		switch field := spec.Child("volumes").Item(i); {
		case v.PersistentVolumeClaim != nil:
			add(field.Join(model.Keys("persistentVolumeClaim", "claimName")...), "PersistentVolumeClaim", v.PersistentVolumeClaim.ClaimName, nil)
		case !isMounted(o, v.Name): // the kubelet passes over it
		case v.Secret != nil:
			add(field.Join(model.Keys("secret", "secretName")...), "Secret", v.Secret.SecretName, v.Secret.Optional)
		case v.ConfigMap != nil:
			add(field.Join(model.Keys("configMap", "name")...), "ConfigMap", v.ConfigMap.Name, v.ConfigMap.Optional)
		}
	}
	return needs
}

func isMounted(o probe.Rendered, volume string) bool {
	for _, c := range o.Containers() {
		for _, mount := range c.VolumeMounts {
			if mount.Name == volume {
				return true
			}
		}
	}
	return false
}

// preInstallWeight returns the weight of a hook that runs before the install. It reports false for any other object.
func preInstallWeight(o probe.Rendered) (int, bool) {
	events := strings.Split(strings.ReplaceAll(textAt(o.Tree, "metadata", "annotations", release.HookAnnotation), " ", ""), ",")
	weight, _ := strconv.Atoi(textAt(o.Tree, "metadata", "annotations", release.HookWeightAnnotation)) // Helm takes any other text for 0
	return weight, slices.Contains(events, release.HookPreInstall.String())
}

// earlyHooks finds a pod that Helm waits for before the install, and that needs an object which comes later.
func earlyHooks(objects []probe.Rendered) (problems []*probe.Problem) {
	orderedByArgoCD := func(o probe.Rendered) bool {
		return textAt(o.Tree, "metadata", "annotations", "argocd.argoproj.io/hook") != ""
	}
	for _, o := range objects {
		if o.Pod == nil || !o.Manifest.Hook || o.Kind != "Job" && o.Kind != "Pod" {
			continue
		}
		weight, isEarly := preInstallWeight(o)
		if !isEarly || orderedByArgoCD(o) {
			continue
		}
		for _, n := range needsOf(o) {
			made := holders(o, objects, n.kind, n.name)
			if made == nil || o.Faulty(n.field) || slices.ContainsFunc(made, func(m probe.Rendered) bool {
				own, isEarly := preInstallWeight(m)
				return isEarly && own <= weight || orderedByArgoCD(m)
			}) {
				continue
			}
			pr := suspect(o.Object, n.field, "the pre-install hook %s needs the %s %s, which is made only after it, so a first install hangs", o.Name, n.kind, n.name)
			pr.Fault, pr.OnSwitch = kube.Conflict, true
			problems = append(problems, &probe.Problem{Rendered: o, ObjectProblem: pr})
			break
		}
	}
	return problems
}
