replicaCount: 2

image:
  tag: "1.11"

resources:
  requests:
    cpu: 250m

ingress:
  enabled: true
  host: staging.books.example.com
