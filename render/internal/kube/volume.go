package kube

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// pointerChoices lists the pointer fields of a struct whose fields exclude each other.
func pointerChoices(union any) (choices []choice) {
	value := reflect.ValueOf(union).Elem()
	fields := layoutOf(value.Type()).fields
	for _, name := range sortedKeys(fields) {
		choices = append(choices, choice{name, !value.FieldByIndex(fields[name].Index).IsNil()})
	}
	return choices
}

func (p *place) volume(v *corev1.VolumeSource) {
	p.atMostOne(pointerChoices(v)...) // none at all is an emptyDir
	if s := v.EmptyDir; s != nil && s.SizeLimit != nil {
		p.at("emptyDir", "sizeLimit").amount(corev1.ResourceStorage, *s.SizeLimit)
	}
	p.nodeVolume(v.HostPath, v.NFS)
	if s := v.Secret; s != nil {
		p.at("secret", "secretName").require(s.SecretName != "")
		p.at("secret").mode("defaultMode", s.DefaultMode)
		p.at("secret").keyItems(s.Items, nil)
	}
	if s := v.ConfigMap; s != nil {
		p.at("configMap", "name").require(s.Name != "")
		p.at("configMap").mode("defaultMode", s.DefaultMode)
		p.at("configMap").keyItems(s.Items, nil)
	}
	if s := v.PersistentVolumeClaim; s != nil {
		p.at("persistentVolumeClaim", "claimName").require(s.ClaimName != "")
	}
	if s := v.DownwardAPI; s != nil {
		p.at("downwardAPI").mode("defaultMode", s.DefaultMode)
		p.at("downwardAPI").downwardItems(s.Items, nil)
	}
	if s := v.Projected; s != nil {
		p.at("projected").projected(s)
	}
	if s := v.CSI; s != nil {
		p.at("csi", "driver").driver(s.Driver)
		if s.NodePublishSecretRef != nil {
			p.at("csi", "nodePublishSecretRef", "name").requiredName(dnsSubdomain, "Secret name", s.NodePublishSecretRef.Name)
		}
	}
	if s, at := v.Ephemeral, p.at("ephemeral", "volumeClaimTemplate"); s != nil && at.require(s.VolumeClaimTemplate != nil) {
		at.at("metadata").labelsAndAnnotations(s.VolumeClaimTemplate)
		at.at("spec").claim(&s.VolumeClaimTemplate.Spec)
	}
	if s := v.AWSElasticBlockStore; s != nil {
		p.at("awsElasticBlockStore", "volumeID").require(s.VolumeID != "")
	}
	if s := v.GCEPersistentDisk; s != nil {
		p.at("gcePersistentDisk", "pdName").require(s.PDName != "")
	}
	if s := v.AzureFile; s != nil {
		p.at("azureFile", "secretName").require(s.SecretName != "")
		p.at("azureFile", "shareName").require(s.ShareName != "")
	}
}

// nodeVolume checks the sources that pods and persistent volumes share.
func (p *place) nodeVolume(host *corev1.HostPathVolumeSource, nfs *corev1.NFSVolumeSource) {
	if host != nil && p.at("hostPath", "path").require(host.Path != "") {
		p.at("hostPath", "path").noBacksteps(host.Path)
	}
	if nfs != nil {
		p.at("nfs", "server").require(nfs.Server != "")
		if p.at("nfs", "path").require(nfs.Path != "") {
			p.at("nfs", "path").absolutePath(nfs.Path)
		}
	}
}

func (p *place) driver(name string) {
	if p.requiredName(dnsSubdomain, "driver name", strings.ToLower(name)) && len(name) > 63 {
		p.invalid("has %d characters and the limit is 63", len(name))
	}
}

func (p *place) mode(name string, mode *int32) {
	if mode == nil || *mode >= 0 && *mode <= 0o777 {
		return
	}
	problem := Problem{Message: fmt.Sprintf("%s must be between 0 and 0777 (511), not %d", name, *mode)}
	if octal, err := strconv.ParseUint(fmt.Sprint(*mode), 8, 9); err == nil {
		problem.Message += fmt.Sprintf("; 0%d in decimal is %d", *mode, octal)
		problem.Use, problem.Sure = []any{float64(octal)}, true
	}
	p.at(name).report(problem)
}

// file checks a path inside a volume. Paths is nil where repeats are allowed.
func (p *place) file(path string, paths seen) {
	if !p.require(path != "") {
		return
	}
	p.relativePath(path)
	if strings.HasPrefix(path, "..") {
		p.invalid(`cannot begin with ".."`)
	}
	if paths != nil {
		paths.add(p, "path", path)
	}
}

func (p *place) keyItems(items []corev1.KeyToPath, paths seen) {
	for i, item := range items {
		at := p.at("items").item(i)
		at.at("key").require(item.Key != "")
		at.at("path").file(item.Path, paths)
		at.mode("mode", item.Mode)
	}
}

func (p *place) downwardItems(items []corev1.DownwardAPIVolumeFile, paths seen) {
	for i, item := range items {
		at := p.at("items").item(i)
		at.at("path").file(item.Path, paths)
		at.mode("mode", item.Mode)
		at.exactlyOne(choice{"fieldRef", item.FieldRef != nil}, choice{"resourceFieldRef", item.ResourceFieldRef != nil})
		at.at("fieldRef").fieldRef(item.FieldRef, "metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations")
		if ref := item.ResourceFieldRef; ref != nil {
			at.at("resourceFieldRef", "containerName").require(ref.ContainerName != "")
			at.at("resourceFieldRef").resourceRef(ref)
		}
	}
}

func (p *place) projected(volume *corev1.ProjectedVolumeSource) {
	p.mode("defaultMode", volume.DefaultMode)
	paths := seen{}
	for i, source := range volume.Sources {
		at := p.at("sources").item(i)
		at.atMostOne(pointerChoices(&source)...)
		if s := source.Secret; s != nil {
			at.at("secret", "name").require(s.Name != "")
			at.at("secret").keyItems(s.Items, paths)
		}
		if s := source.ConfigMap; s != nil {
			at.at("configMap", "name").require(s.Name != "")
			at.at("configMap").keyItems(s.Items, paths)
		}
		if s := source.DownwardAPI; s != nil {
			at.at("downwardAPI").downwardItems(s.Items, paths)
		}
		if s := source.ServiceAccountToken; s != nil {
			at.at("serviceAccountToken", "path").file(s.Path, nil)
			if s.ExpirationSeconds != nil {
				between(at.at("serviceAccountToken", "expirationSeconds"), *s.ExpirationSeconds, 600, 1<<32)
			}
		}
	}
}

func (p *place) claim(spec *corev1.PersistentVolumeClaimSpec) {
	p.at("accessModes").accessModes(spec.AccessModes)
	p.at("selector").selector(spec.Selector)
	p.at("resources", "requests", "storage").storage(spec.Resources.Requests)
	p.at("storageClassName").optionalName(dnsSubdomain, "StorageClass name", deref(spec.StorageClassName))
	p.at("volumeAttributesClassName").optionalName(dnsSubdomain, "VolumeAttributesClass name", deref(spec.VolumeAttributesClassName))
	source := func(at *place, group *string, kind, name string) {
		at.at("name").require(name != "")
		at.at("apiGroup").optionalName(dnsSubdomain, "API group", deref(group))
		if at.at("kind").require(kind != "") && deref(group) == "" && kind != "PersistentVolumeClaim" {
			at.at("apiGroup").needed("unless the kind is PersistentVolumeClaim", at.at("kind"))
		}
	}
	// The server drops a lone dataSource of any other kind before validating.
	if s := spec.DataSource; s != nil && (s.Kind == "PersistentVolumeClaim" && deref(s.APIGroup) == "" ||
		s.Kind == "VolumeSnapshot" && deref(s.APIGroup) == "snapshot.storage.k8s.io") {
		source(p.at("dataSource"), s.APIGroup, s.Kind, s.Name)
	}
	if s := spec.DataSourceRef; s != nil {
		source(p.at("dataSourceRef"), s.APIGroup, s.Kind, s.Name)
	}
}

func (p *place) accessModes(modes []corev1.PersistentVolumeAccessMode) {
	if p.require(len(modes) > 0) && slices.Contains(modes, corev1.ReadWriteOncePod) &&
		slices.ContainsFunc(modes, func(m corev1.PersistentVolumeAccessMode) bool { return m != corev1.ReadWriteOncePod }) {
		p.invalid("cannot mix ReadWriteOncePod with other modes")
	}
}

func (p *place) storage(list corev1.ResourceList) {
	size, ok := list[corev1.ResourceStorage]
	if p.require(ok) && size.Sign() <= 0 {
		p.report(Problem{Rule: RuleQuantity, Message: "the size of a volume must be above zero, not " + p.text()})
	}
	p.amount(corev1.ResourceStorage, size)
}

func (p *place) persistentVolume(spec *corev1.PersistentVolumeSpec) {
	p.at("accessModes").accessModes(spec.AccessModes)
	p.at("capacity", "storage").storage(spec.Capacity)
	p.at("storageClassName").optionalName(dnsSubdomain, "StorageClass name", spec.StorageClassName)
	if !p.atMostOne(pointerChoices(&spec.PersistentVolumeSource)...) {
		p.missingOneOf(choice{name: "csi"}, choice{name: "nfs"}, choice{name: "local"}, choice{name: "hostPath"})
	}
	p.nodeVolume(spec.HostPath, spec.NFS)
	if s := spec.CSI; s != nil {
		p.at("csi", "driver").driver(s.Driver)
		p.at("csi", "volumeHandle").require(s.VolumeHandle != "")
	}
	if spec.Local != nil {
		p.at("local", "path").require(spec.Local.Path != "")
		p.at("local", "path").noBacksteps(spec.Local.Path)
		if spec.NodeAffinity == nil {
			p.at("nodeAffinity").needed("for a local volume", p.at("local"))
		}
	}
	if a, at := spec.NodeAffinity, p.at("nodeAffinity", "required"); a != nil && at.require(a.Required != nil) {
		at.nodeSelector(a.Required)
	}
}
