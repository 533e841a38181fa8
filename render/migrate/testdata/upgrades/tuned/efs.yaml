nameOverride: shared-files
replicaCount: 3
image:
  repository: registry.example.org/eks/aws-efs-csi-driver
  tag: v1.3.8
imagePullSecrets:
- registry-login
sidecars:
  livenessProbeImage:
    repository: registry.example.org/eks/livenessprobe
  nodeDriverRegistrarImage:
    repository: registry.example.org/eks/node-driver-registrar
  csiProvisionerImage:
    repository: registry.example.org/eks/external-provisioner
    tag: v2.2.2
logLevel: 3
nodeSelector:
  storage: efs
node:
  podAnnotations:
    example.org/team: storage
  tolerations:
  - key: dedicated
    operator: Exists
dnsPolicy: None
dnsConfig:
  nameservers:
  - 10.20.0.2
serviceAccount:
  controller:
    name: efs-provisioner
    annotations:
      eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/efs-csi
controller:
  tags:
    environment: staging
    costCentre: platform
  deleteAccessPointRootDir: true
storageClasses:
- name: efs-shared
  mountOptions:
  - tls
  parameters:
    provisioningMode: efs-ap
    fileSystemId: fs-0123abcd
    directoryPerms: '700'
  reclaimPolicy: Retain
