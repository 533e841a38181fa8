replicaCount: 3 # one for each zone
queue:
  depth: 20
