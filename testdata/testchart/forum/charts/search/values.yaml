global:
  indexPrefix: forum
image:
  repository: community/search
  tag: "8"
shards: 1
