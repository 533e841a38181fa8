master:
  image: mirror.example.org/ci/jenkins
  tag: 2.263-lts
  imagePullPolicy: IfNotPresent
  adminUser: keeper
  adminPassword: not-a-real-password
  numExecutors: 3
  javaOpts: -Xmx3g
  serviceType: NodePort
  servicePort: 8090
  slaveListenerPort: 50123
  slaveConnectTimeout: 44
  slaveKubernetesNamespace: builds
  healthProbeLivenessFailureThreshold: 9
  healthProbesReadinessTimeout: 13
  deploymentAnnotations: {owner: ci}
  podLabels: {team: ci}
  nodeSelector: {pool: tools}
  resources: {limits: {memory: 6Gi}}
  installPlugins: ["git:4.5.0"]
  ingress: {enabled: true, hostName: ci.example.org}
  JCasC: {configScripts: {welcome: "jenkins:\n  systemMessage: Hello\n"}}
  sidecars: {other: [{name: tailer, image: "example.org/tail:1"}]}
agent:
  image: mirror.example.org/ci/agent
  tag: 4.6-1
  containerCap: 25
persistence: {size: 20Gi}
