placeholders:
  - '__[A-Z_]+__'
ignore:
  - duplicate-key
  - rule: unused-key
    key: pipeline
crds:
  - crds
helm: 3
