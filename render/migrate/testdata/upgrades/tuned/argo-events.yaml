# Event handling, for chart 1.13.
registry: mirror.example.org
imagePullPolicy: Never
imagePullSecrets: [{name: mirror}]
serviceAccount: events
serviceAccountAnnotations: {eks.amazonaws.com/role-arn: events-role}
singleNamespace: false
createAggregateRoles: false
securityContext: {runAsUser: 2000}
sensorController:
  replicaCount: 2
  tag: v1.7.9
  extraEnv: [{name: LOG_LEVEL, value: debug}]
  podAnnotations: {owner: events}
  podLabels: {team: events}
  nodeSelector: {pool: tools}
  priorityClassName: high
  tolerations: [{key: tools, operator: Exists}]
  resources: {limits: {memory: 200Mi}}
eventbusController:
  natsStreamingImage: nats-streaming:0.25.6
