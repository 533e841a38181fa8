package upgrade

import (
	"encoding/base64"
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"

	"helm-tweak/model"
	"helm-tweak/render/internal/kube"
)

// Normal returns an object as the server spells it, but for the defaults that it adds.
func Normal(object model.Values) model.Values {
	if entries, _ := object["stringData"].(model.Values); object["kind"] == "Secret" && object["apiVersion"] == "v1" {
		object = model.Without(object, model.Keys("stringData"))
		for name, value := range entries {
			text, _ := value.(string)
			object = model.With(object, model.Keys("data", name), base64.StdEncoding.EncodeToString([]byte(text)))
		}
	}
	return kube.Canonical(object)
}

// serverDefaults holds what a missing field means, by the field's name, among the fields that cannot change.
var serverDefaults = map[string]any{
	"podManagementPolicy": "OrderedReady", "completionMode": "NonIndexed", "volumeMode": "Filesystem",
	"type": "Opaque", "reclaimPolicy": "Delete", "volumeBindingMode": "Immediate",
	"apiVersion": "v1", "kind": "PersistentVolumeClaim", "attachRequired": true, "preemptionPolicy": "PreemptLowerPriority",
	"protocol": "TCP", "dnsPolicy": "ClusterFirst", "schedulerName": "default-scheduler", "restartPolicy": "Always",
	"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "terminationGracePeriodSeconds": int64(30),
	"hostNetwork": false, "hostPID": false, "hostIPC": false, "readOnly": false, "defaultMode": int64(0o644),
}

// significant drops what the server treats as absent: empty values and its own
// defaults. Sizes get the spelling that the server stores.
func significant(name string, v any) any {
	switch node := v.(type) {
	case model.Values:
		kept := model.Values{}
		for k, child := range node {
			if child = significant(k, child); child != nil {
				kept[k] = child
			}
		}
		v = kept
	case []any:
		if name == "volumeLifecycleModes" && model.Equal(node, []any{"Persistent"}) {
			return nil
		}
		kept := make([]any, len(node))
		for i, child := range node {
			kept[i] = significant("", child)
		}
		v = kept
	default:
		if q, err := resource.ParseQuantity(fmt.Sprint(v)); err == nil && (name == "storage" || name == "cpu" || name == "memory") {
			return q.String()
		}
		if v == "" && name != "storageClassName" || model.Equal(v, serverDefaults[name]) {
			return nil
		}
		return v
	}
	if model.IsLeaf(v) {
		return nil
	}
	return v
}
