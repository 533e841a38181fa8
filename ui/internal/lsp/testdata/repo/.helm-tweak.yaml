releases:
  - {name: shop, environment: dev, chart: chart, values: [values/common.yaml, values/dev.yaml]}
  - {name: shop, environment: prod, chart: chart, values: [values/common.yaml, values/prod.yaml]}
