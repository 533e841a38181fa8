apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web
spec:
  destination:
    namespace: shop
  source:
    repoURL: https://git.example.com/shop.git
    path: chart
    helm:
      valuesObject:
        memory: 512MB
