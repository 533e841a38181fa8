externalURL: https://images.example.org
harborAdminPassword: not-a-real-password
expose:
  tls: {secretName: images-tls}
  ingress: {hosts: {core: images.example.org}}
persistence:
  persistentVolumeClaim:
    registry: {size: 50Gi}
    jobservice: {size: 3Gi, storageClass: slow, accessMode: ReadWriteMany, subPath: jobs}
jobservice: {maxJobWorkers: 14}
core: {replicas: 2}
redis:
  type: external
  external: {host: cache.example.org, port: "6390"}
chartmuseum: {enabled: false}
notary: {enabled: false}
