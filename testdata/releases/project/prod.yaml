replicaCount: 2 # one for each zone
