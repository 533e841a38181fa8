package protocol

import (
	"errors"

	"k8s.io/apimachinery/pkg/util/json"

	"helm-tweak/model/helm"
)

// Facts are what a render is told of a real cluster.
type Facts struct {
	// Server is its version, unless the release names one.
	Server helm.ServerVersion
	APIs   []string
	// Revision is the one that the render would become.
	Revision  int
	IsUpgrade bool
	// LooksUp says that the release's tool lets lookup see the cluster.
	LooksUp bool
	Lookups map[helm.Query]Answer
}

// An Answer is what a lookup finds.
type Answer struct {
	JSON  []byte // empty if it finds nothing
	Error string // that the template fails with
	// Unknown says that the cluster would not tell, so that nothing stands in.
	Unknown bool
}

// Object returns a copy of what was found, since templates may change it.
func (a Answer) Object() (map[string]any, error) {
	object := map[string]any{}
	switch {
	case a.Error != "":
		return object, errors.New(a.Error)
	case len(a.JSON) == 0:
		return object, nil
	}
	err := json.Unmarshal(a.JSON, &object)
	return object, err
}

// Answer returns what is known of a query, and whether the cluster has yet to be asked. The facts may be nil.
func (f *Facts) Answer(q helm.Query) (a Answer, missed bool) {
	if f == nil || !f.LooksUp {
		return Answer{Unknown: f == nil}, false
	}
	a, known := f.Lookups[q]
	a.Unknown = a.Unknown || !known
	return a, !known
}
