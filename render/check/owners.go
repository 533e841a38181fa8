package check

import (
	"slices"

	"helm-tweak/model"
	"helm-tweak/model/source"
	"helm-tweak/render"
	"helm-tweak/render/check/internal/probe"
	"helm-tweak/render/check/internal/rules"
)

type (
	// Owners knows the objects of the other releases of a release's cluster.
	Owners = probe.Owners
	// An ObjectID tells an object from all others of its cluster.
	ObjectID = probe.ObjectID
	// A Claim is that of several releases on one object.
	Claim = probe.Claim
)

// OwnedObjects lists the objects that a release owns.
func OwnedObjects(result *render.Result) []ObjectID { return probe.OwnedObjects(result) }

// OfferServerSide gives the findings on what is too large for a client-side apply the fix to their Application.
func OfferServerSide(findings []Finding, r *source.Release) {
	for i, f := range findings {
		if len(f.Targets) == 0 || f.Targets[0].Field != rules.LastAppliedField.String() || r.Tool != source.ArgoCD {
			continue
		}
		if edit, manifest := source.ServerSideFix(r); manifest != nil && !slices.Contains(r.Upgrade().Sync.Options, "ServerSideApply=true") {
			if _, err := manifest.Apply(edit); err == nil {
				findings[i].Fixes = []Fix{{Title: "Add ServerSideApply=true to the Application", Edits: []model.Edit{edit}, In: manifest}}
			}
		}
	}
}
