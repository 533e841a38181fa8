package render

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"gopkg.in/yaml.v3"
	"helm.sh/helm/v3/pkg/chart"

	"helm-tweak/model"
)

// Relock returns a chart's lock as helm dependency update leaves it once the chart asks for
// another version of a dependency. before and after are its Chart.yaml or requirements.yaml.
func Relock(lock, before, after *model.Document, name, version string, now time.Time) (*model.Document, error) {
	if digest, err := lockDigest(before, lock); err != nil || digest != lock.Values()["digest"] {
		return nil, errors.New("it was out of date already")
	}
	lock, err := AskFor(lock, name, version)
	if err != nil {
		return nil, err
	}
	digest, err := lockDigest(after, lock)
	if err != nil {
		return nil, err
	}
	return lock.Apply(model.Set(model.Keys("digest"), digest), model.Set(model.Keys("generated"), now.Format(time.RFC3339Nano)))
}

// lockDigest is the one by which Helm tells that a lock belongs to some dependencies. Its own function is internal.
func lockDigest(metadata, lock *model.Document) (string, error) {
	var both [2][]*chart.Dependency
	for i, doc := range []*model.Document{metadata, lock} {
		var file chart.Lock
		if err := yaml.Unmarshal(doc.Bytes(), &file); err != nil {
			return "", err
		}
		both[i] = file.Dependencies
	}
	for i, d := range both[0] {
		if d != nil && isNickname(d.Repository) && i < len(both[1]) && both[1][i] != nil { // Helm puts the address in its place first
			d.Repository = both[1][i].Repository
		}
	}
	data, err := json.Marshal(both)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data)), err
}
