# One release in three environments.
environments: {dev: {}, staging: {}, prod: {}}
---
releases:
  - name: web
    namespace: books
    chart: ./chart
    values:
      - base.yaml
      - "{{ .Environment.Name }}.yaml"
