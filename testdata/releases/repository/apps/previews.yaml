# Its generator needs the network, so it is skipped.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: previews}
spec:
  generators:
    - pullRequest: {github: {owner: example, repo: docs}}
  template:
    metadata: {name: 'docs-{{number}}'}
    spec:
      destination: {namespace: 'pr-{{number}}'}
      source: {repoURL: https://charts.example.com, chart: docs, targetRevision: 1.0.0}
