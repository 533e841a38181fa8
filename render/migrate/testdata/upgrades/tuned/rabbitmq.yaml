# For chart 6.28.1.
rabbitmq:
  username: broker
  password: userpassword1
  erlangCookie: cookiecookie2
  ulimitNofiles: "32768"
  extraPlugins: rabbitmq_shovel
  clustering: {address_type: ip}
replicas: 3
rbacEnabled: false
service: {port: 5673, managerPort: 15673}
securityContext: {fsGroup: 2002, runAsUser: 2003}
persistence: {size: 40Gi, accessMode: ReadWriteMany, path: /data/queue}
forceBoot: {enabled: true}
resources: {limits: {memory: 2Gi}}
nodeSelector: {pool: data}
