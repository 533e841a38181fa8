package helmfile

import (
	"slices"

	"helm-tweak/model/source/internal/manifest"
	"helm-tweak/model/source/internal/release"
)

// optionFields are those of a release or of helmDefaults.
const optionFields = "devel skipSchemaValidation plainHttp " +
	"kubeContext verify keyring wait waitRetries waitForJobs timeout recreatePods force atomic rollbackOnFailure cleanupOnFail forceConflicts historyMax createNamespace " +
	"skipDeps skipRefresh cascade suppressOutputLineRegex disableAutoDetectedKubeVersionForDiff disableValidation disableOpenAPIValidation insecureSkipTLSVerify " +
	"deleteWait deleteTimeout syncReleaseLabels takeOwnership serverSide trackMode helmStuckGrace"

// The fields that are modelled, and then those that do not change what is rendered.
var (
	stateFields = release.Known("releases helmfiles bases environments values templates defaultInherit repositories namespace chart commonLabels apiVersions kubeVersion missingFileHandler lockFilePath",
		"filepath renderedvalues", // of what `helmfile build` prints
		"helmBinary kustomizeBinary kubeContext missingFileHandlerConfig llm").
		With("helmDefaults", release.Known(optionFields, "diffArgs skipCRDs"))
	environmentFields = release.Known("values secrets", "kubeContext missingFileHandler missingFileHandlerConfig")
	subHelmfileFields = release.Known("path values selectors selectorsInherited")
	releaseFields     = release.Known("name namespace chart version labels inherit installed installedTemplate condition conditionTemplate apiVersions kubeVersion",
		"values valuesTemplate valuesPathPrefix secrets set setString setTemplate missingFileHandler strategicMergePatches jsonPatches", optionFields,
		"description needs updateStrategy disableValidationOnInstall missingFileHandlerConfig unitTests verifyTemplate waitTemplate adopt suppressDiff",
		"trackTimeout trackLogs trackFailedLogs trackKinds skipKinds trackResources trackFailOnError kubedogQPS kubedogBurst")
)

// unmodelled returns the other fields of the release, its templates and its state.
func (h *stateRelease) unmodelled() []manifest.Node {
	others := slices.Concat(h.state.unmodelled, releaseFields.Others(h.entry))
	for _, template := range h.inherited {
		others = append(others, releaseFields.Others(template)...)
	}
	for _, part := range h.state.parts {
		others = slices.Concat(others, stateFields.Others(part), environmentFields.Others(part.At("environments", h.state.environment)))
	}
	return others
}
