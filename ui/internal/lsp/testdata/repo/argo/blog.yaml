apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: blog
  namespace: argocd
spec:
  destination:
    namespace: blog
  source:
    repoURL: https://git.example.com/site.git
    path: chart
    helm:
      valueFiles: [../values/blog.yaml]
      parameters:
        - name: image.tag
          value: v3
      values: |
        replicas: 3
