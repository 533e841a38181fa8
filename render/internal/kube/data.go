package kube

import (
	"encoding/json"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
)

// dataSet checks the keys of a ConfigMap or Secret and sums their sizes.
type dataSet struct {
	size, largestSize int
	largest           *place
}

func addData[V string | []byte](set *dataSet, p *place, data map[string]V) {
	for _, key := range sortedKeys(data) {
		if reason := dataKey.fault(key); reason != "" {
			p.at(key).report(Problem{
				Rule: RuleName, Fault: BadKey, Use: dataKey.repairs(key),
				Message: fmt.Sprintf("%s is not a valid %s key: %s", Show(key), p.v.object.Kind, reason),
			})
		}
		size := len(data[key])
		set.size += size
		if size > set.largestSize {
			set.largest, set.largestSize = p.at(key), size
		}
	}
}

func (set *dataSet) checkSize() {
	if set.size > corev1.MaxSecretSize {
		set.largest.invalid("takes the %s to %d bytes, and the limit is %d", set.largest.v.object.Kind, set.size, corev1.MaxSecretSize)
	}
}

func checkConfigMap(p *place, m *corev1.ConfigMap) {
	var set dataSet
	addData(&set, p.at("data"), m.Data)
	addData(&set, p.at("binaryData"), m.BinaryData)
	set.checkSize()
	for _, key := range sortedKeys(m.BinaryData) {
		if _, ok := m.Data[key]; ok {
			p.at("binaryData", key).forbid("in both data and binaryData", p.at("data", key))
		}
	}
}

func checkSecret(p *place, s *corev1.Secret) {
	data := map[string][]byte{}
	maps.Copy(data, s.Data)
	for key, text := range s.StringData {
		delete(s.Data, key)
		data[key] = []byte(text)
	}
	var set dataSet
	addData(&set, p.at("data"), s.Data)
	addData(&set, p.at("stringData"), s.StringData)
	set.checkSize()
	at := func(key string) *place {
		if _, ok := s.StringData[key]; ok {
			return p.at("stringData", key)
		}
		return p.at("data", key)
	}
	has := func(key string) bool { _, ok := data[key]; return ok }
	need := func(key string, given bool) bool {
		if !given {
			at(key).report(Problem{Fault: Missing, Message: fmt.Sprintf("a Secret of type %s needs the key %s", s.Type, key)}, p.at("type"), p.at("stringData", key))
		}
		return given
	}
	switch s.Type {
	case corev1.SecretTypeTLS:
		need(corev1.TLSCertKey, has(corev1.TLSCertKey))
		need(corev1.TLSPrivateKeyKey, has(corev1.TLSPrivateKeyKey))
	case corev1.SecretTypeSSHAuth:
		need(corev1.SSHAuthPrivateKey, len(data[corev1.SSHAuthPrivateKey]) > 0)
	case corev1.SecretTypeBasicAuth:
		need(corev1.BasicAuthPasswordKey, has(corev1.BasicAuthUsernameKey) || has(corev1.BasicAuthPasswordKey))
	case corev1.SecretTypeDockerConfigJson, corev1.SecretTypeDockercfg:
		key := corev1.DockerConfigJsonKey
		if s.Type == corev1.SecretTypeDockercfg {
			key = corev1.DockerConfigKey
		}
		if need(key, has(key)) && json.Unmarshal(data[key], &map[string]json.RawMessage{}) != nil {
			at(key).invalid("must hold a JSON object")
		}
	case corev1.SecretTypeServiceAccountToken:
		if s.Annotations[corev1.ServiceAccountNameKey] == "" {
			p.at("metadata", "annotations", corev1.ServiceAccountNameKey).needed("in a service account token", p.at("type"))
		}
	}
}
