package workspace

import (
	"cmp"
	"reflect"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/render"
	"helm-tweak/render/check"
	"helm-tweak/render/upgrade"
)

// Method returns how the release's tool takes it to a cluster.
func (r *Release) Method() upgrade.Method {
	var how helm.Upgrade
	if r.Cluster != nil {
		how = r.Cluster.Upgrade
	} else if r.Declared != nil {
		how = r.Declared.Upgrade()
	}
	return upgrade.MethodOf(how, r.Helm)
}

// Side returns a result of the release as one side of an upgrade.
func (r *Release) Side(result *render.Result) upgrade.Side {
	m := r.Method()
	return upgrade.Side{
		Manifests: result.Manifests, Name: r.Options.ReleaseName, Namespace: cmp.Or(r.Options.Namespace, render.DefaultNamespace),
		Chart: r.Chart.Name(), StorageNamespace: m.StorageNamespace, Cluster: m.Cluster,
	}
}

// SideAfter is Side for the upgrade from an earlier version.
func (r *Release) SideAfter(before *Snapshot, result *render.Result) upgrade.Side {
	side := r.Side(result)
	side.Replaces = r.Declared != nil && r.Declared.Replaces(before.Declared) != ""
	return side
}

// RendersAs reports whether two snapshots give Helm the same, for the same place.
func (s *Snapshot) RendersAs(other *Snapshot) bool {
	a, b := s.Method(), other.Method()
	return a.StorageNamespace == b.StorageNamespace && a.Cluster == b.Cluster &&
		model.Equal(s.User, other.User) && reflect.DeepEqual(s.Options, other.Options) && (s.Chart == other.Chart || SameChart(s.Chart, other.Chart))
}

// NotForeseen returns the outlook that says why there is none.
func (r *Release) NotForeseen(severity check.Severity, reason string) check.Outlook {
	return cmp.Or(r.Checks, &check.Config{}).NotForeseen(r.Declared, severity, reason)
}
