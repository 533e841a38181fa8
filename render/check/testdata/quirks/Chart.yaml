apiVersion: v2
name: quirks
description: The habits of real charts that the shop in testdata/cases does not have.
version: 1.0.0
dependencies:
  - {name: redis, alias: store, version: 1.0.0, condition: useStore}
