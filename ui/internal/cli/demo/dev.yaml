image:
  tag: "1.12"

resources:
  requests:
    cpu: 250m
