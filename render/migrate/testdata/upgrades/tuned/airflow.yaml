# A data team's Airflow, for chart 7.16.
airflow:
  image:
    repository: mirror.example.org/data/airflow
  fernetKey: c2FtcGxlLWZlcm5ldC1rZXktbm90LXJlYWwtMDAwMDA=
  config:
    AIRFLOW__CORE__LOAD_EXAMPLES: "False"
    AIRFLOW__CORE__PARALLELISM: "48"
  extraEnv:
    - {name: DATA_STAGE, value: production}
scheduler:
  resources:
    requests: {cpu: 800m, memory: 1500Mi}
  connections:
    - {id: warehouse, type: postgres, host: dwh.example.org, login: loader, port: 5439}
  variables: |
    {"landing_bucket": "example-landing"}
  pools: |
    {"warehouse_loads": {"description": "Writes to the warehouse", "slots": 7}}
web:
  replicas: 2
  baseUrl: https://airflow.example.org
  initialStartupDelay: 20
workers:
  replicas: 4
  nodeSelector:
    pool: batch
  celery:
    instances: 24
    gracefullTermination: true
dags:
  git:
    url: ssh://git@git.example.org/data/dags.git
    ref: production
    secret: dags-deploy-key
    privateKeyName: id_ed25519
    gitSync:
      enabled: true
      refreshTime: 90
ingress:
  enabled: true
  web:
    host: airflow.example.org
serviceAccount:
  annotations:
    example.org/role: data-jobs
postgresql:
  enabled: false
externalDatabase:
  host: pg.example.org
  database: airflow_prod
  passwordSecret: airflow-db
