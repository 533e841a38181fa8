resource "helm_release" "docs" {
  name  = "docs"
  chart = "../chart"
  values = [
    yamlencode({
      replicas = 2
    }),
  ]
}

resource "helm_release" "news" {
  name  = "news"
  chart = "../chart"
  values = [
    <<-YAML
      note: docs
    YAML
  ]
}
