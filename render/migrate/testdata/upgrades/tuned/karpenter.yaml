replicas: 3
logLevel: error
priorityClassName: platform-critical
additionalLabels:
  team: platform
podAnnotations:
  example.org/owner: compute
serviceAccount:
  name: node-provisioner
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/karpenter
podDisruptionBudget:
  maxUnavailable: 2
nodeSelector:
  pool: system
tolerations:
- key: system-only
  operator: Exists
controller:
  resources:
    requests:
      cpu: 1
      memory: 1Gi
  env:
  - name: AWS_REGION
    value: eu-west-1
  metrics:
    port: 8090
settings:
  batchMaxDuration: 20s
  batchIdleDuration: 3s
  aws:
    clusterName: staging-eu
    clusterEndpoint: https://kube.example.org
    interruptionQueueName: spot-notices
    isolatedVPC: true
    vmMemoryOverheadPercent: 0.06
    defaultInstanceProfile: worker-nodes
    tags:
      costCentre: compute
  featureGates:
    driftEnabled: true
