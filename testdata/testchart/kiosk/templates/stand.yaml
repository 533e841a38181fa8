apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  revisionHistoryLimit: 3
  {{- with .Values.stands }}
  replicas: {{ . }}
  {{- end }}
  selector:
    matchLabels: {app: kiosk}
  template:
    metadata:
      labels: {app: kiosk}
      {{- with .Values.tags }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- with .Values.placement }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.preferences }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: stand
          image: example.com/kiosk:1
          args: [--rounding={{ .Values.rounding }}]
          {{- with .Values.tolerations }}
          resources: {{- toYaml . | nindent 12 }}
          {{- end }}
{{- if .Values.sign.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ .Release.Name }}
  {{- with .Values.sign.stickers }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  defaultBackend:
    service: {name: kiosk, port: {number: 80}}
  {{- with .Values.sign.certificates }}
  tls: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- if .Values.till.enabled }}
---
apiVersion: example.com/v1
kind: Till
metadata:
  name: {{ .Release.Name }}
spec:
  state: {{- toYaml .Values.till.keep | nindent 4 }}
{{- end }}
{{ include "kit.counters" . }}
