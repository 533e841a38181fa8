replicas: 2
image:
  tag: "2.0"
  pullPolicy: IfNotPresent
