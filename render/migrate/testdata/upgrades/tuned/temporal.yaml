server:
  replicaCount: 2
  metrics:
    tags: {site: north}
  internalFrontend: {enabled: true, service: {port: 7239}}
  config:
    logLevel: warn
    numHistoryShards: 256
    persistence:
      default:
        driver: sql
        sql: {driver: postgres12, host: db.example.org, port: 5433, database: flows, user: flow-user, password: not-a-real-one, maxConns: 33, maxConnLifetime: 2h}
      visibility:
        driver: sql
        sql: {driver: postgres12, host: seen.example.org, port: 5434, database: seen, user: seen-user, password: nor-is-this-one}
cassandra: {enabled: false}
elasticsearch: {enabled: false}
prometheus: {enabled: false}
grafana: {enabled: false}
schema: {setup: {backoffLimit: 17}}
web: {replicaCount: 3}
