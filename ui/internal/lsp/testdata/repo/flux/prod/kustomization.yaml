resources: [../base]
patches:
  - patch: |
      apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata: {name: wiki, namespace: wiki}
      spec:
        values:
          replicas: 4
