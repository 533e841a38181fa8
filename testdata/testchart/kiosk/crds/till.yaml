apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tills.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Till, plural: tills}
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
              properties:
                state:
                  type: object
                  properties:
                    scratch: {type: boolean, description: Forget everything at a restart.}
                    claim:
                      type: object
                      properties:
                        resources:
                          type: object
                          properties:
                            limits: {type: object, additionalProperties: {x-kubernetes-int-or-string: true}}
                            requests: {type: object, additionalProperties: {x-kubernetes-int-or-string: true}}
