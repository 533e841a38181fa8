apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: schedules.archiver.example.com
spec:
  group: archiver.example.com
  scope: Namespaced
  names: {kind: Schedule, plural: schedules, singular: schedule}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [cron, destination]
              properties:
                cron: {type: string, minLength: 1}
                keep: {type: integer, minimum: 1, maximum: 365}
                compression: {type: string, enum: [none, gzip, zstd]}
                destination: {type: string, pattern: '^[a-z0-9]+://'}
