apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  BANNER: {{ toYaml .Values.banner | indent 2 | trim }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
data:
  ADMIN_PASSWORD: {{ .Values.adminPassword | default (randAlphaNum 16) | b64enc }}
