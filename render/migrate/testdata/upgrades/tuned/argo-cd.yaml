# One team's Argo CD, for chart 5.46.
crds:
  install: false
global:
  logging:
    format: json
configs:
  params:
    server.insecure: true
  secret:
    githubSecret: not-a-real-hook-secret
  knownHosts:
    data:
      ssh_known_hosts: |
        git.example.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIExampleExample
  knownHostsAnnotations:
    team: platform
  tlsCerts:
    data:
      git.example.com: |
        -----BEGIN CERTIFICATE-----
        MIIBexample
        -----END CERTIFICATE-----
  gpgKeys:
    4AEE18F83AFDEB23: |
      -----BEGIN PGP PUBLIC KEY BLOCK-----
      mQENBFexample
      -----END PGP PUBLIC KEY BLOCK-----
  repositories:
    apps:
      url: https://git.example.com/apps.git
controller:
  replicas: 2
  args:
    statusProcessors: "40"
    operationProcessors: "25"
  logLevel: debug
  metrics:
    enabled: true
  resources:
    requests: {cpu: 500m, memory: 1Gi}
dex:
  enabled: false
redis:
  resources:
    limits: {memory: 256Mi}
server:
  replicas: 2
  # Single sign-on and the look of the page.
  config:
    url: https://cd.example.org
    admin.enabled: "false"
    timeout.reconciliation: 300s
    ui.bannercontent: Staging
    oidc.config: |
      name: Company
      issuer: https://login.example.com
      clientID: argocd
  configAnnotations:
    reloader.example.com/match: "yes"
  rbacConfig:
    policy.default: role:readonly
    policy.csv: |
      g, platform, role:admin
      p, role:dev, applications, sync, */*, allow
    scopes: "[groups, email]"
  rbacConfigAnnotations:
    owner: security
  ingress:
    enabled: true
    ingressClassName: nginx
    annotations:
      cert-manager.io/cluster-issuer: letsencrypt
    hosts:
      - cd.example.org
    tls:
      - secretName: argocd-example-tls
        hosts: [cd.example.org]
  ingressGrpc:
    enabled: true
    hosts: [grpc.cd.example.org]
  service:
    type: NodePort
repoServer:
  autoscaling:
    enabled: true
    minReplicas: 2
  env:
    - {name: ARGOCD_EXEC_TIMEOUT, value: 3m}
applicationSet:
  replicas: 2
  args:
    policy: create-update
    dryRun: true
notifications:
  argocdUrl: https://cd.example.org
  notifiers:
    service.slack: |
      token: $slack-token
