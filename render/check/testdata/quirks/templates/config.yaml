apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data:
  alerts.yaml: {{ tpl .Values.alerts . | quote }}
  login.json: {{ printf .Values.login .Values.user | quote }}
  grafana.ini: {{ index .Values "grafana.ini" | toYaml | quote }}
