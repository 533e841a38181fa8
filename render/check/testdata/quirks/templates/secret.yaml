apiVersion: v1
kind: Secret
metadata: {name: app}
data:
  password: {{ quote .Values.auth.password }}
stringData:
  seed: {{ .Values.auth.seed | default "none" }}
