# Production values, with four mistakes. Press ] to visit each and f to fix it.
replicaCount: 3 # one for each zone

image:
  tag: 1.10

podAnnotations:
  prometheus.io/scrape: true

resources:
  requests:
    memory: 512MB
    cpu: 250m

ingress:
  enabled: true
  hots: books.example.com
