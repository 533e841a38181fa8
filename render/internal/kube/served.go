package kube

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"
)

const (
	// supportedMinors is how many versions of Kubernetes are in common use at one time.
	supportedMinors = 4
	// betasOffSince is the version from which a new beta API is not served unless it is switched on.
	betasOffSince = 24
)

// IsBuiltInGroup reports whether an API group is Kubernetes' own.
func IsBuiltInGroup(group string) bool {
	return scheme.Scheme.IsGroupRegistered(group) || group == "apiextensions.k8s.io" || group == "apiregistration.k8s.io"
}

// ServedAPIs lists what a cluster of a version serves by default, as group/version and group/version/Kind.
func ServedAPIs(minor int) (apis []string) {
	add := func(groupVersion, kind string, since, until int) {
		isBeta := strings.Contains(groupVersion, "beta")
		if minor >= since && (until == 0 || minor < until) && !strings.Contains(groupVersion, "alpha") && (!isBeta || since < betasOffSince && until > 0) {
			apis = append(apis, groupVersion, groupVersion+"/"+kind)
		}
	}
	for gvk, t := range builtIn() {
		var since, until int
		typed := reflect.New(t).Interface()
		if lifecycle, ok := typed.(interface{ APILifecycleIntroduced() (int, int) }); ok {
			_, since = lifecycle.APILifecycleIntroduced()
		}
		if lifecycle, ok := typed.(interface{ APILifecycleRemoved() (int, int) }); ok {
			_, until = lifecycle.APILifecycleRemoved()
		}
		add(gvk.GroupVersion().String(), gvk.Kind, since, until)
	}
	for api, old := range dropped {
		groupVersion, kind, _ := strings.Cut(api, " ")
		add(groupVersion, kind, 0, old.minor)
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}
