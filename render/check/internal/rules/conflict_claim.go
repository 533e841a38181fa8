package rules

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"helm-tweak/model"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/probe"
)

// sharedClaims notes a Deployment that runs several pods at once on a claim which one node at a time can mount.
// That works for as long as they land on the same node.
func sharedClaims(p *Pass) {
	for _, w := range p.Base.Objects {
		deployment, ok := w.Typed.(*appsv1.Deployment)
		if !ok || len(w.Problems) > 0 || staysOnOneNode(w.Pod.Spec) {
			continue
		}
		for i, v := range w.Pod.Spec.Volumes {
			if v.PersistentVolumeClaim == nil {
				continue
			}
			claims := holders(w, p.Base.Objects, "PersistentVolumeClaim", v.PersistentVolumeClaim.ClaimName)
			if len(claims) != 1 {
				continue
			}
			modes := claims[0].Typed.(*corev1.PersistentVolumeClaim).Spec.AccessModes
			if len(modes) == 0 || slices.Contains(modes, corev1.ReadWriteMany) || slices.Contains(modes, corev1.ReadOnlyMany) {
				continue
			}
			cause, message := overlapOf(w, deployment, p.Base.Objects)
			if message == "" {
				break
			}
			volume := fieldOf{w, w.PodField.Child("spec").Child("volumes").Item(i).Child("persistentVolumeClaim")}
			if key := p.changedKeyBehind(cause, fieldOf{claims[0], model.Keys("spec", "accessModes")}, volume); key != nil {
				f := note(key, fmt.Sprintf("the claim %s is %s, and %s", claims[0].Name, modes[0], message))
				f.Targets = append(f.Targets, p.Base.Target(w, volume.field))
				p.report(f)
			}
			break
		}
	}
}

func staysOnOneNode(spec corev1.PodSpec) bool {
	return spec.NodeName != "" || spec.NodeSelector[corev1.LabelHostname] != "" ||
		spec.Affinity != nil && spec.Affinity.PodAffinity != nil && len(spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0
}

// overlapOf says why a Deployment has several pods at once, with the field that decides that, or returns "".
func overlapOf(w probe.Rendered, d *appsv1.Deployment, objects []probe.Rendered) (fieldOf, string) {
	for _, scaler := range objects {
		if most, _ := probe.ValueAt(scaler.Tree, model.Keys("spec", "maxReplicas")).(int64); most > 1 && scales(scaler, w) {
			return fieldOf{scaler, model.Keys("spec", "maxReplicas")}, "an autoscaler adds pods; one on another node cannot mount it"
		}
	}
	if n := d.Spec.Replicas; n != nil && *n > 1 {
		return fieldOf{w, model.Keys("spec", "replicas")}, fmt.Sprintf("%d pods share it; one on another node cannot mount it", *n)
	} else if n != nil && *n == 0 || d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return fieldOf{}, ""
	}
	if rolling := d.Spec.Strategy.RollingUpdate; rolling != nil {
		surge, noSurge := intstr.GetScaledValueFromIntOrPercent(rolling.MaxSurge, 1, true)
		if down, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, 1, false); down > 0 || noSurge == nil && surge == 0 {
			return fieldOf{}, "" // the old pod need not wait for the new one
		}
	}
	return fieldOf{w, model.Keys("spec", "strategy")}, "a rolling update keeps the old pod until the new one is ready, which on another node it never is; the strategy Recreate avoids that"
}

// changedKeyBehind returns the first value of the user's that is written into one of some fields, or switches it on, or nil.
func (p *Pass) changedKeyBehind(places ...fieldOf) model.Path {
	trace := p.Trace()
	if trace == nil {
		return nil
	}
	var written, switches []model.Path
	for _, at := range places {
		first, last := at.Lines(at.field)
		for line := first; line <= last && probe.Has(at.Tree, at.field); line++ {
			origin := trace.Origin(render.Line{Manifest: at.Index, Line: line})
			written, switches = append(written, origin.Keys...), append(switches, origin.Switches...)
		}
	}
	for _, key := range append(written, switches...) {
		if p.Sets(key) && p.changes(key) {
			return key
		}
	}
	return nil
}
