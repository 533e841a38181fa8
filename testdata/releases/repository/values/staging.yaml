replicaCount: 2
image: example.com/web:3
queue:
  depth: 20
replicaCont: 1
