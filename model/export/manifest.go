package export

import (
	"encoding/json"

	"sigs.k8s.io/yaml"

	"helm-tweak/model"
)

// fieldAsJSON returns a field of a manifest as the API server would serve it.
func fieldAsJSON(manifest string, field model.Path) ([]byte, error) {
	var object model.Values
	if err := yaml.Unmarshal([]byte(manifest), &object); err != nil {
		return nil, err
	}
	v, _ := model.Lookup(object, field)
	return json.Marshal(v)
}

// nullNotes warns of the nulls that client-side apply would drop. It takes
// lists whole, so those inside one are safe.
func nullNotes(values model.Values) []string {
	var nulls []model.Path
	for p, v := range model.Walk(values) {
		if v == nil && len(p.UpToList()) == len(p) {
			nulls = append(nulls, p)
		}
	}
	if len(nulls) == 0 {
		return nil
	}
	return []string{"kubectl apply strips the null of " + someKeys(nulls) + ", so any default stays; apply with --server-side"}
}
