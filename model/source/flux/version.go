package flux

import (
	"regexp"
	"slices"

	"github.com/Masterminds/semver/v3"

	"helm-tweak/model"
	"helm-tweak/model/helm"
	"helm-tweak/model/source/internal/installed"
	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

func helmOf(r *release.Release) model.HelmChoice {
	choice, oldDefaults := installations.Nearest(r, helm.HelmController.Current())
	if choice.Guess && r.Decl.Object.At("apiVersion").Text() == helmGroup+"/v2beta1" {
		choice = helm.Retired("the API v2beta1")
	}
	install, upgrade := r.Decl.Object.At("spec", "install", "serverSideApply"), r.Decl.Object.At("spec", "upgrade", "serverSideApply")
	if (install.Value() == false || oldDefaults && !install.IsTrue()) && upgrade.Text() != "enabled" {
		choice.Apply = helm.ClientSide
	}
	return choice
}

// skipsHooks reports whether the post-renderers leave hooks alone, as they did before Helm 4.
func skipsHooks(r *release.Release) bool {
	if strategy := r.Decl.Object.At("spec", "postRenderStrategy").Text(); strategy != "" {
		return strategy == "nohooks"
	}
	_, oldDefaults := installations.Nearest(r, model.HelmChoice{})
	return oldDefaults || helmOf(r).Version.Is(helm.Three)
}

// kustomizeControllers are the installations of kustomize-controller. Its gate keeps an undefined variable from failing.
var kustomizeControllers = &installed.Finder{
	Pins: []installed.Pin{installed.NewPin("fluxcd/kustomize-controller", `:`, helm.Controller{})},
	Gate: manifest.Pattern{Word: "StrictPostBuildSubstitutions", Line: regexp.MustCompile(`^[^#]*StrictPostBuildSubstitutions=false`)},
}

// substitutesStrictly reports whether the repository shows that an undefined variable fails.
func substitutesStrictly(r *release.Release) bool {
	versions, lenient := kustomizeControllers.NearestReleases(r)
	return !lenient && len(versions) > 0 && !slices.ContainsFunc(versions, func(version string) bool {
		v, err := semver.NewVersion(version)
		return err != nil || v.LessThan(semver.New(1, 9, 0, "", ""))
	})
}

var installations = &installed.Finder{
	Pins: []installed.Pin{
		installed.NewPin("fluxcd/helm-controller", `:`, helm.HelmController),
		installed.NewPin("fluxcd/flux2", `(?:/releases/download/|/\S*\?ref=)`, helm.Flux),
	},
	// This feature gate keeps Helm 4 from server-side apply.
	Gate:       manifest.Pattern{Word: "UseHelm3Defaults", Line: regexp.MustCompile(`^[^#]*UseHelm3Defaults=true`)},
	Words:      []string{"FluxInstance", "flux-instance"},
	Controller: helm.Flux,
	VersionsIn: func(object manifest.Node) (versions []string) {
		for _, instance := range []manifest.Node{object.At("spec"), object.At("spec", "values", "instance"), object.At("instance")} {
			if version := instance.At("distribution", "version").Text(); version != "" {
				versions = append(versions, version)
			}
		}
		return versions
	},
}
