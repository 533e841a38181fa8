# For chart 5.23.0.
replicaCount: 3
updateStrategy: OnDelete
heapSize: 2048
auth: {enabled: true, clientUser: kafka, clientPassword: userpassword1, serverUsers: brokers, serverPasswords: userpassword2}
service: {port: 2182, followerPort: 2889, electionPort: 3889, publishNotReadyAddresses: false}
securityContext: {fsGroup: 2002, runAsUser: 2003}
persistence: {size: 40Gi}
