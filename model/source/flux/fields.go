package flux

import "helm-tweak/model/source/internal/release"

// The fields of each spec that are modelled, and then those that do not change what is rendered.
var (
	helmChartFields = release.Known("chart version sourceRef reconcileStrategy valuesFile valuesFiles ignoreMissingValuesFiles", "interval suspend verify accessFrom")
	actionFields    = "timeout strategy remediation disableTakeOwnership disableWait disableWaitForJobs disableOpenAPIValidation crds"

	helmReleaseFields = release.Known("chartRef releaseName targetNamespace values commonMetadata postRenderStrategy",
		"interval kubeConfig suspend storageNamespace dependsOn timeout maxHistory serviceAccountName persistentClient driftDetection test rollback uninstall waitStrategy healthCheckExprs").
		With("valuesFrom", release.Known("kind name valuesKey targetPath optional literal")).
		With("chart", release.Known("metadata").With("spec", helmChartFields)).
		With("install", release.Known("disableSchemaValidation serverSideApply disableHooks", actionFields, "replace skipCRDs createNamespace")).
		With("upgrade", release.Known("disableSchemaValidation serverSideApply disableHooks", actionFields, "force cleanupOnFail chartNameChangeStrategy")).
		With("postRenderers", release.Known().With("kustomize", release.Known("patches images patchesStrategicMerge patchesJson6902")))

	sourceFields = release.Known("url ref insecure",
		"type layerSelector interval timeout suspend provider verify secretRef certSecretRef proxySecretRef serviceAccountName passCredentials accessFrom gitImplementation ignore recurseSubmodules",
		"bucketName endpoint region sts")

	resourceSetFields = release.Known("resources resourcesTemplate inputs inputsFrom inputStrategy", "commonMetadata dependsOn serviceAccountName wait")

	kustomizationFields = release.Known("path sourceRef patches images components ignoreMissingComponents targetNamespace namePrefix nameSuffix",
		"interval retryInterval timeout prune wait force suspend dependsOn healthChecks healthCheckExprs kubeConfig serviceAccountName deletionPolicy decryption commonMetadata buildMetadata validation").
		With("postBuild", release.Known("substitute substituteFrom substituteStrategy"))
)
