apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web-staging
  labels: {env: staging}
spec:
  destination: {namespace: staging}
  source:
    repoURL: https://git.example.com/shop.git
    path: charts/web
    helm:
      releaseName: web
      valueFiles: [/values/base.yaml, /values/staging.yaml]
