apiVersion: v2
name: forum
description: A discussion site with two stores and optional search.
version: 5.0.2
appVersion: "4.1.0"
dependencies:
  - name: base
    version: 1.x.x
  - name: store
    alias: database
    version: 2.1.0
    condition: database.enabled
    import-values:
      - child: service
        parent: databaseService
  - name: store
    alias: sessions
    version: 2.1.0
    condition: sessions.enabled,global.sessions
  - name: search
    version: 0.4.0
    tags: [extras]
