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

func checkVolume(p *place, v *corev1.VolumeSource) {
	p.atMostOne(pointerChoices(v)...) // none at all is an emptyDir
	if s := v.EmptyDir; s != nil && s.SizeLimit != nil {
		checkAmount(p.at("emptyDir", "sizeLimit"), corev1.ResourceStorage, *s.SizeLimit)
	}
	checkNodeVolume(p, v.HostPath, v.NFS)
	if s := v.Secret; s != nil {
		p.at("secret", "secretName").require(s.SecretName != "")
		checkMode(p.at("secret"), "defaultMode", s.DefaultMode)
		checkKeyItems(p.at("secret"), s.Items, nil)
	}
	if s := v.ConfigMap; s != nil {
		p.at("configMap", "name").require(s.Name != "")
		checkMode(p.at("configMap"), "defaultMode", s.DefaultMode)
		checkKeyItems(p.at("configMap"), s.Items, nil)
	}
	if s := v.PersistentVolumeClaim; s != nil {
		p.at("persistentVolumeClaim", "claimName").require(s.ClaimName != "")
	}
	if s := v.DownwardAPI; s != nil {
		checkMode(p.at("downwardAPI"), "defaultMode", s.DefaultMode)
		checkDownwardItems(p.at("downwardAPI"), s.Items, nil)
	}
	if s := v.Projected; s != nil {
		checkProjected(p.at("projected"), s)
	}
	if s := v.CSI; s != nil {
		checkDriver(p.at("csi", "driver"), s.Driver)
		if s.NodePublishSecretRef != nil {
			p.at("csi", "nodePublishSecretRef", "name").requiredName(dnsSubdomain, "Secret name", s.NodePublishSecretRef.Name)
		}
	}
	if s, at := v.Ephemeral, p.at("ephemeral", "volumeClaimTemplate"); s != nil {
		at.require(s.VolumeClaimTemplate != nil)
		if s.VolumeClaimTemplate != nil {
			checkLabelsAndAnnotations(at.at("metadata"), s.VolumeClaimTemplate)
			checkClaim(at.at("spec"), &s.VolumeClaimTemplate.Spec)
		}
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

// checkNodeVolume checks the sources that pods and persistent volumes share.
func checkNodeVolume(p *place, host *corev1.HostPathVolumeSource, nfs *corev1.NFSVolumeSource) {
	if host != nil {
		p.at("hostPath", "path").require(host.Path != "")
		checkNoBacksteps(p.at("hostPath", "path"), host.Path)
	}
	if nfs != nil {
		p.at("nfs", "server").require(nfs.Server != "")
		p.at("nfs", "path").require(nfs.Path != "")
		if nfs.Path != "" {
			checkAbsolutePath(p.at("nfs", "path"), nfs.Path)
		}
	}
}

func checkDriver(p *place, name string) {
	valid := p.requiredName(dnsSubdomain, "driver name", strings.ToLower(name))
	if valid && len(name) > 63 {
		p.invalid("has %d characters and the limit is 63", len(name))
	}
}

func checkMode(p *place, name string, mode *int32) {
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

// checkFile checks a path inside a volume. Paths is nil where repeats are allowed.
func checkFile(p *place, path string, paths seen) {
	p.require(path != "")
	if path == "" {
		return
	}
	checkRelativePath(p, path)
	if strings.HasPrefix(path, "..") {
		p.invalid(`cannot begin with ".."`)
	}
	if paths != nil {
		paths.add(p, "path", path)
	}
}

func checkKeyItems(p *place, items []corev1.KeyToPath, paths seen) {
	for i, item := range items {
		at := p.at("items").item(i)
		at.at("key").require(item.Key != "")
		checkFile(at.at("path"), item.Path, paths)
		checkMode(at, "mode", item.Mode)
	}
}

func checkDownwardItems(p *place, items []corev1.DownwardAPIVolumeFile, paths seen) {
	for i, item := range items {
		at := p.at("items").item(i)
		checkFile(at.at("path"), item.Path, paths)
		checkMode(at, "mode", item.Mode)
		at.exactlyOne(choice{"fieldRef", item.FieldRef != nil}, choice{"resourceFieldRef", item.ResourceFieldRef != nil})
		checkFieldRef(at.at("fieldRef"), item.FieldRef, "metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations")
		if ref := item.ResourceFieldRef; ref != nil {
			at.at("resourceFieldRef", "containerName").require(ref.ContainerName != "")
			checkResourceRef(at.at("resourceFieldRef"), ref)
		}
	}
}

func checkProjected(p *place, volume *corev1.ProjectedVolumeSource) {
	checkMode(p, "defaultMode", volume.DefaultMode)
	paths := seen{}
	for i, source := range volume.Sources {
		at := p.at("sources").item(i)
		at.atMostOne(pointerChoices(&source)...)
		if s := source.Secret; s != nil {
			at.at("secret", "name").require(s.Name != "")
			checkKeyItems(at.at("secret"), s.Items, paths)
		}
		if s := source.ConfigMap; s != nil {
			at.at("configMap", "name").require(s.Name != "")
			checkKeyItems(at.at("configMap"), s.Items, paths)
		}
		if s := source.DownwardAPI; s != nil {
			checkDownwardItems(at.at("downwardAPI"), s.Items, paths)
		}
		if s := source.ServiceAccountToken; s != nil {
			checkFile(at.at("serviceAccountToken", "path"), s.Path, nil)
			if s.ExpirationSeconds != nil {
				between(at.at("serviceAccountToken", "expirationSeconds"), *s.ExpirationSeconds, 600, 1<<32)
			}
		}
	}
}

func checkClaim(p *place, spec *corev1.PersistentVolumeClaimSpec) {
	checkAccessModes(p.at("accessModes"), spec.AccessModes)
	checkSelector(p.at("selector"), spec.Selector)
	checkStorage(p.at("resources", "requests", "storage"), spec.Resources.Requests)
	p.at("storageClassName").optionalName(dnsSubdomain, "StorageClass name", deref(spec.StorageClassName))
	p.at("volumeAttributesClassName").optionalName(dnsSubdomain, "VolumeAttributesClass name", deref(spec.VolumeAttributesClassName))
	source := func(at *place, group *string, kind, name string) {
		at.at("name").require(name != "")
		at.at("apiGroup").optionalName(dnsSubdomain, "API group", deref(group))
		at.at("kind").require(kind != "")
		if kind != "" && deref(group) == "" && kind != "PersistentVolumeClaim" {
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

func checkAccessModes(p *place, modes []corev1.PersistentVolumeAccessMode) {
	p.require(len(modes) > 0)
	if slices.Contains(modes, corev1.ReadWriteOncePod) &&
		slices.ContainsFunc(modes, func(m corev1.PersistentVolumeAccessMode) bool { return m != corev1.ReadWriteOncePod }) {
		p.invalid("cannot mix ReadWriteOncePod with other modes")
	}
}

func checkStorage(p *place, list corev1.ResourceList) {
	size, ok := list[corev1.ResourceStorage]
	p.require(ok)
	if ok && size.Sign() <= 0 {
		p.report(Problem{Rule: RuleQuantity, Message: "the size of a volume must be above zero, not " + p.text()})
	}
	checkAmount(p, corev1.ResourceStorage, size)
}

func checkPersistentVolume(p *place, spec *corev1.PersistentVolumeSpec) {
	checkAccessModes(p.at("accessModes"), spec.AccessModes)
	checkStorage(p.at("capacity", "storage"), spec.Capacity)
	for _, name := range sortedKeys(spec.Capacity) {
		if name != corev1.ResourceStorage {
			p.at("capacity", string(name)).report(Problem{Fault: Unknown, Message: "a volume's capacity may hold only storage, not " + Show(string(name))})
		}
	}
	p.at("storageClassName").optionalName(dnsSubdomain, "StorageClass name", spec.StorageClassName)
	hasSource := p.atMostOne(pointerChoices(&spec.PersistentVolumeSource)...)
	if !hasSource {
		p.missingOneOf(choice{name: "csi"}, choice{name: "nfs"}, choice{name: "local"}, choice{name: "hostPath"})
	}
	checkNodeVolume(p, spec.HostPath, spec.NFS)
	if s := spec.CSI; s != nil {
		checkDriver(p.at("csi", "driver"), s.Driver)
		p.at("csi", "volumeHandle").require(s.VolumeHandle != "")
	}
	if spec.Local != nil {
		p.at("local", "path").require(spec.Local.Path != "")
		checkNoBacksteps(p.at("local", "path"), spec.Local.Path)
		if spec.NodeAffinity == nil {
			p.at("nodeAffinity").needed("for a local volume", p.at("local"))
		}
	}
	if a, at := spec.NodeAffinity, p.at("nodeAffinity", "required"); a != nil {
		at.require(a.Required != nil)
		if a.Required != nil {
			checkNodeSelector(at, a.Required)
		}
	}
}
