package diff

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"helm-tweak/model"
)

// immutable lists, by kind, the fields that the API server refuses to update.
var immutable = map[string][]string{
	"Deployment":            {"spec.selector"},
	"DaemonSet":             {"spec.selector"},
	"ReplicaSet":            {"spec.selector"},
	"StatefulSet":           {"spec.selector", "spec.volumeClaimTemplates", "spec.serviceName", "spec.podManagementPolicy"},
	"Job":                   {"spec.selector", "spec.template", "spec.completionMode"},
	"PersistentVolumeClaim": {"spec.accessModes", "spec.volumeMode", "spec.selector", "spec.dataSource"},
	"RoleBinding":           {"roleRef.kind", "roleRef.name"},
	"ClusterRoleBinding":    {"roleRef.kind", "roleRef.name"},
	"Secret":                {"type"},
	"StorageClass":          {"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"},
	"PriorityClass":         {"value"},
	"IngressClass":          {"spec.controller"},
}

// setOnce lists fields that cannot change from one given value to another.
var setOnce = map[string][]string{
	"Service":               {"spec.clusterIP"},
	"PersistentVolumeClaim": {"spec.storageClassName", "spec.volumeName"},
}

// serverDefaults holds what a missing field means, by the field's name.
var serverDefaults = map[string]string{
	"podManagementPolicy": "OrderedReady", "completionMode": "NonIndexed", "volumeMode": "Filesystem",
	"type": "Opaque", "reclaimPolicy": "Delete", "volumeBindingMode": "Immediate",
	"apiVersion": "v1", "kind": "PersistentVolumeClaim",
}

// refusals says why the API server would refuse to turn one object into the other.
func refusals(before, after model.Values) []string {
	kind, _ := after["kind"].(string)
	if group, _ := after["apiVersion"].(string); strings.Contains(group, ".") && !strings.Contains(group, ".k8s.io/") {
		return nil // a custom resource that shares a built-in kind's name
	}
	both := func(field string) (old, now any) {
		p := model.Keys(strings.Split(field, ".")...)
		old, _ = model.Lookup(before, p)
		now, _ = model.Lookup(after, p)
		return significant(p.Last().Key(), old), significant(p.Last().Key(), now)
	}
	fields := immutable[kind]
	if before["immutable"] == true {
		fields = slices.Concat(fields, []string{"data", "stringData", "binaryData", "immutable"})
	}
	var reasons []string
	for _, field := range slices.Concat(fields, setOnce[kind]) {
		old, now := both(field)
		if !model.Equal(old, now) && (slices.Contains(fields, field) || old != nil && now != nil) {
			reasons = append(reasons, fmt.Sprintf("an upgrade cannot change %s of a %s; it must be deleted first", field, kind))
		}
	}
	old, now := both("spec.resources.requests.storage")
	was, errOld := resource.ParseQuantity(fmt.Sprint(old))
	is, errNow := resource.ParseQuantity(fmt.Sprint(now))
	if kind == "PersistentVolumeClaim" && errOld == nil && errNow == nil && is.Cmp(was) < 0 {
		reasons = append(reasons, "an upgrade cannot shrink a PersistentVolumeClaim")
	}
	return reasons
}

// significant drops what the server treats as absent: empty values and its own
// defaults. Sizes get the spelling that the server stores.
func significant(name string, v any) any {
	switch node := v.(type) {
	case model.Values:
		kept := model.Values{}
		for k, child := range node {
			child = significant(k, child)
			if child != nil {
				kept[k] = child
			}
		}
		v = kept
	case []any:
		kept := make([]any, len(node))
		for i, child := range node {
			kept[i] = significant("", child)
		}
		v = kept
	case string:
		if q, err := resource.ParseQuantity(node); err == nil && name == "storage" {
			return q.String()
		}
		if node == serverDefaults[name] {
			return nil
		}
		return v
	default:
		return v
	}
	if model.IsLeaf(v) {
		return nil
	}
	return v
}
