apiVersion: v2
name: gateway
description: An edge proxy with an admission webhook.
version: 3.2.0
appVersion: "1.10"
kubeVersion: ">=1.25.0-0"
