// Package argocd reads Argo CD's Applications and ApplicationSets.
package argocd

import (
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// Tool names Argo CD.
const Tool release.Tool = "argocd"

const argoGroup = "argoproj.io"

// Driver reads Applications, be they written, generated or rendered by a chart.
var Driver = release.Driver{
	Tool: Tool,
	Kinds: []release.Kind{
		{Group: argoGroup, Name: "Application", Role: release.IsRelease, Read: readApplication, Overlays: overlaysOf, Inputs: func(set *release.FileSet, object manifest.Node) { addApplication(set, object, object.File()) }},
		{Group: argoGroup, Name: "ApplicationSet", Role: release.GeneratesReleases, Read: readApplicationSet, Inputs: addApplicationSet},
	},
	Indexes:     installations.Mentions,
	FindLast:    func(d *release.Discovery) { AddChildren(d, 0) },
	Helm:        helmOf,
	Upgrade:     upgradeOf,
	PassesFiles: true,
}
