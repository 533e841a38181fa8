# What every environment shares.
service:
  port: 8080
