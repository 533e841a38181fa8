apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web-prod
  labels: {env: prod}
spec:
  destination: {namespace: prod}
  source:
    repoURL: https://git.example.com/shop.git
    path: charts/web
    helm:
      releaseName: web
      valueFiles: [/values/base.yaml, /values/prod.yaml]
